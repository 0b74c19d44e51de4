"""Tasks that come as words or as a template's facts, and are first turned into PDDL."""
