"""The job that finds the problem that is left. The planning job then repairs the plan."""

from mcp_shared.jobs import Handler
from mcp_shared.pddl import read_pasted_plan, read_task, write_plan
from pddl_mcp.questions.resuming import BrokenAlready, as_pddl, read_observation, resume
from pddl_mcp.tools.generate_plan.schema import OldPlan, Resumed
from pddl_mcp.tools.repair_plan.schema import RESUME, ResumeRequest


def what_is_left(request: ResumeRequest) -> Resumed:
    task, _ = read_task(request.domain, request.problem)
    plan, skipped = read_pasted_plan(request.plan, task.actions)
    seen = request.observed
    observed = read_observation(task, seen.add or [], seen.remove or [], seen.values or {})
    try:
        left, steps, time, doubts = resume(task, plan, request.done, observed)
    except BrokenAlready as broken:
        return Resumed(domain=request.domain, problem=request.problem, broken=broken.finding)
    domain, problem = as_pddl(left, request.domain, time)
    old_plan = OldPlan(steps=write_plan(steps), resumes_at=str(time))
    return Resumed(domain=domain, problem=problem, old_plan=old_plan, warnings=doubts + skipped)


HANDLERS = [Handler(RESUME, lambda request, _: what_is_left(request))]
