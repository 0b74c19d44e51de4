"""What a template is made of."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated, Any, Generic, TypeVar

from pddl.custom_types import parse_name
from pddl.exceptions import PDDLValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, field_validator
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, json_path


def _as_name(text: str) -> str:
    name = "-".join(text.lower().split())
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,79}", name):
        raise ValueError("Start a name with a letter, and use up to 80 of a-z, 0-9, - and _")
    try:
        parse_name(name)
    except PDDLValidationError:
        raise ValueError(f"PDDL keeps the word {name} for itself; use another name") from None
    return name


Name = Annotated[str, AfterValidator(_as_name)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_every_key(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        value = validate(given)
        if isinstance(value, dict) and len(value) < len(given):
            raise ValueError("Two of its names differ only in case or spacing")
        return value


class Facts(Part):
    def faults(self) -> Iterator[Finding]:
        """Each way in which the facts contradict one another, or lack something."""
        yield from ()


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


FactsT = TypeVar("FactsT", bound=Facts)


@dataclass(frozen=True)
class Template(Generic[FactsT]):
    package: str
    """The `__name__` of the folder that holds `domain.pddl`."""
    purpose: str
    facts: type[FactsT]
    example: dict[str, Any]
    problem: Callable[[FactsT], str]
    sentences: Callable[[FactsT], Mapping[str, str]]
    """For each action, a format string over its arguments."""
    extend_domain: Callable[[str, FactsT], str] = lambda domain, _: domain

    @property
    def name(self) -> str:
        return self.package.rpartition(".")[2]

    @property
    def domain(self) -> str:
        return files(self.package).joinpath("domain.pddl").read_text("utf-8")

    @property
    def example_domain(self) -> str:
        return self.extend_domain(self.domain, self.check(self.example))

    @property
    def schema(self) -> dict[str, Any]:
        return self.facts.model_json_schema(schema_generator=_Untitled)

    def check(self, given: Any) -> FactsT:
        """Raises InvalidInput with every fault."""
        try:
            facts = self.facts.model_validate(given)
        except ValidationError as invalid:
            raise InvalidInput(*map(self._explain, invalid.errors())) from None
        if faults := list(facts.faults()):
            raise InvalidInput(*faults)
        return facts

    def _explain(self, error: ErrorDetails) -> Finding:
        steps = [step for step in error["loc"] if step != "[key]"]
        path = json_path(["facts", *steps])
        if error["type"] == "missing":
            return missing(json_path(steps), f"{path} is required.")
        if error["type"] == "extra_forbidden":
            hint = did_you_mean(str(steps[-1]), self.facts.model_fields) or "See its schema."
            message = f"{path} is not among the facts of {self.name}."
            return Finding.error("invalid_fact", message, hint, path=path)
        wanted = "Input should be an object" if error["type"] == "model_type" else error["msg"]
        message = f"{path} cannot be {error['input']!r:.60}."
        hint = f"{wanted.removeprefix('Value error, ')}."
        return Finding.error("invalid_fact", message, hint, path=path)


def contradiction(field: str, message: str) -> Finding:
    return Finding.error("contradiction", message, "Correct or drop one.", path=f"facts.{field}")


def missing(field: str, message: str, hint: str = "") -> Finding:
    return Finding.error("missing_fact", message, hint or "Add it.", path=f"facts.{field}")


def strangers(field: str, names: Iterable[str], known: Iterable[str], what: str) -> list[Finding]:
    among = dict.fromkeys(known)
    unknown = [name for name in dict.fromkeys(names) if name not in among]
    return [
        missing(field, f"{name} is not {what}.", did_you_mean(name, among)) for name in unknown[:20]
    ]


def namesakes(field: str, *groups: Iterable[str]) -> list[Finding]:
    uses = Counter(name for group in groups for name in group)
    return [contradiction(field, f"{name} names two things.") for name in uses if uses[name] > 1]
