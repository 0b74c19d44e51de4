"""One folder a tool: `schema` says what it takes and returns, and `job` does its work."""
