"""Plain backtracking on the direct evaluator: a second opinion on "this cannot be done"."""

import time

from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement
from solver_mcp.spec.problem import Problem


class OutOfTime(Exception):
    """The search has shown nothing."""


def find_feasible(problem: Problem, deadline: float) -> list[Placement] | None:
    """An assignment that breaks no hard rule, or None when there is none."""
    rules = [rule for rule in problem.rules if rule.level is Level.HARD]

    def may_extend(placements: list[Placement]) -> bool:
        if time.monotonic() > deadline:
            raise OutOfTime
        return not any(rule.is_broken_for_good(placements) for rule in rules)

    options = [
        [(entity, value) for value in problem.data.values if may_extend([(entity, value)])]
        for entity in problem.data.entities
    ]
    options.sort(key=len)
    placed: list[Placement] = []
    untried = [iter(options[0])]
    while untried:
        del placed[len(untried) - 1 :]
        if (placement := next(untried[-1], None)) is None:
            untried.pop()
        elif may_extend(placed := [*placed, placement]):
            if len(placed) < len(options):
                untried.append(iter(options[len(placed)]))
            elif not any(match.amount for rule in rules for match in rule.matches(placed)):
                return placed
    return None
