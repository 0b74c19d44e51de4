"""What the tools return."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, WithJsonSchema, computed_field

from mcp_shared.contract import Failure, Omittable, Result, Severity

JsonNumber = int | float


class PlanStep(BaseModel):
    action: str
    arguments: list[str]
    start: Omittable[float] = None
    duration: Omittable[float] = None


class Repair(BaseModel):
    """A change to the initial state with which a checked plan was found."""

    add: list[str]
    remove: list[str]
    plan_length: int

    def __str__(self) -> str:
        add, remove = " ".join(self.add), " ".join(self.remove)
        if add and remove:
            return f"replace {remove} with {add} in :init"
        return f"add {add} to :init" if add else f"remove {remove} from :init"


class Understood(BaseModel):
    """What a request was taken to mean. After a refusal, the part of it that was read."""

    template: str | None = None
    facts: Any = {}
    assumptions: list[str] = []
    read_by: Literal["grammar", "llm", "caller"] = "grammar"
    facts_schema: Omittable[dict[str, Any]] = None


class _WithOlderKeys(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        return self.outcome.succeeded

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[str]:
        return [str(finding) for finding in self.findings_of(Severity.WARNING)]


class PlanResult(_WithOlderKeys):
    task_id: str = ""
    explanation: str = ""
    plan_content: str = ""
    plan: list[PlanStep] = []
    cost: JsonNumber | None = None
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


class PddlCheck(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return self.outcome.succeeded


class PlanCheck(Result):
    valid: bool = False
    cost: JsonNumber | None = None
    failed_step: int | None = None
    unmet: list[str] = []
    last_changed_by: dict[str, int] = {}


class StateView(Result):
    failed_step: int | None = None
    facts: list[str] = []
    open_goals: list[str] = []
    applicable: list[str] = []


class TemplateList(Result):
    templates: list[dict[str, Any]] = []


class ConfigReport(_WithOlderKeys):
    config: dict[str, Any] = {}


class SystemInfo(_WithOlderKeys):
    server_info: dict[str, Any] = {}
    system_info: dict[str, Any] = {}
