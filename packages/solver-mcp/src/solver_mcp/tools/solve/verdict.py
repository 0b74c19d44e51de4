"""The incumbent as a result, in plain words."""

from collections.abc import Iterator, Mapping

from mcp_shared.contract import Finding, Outcome
from solver_mcp.levels import Level
from solver_mcp.results import SolverStats, name_some, without_waiting
from solver_mcp.results.itineraries import itineraries_of
from solver_mcp.results.scores import (
    name_rules,
    points,
    rule_total,
    schedule_of,
    sequences_of,
    total_score,
)
from solver_mcp.search.incumbent import UNASSIGNING, Incumbent
from solver_mcp.tools.solve.schema import SolveResult


def verdict(incumbent: Incumbent, seconds: float) -> SolveResult:
    outcome, bound = incumbent.outcome, incumbent.soft_bound
    confirmed = outcome is Outcome.UNSOLVABLE and len(incumbent.refuted_by) > 1
    assignments = dict.fromkeys(sorted(incumbent.problem.entity_index))
    assignments |= {entity["id"]: value["id"] for entity, value in incumbent.best.placements}
    limit = int(seconds) if seconds == int(seconds) else seconds
    return SolveResult(
        outcome=outcome,
        verified=outcome.is_answer or confirmed,
        findings=[*_findings(incumbent), *incumbent.findings],
        message=" ".join(_sentences(incumbent, assignments)),
        score=total_score(incumbent.best),
        bound=None if bound is None else points(bound),
        assignments=assignments,
        sequences=sequences_of(incumbent.best),
        schedule=schedule_of(incumbent.best),
        **itineraries_of(incumbent.problem, incumbent.best),
        per_constraint=[rule_total(scored) for scored in incumbent.best.rules],
        solver_stats=SolverStats(
            time_limit_seconds=limit, elapsed_millis=0, solver=incumbent.found_by
        ),
        name=incumbent.problem.name,
    )


def _sentences(incumbent: Incumbent, assignments: Mapping[str, str | None]) -> Iterator[str]:
    """What would mislead a reader who stops after one sentence comes first."""
    if names := [name for name, value in assignments.items() if value is None]:
        yield f"{len(names):,} of {len(assignments):,} unassigned: {name_some(names)}."
    if incumbent.outcome in (Outcome.SOLVED, Outcome.UNKNOWN):
        if not incumbent.searched_by:
            yield f"No search ran, so this is only the fall-back ({incumbent.found_by})."
        elif incumbent.found_by == UNASSIGNING:
            yield "The search found nothing feasible, so this is only the fall-back of unassigning."
    if under_way := [each for each in incumbent.findings if each.code == "under_way"]:
        yield f"{under_way[0].message} {under_way[0].hint}"
    yield _standing(incumbent)
    yield from without_waiting(incumbent.findings, incumbent.outcome)


def _standing(incumbent: Incumbent) -> str:
    score = total_score(incumbent.best)
    is_excused = any(finding.code == "broken_by_pins" for finding in incumbent.findings)
    clock = incumbent.problem.clock
    fixed = "the past alone breaks" if clock and clock.pasts else "the pins alone break"
    met = "hard rule is met" + f" (what {fixed} is not scored)" * is_excused
    match incumbent.outcome:
        case Outcome.OPTIMAL:
            return f"Proved optimal: every {met}, and the score is {score}."
        case Outcome.SOLVED:
            bound = incumbent.soft_bound
            limit = "" if bound is None else f" No soft score can exceed {points(bound)}."
            return f"Every {met}, and the score is {score}. Not proved best.{limit}"
        case Outcome.UNSOLVABLE:
            *others, last = sorted(incumbent.refuted_by)
            methods = f"{', '.join(others)} and {last}" if others else last
            alone = "" if len(incumbent.refuted_by) > 1 else " No second method has confirmed it."
            return (
                f"No assignment meets every hard rule: proved by {methods}.{alone} "
                f"The least bad one found is returned, with {score}."
            )
        case _:
            return (
                "No feasible assignment was found, and none was ruled out. "
                f"The least bad one found is returned, with {score}."
            )


def _findings(incumbent: Incumbent) -> Iterator[Finding]:
    for engine, gave_up in incumbent.skipped.items():
        did = (
            "stopped early"
            if engine in incumbent.searched_by | incumbent.refuted_by
            else "did not run"
        )
        yield Finding.note("engine_skipped", f"{engine} {did}: {gave_up.reason}.", gave_up.hint)
    if incumbent.is_feasible:
        return
    which = "found " if incumbent.open_level is Level.HARD else ""
    message = f"The least bad assignment {which}breaks {name_rules(incumbent.best.broken)}."
    if incumbent.outcome is Outcome.UNSOLVABLE:
        hint = "diagnose_infeasible names the conflict and tries repairs."
        clock = incumbent.problem.clock
        if clock and (clock.earliest or clock.windows) and not clock.latest_start:
            hint += " Lists begin at sequence.start; sequence.latestStart lets them leave later."
        yield Finding.error("hard_infeasible", message, hint)
    else:
        yield Finding.warning("no_feasible_found", message, "Allow more time, or loosen a rule.")
