"""Parts of the spec language that this version refuses, each with what to write instead."""

from collections.abc import Iterator
from typing import Any

from mcp_shared.contract import Finding

PRIMITIVES = frozenset(
    {"used_values", "unassigned", "changed", "consecutive"}
    | {"travel", "running_sum", "precedence", "makespan"}
)

_KEYS = {
    "allowUnassigned": "Add a value that stands for nobody, and give it a cost with forbid.",
    "sequence": "Only the ASSIGNMENT archetype is available.",
}
_INLINE = "Write the data into the spec itself."


def unsupported_features(spec: dict[str, Any]) -> Iterator[Finding]:
    for key, hint in _KEYS.items():
        if spec.get(key) is not None:
            yield _refusal(key, key, hint)
    if str(spec.get("archetype")).strip().upper() == "SEQUENCE":
        yield _refusal("archetype", "The SEQUENCE archetype", _KEYS["sequence"])
    for key in ("entities", "values"):
        elements = spec.get(key)
        if isinstance(elements, dict) and "file" in elements:
            yield _refusal(key, "Reading a table from a file", _INLINE)
        elif isinstance(elements, dict) and "product" in elements:
            yield _refusal(key, "A product of lists", "List every combination.")
        elif isinstance(elements, list):
            for index, element in enumerate(elements):
                if isinstance(element, dict) and element.get("pinned") is not None:
                    yield _refusal(f"{key}[{index}].pinned", "pinned", "Use a HARD require.")
    if isinstance(tables := spec.get("tables"), dict):
        for name, table in tables.items():
            if isinstance(table, dict) and isinstance(table.get("file"), str):
                yield _refusal(f"tables.{name}", "Reading a table from a file", _INLINE)


def _refusal(path: str, feature: str, hint: str) -> Finding:
    message = f"{feature} is not supported by this version."
    return Finding.error("unsupported_feature", message, hint, path=path)
