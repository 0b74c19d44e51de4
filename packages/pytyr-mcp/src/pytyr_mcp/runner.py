"""The one runner of this process's jobs."""

from mcp_shared.jobs import Runner

RUNNER = Runner("pytyr_mcp.jobs")
