"""The order in which reasons and repairs are looked for."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Task, replay
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import UnreachableGoal, find_unreachable_goal
from mcp_shared.pddl.constraints import Constraint, TimedChange
from mcp_shared.pddl.formulas import Condition, Literal, conjuncts
from mcp_shared.pddl.printing import Printer
from pddl_mcp.compilations.patterns import StepRule
from pddl_mcp.engines.search import Resources
from pddl_mcp.explain.candidates import candidate_edits
from pddl_mcp.explain.conflicts import GoalAnalysis
from pddl_mcp.explain.deadlines import Deadline, later_deadlines
from pddl_mcp.explain.demands import Demand, blame, named, under
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.explain.repair import Repair
from pddl_mcp.explain.repairing import tried_repairs

_EFFORT_A_SECOND = 60_000


@dataclass(frozen=True)
class Explanation:
    reason: str = ""
    place: dict[str, Any] | None = None
    is_proof: bool = False
    """The reason is a proof of its own, which no engine took part in."""
    repairs: tuple[Repair, ...] = ()
    later: str = ""
    """Later deadlines with which a checked plan was found, as what a caller would do."""
    is_last: bool = False
    names_cause: bool = False
    """The reason says more than that there is no plan."""


def explain(
    task: Task, is_proved: bool, resources: Resources, until: float, rules: Sequence[StepRule] = ()
) -> Iterator[Explanation]:
    """Yield ever fuller explanations, since time may run out at any point."""
    explanation = Explanation()
    for explanation in _explanations(
        task, [*rules, *task.constraints], is_proved, Oracle(resources, until)
    ):
        yield explanation
    yield replace(explanation, is_last=True)


def _explanations(
    task: Task, demands: list[Demand], is_proved: bool, oracle: Oracle
) -> Iterator[Explanation]:
    whole = under(task, demands)
    proof = _proof(whole, oracle)
    explanation, goals, furthest = Explanation(), conjuncts(task.goal), replay(whole, ())
    analysis = GoalAnalysis(under(task, []), oracle)
    if proof or is_proved:
        for explanation in _reasons(task, demands, proof, analysis, oracle):
            yield explanation
        goals = (proof.goal,) if proof else tuple(analysis.conflict)
        furthest = analysis.furthest
    changes, plan = later_deadlines(whole, oracle)
    if changes:
        old, new = ([_shown(change[side]) for change in changes] for side in (0, 1))
        explanation = replace(explanation, later=f"replace {' '.join(old)} with {' '.join(new)}")
        if all(isinstance(each, TimedChange) for each, _ in changes):
            repair = Repair(add=new, remove=old, plan_length=len(plan))
            explanation = replace(explanation, repairs=(repair,))
        yield explanation
    elif proof or is_proved:
        for repairs in tried_repairs(whole, candidate_edits(whole, goals, furthest), oracle):
            yield replace(explanation, repairs=tuple(repairs))


def _reasons(
    task: Task,
    demands: list[Demand],
    proof: UnreachableGoal | None,
    analysis: GoalAnalysis,
    oracle: Oracle,
) -> Iterator[Explanation]:
    free = under(task, [])
    has_rules = any(isinstance(each, StepRule) for each in demands)
    # A proof under rules may speak of the facts that they were compiled into.
    if own := _proof(task, oracle) if proof and has_rules else proof:
        yield Explanation(own.reason, _place(own.goal), is_proof=True, names_cause=True)
        return
    if demands:
        reason = f"No plan reaches the goal and keeps all of: {named(demands)}."
        yield Explanation(reason, is_proof=bool(proof))
        answer = oracle.ask(free)
        for reason, demand in blame(task, demands, answer.best.plan, oracle) if answer.best else ():
            place = demand.place.locate() if isinstance(demand, Constraint) else None
            yield Explanation(reason, place, is_proof=bool(proof), names_cause=True)
        if answer.outcome is not Outcome.UNSOLVABLE:
            return
    for reason in analysis.reasons():
        place = _place(analysis.conflict[-1])
        yield Explanation(reason, place, is_proof=bool(proof), names_cause=analysis.has_cause)


def _proof(task: Task, oracle: Oracle) -> UnreachableGoal | None:
    with suppress(TooMuchWork):
        return find_unreachable_goal(task, oracle.seconds_left * _EFFORT_A_SECOND)
    return None


def _shown(deadline: Deadline) -> str:
    spell = Printer()
    return (
        spell.timed(deadline) if isinstance(deadline, TimedChange) else spell.constraint(deadline)
    )


def _place(goal: Condition) -> dict[str, Any] | None:
    return goal.place.locate() if isinstance(goal, Literal) else None
