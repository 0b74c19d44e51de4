"""Proving a folder of tasks. Only `job` is light enough for the server to import."""
