"""What both planning servers share: searches' claims, when they count, and their judge."""
