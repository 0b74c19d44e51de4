"""Read, check and replay PDDL."""
