"""The `explain` job: score a given assignment, rule by rule, and what some moves would change."""

from collections.abc import Iterator

from mcp_shared.contract import Finding, InvalidInput, Outcome, Severity, has_errors
from solver_mcp.assignments import check_ids, name_some, placements_of
from solver_mcp.levels import Level
from solver_mcp.report import name_rules, rule_change, rule_detail, score_change, total_score
from solver_mcp.requests import ExplainRequest
from solver_mcp.results import ExplainResult, WhatIf
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem, read_spec


def explain(request: ExplainRequest) -> ExplainResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    missing = _missing(problem, request)
    findings = [*_check(problem, request, missing), *problem.warnings]
    if has_errors(findings):
        raise InvalidInput(*findings)
    scoring = score(problem, placements_of(problem, request.assignments))
    unscored = 0 if problem.data.allow_unassigned else len(missing)
    summary, what_if = list(_summary(scoring, unscored, request.top)), None
    if request.what_if:
        moved = score(problem, placements_of(problem, request.assignments | request.what_if))
        what_if = _compare(scoring, moved, request.top)
        summary.append(_describe(what_if, scoring, moved))
    return ExplainResult(
        outcome=Outcome.OK,
        verified=not unscored,
        findings=findings,
        summary=" ".join(summary),
        score=total_score(scoring),
        per_constraint=[rule_detail(scored, request.top) for scored in scoring.rules],
        what_if=what_if,
    )


def _missing(problem: Problem, request: ExplainRequest) -> list[str]:
    given, data = request.assignments, problem.data
    stated = {name for name, value in given.items() if value is not None or data.allow_unassigned}
    return [name for name in problem.entity_index if name not in stated and name not in data.pins]


def _check(problem: Problem, request: ExplainRequest, missing: list[str]) -> Iterator[Finding]:
    error, warning = Severity.ERROR, Severity.WARNING
    yield from check_ids(
        problem, request.assignments, "assignments", entities=warning, values=error
    )
    yield from check_ids(problem, request.what_if, "whatIf", entities=error, values=error)
    if missing:
        taken = "taken as unassigned" if problem.data.allow_unassigned else "not scored"
        message = f"Without a value, so {taken}: {name_some(missing)}."
        yield Finding.warning("missing_entity", message, "List every entity.", path="assignments")
    if None in request.what_if.values() and not problem.data.allow_unassigned:
        message = "A move to null leaves an entity unassigned, which this spec does not allow."
        yield Finding.error("unknown_value", message, "Set allowUnassigned.", path="whatIf")


def _compare(before: Scoring, after: Scoring, top: int) -> WhatIf:
    changes = (
        rule_change(old, new, top) for old, new in zip(before.rules, after.rules, strict=True)
    )
    return WhatIf(
        score=total_score(after),
        change=score_change(before, after),
        per_constraint=[change for change in changes if change],
    )


def _describe(what_if: WhatIf, before: Scoring, after: Scoring) -> str:
    better, same = after.penalties < before.penalties, after.penalties == before.penalties
    verdict = "the same" if same else "better" if better else "worse"
    rules = name_some([f'"{each.id}" ({each.change.brief})' for each in what_if.per_constraint])
    because = f", through {rules}" if rules else ""
    return f"With the moves it is {verdict}: {what_if.score}{because}."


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
