"""The keys of a spec's objects, and findings for the ones that do not fit."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import Field, StrictBool, ValidationError
from pydantic_core import ErrorDetails

from mcp_shared.contract import Finding, did_you_mean, json_path
from solver_mcp.expr.values import describe
from solver_mcp.primitives.fields import SpecObject, Text

ShapeT = TypeVar("ShapeT", bound=SpecObject)

_WANTED = {
    "string_type": "text",
    "list_type": "a list",
    "dict_type": "an object",
    "bool_type": "true or false",
    "too_short": "an object of named lists",
}


class ElementShape(SpecObject):
    id: Text
    attrs: dict[str, Any] = Field(default_factory=dict)


class EntityShape(ElementShape):
    pinned: Text | list[Text] | None = None
    count: Text | None = None


class FileShape(SpecObject):
    file: str
    sheet: Text | None = None
    id: Text | list[Text] | None = None


class EntityFileShape(FileShape):
    count: Text | None = None


class ProductShape(SpecObject):
    product: dict[str, list[Any] | dict[str, Any]] = Field(min_length=1)


class SpecShape(SpecObject):
    json_schema: str | None = Field(None, alias="$schema")
    name: Text = "unnamed"
    archetype: str = "ASSIGNMENT"
    entities: list[Any] | dict[str, Any] = Field(default_factory=list)
    values: list[Any] | dict[str, Any] = Field(default_factory=list)
    tables: dict[str, Any] = Field(default_factory=dict)
    allow_unassigned: StrictBool = False
    sequence: dict[str, Any] | None = None
    schedule: dict[str, Any] | None = None
    constraints: list[Any] = Field(default_factory=list)

    @property
    def is_sequence(self) -> bool:
        return self.archetype.strip().upper() == "SEQUENCE"

    @property
    def is_schedule(self) -> bool:
        return self.archetype.strip().upper() == "SCHEDULE"


def read_shape(
    shape: type[ShapeT], data: Any, place: tuple[str | int, ...], findings: list[Finding]
) -> ShapeT | None:
    """A null counts as absent. Faulty optional keys are dropped, so that checking can go on."""
    if type(data) is not dict:
        message = f"An object is needed here, not {describe(data)}."
        code = "invalid_type" if place else "spec_parse"
        findings.append(Finding.error(code, message, _takes(shape), path=json_path(place)))
        return None
    given = {key: value for key, value in data.items() if value is not None}
    try:
        return shape.model_validate(given)
    except ValidationError as invalid:
        faults = {str(error["loc"][0]): error for error in reversed(invalid.errors())}
    findings.extend(
        _explain(shape, given, key, error, place) for key, error in reversed(faults.items())
    )
    try:
        return shape.model_validate({key: given[key] for key in given.keys() - faults.keys()})
    except ValidationError:
        return None


def _explain(
    shape: type[SpecObject],
    given: Mapping[str, Any],
    key: str,
    error: ErrorDetails,
    place: tuple[str | int, ...],
) -> Finding:
    path = json_path([*place, key])
    if error["type"] == "missing":
        return Finding.error("missing_field", f"{key} is required.", _takes(shape), path=path)
    if error["type"] == "extra_forbidden":
        hint = did_you_mean(key, _keys(shape)) or _takes(shape)
        return Finding.error("unknown_key", f'"{key}" is not a key here.', hint, path=path)
    message = f"{key} cannot be {describe(given[key])}."
    hint = f"It must be {_WANTED.get(error['type'], 'text')}."
    return Finding.error("invalid_type", message, hint, path=path)


def _keys(shape: type[SpecObject]) -> list[str]:
    keys = [field.alias or name for name, field in shape.model_fields.items()]
    return [key for key in keys if key not in ("$schema", "filterA", "filterB")]


def _takes(shape: type[SpecObject]) -> str:
    return f"The keys are {', '.join(_keys(shape))}."
