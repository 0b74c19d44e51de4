"""Fixed, tested domains that are filled with typed facts. A new one is a folder and a line here."""

from importlib import import_module
from typing import Any

from pddl_mcp.templates.template import Template

_FOLDERS = [
    "river",
    "hanoi",
    "jugs",
    "blocks",
    "logistics",
    "delivery",
    "steps",
]

TEMPLATES: dict[str, Template[Any]] = {
    name: import_module(f"{__name__}.{name}").TEMPLATE for name in _FOLDERS
}
