"""Task generators. Only `catalogue` and `job` run none of their code, and so suit the server."""
