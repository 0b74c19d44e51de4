"""Work in processes of a job's own, because neither native code nor a generator keeps a limit."""

from mcp_shared.processes.child import Child, Crash, Limit, single_report
from mcp_shared.processes.pool import Pool
from mcp_shared.processes.race import Race

__all__ = ["Child", "Crash", "Limit", "Pool", "Race", "single_report"]
