"""Plain backtracking on the direct evaluator: a second opinion on "this cannot be done"."""

import time
from collections.abc import Container

from solver_mcp.expr import Element
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement
from solver_mcp.spec.problem import Problem


class OutOfTime(Exception):
    """The search has shown nothing."""


def find_feasible(
    problem: Problem, deadline: float, optional: Container[str] = ()
) -> list[Placement] | None:
    """An assignment that breaks no hard rule, or None. `optional` entities may be left out."""
    data = problem.data
    rules = [rule for rule in problem.rules if rule.level is Level.HARD]
    may_mend = any(rule.may_be_mended for rule in rules)

    def may_extend(placements: list[Placement]) -> bool:
        if time.monotonic() > deadline:
            raise OutOfTime
        return not any(rule.is_broken_for_good([*data.pinned, *placements]) for rule in rules)

    def options_of(entity: Element) -> list[list[Placement]]:
        if entity["id"] in optional and not may_mend:
            return [[]]
        may_wait = data.allow_unassigned and not any(x.cost_of_absence(entity) for x in rules)
        placed = filter(may_extend, ([(entity, value)] for value in data.values))
        return [*([[]] if may_wait or entity["id"] in optional else []), *placed]

    options = [options_of(entity) for entity in data.entities if entity["id"] not in data.pins]
    options = sorted((each for each in options if each != [[]]), key=len) or [[[]]]
    chosen: list[list[Placement]] = []
    untried = [iter(options[0])]
    while untried:
        del chosen[len(untried) - 1 :]
        if (option := next(untried[-1], None)) is None:
            untried.pop()
            continue
        chosen.append(option)
        if not may_extend(placed := [placement for each in chosen for placement in each]):
            continue
        if len(chosen) < len(options):
            untried.append(iter(options[len(chosen)]))
        elif not any(rule.is_broken([*data.pinned, *placed]) for rule in rules):
            return [*data.pinned, *placed]
    return None
