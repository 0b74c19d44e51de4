"""The `validate` job: all that can be said of a spec without a search."""

from mcp_shared.contract import Finding, Outcome
from mcp_shared.jobs import Handler, JobContext
from solver_mcp.grounding import ground
from solver_mcp.inputs import SpecRequest
from solver_mcp.search.engine_notes import engine_notes
from solver_mcp.spec import read_spec
from solver_mcp.tools.validate_spec.schema import VALIDATE, ValidateResult

_LONG_ANSWER = 100


def validate(request: SpecRequest, context: JobContext[ValidateResult]) -> ValidateResult:
    problem = read_spec(request.text, request.file, request.attachments)
    context.offer(ValidateResult(outcome=Outcome.UNKNOWN, findings=problem.warnings))
    grounding = ground(problem)
    findings = problem.warnings + grounding.warnings
    if (order := grounding.model.order) and order.penalties:
        findings += engine_notes(problem, grounding.model)
    if (count := len(problem.data.entities)) > _LONG_ANSWER:
        message = f"The answer will list {count:,} entities."
        hint = 'Call solve with "detail": "brief"; its artifacts hold the whole answer.'
        findings.append(Finding.note("long_answer", message, hint, path="entities"))
    return ValidateResult(outcome=Outcome.OK, findings=findings)


HANDLERS = [Handler(VALIDATE, validate)]
