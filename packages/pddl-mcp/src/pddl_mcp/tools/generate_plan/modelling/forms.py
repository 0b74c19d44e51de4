"""The forms of a task that are not PDDL, each as a request for a model."""

from typing import Any

from mcp_shared.contract import Finding, InvalidInput
from pddl_mcp.tools.generate_plan.modelling.schema import ModelRequest
from pddl_mcp.tools.generate_plan.schema import PlanningTask

LONGEST_TEXT = 20_000
_FORMS = (
    "Give domain and problem (or domain_path and problem_path), or template and facts, "
    "or description."
)


def from_text(text: Any, path: str) -> ModelRequest:
    if not isinstance(text, str) or not text.strip():
        hint = "Say in words how things start and how they should end."
        raise InvalidInput(
            Finding.error("invalid_argument", f"{path} holds no words.", hint, path=path)
        )
    if len(text) > LONGEST_TEXT:
        message = f"The text has {len(text):,} characters; at most {LONGEST_TEXT:,} are read."
        hint = "Give generate_plan a template and its facts, or PDDL."
        raise InvalidInput(Finding.error("too_large", message, hint, path=path))
    return ModelRequest(text=text)


def from_task(task: PlanningTask) -> tuple[ModelRequest | None, set[str]]:
    """The request, or None for PDDL, and the keys that it was made from. The first form wins."""
    given = {key: value for key, value in task if value is not None}
    if given.keys() & (keys := {"domain", "domain_path", "problem", "problem_path"}):
        return None, keys
    if given.keys() & (keys := {"template", "facts"}):
        if task.template is None:
            raise _missing("template", "list_templates names them.")
        return ModelRequest(template=task.template, facts=task.facts or {}), keys
    for key in sorted(given.keys() & {"description", "text"}, key=lambda k: (not given[k], k)):
        return from_text(given[key], f"task.{key}"), {key}
    if given.keys() >= (keys := {"robot", "start", "goal"}):
        robot = str(given["robot"])
        return _delivery(robots={robot: given["start"]}, goal={robot: given["goal"]}), keys
    if given.keys() >= {"init", "goal"}:
        return _from_states(given), {"init", "goal", "objects"}
    if "robot" in given or "init" in given:
        raise _missing("start" if "goal" in given else "goal", _FORMS)
    raise _missing("domain", _FORMS)


def _from_states(given: dict[str, Any]) -> ModelRequest:
    objects = given.get("objects")
    listed = objects.get("robots") if isinstance(objects, dict) else None
    robots = list(map(str, listed)) if isinstance(listed, list) else []
    start, goal = (
        _places(given[key], key, robots[0] if robots else "robot1") for key in ("init", "goal")
    )
    if not robots and len(start) > 1:
        raise _missing("objects.robots", "List which of the things are robots.")
    movers = {name: at for name, at in start.items() if name in robots or not robots}
    items = {name: at for name, at in start.items() if name not in movers}
    return _delivery(robots=movers, items=items, goal=goal)


def _places(state: Any, key: str, default: str) -> dict[str, Any]:
    entries = state.get("at") if isinstance(state, dict) and len(state) == 1 else None
    if isinstance(entries, list) and all(isinstance(e, list) and 0 < len(e) < 3 for e in entries):
        places = {str(entry[0]) if entry[1:] else default: entry[-1] for entry in entries}
        if places and len(places) == len(entries):
            return places
    message = (
        f'{key} must be {{"at": [[thing, place], ...]}}, with each thing once and no other key.'
    )
    hint = "For doors and the like, use the delivery template."
    raise InvalidInput(Finding.error("invalid_argument", message, hint, path=f"task.{key}"))


def _delivery(**facts: Any) -> ModelRequest:
    return ModelRequest(template="delivery", facts=facts)


def _missing(key: str, hint: str) -> InvalidInput:
    path = f"task.{key}"
    return InvalidInput(Finding.error("missing_argument", f"{path} is missing.", hint, path=path))
