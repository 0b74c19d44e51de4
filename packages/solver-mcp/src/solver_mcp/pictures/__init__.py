"""The page of a `solve`. `sketching` and what it imports run in the job, the rest in the server."""
