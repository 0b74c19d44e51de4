"""Fixed, tested domains that are filled with typed facts. A new one is a folder and a line here."""

from importlib import import_module
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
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


def template_named(name: str, path: str) -> Template[Any]:
    if template := TEMPLATES.get(name.strip().lower()):
        return template
    hint = did_you_mean(name, TEMPLATES) or f"The templates are {', '.join(TEMPLATES)}."
    message = f"There is no template {name[:80]!r}."
    raise InvalidInput(Finding.error("unknown_template", message, hint, path=path))
