"""A ledger as a result, in plain words."""

from collections.abc import Iterator, Mapping

from mcp_shared.contract import Finding, Outcome
from solver_mcp.levels import Level
from solver_mcp.results import SolverStats, name_some
from solver_mcp.results.scores import (
    name_rules,
    points,
    rule_total,
    schedule_of,
    sequences_of,
    total_score,
)
from solver_mcp.search.ledger import Ledger
from solver_mcp.tools.solve.schema import SolveResult


def verdict(ledger: Ledger, seconds: float) -> SolveResult:
    outcome, bound = ledger.outcome, ledger.soft_bound
    confirmed = outcome is Outcome.UNSOLVABLE and len(ledger.refuted_by) > 1
    assignments = dict.fromkeys(sorted(ledger.problem.entity_index))
    assignments |= {entity["id"]: value["id"] for entity, value in ledger.best.placements}
    limit = int(seconds) if seconds == int(seconds) else seconds
    return SolveResult(
        outcome=outcome,
        verified=outcome.is_answer or confirmed,
        findings=[*_findings(ledger), *ledger.findings],
        message=_message(ledger) + _left_out(assignments),
        score=total_score(ledger.best),
        bound=None if bound is None else points(bound),
        assignments=assignments,
        sequences=sequences_of(ledger.best),
        schedule=schedule_of(ledger.best),
        per_constraint=[rule_total(scored) for scored in ledger.best.rules],
        solver_stats=SolverStats(
            time_limit_seconds=limit, elapsed_millis=0, solver=ledger.found_by
        ),
        name=ledger.problem.name,
    )


def _message(ledger: Ledger) -> str:
    score = total_score(ledger.best)
    is_excused = any(finding.code == "broken_by_pins" for finding in ledger.findings)
    met = "hard rule is met" + " (what the pins alone break is not scored)" * is_excused
    match ledger.outcome:
        case Outcome.OPTIMAL:
            return f"Proved optimal: every {met}, and the score is {score}."
        case Outcome.SOLVED:
            bound = ledger.soft_bound
            limit = "" if bound is None else f" No soft score can exceed {points(bound)}."
            return f"Every {met}, and the score is {score}. Not proved best.{limit}"
        case Outcome.UNSOLVABLE:
            *others, last = sorted(ledger.refuted_by)
            methods = f"{', '.join(others)} and {last}" if others else last
            alone = "" if len(ledger.refuted_by) > 1 else " No second method has confirmed it."
            return (
                f"No assignment meets every hard rule: proved by {methods}.{alone} "
                f"The least bad one found is returned, with {score}."
            )
        case _:
            return (
                "No feasible assignment was found, and none was ruled out. "
                f"The least bad one found is returned, with {score}."
            )


def _left_out(assignments: Mapping[str, str | None]) -> str:
    names = [name for name, value in assignments.items() if value is None]
    return f" Unassigned: {name_some(names)}." if names else ""


def _findings(ledger: Ledger) -> Iterator[Finding]:
    if ledger.is_contradicted:
        message = "An engine's proof did not survive re-scoring, so none is claimed."
        yield Finding.warning("proof_withdrawn", message, "The score itself is checked.")
    if ledger.is_feasible:
        return
    which = "found " if ledger.open_level is Level.HARD else ""
    message = f"The least bad assignment {which}breaks {name_rules(ledger.best.broken)}."
    if ledger.outcome is Outcome.UNSOLVABLE:
        hint = "diagnose_infeasible names the conflict and tries repairs."
        if ledger.problem.clock and ledger.problem.clock.earliest:
            hint += " Lists begin at sequence.start and never leave later by choice."
        yield Finding.error("hard_infeasible", message, hint)
    else:
        yield Finding.warning("no_feasible_found", message, "Allow more time, or loosen a rule.")
