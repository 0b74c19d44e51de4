"""Configs that may make a small task with a generator. None counts before it has been tried."""

import json
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.generators.loading import load, profile_of
from pytyr_mcp.generators.profile import Settings

_SIZES = (3, 5, 2, 8, 1)


def candidate_examples(generator: Generator) -> list[Settings]:
    """The one that is declared for it, or else guesses from the types of its parameters."""
    if generator.bundled:
        declared = _table().get(generator.name, _table().get(generator.short_name))
    else:
        declared = getattr(load(generator), "EXAMPLE_CONFIG", None)
    if isinstance(declared, dict):
        return [json.loads(json.dumps(declared))]
    needed = [p for p in profile_of(generator).parameters if p.required and p.name != "seed"]
    sizes = _SIZES if needed else _SIZES[:1]
    return [{each.name: _guess(each.type or "", size) for each in needed} for size in sizes]


def _guess(kind: str, size: int) -> Any:
    guesses = {"list": [size], "tuple": [size], "float": 0.5, "bool": False, "str": "a"}
    return next((value for name, value in guesses.items() if kind.lower().startswith(name)), size)


@cache
def _table() -> dict[str, Settings]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text(encoding="utf-8"))
