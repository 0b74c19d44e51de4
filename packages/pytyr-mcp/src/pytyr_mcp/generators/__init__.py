"""Task generators. Only `catalogue` and `profile` run none of their code, so suit the server."""
