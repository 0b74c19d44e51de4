"""Requests in words, read as a template's facts: by a grammar, or else by a language model."""
