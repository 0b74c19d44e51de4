"""The arguments that several tools take."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import MAX_INPUT_BYTES, read_input
from mcp_shared.files.roots import locate_input
from mcp_shared.tools import Arguments
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.inputs.attachments import attach_files
from solver_mcp.inputs.itineraries import Itinerary
from solver_mcp.results import Span

_IDS = ConfigDict(coerce_numbers_to_str=True)
_SEQUENCES = TypeAdapter(dict[str, list[str]], config=_IDS)
_ASSIGNMENTS = TypeAdapter(dict[str, str | None], config=_IDS)
_SCHEDULE = TypeAdapter(dict[str, Span])


def _as_json_text(spec: Any) -> str:
    if not isinstance(spec, dict | str):
        raise ValueError("Give a JSON object, or its text")
    return spec if isinstance(spec, str) else json.dumps(spec, ensure_ascii=False)


def as_object(given: Any) -> Any:
    return from_json(given) if isinstance(given, str) else given


def read_starts(spans: Mapping[str, Any]) -> dict[str, int | float | str]:
    """Of `{start}`, a number or a date. A result's date outlasts a change of `schedule.start`."""
    starts = {
        name: span.get("startDate", span.get("start")) if isinstance(span, dict) else span
        for name, span in spans.items()
    }
    return {x: y for x, y in _ASSIGNMENTS.validate_python(starts).items() if y is not None}


def _as_solution(given: Any) -> Any:
    """From assignments, sequences or a whole result, and from a file that holds one of them."""
    if isinstance(given, str) and not given.lstrip().startswith("{"):
        try:
            given = read_input(given, "assignments", errors="strict")
        except InvalidInput as invalid:
            raise ValueError(f"{invalid.findings[0].message} {invalid.findings[0].hint}") from None
    if not isinstance(given := as_object(given), dict):
        raise ValueError("Give a JSON object, or a file's path")
    if any(isinstance(own, list) and own and isinstance(own[0], list) for own in given.values()):
        given = {"trips": given}
    if isinstance(given.get("trips"), dict):
        given = given | {"sequences": _sequences_of_trips(given)}
    if given and all(isinstance(each, dict) and "start" in each for each in given.values()):
        values = {name: each["value"] for name, each in given.items() if "value" in each}
        given = {"assignments": values, "schedule": given}
    if isinstance(spans := given.get("schedule"), dict) and not given.get("sequences"):
        assignments = _ASSIGNMENTS.validate_python(given.get("assignments") or {})
        return Solution(assignments=assignments, starts=read_starts(spans))
    whole = given
    for key in ("sequences", "assignments"):
        if isinstance(given.get(key), dict):
            given = given[key]
            break
    if not any(isinstance(each, list) for each in given.values()):
        return Solution(assignments=_ASSIGNMENTS.validate_python(given))
    earlier = whole if whole is not given else {}
    spans = _SCHEDULE.validate_python(earlier.get("schedule") or {})
    return Solution(
        sequences=_SEQUENCES.validate_python(given),
        assignments=_ASSIGNMENTS.validate_python(earlier.get("assignments") or {}),
        starts={name: span.start for name, span in spans.items()},
        itinerary=Itinerary.model_validate(earlier),
    )


def _sequences_of_trips(result: dict[str, Any]) -> dict[str, list[str]] | None:
    """Where `sequences` stand beside the trips and were edited, the edit counts."""
    edited = result.get("sequences")
    return edited if isinstance(edited, dict) else Itinerary(trips=result["trips"]).sequences()


def _not_boolean(number: Any) -> Any:
    if isinstance(number, bool):
        raise ValueError("Give a number")
    return number


StrictNumber = BeforeValidator(_not_boolean)
_JsonText = Annotated[str, BeforeValidator(_as_json_text), WithJsonSchema({"type": "object"})]
GivenSolution = Annotated[
    Solution,
    BeforeValidator(_as_solution),
    WithJsonSchema({"type": ["object", "string"]}),
]


class SpecArguments(Arguments):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    spec: _JsonText | None = Field(
        None, description="{entities, values, constraints}; see modeling_guide"
    )
    spec_path: str | None = Field(None, description="A JSON file, in place of spec")

    def read_spec(self) -> SpecRequest:
        if self.spec is None and self.spec_path is not None:
            text = read_input(self.spec_path, "specPath", errors="strict")
            files = attach_files(text, locate_input(self.spec_path, "specPath").parent)
            return SpecRequest(text=text, file=self.spec_path, attachments=files)
        if self.spec is None:
            raise refusal("missing_argument", "There is no spec.", "Give spec or specPath.")
        if self.spec_path is not None:
            raise refusal("invalid_argument", "Both spec and specPath are given.", "Give one.")
        if len(self.spec) > MAX_INPUT_BYTES:
            limit = f"The limit is {MAX_INPUT_BYTES // 2**20} MiB."
            raise refusal("input_too_large", f"The spec has {len(self.spec):,} characters.", limit)
        return SpecRequest(text=self.spec, attachments=attach_files(self.spec, Path()))


class SearchArguments(SpecArguments):
    time_limit_seconds: Annotated[float, StrictNumber] | None = Field(
        None, description="For the whole call; default 10. A proof ends it early."
    )


def refusal(code: str, message: str, hint: str, path: str = "spec") -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path=path))
