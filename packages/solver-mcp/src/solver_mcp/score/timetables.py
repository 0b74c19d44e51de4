"""Every timetable within a SCHEDULE's horizon, by plain backtracking on the direct evaluator."""

import math
import time
from collections.abc import Container, Iterator

from solver_mcp.expr import Element
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Timetable
from solver_mcp.primitives.activities.limits import Horizon, Starts
from solver_mcp.score.scoring import score
from solver_mcp.spec.problem import Problem

_Start = tuple[Element, Element, Number]


class OutOfTime(Exception):
    """The search has shown nothing."""


def count_starts(problem: Problem) -> float:
    """Endless without a horizon: to derive one is the model's reasoning, not the checker's."""
    assert problem.activities
    horizons = [rule.latest for rule in problem.rules if isinstance(rule, Horizon)]
    if not horizons:
        return math.inf
    return max(1, horizons[0] // problem.activities.step - problem.activities.first_step + 1)


def feasible_timetable(
    problem: Problem, deadline: float, optional: Container[str]
) -> Timetable | None:
    for table in every_timetable(problem, deadline, optional, only_feasible=True):
        left_out = [x for x in problem.unassigned(table) if x["id"] not in optional]
        if not score(problem, table, left_out).broken:
            return table
    return None


def every_timetable(
    problem: Problem, deadline: float, optional: Container[str] = (), *, only_feasible: bool = False
) -> Iterator[Timetable]:
    """With `only_feasible`, it skips those of which a part already breaks a hard rule."""
    activities, data = problem.activities, problem.data
    assert activities
    if (count := count_starts(problem)) == math.inf:
        raise OutOfTime
    hard = [rule for rule in problem.rules if rule.level is Level.HARD and only_feasible]
    grid = Starts.of(activities)

    def options(entity: Element) -> Iterator[list[_Start]]:
        pin, has_begun = data.pins.get(entity["id"]), entity["id"] in activities.frozen
        if not pin and (data.allow_unassigned or entity["id"] in optional):
            yield []
        for value in [pin] if pin else data.values:
            for step in range(1 if has_begun else int(count)):
                if time.monotonic() > deadline:
                    raise OutOfTime
                option = [(entity, value, activities.at(activities.first_step + step))]
                if has_begun or not grid.is_broken(activities.timetable(option)):
                    yield option

    def is_doomed(table: Timetable) -> bool:
        if activities.frozen:  # a part cannot tell what will be excused
            return False
        free = [each for each in table if each[0]["id"] not in data.pins]
        return any(
            rule.is_broken_by_beginning(table)
            if rule.is_ordered
            else rule.is_broken_for_good([*data.pinned, *free])
            for rule in hard
        )

    chosen: list[list[_Start]] = []
    entities = sorted(data.entities, key=lambda each: each["id"] in optional)
    untried = [options(entities[0])]
    while untried:
        del chosen[len(untried) - 1 :]
        if (option := next(untried[-1], None)) is None:
            untried.pop()
            continue
        chosen.append(option)
        if is_doomed(table := activities.timetable(x for each in chosen for x in each)):
            continue
        if len(chosen) < len(entities):
            untried.append(options(entities[len(chosen)]))
        else:
            yield table
