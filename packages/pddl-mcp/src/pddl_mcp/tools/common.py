"""The arguments and parts of results that several tools share."""

from collections.abc import Iterable
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, computed_field

from mcp_shared.contract import Finding, InvalidInput, Result, Severity
from mcp_shared.files.inputs import read_input
from mcp_shared.tools import Arguments

T = TypeVar("T")
JsonNumber = Annotated[int | float, WithJsonSchema({"type": "number"})]

MOST_LISTED = 100


class NoArguments(Arguments):
    pass


class PddlFiles(Arguments):
    domain: str | None = Field(None, description="PDDL text; or give domain_path")
    domain_path: str | None = None
    problem: str | None = Field(None, description="PDDL text; or give problem_path")
    problem_path: str | None = None

    def texts(
        self, *names: str, optional: tuple[str, ...] = (), within: str = ""
    ) -> dict[str, str]:
        """Each text that was given inline or by path. Raises InvalidInput with all faults."""
        texts, faults = {}, []
        for name in names:
            inline, path = getattr(self, name), getattr(self, f"{name}_path")
            hint, where = f"Give either {name} (text) or {name}_path (a file).", within + name
            if inline and path:
                faults.append(
                    Finding.error("conflict", f"The {name} is given twice.", hint, path=where)
                )
            elif path:
                try:
                    texts[name] = read_input(path, f"{where}_path", errors="replace")
                except InvalidInput as invalid:
                    faults += invalid.findings
            elif inline is not None:
                texts[name] = inline
            elif name not in optional:
                faults.append(
                    Finding.error("missing_argument", f"The {name} is missing.", hint, path=where)
                )
        if faults:
            raise InvalidInput(*faults)
        return texts


def _lines(value: Any) -> Any:
    is_list = isinstance(value, list) and all(isinstance(line, str) for line in value)
    return "\n".join(value) if is_list else value


class PlanFiles(PddlFiles):
    plan: Annotated[str | None, BeforeValidator(_lines)] = Field(
        None,
        description="One (action args) a line, or 0.0: (action args) [duration]; or give plan_path",
    )
    plan_path: str | None = None


class ReplayRequest(BaseModel):
    domain: str
    problem: str
    plan: str
    predicates: list[str] | None = None
    time: float | None = None


class WithOlderKeys(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        return self.outcome.succeeded

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[str]:
        return [str(finding) for finding in self.findings_of(Severity.WARNING)]


def first_few(items: Iterable[T], most: int, key: str, findings: list[Finding]) -> list[T]:
    taken = list(islice(items, most + 1))
    if len(taken) > most:
        hint = "Name the predicates that you want." if key == "facts" else ""
        findings.append(Finding.note("list_cut", f"{key} shows only the first {most}.", hint))
    return taken[:most]
