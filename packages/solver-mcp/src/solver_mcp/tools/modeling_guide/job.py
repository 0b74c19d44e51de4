"""The modelling guide: a frame of text around what each primitive says of itself."""

import json
from importlib.resources import files
from string import Template

from mcp_shared.contract import Finding, InvalidInput, Outcome, did_you_mean
from mcp_shared.jobs import Handler
from solver_mcp.expr.functions import describe_functions
from solver_mcp.primitives import PRIMITIVES, SCHEDULE_PRIMITIVES
from solver_mcp.primitives.base import Rule
from solver_mcp.tools.modeling_guide.schema import GUIDE, GuideResult

TOPICS = ("data", "rosters", "timetables", "routing", "scheduling", "projects", "repair")


def modeling_guide(topic: str | None = None) -> str:
    name = (topic or "").strip().lower()
    if not name:
        sections = {
            key: "\n\n".join(
                _section(x) for x in PRIMITIVES.values() if x.needs_sequence is ordered
            )
            for key, ordered in (("primitives", False), ("sequence_primitives", True))
        }
        return Template(_page("guide")).substitute(sections, functions=describe_functions())
    if name in ("projects", "schedule"):
        timed = "\n".join(f"- `{x.name}`: {x.guide}" for x in SCHEDULE_PRIMITIVES.values())
        return Template(_page("projects")).substitute(primitives=timed)
    if found := [table[name] for table in (PRIMITIVES, SCHEDULE_PRIMITIVES) if name in table]:
        return "\n\n".join("In a SCHEDULE:\n" * x.needs_schedule + _section(x) for x in found)
    if name not in TOPICS:
        hint = did_you_mean(name, [*TOPICS, *PRIMITIVES]) or f"Topics: {', '.join(TOPICS)}."
        raise InvalidInput(
            Finding.error("unknown_topic", f'"{name[:40]}" is no topic.', hint, path="topic")
        )
    return _page(name)


def _page(name: str) -> str:
    return files(__package__).joinpath(f"{name}.md").read_text(encoding="utf-8")


def _section(primitive: type[Rule]) -> str:
    example = json.dumps({"id": primitive.name, "type": primitive.name, **primitive.example})
    return f"### {primitive.name}\n{primitive.guide}\n```json\n{example}\n```"


HANDLERS = [
    Handler(
        GUIDE, lambda asked, _: GuideResult(outcome=Outcome.OK, guide=modeling_guide(asked.topic))
    )
]
