"""Tasks rewritten as other tasks, so that the same engines answer more questions.

Made-up names have a space in them, which no name in a PDDL file can.
"""
