"""The job of `validate_plan`."""

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler
from mcp_shared.pddl import read_pasted_plan, read_task, replay
from pddl_mcp.tools.common import MOST_LISTED, ReplayRequest, first_few
from pddl_mcp.tools.validate_plan.schema import CHECK_PLAN, PlanCheck


def check_plan(request: ReplayRequest) -> PlanCheck:
    task, warnings = read_task(request.domain, request.problem)
    plan, skipped = read_pasted_plan(request.plan, task.actions)
    run = replay(task, plan)
    findings = run.findings + skipped + warnings
    if run.fault is None:
        return PlanCheck(
            outcome=Outcome.OK, verified=True, valid=True, findings=findings, **run.figures
        )
    unmet = first_few(run.fault.unmet, MOST_LISTED, "unmet", findings)
    return PlanCheck(
        outcome=Outcome.OK,
        findings=findings,
        failed_step=run.fault.step,
        unmet=[each.condition for each in unmet],
        last_changed_by={
            each.condition: each.last_changed_by for each in unmet if each.last_changed_by
        },
    )


HANDLERS = [Handler(CHECK_PLAN, lambda request, _: check_plan(request))]
