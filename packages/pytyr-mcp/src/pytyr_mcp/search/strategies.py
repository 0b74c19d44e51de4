"""Which searches to try on a task. Each is complete: it prunes only dead ends."""

from dataclasses import dataclass
from enum import StrEnum

from mcp_shared.pddl import Kind, Task
from mcp_shared.pddl.formulas import And, Literal, walk
from pytyr_mcp.search.costs import shortest_is_cheapest


class Method(StrEnum):
    GREEDY_FF = "greedy search with hFF"
    GREEDY_GOAL_COUNT = "greedy search with goal counting"
    ASTAR_BLIND = "blind A*"
    ASTAR_LMCUT = "A* with LM-cut"

    @property
    def is_optimal(self) -> bool:
        return self in (Method.ASTAR_BLIND, Method.ASTAR_LMCUT)


@dataclass(frozen=True)
class Strategy:
    method: Method
    grounded: bool
    share: int = 1
    """Its part of the time, while there are more searches than threads."""

    def __str__(self) -> str:
        return f"{'grounded' if self.grounded else 'lifted'} {self.method}"


def portfolio(task: Task, optimal: bool) -> list[Strategy]:
    """In starting order. Lifted searches are for tasks whose grounding never ends."""
    goal_count = Strategy(Method.GREEDY_GOAL_COUNT, grounded=False)
    if not optimal:
        return [
            Strategy(Method.GREEDY_FF, grounded=True, share=3),
            goal_count,
            Strategy(Method.GREEDY_FF, grounded=False),
        ]
    lmcut = Strategy(Method.ASTAR_LMCUT, grounded=True, share=3)
    return [
        Strategy(Method.ASTAR_BLIND, grounded=True, share=3),
        Strategy(Method.GREEDY_FF, grounded=True),  # a plan to fall back on
        *([lmcut] if _lmcut_is_admissible(task) else []),
        Strategy(Method.ASTAR_BLIND, grounded=False),
        goal_count,
    ]


def _lmcut_is_admissible(task: Task) -> bool:
    """pytyr's LM-cut counts steps, whatever they cost, and the heuristic is defined for STRIPS."""
    parts = (part for condition in task.conditions for part in walk(condition))
    return (
        task.kind is Kind.CLASSICAL
        and shortest_is_cheapest(task)
        and not task.strata
        and all(effect.is_plain for effect in task.effects)
        and all(isinstance(part, And | Literal) for part in parts)
    )
