"""The spec's JSON Schema, for editors. Run this module to print it."""

import json
from typing import Any

from pydantic import BaseModel

from solver_mcp.primitives import PRIMITIVES, SCHEDULE_PRIMITIVES
from solver_mcp.primitives.activities import ScheduleFields
from solver_mcp.primitives.clock import ReloadFields, SequenceFields
from solver_mcp.spec.shapes import (
    ElementShape,
    EntityFileShape,
    EntityShape,
    FileShape,
    ProductShape,
    SpecShape,
)


def spec_schema() -> dict[str, Any]:
    def elements(shape: str, file: str = "file") -> list[dict[str, Any]]:
        items = {"anyOf": [_link(shape), _link(file)]}
        return [{"type": "array", "minItems": 1, "items": items}, _link(file)]

    shapes: dict[str, type[BaseModel]]
    shapes = {
        "entity": EntityShape,
        "value": ElementShape,
        "file": FileShape,
        "entityFile": EntityFileShape,
        "sequence": SequenceFields,
        "schedule": ScheduleFields,
        "reload": ReloadFields,
    }
    definitions = {name: _describe(shape) for name, shape in shapes.items()}
    definitions["sequence"]["properties"]["reload"] = _link("reload")
    definitions["product"] = product = _describe(ProductShape)
    product["properties"]["product"]["additionalProperties"] = {"anyOf": elements("value")}
    primitives = PRIMITIVES | {f"schedule.{x}": y for x, y in SCHEDULE_PRIMITIVES.items()}
    for name, primitive in primitives.items():
        definitions[name] = rule = _describe(primitive.Fields)
        rule["description"] = primitive.guide
        rule["properties"]["type"] = {"const": primitive.name}
        rule["properties"]["level"] = {
            "enum": list(primitive.levels),
            "default": primitive.levels[0],
        }
    spec = _describe(SpecShape)
    spec |= {"required": ["entities"], "$defs": definitions}
    spec["properties"] |= {
        "entities": {"anyOf": [*elements("entity", "entityFile"), _link("product")]},
        "values": {"anyOf": [*elements("value"), _link("product")]},
        "sequence": _link("sequence"),
        "schedule": _link("schedule"),
        "constraints": {"type": "array", "items": {"anyOf": list(map(_link, primitives))}},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **spec}


def _describe(shape: type[BaseModel]) -> dict[str, Any]:
    schema = shape.model_json_schema()
    for described in (schema, *schema["properties"].values()):
        described.pop("title", None)
        if described.get("default", ...) is None:
            options = described.pop("anyOf")[:-1]  # the last is null
            described.pop("default")
            described |= options[0] if len(options) == 1 else {"anyOf": options}
    return schema


def _link(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


if __name__ == "__main__":
    print(json.dumps(spec_schema(), indent=1))
