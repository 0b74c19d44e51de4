"""What the three servers have in common. Each built server carries its own copy."""
