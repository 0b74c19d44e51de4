"""The `explain` job: score a given assignment, rule by rule."""

from collections.abc import Iterator, Mapping, Sequence

from mcp_shared.contract import Finding, InvalidInput, Outcome, did_you_mean, has_errors
from solver_mcp.levels import Level
from solver_mcp.report import name_rules, rule_detail, total_score
from solver_mcp.requests import ExplainRequest
from solver_mcp.results import ExplainResult
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem, read_spec

_IDS_NAMED = 10


def explain(request: ExplainRequest) -> ExplainResult:
    problem = read_spec(request.spec.text, request.spec.file)
    findings = [*_check_assignments(problem, request.assignments), *problem.warnings]
    if has_errors(findings):
        raise InvalidInput(*findings)
    values = {value["id"]: value for value in problem.data.values}
    placements = [
        (entity, values[chosen])
        for entity in problem.data.entities
        if (chosen := request.assignments.get(entity["id"])) is not None
    ]
    scoring = score(problem, placements)
    missing = len(problem.data.entities) - len(placements)
    return ExplainResult(
        outcome=Outcome.OK,
        verified=not missing,
        findings=findings,
        summary=" ".join(_summary(scoring, missing, request.top)),
        score=total_score(scoring),
        per_constraint=[rule_detail(scored, request.top) for scored in scoring.rules],
    )


def _check_assignments(problem: Problem, given: Mapping[str, str | None]) -> Iterator[Finding]:
    entities = dict.fromkeys(entity["id"] for entity in problem.data.entities)
    values = dict.fromkeys(value["id"] for value in problem.data.values)
    chosen = {entity: value for entity, value in given.items() if value is not None}
    if wrong := [
        name for name, value in chosen.items() if name in entities and value not in values
    ]:
        message = f"No such value: {_some([f'{chosen[name]} (for {name})' for name in wrong])}."
        hint = did_you_mean(chosen[wrong[0]], values) or "Use the ids of the spec's values."
        yield Finding.error("unknown_value", message, hint, path=f"assignments.{wrong[0]}")
    if strangers := [name for name in given if name not in entities]:
        message = f"Not in the spec, so not scored: {_some(strangers)}."
        hint = did_you_mean(strangers[0], entities)
        yield Finding.warning("unknown_entity", message, hint, path="assignments")
    if missing := [name for name in entities if name not in chosen]:
        message = f"Without a value, so not scored: {_some(missing)}."
        hint = "A solution gives every entity a value."
        yield Finding.warning("missing_entity", message, hint, path="assignments")


def _some(names: Sequence[str]) -> str:
    rest = len(names) - _IDS_NAMED
    return ", ".join(names[:_IDS_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def _summary(scoring: Scoring, missing: int, top: int) -> Iterator[str]:
    if missing:
        yield f"Not a whole solution: the score leaves out {missing} of the entities."
    yield f"Score: {total_score(scoring)}."
    yield (
        f"It breaks {name_rules(scoring.broken)}." if scoring.broken else "No hard rule is broken."
    )
    for level in (Level.MEDIUM, Level.SOFT):
        costly = [each for each in scoring.rules if each.rule.level is level and each.penalty > 0]
        if costly:
            yield f"{level.title()} costs: {name_rules(costly)}."
    if any(len(scored.matches) > top for scored in scoring.rules):
        yield f"Lists of matches are cut to the worst {top}; matchCount counts them all."
