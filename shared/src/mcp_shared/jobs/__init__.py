"""Run an engine under hard limits of time and memory.

    server: Runner --> fork server --> keeper --> worker --> the engine's own processes

The worker runs the job's handler. Its keeper enforces the limits and kills everything below
itself when the job ends or the pipe from the server closes, for whatever reason.

With MCP_QUEUE_URL, `remote` carries the job to another machine, where the same happens.
"""

from mcp_shared.jobs.events import Ending
from mcp_shared.jobs.job import Handler, Job, JobContext, JobEnd, LocalPart, handlers_in
from mcp_shared.jobs.launch import process_context
from mcp_shared.jobs.machine import JobSettings
from mcp_shared.jobs.runner import Runner

__all__ = [
    "Ending",
    "Handler",
    "Job",
    "JobContext",
    "JobEnd",
    "JobSettings",
    "LocalPart",
    "Runner",
    "handlers_in",
    "process_context",
]
