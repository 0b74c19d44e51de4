"""The planning tools as plain functions."""

from collections.abc import Mapping
from typing import Any

from pddl_mcp.tools.generate_plan import GENERATE_PLAN
from pddl_mcp.tools.plan_from_text import PLAN_FROM_TEXT

__all__ = ["generate_plan_response", "plan_from_text_response"]


def generate_plan_response(task: Mapping[str, Any]) -> dict[str, Any]:
    """The result of the `generate_plan` tool."""
    return GENERATE_PLAN.call_blocking({"task": task}).model_dump(mode="json")


def plan_from_text_response(text: str, options: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The result of the `plan_from_text` tool."""
    return PLAN_FROM_TEXT.call_blocking({"text": text, "options": options}).model_dump(mode="json")
