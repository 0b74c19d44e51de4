"""Why the hard rules cannot be met, and what would cure that."""
