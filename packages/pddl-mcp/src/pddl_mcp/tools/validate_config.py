"""`validate_config`: the settings in force."""

import shlex
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.jobs import JobSettings
from mcp_shared.settings import load_settings
from mcp_shared.tools import Tool
from pddl_mcp.config import env_file, load_config
from pddl_mcp.engines.installation import bundled_fast_downward, fast_downward_command, is_installed
from pddl_mcp.tools.common import NoArguments, WithOlderKeys


class ConfigReport(WithOlderKeys):
    config: dict[str, Any] = {}


async def validate_config(_: NoArguments) -> ConfigReport:
    config, limits = load_config(), load_settings(JobSettings, env_file())
    planner, findings = _fast_downward(config.fast_downward_path)
    if not is_installed("kairos"):
        message = "Kairos has no build for this platform, so temporal tasks cannot be solved."
        findings.append(Finding.warning("engine_missing", message, "Run the server on Linux."))
    values = {
        "project_root": str(Path.cwd()),
        "output_dir": str(config.output_root),
        "fast_downward_path": config.fast_downward_path,
        "fast_downward_configured": bool(config.fast_downward_path or planner),
        "fast_downward_exists": bool(planner),
        "fast_downward_resolved": planner,
        "fast_downward_search": config.fast_downward_search,
        "llm_configured": bool(config.llm_api_url),
        "llm_api_url": _without_secrets(config.llm_api_url),
        "llm_model": config.llm_model,
        "llm_timeout": _plain(config.llm_timeout),
        "llm_retries": config.llm_retries,
        "max_planning_time": _plain(config.max_planning_time),
        "log_level": config.log_level,
        **limits.model_dump(),
    }
    return ConfigReport(outcome=Outcome.OK, findings=findings, config=values)


def _fast_downward(setting: str) -> tuple[str, list[Finding]]:
    if setting:
        try:
            command = fast_downward_command(setting)
        except Failure as failure:
            return "", [Finding.warning(f.code, f.message, f.hint) for f in failure.findings]
        return shlex.join(command), []
    if binary := bundled_fast_downward():
        return str(binary), []
    message = "Fast Downward has no build for this platform."
    return "", [Finding.warning("engine_missing", message, "Build it, and set FAST_DOWNWARD_PATH.")]


def _without_secrets(url: str) -> str:
    """Some services take their key in the address."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "<not an address>"
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def _plain(number: float) -> float:
    return int(number) if number == int(number) else number


VALIDATE_CONFIG = Tool(
    "validate_config",
    "Show the settings in force, and any that are wrong.",
    NoArguments,
    ConfigReport,
    validate_config,
    read_only=True,
)
