"""Callers' input files, and the run folders that hold results."""
