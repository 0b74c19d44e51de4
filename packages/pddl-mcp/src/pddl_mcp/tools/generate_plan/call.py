"""One planning call: its name, folder, deadline and the steps taken so far."""

import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any

from mcp_shared.contract import Failure, Finding, Outcome, did_you_mean
from mcp_shared.jobs import Ending
from pddl_mcp.config import Quality, load_config
from pddl_mcp.runner import RUNNER
from pddl_mcp.tools.generate_plan.artifacts import folder_for, save_run
from pddl_mcp.tools.generate_plan.page import Exhibits
from pddl_mcp.tools.generate_plan.schema import (
    PLAN,
    Options,
    PlanRequest,
    PlanResult,
    Resumed,
    SearchOptions,
    summarise,
)

Resume = Callable[[str, str, float], Awaitable[Resumed]]
"""Takes a domain, a problem and a deadline."""


class Call:
    def __init__(
        self, options: SearchOptions, within: str, used: set[str], resume: Resume | None = None
    ) -> None:
        """`within` leads the path of an option, and `used` are the keys for the task."""
        started = time.monotonic()
        self.config = config = load_config()
        self._options, self._within, self._used = options, within, used
        self._resume = resume
        self._task_id = options.task_id or f"task-{secrets.token_hex(6)}"
        self._folder = folder_for(self._task_id, config.output_root, f"{within}task_id")
        limit = min(options.time_limit or config.default_time_limit, config.max_planning_time)
        self.deadline = started + limit
        self._steps: list[dict[str, Any]] = []
        self._texts: dict[str, str] = {}
        self.exhibits = Exhibits()

    def note_step(self, name: str, success: bool, seconds: float, message: str) -> None:
        step = {"name": name, "success": success, "duration_sec": round(seconds, 4)}
        self._steps.append(step | {"message": message})

    async def plan(self, domain: str, problem: str, reserve: float = 0) -> PlanResult:
        """`reserve` is the seconds to leave for what follows."""
        started, options = time.monotonic(), self._options
        left = Resumed(domain=domain, problem=problem)
        if self._resume:
            left = await self._resume(domain, problem, self.deadline)
            domain, problem = left.domain, left.problem
            self.exhibits.old_plan = left.old_plan.steps if left.old_plan else None
        self.exhibits.sources |= {"domain": domain, "problem": problem}
        if broken := left.broken:
            explanation = f"No plan exists. {broken.message}"
            return PlanResult(
                outcome=Outcome.UNSOLVABLE,
                findings=[broken],
                explanation=explanation,
                reason=broken.message,
            )
        request = PlanRequest(
            domain=domain,
            problem=problem,
            quality=options.quality or Quality.BALANCED,
            require=options.require or [],
            forbid=options.forbid or [],
            within=self._within,
            count=options.count if isinstance(options, Options) else None,
            old_plan=left.old_plan,
        )
        seconds = self.deadline - reserve - time.monotonic()
        traces = self.exhibits.traces
        end = await RUNNER.run(PLAN, request, seconds, traces.append, traces.clear)
        result = end.answer
        if result is None or (end.ending is not Ending.FINISHED and not _settles(result)):
            failure = Failure(end.outcome_without_answer, end.findings)
            earlier = result.findings if result else []
            result = PlanResult(
                outcome=failure.outcome, findings=earlier, explanation=summarise(failure)
            )
        log = end.stdout + end.stderr
        self._texts = {"domain_path": domain, "problem_path": problem, "log_path": log}
        self.note_step("planning", result.success, time.monotonic() - started, result.outcome.value)
        return result.with_findings(*end.findings, *left.warnings)

    def finish(self, result: PlanResult, **record: Any) -> PlanResult:
        """`record` is what `result.json` holds besides the result."""
        whole = {"task_id": self._task_id, "workflow_steps": self._steps}
        result = result.with_findings(*self._remarks()).model_copy(update=whole)
        return save_run(self._folder, self._texts, result, record, self.exhibits)

    def _remarks(self) -> list[Finding]:
        options, ceiling = self._options, self.config.max_planning_time
        known = type(options).model_fields
        given = [name for name, value in options if value is not None]
        remarks = [
            Finding.warning(
                "unknown_option",
                f"The option {name} was ignored.",
                "The task has another form." if name in known else did_you_mean(name, known),
                path=f"{self._within}{name}",
            )
            for name in given
            if name not in {*Options.model_fields, *self._used}
        ]
        if (options.time_limit or 0) > ceiling:
            message = f"time_limit was cut to {ceiling:g} s."
            hint = "The server's MAX_PLANNING_TIME sets that ceiling."
            path = f"{self._within}time_limit"
            remarks.append(Finding.warning("time_limit_cut", message, hint, path=path))
        return remarks


def _settles(result: PlanResult) -> bool:
    return result.outcome.is_answer or result.reason is not None
