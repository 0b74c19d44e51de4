"""The job of `validate_pddl`."""

from mcp_shared.contract import Outcome, has_errors
from mcp_shared.jobs import Handler
from mcp_shared.pddl import check_pddl, read_task
from mcp_shared.pddl.analysis.relaxation import idle_actions
from pddl_mcp.tools.validate_pddl.schema import CHECK_PDDL, PddlCheck, PddlRequest

_REACHABILITY_EFFORT = 20_000


def check_pddl_text(request: PddlRequest) -> PddlCheck:
    if request.problem is None:
        findings = check_pddl(request.domain)
    else:
        task, findings = read_task(request.domain, request.problem)
        findings += idle_actions(task, _REACHABILITY_EFFORT)
    outcome = Outcome.INVALID_INPUT if has_errors(findings) else Outcome.OK
    return PddlCheck(outcome=outcome, findings=findings)


HANDLERS = [Handler(CHECK_PDDL, lambda request, _: check_pddl_text(request))]
