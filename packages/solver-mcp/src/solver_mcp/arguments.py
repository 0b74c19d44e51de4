"""What the tools take."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import from_json

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.files import MAX_INPUT_BYTES, read_input
from mcp_shared.tools import Arguments
from solver_mcp.requests import SpecRequest


def _as_json_text(spec: Any) -> str:
    if not isinstance(spec, dict | str):
        raise ValueError("Give a JSON object, or its text")
    return spec if isinstance(spec, str) else json.dumps(spec, ensure_ascii=False)


def _as_object(assignments: Any) -> Any:
    return from_json(assignments) if isinstance(assignments, str) else assignments


def _not_boolean(number: Any) -> Any:
    if isinstance(number, bool):
        raise ValueError("Give a number")
    return number


_Number = BeforeValidator(_not_boolean)
_JsonText = Annotated[str, BeforeValidator(_as_json_text), WithJsonSchema({"type": "object"})]


class GuideArguments(Arguments):
    pass


class SpecArguments(Arguments):
    model_config = ConfigDict(alias_generator=to_camel)

    spec: _JsonText | None = Field(
        None, description="{entities, values, constraints}; see modeling_guide"
    )
    spec_path: str | None = Field(None, description="A JSON file, in place of spec")

    def read_spec(self) -> SpecRequest:
        if self.spec is None and self.spec_path is not None:
            text = read_input(self.spec_path, "specPath", errors="strict")
            return SpecRequest(text=text, file=self.spec_path)
        if self.spec is None:
            raise _refusal("missing_argument", "There is no spec.", "Give spec or specPath.")
        if self.spec_path is not None:
            raise _refusal("invalid_argument", "Both spec and specPath are given.", "Give one.")
        if len(self.spec) > MAX_INPUT_BYTES:
            limit = f"The limit is {MAX_INPUT_BYTES // 2**20} MiB."
            raise _refusal("input_too_large", f"The spec has {len(self.spec):,} characters.", limit)
        return SpecRequest(text=self.spec)


class SolveArguments(SpecArguments):
    time_limit_seconds: Annotated[float, _Number] | None = Field(
        None, description="For the whole call; default 10. A proof ends it early."
    )
    seed: Annotated[int, Field(ge=0, lt=2**31), _Number] | None = None


class ExplainArguments(SpecArguments):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    assignments: Annotated[
        dict[str, str | None], BeforeValidator(_as_object), WithJsonSchema({"type": "object"})
    ] = Field(description="Entity id to value id")
    top_n: Annotated[int, _Number] | None = Field(
        None, description="Matches shown per constraint, 1 to 100; default 10"
    )


def _refusal(code: str, message: str, hint: str) -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path="spec"))
