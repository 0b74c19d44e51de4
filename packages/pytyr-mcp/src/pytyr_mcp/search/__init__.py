"""The portfolio of searches, and the width search that is this package's own."""
