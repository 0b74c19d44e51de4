"""The tools, one file or folder each. `table` says which role has which."""
