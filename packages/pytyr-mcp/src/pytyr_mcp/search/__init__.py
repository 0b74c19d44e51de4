"""The portfolio of searches, and those that are this package's own."""
