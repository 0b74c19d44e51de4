"""Task generators. Only `catalogue` runs none of their code, and so suits the server."""
