"""A task's whole state space. Only `job` is light enough for the server to import."""
