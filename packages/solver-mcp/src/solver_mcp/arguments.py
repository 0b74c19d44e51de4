"""What the tools take."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files.inputs import MAX_INPUT_BYTES, read_input
from mcp_shared.files.roots import locate_input
from mcp_shared.tools import Arguments
from solver_mcp.attachments import attach_files
from solver_mcp.requests import Solution, SpecRequest

_IDS = ConfigDict(coerce_numbers_to_str=True)
_SEQUENCES = TypeAdapter(dict[str, list[str]], config=_IDS)
_ASSIGNMENTS = TypeAdapter(dict[str, str | None], config=_IDS)


def _as_json_text(spec: Any) -> str:
    if not isinstance(spec, dict | str):
        raise ValueError("Give a JSON object, or its text")
    return spec if isinstance(spec, str) else json.dumps(spec, ensure_ascii=False)


def _as_object(given: Any) -> Any:
    return from_json(given) if isinstance(given, str) else given


def _as_solution(given: Any) -> Any:
    """From assignments, sequences or a whole result, and from a file that holds one of them."""
    if isinstance(given, str) and not given.lstrip().startswith("{"):
        try:
            given = read_input(given, "assignments", errors="strict")
        except InvalidInput as invalid:
            raise ValueError(f"{invalid.findings[0].message} {invalid.findings[0].hint}") from None
    if not isinstance(given := _as_object(given), dict):
        raise ValueError("Give a JSON object, or a file's path")
    for key in ("sequences", "assignments"):
        if isinstance(given.get(key), dict):
            given = given[key]
            break
    if any(isinstance(each, list) for each in given.values()):
        return Solution(sequences=_SEQUENCES.validate_python(given))
    return Solution(assignments=_ASSIGNMENTS.validate_python(given))


def _not_boolean(number: Any) -> Any:
    if isinstance(number, bool):
        raise ValueError("Give a number")
    return number


_Number = BeforeValidator(_not_boolean)
_JsonText = Annotated[str, BeforeValidator(_as_json_text), WithJsonSchema({"type": "object"})]
_Moves = Annotated[
    dict[str, str | None], BeforeValidator(_as_object), WithJsonSchema({"type": "object"})
]
_Solution = Annotated[
    Solution,
    BeforeValidator(_as_solution),
    WithJsonSchema({"type": ["object", "string"]}),
]


class GuideArguments(Arguments):
    topic: str | None = Field(
        None, description="For more on: data, rosters, timetables, routing, scheduling, repair"
    )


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
            raise _refusal("missing_argument", "There is no spec.", "Give spec or specPath.")
        if self.spec_path is not None:
            raise _refusal("invalid_argument", "Both spec and specPath are given.", "Give one.")
        if len(self.spec) > MAX_INPUT_BYTES:
            limit = f"The limit is {MAX_INPUT_BYTES // 2**20} MiB."
            raise _refusal("input_too_large", f"The spec has {len(self.spec):,} characters.", limit)
        return SpecRequest(text=self.spec, attachments=attach_files(self.spec, Path()))


class SearchArguments(SpecArguments):
    time_limit_seconds: Annotated[float, _Number] | None = Field(
        None, description="For the whole call; default 10. A proof ends it early."
    )


class SolveArguments(SearchArguments):
    initial: _Solution | None = Field(
        None,
        description="Warm start: assignments or sequences, even partial, or a result.json's path",
    )
    seed: Annotated[int, Field(ge=0, lt=2**31), _Number] | None = None


class ExplainArguments(SpecArguments):
    assignments: _Solution | None = Field(
        None, description="Entity id to value id, or a result.json's path"
    )
    sequences: _Solution | None = Field(
        None, description="For SEQUENCE, in its place: value id to entity ids, in order"
    )
    what_if: _Moves | None = Field(
        None, description="Moves to try together, entity id to value id: why not there?"
    )
    top_n: Annotated[int, _Number] | None = Field(
        None, description="Matches shown per constraint, 1 to 100; default 10"
    )

    def read_solution(self) -> Solution:
        if (solution := self.sequences or self.assignments) is None:
            hint = "Give assignments or, for a SEQUENCE, sequences."
            raise _refusal("missing_argument", "There is nothing to explain.", hint, "assignments")
        return solution


def _refusal(code: str, message: str, hint: str, path: str = "spec") -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path=path))
