"""What `generate_plan` takes and gives, and its job."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, computed_field

from mcp_shared.contract import Failure, Finding, Omittable, Severity
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.explain.repair import Repair
from pddl_mcp.tools.common import JsonNumber, PddlFiles, WithOlderKeys
from pddl_mcp.tools.generate_plan.modelling.schema import Understood


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


MOST_PLANS, MOST_PATTERNS = 20, 200
Texts = Annotated[list[str], BeforeValidator(_as_list)]


class SearchOptions(Arguments):
    task_id: str | None = Field(
        None, max_length=200, coerce_numbers_to_str=True, description="Names the output folder"
    )
    time_limit: float | None = Field(
        None, gt=0, description="Seconds for the whole call; default 50"
    )
    quality: Annotated[Quality | None, BeforeValidator(_lower)] = Field(
        None,
        description="fast: first plan. balanced (default): then up to 2 s to improve it. "
        "optimal: until proved best or out of time",
    )
    require: Texts | None = Field(
        None,
        max_length=MOST_PATTERNS,
        description="Steps that the plan must have: sail, or (sail home ?any). "
        "Compare cost with unconstrained_cost to learn why not that way",
    )
    forbid: Texts | None = Field(
        None, max_length=MOST_PATTERNS, description="Steps to avoid, likewise"
    )


class Options(SearchOptions):
    model_config = ConfigDict(extra="allow")

    count: int | None = Field(
        None, ge=1, le=MOST_PLANS, description="Up to this many different plans, cheapest first"
    )


class PlanningTask(Options, PddlFiles):
    model_config = ConfigDict(extra="allow")

    template: str | None = Field(None, description="In place of PDDL; see list_templates")
    facts: dict[str, Any] | None = None


class GeneratePlan(Arguments):
    task: PlanningTask


class PlanStep(BaseModel):
    action: str
    arguments: list[str]
    start: Omittable[float] = None
    duration: Omittable[float] = None


class ListedPlan(BaseModel):
    plan_content: str
    cost: JsonNumber
    makespan: Omittable[JsonNumber] = None
    violated: Omittable[dict[str, int]] = None


def _types_only(schema: dict[str, Any]) -> None:
    """Three tools list this schema, and its keys are clear from a result."""
    for described in schema["properties"].values():
        for detail in ("items", "additionalProperties", "readOnly"):
            described.pop(detail, None)


class PlanResult(WithOlderKeys):
    model_config = ConfigDict(json_schema_extra=_types_only)

    task_id: str = ""
    explanation: str = ""
    plan_content: str = ""
    plan: list[PlanStep] = []
    cost: JsonNumber | None = None
    makespan: Omittable[JsonNumber] = None
    violated: Omittable[dict[str, int]] = None
    unconstrained_cost: Omittable[JsonNumber] = None
    plans: Omittable[list[ListedPlan]] = None
    kept: Omittable[int] = None
    added: Omittable[int] = None
    dropped: Omittable[int] = None
    engine: str | None = None
    reason: Omittable[str] = None
    repairs: Omittable[list[Repair]] = None
    understood: Annotated[Omittable[Understood], WithJsonSchema({"type": "object"})] = None
    artifacts: dict[str, str] = {}
    workflow_steps: list[dict[str, Any]] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def error(self) -> str:
        return "" if self.success else self.explanation

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        options = arguments.get("task", arguments.get("options", arguments))
        task_id = options.get("task_id") if isinstance(options, Mapping) else None
        return cls(
            outcome=failure.outcome,
            findings=failure.findings,
            task_id=task_id[:200] if isinstance(task_id, str) else "",
            explanation=summarise(failure),
        )


def summarise(failure: Failure) -> str:
    errors = [each for each in failure.findings if each.severity is Severity.ERROR]
    first, *others = errors or failure.findings[-1:]
    return f"{first} ({len(others)} more in findings.)" if others else str(first)


class OldPlan(BaseModel):
    """The steps that a repair should keep."""

    steps: str
    resumes_at: str
    """An exact number."""


class Resumed(BaseModel):
    """What is left of a task after the steps that were done."""

    domain: str
    problem: str
    old_plan: OldPlan | None = None
    warnings: list[Finding] = []
    broken: Finding | None = None
    """A constraint that no later step can mend."""


class PlanRequest(BaseModel):
    domain: str
    problem: str
    quality: Quality
    require: list[str] = []
    forbid: list[str] = []
    within: str = ""
    """What leads the path of an option, in a finding."""
    count: int | None = None
    old_plan: OldPlan | None = None
    own_planner: OwnPlanner = OwnPlanner()
    """Filled in on the machine that runs the job."""


PLAN = Job("plan", PlanRequest, PlanResult)
