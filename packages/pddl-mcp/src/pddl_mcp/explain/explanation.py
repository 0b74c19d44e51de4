"""The order in which reasons and repairs are looked for."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from mcp_shared.pddl import Task
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import find_unreachable_goal
from mcp_shared.pddl.formulas import Condition, Literal
from pddl_mcp.engines.search import Resources
from pddl_mcp.explain.candidates import Edit, candidate_edits
from pddl_mcp.explain.conflicts import GoalAnalysis, Oracle
from pddl_mcp.explain.repair import Repair

MOST_REPAIRS = 3
_EFFORT_A_SECOND = 60_000
_MOST_FAILED_EDITS = 150
_MOST_FAILED_AFTER_A_REPAIR = 12


@dataclass(frozen=True)
class Explanation:
    reason: str = ""
    place: dict[str, Any] | None = None
    is_proof: bool = False
    """The reason is a proof of its own, which no engine took part in."""
    repairs: tuple[Repair, ...] = ()


def explain(
    task: Task, is_proved: bool, resources: Resources, until: float
) -> Iterator[Explanation]:
    """Yield ever fuller explanations, since time may run out at any point."""
    oracle, unreachable = Oracle(resources, until), None
    with suppress(TooMuchWork):
        unreachable = find_unreachable_goal(task, (until - time.monotonic()) * _EFFORT_A_SECOND)
    goals = GoalAnalysis(task, oracle)
    if unreachable:
        explanation = Explanation(unreachable.reason, _place(unreachable.goal), is_proof=True)
        yield explanation
    elif is_proved:
        explanation = Explanation()
        for reason in goals.reasons():
            yield (explanation := Explanation(reason, _place(goals.conflict[-1])))
    else:
        return
    patience = _MOST_FAILED_EDITS
    working: list[Edit] = []
    for edit in candidate_edits(
        task, [unreachable.goal] if unreachable else goals.conflict, goals.furthest
    ):
        if any(edit.covers(earlier) or edit.size() > earlier.size() for earlier in working):
            continue
        if plan := oracle.ask(edit.applied_to(task)).best:
            explanation = replace(
                explanation, repairs=(*explanation.repairs, edit.as_repair(task, len(plan.plan)))
            )
            working.append(edit)
            patience = _MOST_FAILED_AFTER_A_REPAIR
            yield explanation
        patience -= 1
        if not patience or len(explanation.repairs) == MOST_REPAIRS:
            return


def _place(goal: Condition) -> dict[str, Any] | None:
    return goal.place.locate() if isinstance(goal, Literal) else None
