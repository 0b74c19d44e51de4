"""The `explain` job: score a given assignment, rule by rule, and what some moves would change."""

from collections.abc import Iterator

from mcp_shared.contract import Finding, InvalidInput, Outcome, Severity, has_errors
from mcp_shared.jobs import Handler
from solver_mcp.levels import Level
from solver_mcp.results import WhatIf, name_some
from solver_mcp.results.itineraries import itineraries_of
from solver_mcp.results.scores import (
    name_rules,
    rule_change,
    rule_detail,
    schedule_of,
    score_change,
    sequences_of,
    total_score,
)
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem, read_spec
from solver_mcp.tools.explain_solution.moves import after_moves
from solver_mcp.tools.explain_solution.schema import EXPLAIN, ExplainRequest, ExplainResult
from solver_mcp.tools.explain_solution.starts import Plan
from solver_mcp.tools.solutions import Given, assignments_of, check_ids, known_choices, starts_of


def explain(request: ExplainRequest) -> ExplainResult:
    problem = read_spec(request.spec.text, request.spec.file, request.spec.attachments)
    path = "assignments" if request.solution.sequences is None else "sequences"
    given = assignments_of(problem, request.solution, path)
    missing = _missing(problem, given)
    findings = [*_check(problem, request, given, missing, path), *problem.warnings]
    if has_errors(findings):
        raise InvalidInput(*findings)
    known, none = known_choices(problem, request.solution, path), len(problem.data.values)
    choice = [known.get(entity, none) for entity in range(len(problem.data.entities))]
    choice += [known[x] for x in sorted(known) if problem.clock and x >= len(choice)]
    starts = starts_of(problem, request.solution.starts, "schedule")
    plan = Plan(problem, choice, starts) if problem.activities else None
    scoring = plan.score() if plan else score(problem, problem.place(choice))
    unscored = 0 if problem.data.allow_unassigned else len(missing)
    summary, what_if = list(_summary(scoring, unscored, request.top)), None
    if plan and (request.what_if or request.what_if_starts):
        plan.move(request.what_if, starts_of(problem, request.what_if_starts, "whatIf"))
        what_if = _compare(scoring, moved := plan.score(), request.top)
        spans, named = schedule_of(moved) or {}, request.what_if | request.what_if_starts
        what_if.schedule = {name: spans[name] for name in named if name in spans}
        summary.append(_describe(what_if, scoring, moved))
        if request.what_if.keys() - request.what_if_starts.keys():
            summary.append("Each that was moved without a start took the best of those tried.")
        summary.append("All others kept their times.")
    elif request.what_if:
        moved, is_thorough = after_moves(problem, choice, request.what_if)
        what_if = _compare(scoring, moved, request.top)
        summary.append(_describe(what_if, scoring, moved))
        if problem.clock:
            tried = "" if is_thorough else " of those tried"
            summary.append(f"Each moved entity, in turn, took the best place{tried} in its list.")
    return ExplainResult(
        outcome=Outcome.OK,
        verified=not unscored,
        findings=findings,
        summary=" ".join(summary),
        score=total_score(scoring),
        per_constraint=[rule_detail(scored, request.top) for scored in scoring.rules],
        schedule=schedule_of(scoring),
        **itineraries_of(problem, scoring),
        what_if=what_if,
    )


def _missing(problem: Problem, given: Given) -> list[str]:
    data = problem.data
    stated = {name for name, value in given.items() if value is not None or data.allow_unassigned}
    return [name for name in problem.entity_index if name not in stated and name not in data.pins]


def _check(
    problem: Problem, request: ExplainRequest, given: Given, missing: list[str], path: str
) -> Iterator[Finding]:
    error, warning = Severity.ERROR, Severity.WARNING
    if problem.clock and given and request.solution.sequences is None:
        message = "A SEQUENCE is scored by the order within each list, which assignments lack."
        hint = 'Give sequences, as in {"van": ["first stop", "second stop"]}.'
        yield Finding.error("missing_argument", message, hint, path="sequences")
    timeless = [x for x, y in given.items() if y and x not in request.solution.starts]
    if problem.activities and (names := [x for x in timeless if x in problem.entity_index]):
        message = f"A SCHEDULE is scored by its starts, and these have none: {name_some(names)}."
        hint = 'Give schedule, as in {"roof": {"start": 12}}.'
        yield Finding.error("missing_argument", message, hint, path="schedule")
    if request.what_if_starts and not problem.activities:
        message, hint = "Only in a SCHEDULE can a start be moved.", "Move the entity to a value."
        yield Finding.error("needs_schedule", message, hint, path="whatIf")
    moved = {x: given.get(x) for x in request.what_if_starts if x not in request.what_if}
    yield from check_ids(problem, moved, "whatIf", entities=error, values=warning)
    yield from check_ids(problem, given, path, entities=warning, values=error)
    yield from check_ids(problem, request.what_if, "whatIf", entities=error, values=error)
    if missing:
        taken = "taken as unassigned" if problem.data.allow_unassigned else "not scored"
        message = f"Without a value, so {taken}: {name_some(missing)}."
        yield Finding.warning("missing_entity", message, "List every entity.", path=path)
    if None in request.what_if.values() and not problem.data.allow_unassigned:
        message = "A move to null leaves an entity unassigned, which this spec does not allow."
        yield Finding.error("unknown_value", message, "Set allowUnassigned.", path="whatIf")


def _compare(before: Scoring, after: Scoring, top: int) -> WhatIf:
    rules = sorted({each.rule for each in (*before.rules, *after.rules)}, key=lambda x: x.id)
    changes = (rule_change(before.of(rule), after.of(rule), top) for rule in rules)
    old, new = sequences_of(before), sequences_of(after)
    return WhatIf(
        score=total_score(after),
        change=score_change(before, after),
        per_constraint=[change for change in changes if change],
        sequences=new and old and {value: ids for value, ids in new.items() if ids != old[value]},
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


HANDLERS = [Handler(EXPLAIN, lambda request, _: explain(request))]
