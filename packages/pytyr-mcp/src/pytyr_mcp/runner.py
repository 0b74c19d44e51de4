"""The one runner of this process's jobs."""

from pydantic import BaseModel

from mcp_shared.jobs import Job, Runner
from pytyr_mcp.config import GeneratorTree

JOB_VARIABLES = {
    # So that a generator that walks a set of names does so the same way every time.
    "PYTHONHASHSEED": "0",
    # Jobs fork after NumPy has loaded, and share out the cores themselves.
    "OPENBLAS_NUM_THREADS": "1",
    # Made absolute, because a job has a working directory of its own.
    "PYTYR_MCP_BENCHMARK_ROOT": str(GeneratorTree().benchmark_folder),
}
RUNNER = Runner("pytyr_mcp.jobs", variables=JOB_VARIABLES)


class Nothing(BaseModel):
    pass


READY = Job("ready", Nothing, Nothing)
"""Ends as soon as the engine has loaded."""
