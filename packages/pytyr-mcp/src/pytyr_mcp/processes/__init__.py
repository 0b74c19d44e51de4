"""Work in processes of a job's own, because neither native code nor a generator keeps a limit."""

from pytyr_mcp.processes.child import Crash, Limit
from pytyr_mcp.processes.pool import Pool
from pytyr_mcp.processes.race import Entrant, Race

__all__ = ["Crash", "Entrant", "Limit", "Pool", "Race"]
