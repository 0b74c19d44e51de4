"""Searching. Only `engine` imports pytyr, and nothing that a search says is trusted here."""
