"""The subcommands, and their results as plain text."""
