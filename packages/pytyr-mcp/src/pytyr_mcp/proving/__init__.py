"""From PDDL text to a checked verdict. Only `job` is light enough for the server to import."""
