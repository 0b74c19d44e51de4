"""The server's side of every call: read the files, run the job, write the run folder."""

from collections.abc import Mapping
from typing import Any

from pddl_mcp.workflow.planning import GENERATE_PLAN, PLAN_FROM_TEXT

__all__ = ["generate_plan_response", "plan_from_text_response"]


def generate_plan_response(task: Mapping[str, Any]) -> dict[str, Any]:
    """The result of the `generate_plan` tool."""
    return GENERATE_PLAN.call_blocking({"task": task}).model_dump(mode="json")


def plan_from_text_response(text: str, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The result of the `plan_from_text` tool."""
    return PLAN_FROM_TEXT.call_blocking({"text": text, "options": options}).model_dump(mode="json")
