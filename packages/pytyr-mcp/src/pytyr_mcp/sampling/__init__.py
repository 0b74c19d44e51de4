"""From configs to checked, distinct tasks. Only `job` is light enough for the server to import."""
