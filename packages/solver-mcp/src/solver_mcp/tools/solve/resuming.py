"""`freezeUntil` for a SCHEDULE, from a caller's earlier result."""

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr.values import EvaluationError
from solver_mcp.inputs import Solution
from solver_mcp.results import name_some
from solver_mcp.spec import Problem
from solver_mcp.spec.begun import with_begun
from solver_mcp.tools.solutions import assignments_of, starts_of


def resumed(problem: Problem, initial: Solution, time: str) -> Problem:
    assert problem.activities
    try:
        now = problem.activities.read_time(time)
    except EvaluationError as fault:
        message = f"In freezeUntil, {fault}."
        raise _refusal("invalid_argument", message, fault.hint, "freezeUntil") from None
    if not initial.starts:
        message = "freezeUntil needs the plan that has been followed so far, with its schedule."
        raise _refusal("missing_argument", message, "Give the earlier result as initial.")
    data, given = problem.data, assignments_of(problem, initial, "initial")
    starts = {x: y for x, y in starts_of(problem, initial.starts, "initial").items() if y < now}
    if lost := [name for name in starts if given.get(name) not in data.value_index]:
        message = f"These have begun, on no value of the spec: {name_some(lost)}."
        hint = "Keep the value, and bar it from further work with closed or a forbid."
        raise _refusal("unknown_value", message, hint)
    values = {name: data.values[data.value_index[given[name] or ""]] for name in starts}
    return with_begun(problem, {name: (values[name], starts[name]) for name in starts}, now)


def _refusal(code: str, message: str, hint: str, path: str = "initial") -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path=path))
