"""The modelling guide: a frame of text around what each primitive says of itself."""

import json
from importlib.resources import files
from string import Template

from solver_mcp.primitives import PRIMITIVES
from solver_mcp.primitives.base import Rule


def modeling_guide() -> str:
    frame = Template(files(__name__).joinpath("guide.md").read_text(encoding="utf-8"))
    return frame.substitute(primitives="\n\n".join(map(_section, PRIMITIVES.values())))


def _section(primitive: type[Rule]) -> str:
    example = json.dumps({"id": primitive.name, "type": primitive.name, **primitive.example})
    return f"### {primitive.name}\n{primitive.guide}\n```json\n{example}\n```"
