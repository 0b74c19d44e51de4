"""The job runner, in a module of its own so that it can be started before anything else loads."""

from mcp_shared.jobs import Runner

RUNNER = Runner("solver_mcp.jobs")
