"""What `generate_plan` takes and gives, and its job."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema, computed_field

from mcp_shared.contract import Failure, Omittable, Severity
from mcp_shared.jobs import Job
from mcp_shared.tools import Arguments
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.explain.repair import Repair
from pddl_mcp.tools.common import JsonNumber, PddlFiles, WithOlderKeys
from pddl_mcp.tools.generate_plan.modelling.schema import Understood


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Options(Arguments):
    model_config = ConfigDict(extra="allow")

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


class PlanResult(WithOlderKeys):
    task_id: str = ""
    explanation: str = ""
    plan_content: str = ""
    plan: list[PlanStep] = []
    cost: JsonNumber | None = None
    makespan: Omittable[JsonNumber] = None
    violated: Omittable[dict[str, int]] = None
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
        options = arguments.get("task", arguments.get("options"))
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


class PlanRequest(BaseModel):
    domain: str
    problem: str
    quality: Quality
    own_planner: OwnPlanner = OwnPlanner()
    """Filled in on the machine that runs the job."""


PLAN = Job("plan", PlanRequest, PlanResult)
