"""Which searches to try on a task. All but width search prune only dead ends."""

from dataclasses import dataclass, replace
from enum import StrEnum
from math import prod

from mcp_shared.pddl import Kind, Task
from mcp_shared.pddl.analysis.costs import shortest_is_cheapest
from mcp_shared.pddl.formulas import And, Literal, walk
from mcp_shared.planning.evidence import EXACT, Source
from mcp_shared.planning.pytyr_adapter import ENGINE, Algorithm

_HOPELESS_CHOICES = 10**16
"""Of an action's arguments. Static facts rule out most, so far fewer than this still ground."""


class OwnMethod(StrEnum):
    WIDTH = "best-first width search"
    EXACT = "exact search"
    REACHABILITY = "reachability analysis"

    @property
    def is_optimal(self) -> bool:
        return self is OwnMethod.EXACT


@dataclass(frozen=True)
class Strategy:
    method: Algorithm | OwnMethod
    grounded: bool | None = None
    """None for a method that does not use pytyr."""
    share: int = 1
    """Its part of the time, while there are more searches than threads."""

    @property
    def source(self) -> Source:
        if self.grounded is None:
            return Source(EXACT, self.method.value)
        return Source(ENGINE, f"{'grounded' if self.grounded else 'lifted'} {self.method}")


def portfolio(task: Task, optimal: bool) -> list[Strategy]:
    """In starting order. pytyr's hFF is no faster on a grounded task, so it runs lifted."""
    huge = _may_never_ground(task)
    usual = 1 if huge else 3
    greedy = [
        Strategy(Algorithm.GREEDY_FF, grounded=False, share=usual),
        Strategy(Algorithm.GREEDY_GOAL_COUNT, grounded=False, share=6 if huge else 1),
    ]
    if _suits_width_search(task):
        greedy.insert(1, Strategy(OwnMethod.WIDTH, grounded=True, share=1 if huge else 5))
    else:
        greedy.insert(1, Strategy(Algorithm.GREEDY_FF, grounded=True, share=usual))
    if huge:
        greedy.insert(0, greedy.pop())
    if not optimal:
        return greedy
    lmcut = Strategy(Algorithm.ASTAR_LMCUT, grounded=True, share=usual)
    return [
        Strategy(Algorithm.ASTAR_BLIND, grounded=True, share=usual),
        *(replace(each, share=1) for each in greedy),  # for a plan to fall back on
        *([lmcut] if _lmcut_is_admissible(task) else []),
        Strategy(Algorithm.ASTAR_BLIND, grounded=False, share=3 if huge else 1),
    ]


def optimal_search(task: Task) -> Strategy:
    """The one that reaches furthest."""
    if _may_never_ground(task):
        return Strategy(Algorithm.ASTAR_BLIND, grounded=False)
    method = Algorithm.ASTAR_LMCUT if _lmcut_is_admissible(task) else Algorithm.ASTAR_BLIND
    return Strategy(method, grounded=True)


def quick_searches(task: Task, optimal: bool) -> list[tuple[Strategy, int]]:
    """The searches that are quickest on a small task, and the states that each may store."""
    if _may_never_ground(task):
        return []
    if optimal:
        return [(Strategy(Algorithm.ASTAR_BLIND, grounded=True), 20_000)]
    first = OwnMethod.WIDTH if _suits_width_search(task) else Algorithm.GREEDY_GOAL_COUNT
    return [
        (Strategy(first, grounded=True), 300),
        (Strategy(Algorithm.GREEDY_FF, grounded=False), 2_000),
    ]


def _suits_width_search(task: Task) -> bool:
    return task.kind is Kind.CLASSICAL and not task.strata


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


def _may_never_ground(task: Task) -> bool:
    choices = (
        prod(len(task.members(parameter.types)) for parameter in action.parameters)
        for action in task.actions.values()
    )
    return max(choices, default=0) > _HOPELESS_CHOICES
