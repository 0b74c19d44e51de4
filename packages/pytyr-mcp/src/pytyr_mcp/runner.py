"""The one runner of this process's jobs."""

from pydantic import BaseModel

from mcp_shared.jobs import Job, Runner

# With a fixed hash seed, a generator that walks a set of names does so the same way every time.
RUNNER = Runner("pytyr_mcp.jobs", variables={"PYTHONHASHSEED": "0"})


class Nothing(BaseModel):
    pass


READY = Job("ready", Nothing, Nothing)
"""Ends as soon as the engine has loaded."""
