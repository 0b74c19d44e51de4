"""JSON schemas without the words that would cost an agent tokens and tell it nothing."""

from typing import Any

from fastmcp.utilities.json_schema import dereference_refs
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from mcp_shared.contract import Finding


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return _without_class_text(super().model_schema(schema))

    def generate(self, schema: Any, mode: JsonSchemaMode = "validation") -> JsonSchemaValue:
        whole = super().generate(schema, mode)
        for name, part in whole.get("$defs", {}).items():  # an enum's title is added late
            whole["$defs"][name] = _without_class_text(part)
        return whole


class _ForInput(_Untitled):
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Show `X | None = None` as an optional X. A null is still accepted."""
        inner = schema["schema"]
        if inner["type"] == "nullable" and schema.get("default", ...) is None:
            return self.generate_inner(inner["schema"])
        return super().default_schema(schema)


class _ForOutput(_Untitled):
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        if schema["cls"] is Finding:  # the same in every tool, and clear from its own keys
            return {"type": "object"}
        described = super().model_schema(schema)
        described.pop("required", None)
        return described

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        inner = self.generate_inner(schema["schema"])
        if isinstance(inner.get("type"), str) and not inner.keys() & {"enum", "const"}:
            return inner | {"type": [inner["type"], "null"]}
        return super().nullable_schema(schema)


def input_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    return dereference_refs(arguments.model_json_schema(schema_generator=_ForInput))


def output_schema(result: type[BaseModel]) -> dict[str, Any]:
    schema = result.model_json_schema(schema_generator=_ForOutput, mode="serialization")
    return dereference_refs(schema)


def _without_class_text(schema: JsonSchemaValue) -> JsonSchemaValue:
    return {key: value for key, value in schema.items() if key not in ("title", "description")}
