"""The page of a `solve`. `sketching` and `attributes` run in the job, the rest in the server."""
