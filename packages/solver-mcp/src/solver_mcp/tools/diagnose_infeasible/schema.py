"""What `diagnose_infeasible` takes and returns."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    computed_field,
)

from mcp_shared.contract import Failure, Result
from mcp_shared.jobs import Job
from solver_mcp.inputs import SpecRequest
from solver_mcp.results import (
    AS_OBJECT,
    STATUS,
    Conflict,
    LocalRepair,
    MessageFirst,
    Repair,
    RuleDetail,
    Score,
    Status,
    first_words,
)


class DiagnoseResult(Result, MessageFirst):
    score: Score | None = None
    conflict: Conflict | None = None
    local_repairs: list[Annotated[LocalRepair, AS_OBJECT]] = []
    repairs: list[Annotated[Repair, AS_OBJECT]] = []
    feasible_single_relaxations: list[str] = []
    broken_hard_constraints: list[Annotated[RuleDetail, AS_OBJECT]] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> str:
        return "FEASIBLE" if self.outcome.is_answer else STATUS.get(self.outcome, Status.ERROR)

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        return cls(outcome=failure.outcome, findings=failure.findings, message=first_words(failure))


class DiagnoseRequest(BaseModel):
    spec: SpecRequest


DIAGNOSE = Job("diagnose", DiagnoseRequest, DiagnoseResult)
