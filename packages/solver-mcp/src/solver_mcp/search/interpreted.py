"""Searching orders with the direct evaluator: slow, but it takes any spec and needs no compiler."""

import math
import random
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from solver_mcp.engines.interface import Bound, Found, Infeasible, Search
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.order import as_choice, as_lists
from solver_mcp.model.structures import Lists
from solver_mcp.score import OutOfTime, every_order, score
from solver_mcp.spec import Problem

EXHAUSTIVE, NAME = "exhaustive search", "interpreted search"

_PLACEMENTS_PER_SECOND = 20_000
_MEMORY = 30
"""A move is accepted if it is no worse than the lists of this many moves ago."""
_LONGEST_STRETCH = 3


class Interpreter:
    def __init__(self, problem: Problem, model: Model) -> None:
        self._problem = problem
        self._options = [row.nonzero()[0].tolist() for row in model.domains]

    def exhaust(self, search: Search) -> bool:
        problem, data = self._problem, self._problem.data
        entities, lists = len(data.entities), len(data.values) + data.allow_unassigned
        log_orders = math.lgamma(entities + lists) - math.lgamma(lists)
        if log_orders > math.log(1 + _PLACEMENTS_PER_SECOND * search.seconds_left() / entities):
            return False
        best: tuple[Number, ...] = ()
        with suppress(OutOfTime):
            for timetable in every_order(problem, time.monotonic() + search.seconds_left()):
                if search.stop.is_set():
                    return False
                if (penalties := score(problem, timetable).penalties) < best or not best:
                    best = penalties
                    search.report(Found(EXHAUSTIVE, problem.choice_of(timetable)))
            for level, penalty in zip(Level, best, strict=True):
                search.report(Bound(level, Fraction(penalty), if_feasible=False))
            if best[0]:
                search.report(Infeasible(EXHAUSTIVE))
            return True
        return False

    def improve(self, search: Search, start: Sequence[int], until: Callable[[], bool]) -> None:
        """Late acceptance hill climbing."""
        rng, values = random.Random(search.seed), len(self._problem.data.values)
        lists = as_lists(start, values)
        lists.append([x for x, code in enumerate(start) if code % (values + 1) == values])
        best = current = self._penalties(lists)
        past = deque([current] * _MEMORY, _MEMORY)
        idle = 0
        while search.seconds_left() and not until():
            penalties = self._penalties(tried := self._neighbour(lists, rng))
            is_stuck = (idle := idle + 1) > _MEMORY * (len(start) + values)
            if penalties <= current or penalties <= past[0] or is_stuck:
                idle *= penalties == current and not is_stuck
                lists, current = tried, penalties
            past.extend([current] * (_MEMORY if is_stuck else 1))
            if current < best:
                best = current
                search.report(Found(NAME, as_choice(lists[:-1], len(start))))

    def penalties_of(self, choice: Sequence[int]) -> tuple[Number, ...]:
        return score(self._problem, self._problem.place(choice)).penalties

    def _penalties(self, lists: Lists) -> tuple[Number, ...]:
        return score(self._problem, self._problem.arrange(dict(enumerate(lists[:-1])))).penalties

    def _neighbour(self, lists: Lists, rng: random.Random) -> Lists:
        """The last list holds the unassigned."""
        lists = [list(stops) for stops in lists]
        [home] = rng.choices(range(len(lists)), list(map(len, lists)))
        own = lists[home]
        first, last = sorted(rng.randrange(len(own)) for _ in range(2))
        if (kind := rng.randrange(4)) == 0:
            own[first : last + 1] = own[first : last + 1][::-1]
            return lists
        first = rng.choice((first, last))
        target = rng.choice(self._options[own[first]])
        other = lists[target]
        if kind == 1 and other and home in self._options[other[at := rng.randrange(len(other))]]:
            own[first], other[at] = other[at], own[first]
            return lists
        stretch = own[first : first + rng.randint(1, _LONGEST_STRETCH)]
        stretch = stretch if all(target in self._options[x] for x in stretch) else stretch[:1]
        del own[first : first + len(stretch)]
        at = rng.randint(0, len(other))
        other[at:at] = stretch
        return lists
