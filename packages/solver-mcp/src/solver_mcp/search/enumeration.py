"""Scoring every assignment with the checker, which owes nothing to the model or an engine."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from solver_mcp.engines.context import Enumerated, Found, Infeasible, SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role
from solver_mcp.expr.values import Number
from solver_mcp.model import Model
from solver_mcp.primitives.base import Placement
from solver_mcp.primitives.clock import Clock
from solver_mcp.score import OutOfTime, every_order, score
from solver_mcp.score.timetables import count_starts, every_timetable
from solver_mcp.spec import Problem

EXHAUSTIVE = "exhaustive search"

_PLACEMENTS_PER_SECOND = 20_000
_SMALL = 8_000
"""The placements in all assignments of a small spec: six entities on three values have 4,374."""


class Enumeration(Engine):
    name, role = EXHAUSTIVE, Role.EXACT

    def __init__(self, problem: Problem) -> None:
        self._problem, data = problem, problem.data
        entities, self._values = len(data.entities), len(data.values) + data.allow_unassigned
        self._log_placements = math.log(entities) + (
            _log_schedules(problem, problem.clock, self._values)
            if problem.clock
            else (entities - len(data.pins)) * math.log(self._values)
        )
        self.chooses_starts = problem.activities is not None
        if self.chooses_starts:
            self._log_placements += entities * math.log(count_starts(problem))
        self.is_small = self._log_placements <= math.log(_SMALL)

    def objections(self, model: Model) -> list[Objection]:
        return []

    def run(self, model: Model, search: SearchContext) -> bool:
        if self._log_placements > math.log1p(_PLACEMENTS_PER_SECOND * search.seconds_left()):
            return False
        best: tuple[Number, ...] = ()
        with suppress(OutOfTime):
            for placements in self._every_assignment(search.deadline):
                if not search.seconds_left():
                    return False
                if (penalties := score(self._problem, placements).penalties) < best or not best:
                    best = penalties
                    search.report(Found(self.name, self._problem.choice_of(placements)))
            if self.chooses_starts and (not best or best[0]):
                search.report(Infeasible(self.name))  # the least bad may lie past the horizon
                return False
            search.report(Enumerated(best))
            return True
        return False

    def _every_assignment(self, deadline: float) -> Iterator[Sequence[Placement]]:
        problem = self._problem
        if problem.clock:
            return every_order(problem, deadline)
        if problem.activities:
            return every_timetable(problem, deadline)
        options = [[x] if x >= 0 else range(self._values) for x in problem.data.pin_index.tolist()]
        return map(problem.place, product(*options))


def _log_schedules(problem: Problem, clock: Clock, values: int) -> float:
    """About how many there are: the orders, times the ways to reload and to place breaks."""
    data = problem.data
    free = len(data.entities) - sum(len(past.stops) for past in clock.pasts)
    steps = 2 + (2 + clock.reloads) * len(data.entities) / len(data.values)
    breaks = sum(len(clock.breaks_of((None, value))) for value in data.values)
    pauses = clock.reloads * max(0, free - 1) * math.log(2) + breaks * math.log(steps)
    return math.lgamma(free + values) - math.lgamma(values) + pauses
