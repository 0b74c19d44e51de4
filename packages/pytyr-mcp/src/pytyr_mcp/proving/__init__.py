"""From a task to a checked verdict. Only `proof` is light enough for the server to import."""
