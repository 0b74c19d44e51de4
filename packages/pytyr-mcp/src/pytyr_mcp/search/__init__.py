"""Searching with pytyr. Only `engine` imports it, and nothing that it says is trusted here."""
