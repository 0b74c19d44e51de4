"""Results as lines of plain text, for the terminal."""

from collections.abc import Iterable, Iterator

from mcp_shared.contract import Result
from solver_mcp.results import RuleDetail
from solver_mcp.tools.diagnose_infeasible.schema import DiagnoseResult
from solver_mcp.tools.explain_solution.schema import ExplainResult
from solver_mcp.tools.solve.schema import SolveResult


def heading(result: Result) -> str:
    return f"{result.outcome}{', verified' if result.verified else ''}"


def solution(result: SolveResult) -> Iterator[str]:
    if result.score is None:
        return
    yield from (result.message, "")
    width = max(map(len, [*result.assignments, *(rule.id for rule in result.per_constraint)]))
    yield from _lists(result, width) if result.sequences else _assignments(result, width)
    yield ""
    for rule in result.per_constraint:
        yield f"  {rule.id:{width}}  {rule.brief or 'met'}"
    if result.artifacts:
        yield from ("", f"Saved as {result.artifacts['result']}")


def _assignments(result: SolveResult, width: int) -> Iterator[str]:
    schedule = result.schedule or {}
    for entity in schedule | result.assignments:
        value, times = result.assignments[entity], ""
        if span := schedule.get(entity):
            start, end = (
                span.start_date or f"{span.start:.10g}",
                span.end_date or f"{span.end:.10g}",
            )
            times = f"{start} to {end}  "
        yield f"  {entity:{width}}  {times}{'(unassigned)' if value is None else value}"


def _lists(result: SolveResult, width: int) -> Iterator[str]:
    for value, entities in (result.sequences or {}).items():
        shift, trip = (result.shifts or {}).get(value), 0
        yield from [
            f"  {value}" + (f"  {shift.start:.10g} to {shift.end:.10g}" if shift else "")
        ] * bool(entities)
        for entity, _, start, end, more in result.timeline(value):
            yield from ["    (reload)"] * (trip != (trip := int(more.get("trip", trip))))
            yield f"    {entity or '(break)':{width}}  {start:.10g} to {end:.10g}"


def explanation(result: ExplainResult) -> Iterator[str]:
    if result.score is not None:
        yield result.summary
        yield from _details(result.per_constraint)
    for rule in result.what_if.per_constraint if result.what_if else ():
        yield from ("", f"With the moves, {rule.id}: {rule.change.brief}")
        yield from (f"  {match.score.brief}  {match.sentence}" for match in rule.new_matches)


def diagnosis(result: DiagnoseResult) -> Iterator[str]:
    if result.score is not None:
        yield result.message
        yield from _details(result.broken_hard_constraints)


def _details(rules: Iterable[RuleDetail]) -> Iterator[str]:
    for rule in rules:
        yield from ("", f"{rule.id}: {rule.score.brief or 'met'}")
        yield from (f"  {match.score.brief or 0}  {match.sentence}" for match in rule.matches)
