"""`generate_plan`."""

import secrets
import time

from mcp_shared.contract import Failure, Finding, InvalidInput, did_you_mean
from mcp_shared.jobs import Ending, JobEnd
from mcp_shared.tools import Tool
from pddl_mcp.arguments import GeneratePlan, Options, PlanningTask
from pddl_mcp.config import Config, load_config
from pddl_mcp.installation import fast_downward_command
from pddl_mcp.messages import PLAN, OwnPlanner, PlanRequest, Quality
from pddl_mcp.results import PlanResult, summarise
from pddl_mcp.workflow.artifacts import folder_for, save_run
from pddl_mcp.workflow.runner import RUNNER

_FORMS_IN_WORDS = {"description", "text", "robot", "init", "template"}


async def generate_plan(arguments: GeneratePlan) -> PlanResult:
    started = time.monotonic()
    task, config = arguments.task, load_config()
    task_id = task.task_id or f"task-{secrets.token_hex(6)}"
    folder = folder_for(task_id, config.output_root)
    request = _request(task, config)
    seconds = min(task.time_limit or config.default_time_limit, config.max_planning_time)
    end = await RUNNER.run(PLAN, request, seconds - (time.monotonic() - started))
    result = _result(end, _remarks(task, config))
    step = {
        "name": "planning",
        "success": result.success,
        "duration_sec": round(time.monotonic() - started, 3),
        "message": result.outcome.value,
    }
    result = result.model_copy(update={"task_id": task_id, "workflow_steps": [step]})
    return save_run(folder, request, end.stdout + end.stderr, result)


def _request(task: PlanningTask, config: Config) -> PlanRequest:
    has_pddl = task.domain or task.domain_path or task.problem or task.problem_path
    if not has_pddl and _FORMS_IN_WORDS & set(task.model_extra or ()):
        hint = "Write it as PDDL, and give domain and problem, or domain_path and problem_path."
        message = "This server plans from PDDL only."
        raise InvalidInput(Finding.error("unsupported_task_form", message, hint, path="task"))
    texts = task.texts("domain", "problem", within="task.")
    command = fast_downward_command(config.fast_downward_path) if config.fast_downward_path else []
    return PlanRequest(
        domain=texts["domain"],
        problem=texts["problem"],
        quality=task.quality or Quality.BALANCED,
        own_planner=OwnPlanner(command=command, search=config.fast_downward_search),
    )


def _remarks(options: Options, config: Config) -> list[Finding]:
    known = type(options).model_fields
    remarks = [
        Finding.warning(
            "unknown_option",
            f"The option {name} was ignored.",
            did_you_mean(name, known),
            path=f"task.{name}",
        )
        for name in options.model_extra or ()
    ]
    if (options.time_limit or 0) > config.max_planning_time:
        message = f"time_limit was cut to {config.max_planning_time:g} s."
        hint = "The server's MAX_PLANNING_TIME sets that ceiling."
        remarks.append(Finding.warning("time_limit_cut", message, hint, path="task.time_limit"))
    return remarks


def _result(end: JobEnd[PlanResult], remarks: list[Finding]) -> PlanResult:
    result, why_cut_short = end.answer, end.findings
    if result is None or (end.ending is not Ending.FINISHED and not _settles(result)):
        failure = Failure(end.outcome_without_answer, why_cut_short)
        earlier = result.findings if result else []
        result = PlanResult(
            outcome=failure.outcome, findings=earlier, explanation=summarise(failure)
        )
    return result.with_findings(*why_cut_short, *remarks)


def _settles(result: PlanResult) -> bool:
    return result.outcome.is_answer or result.reason is not None


GENERATE_PLAN = Tool(
    "generate_plan",
    "Find a plan for a PDDL task (classical, numeric or temporal), and replay it to check it. "
    "outcome is optimal or solved (a checked plan), unsolvable (proved; see reason, and repairs "
    "to :init that were tried), unknown (a limit was reached; a plan may exist) or invalid_input "
    "(findings give each fault's line and a fix).",
    GeneratePlan,
    PlanResult,
    generate_plan,
)
