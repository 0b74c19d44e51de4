"""The one job runner of this process."""

from mcp_shared.jobs import JobSettings, Runner
from mcp_shared.settings import load_settings
from pddl_mcp.config import env_file

RUNNER = Runner("pddl_mcp.jobs", lambda: load_settings(JobSettings, env_file()))
