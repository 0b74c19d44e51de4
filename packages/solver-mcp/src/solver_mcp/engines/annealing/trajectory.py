"""One thread's search: its walker, its best assignment, and cooling."""

import time
from collections.abc import Iterator

import numpy as np

from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.annealing.walker import Totals, Walker
from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.records import Array
from solver_mcp.levels import Level

NAME = "local search"
LEVELS = list(Level)

_SLICE_SECONDS = 0.01
_FEWEST_SLICES = 24


class Trajectory:
    def __init__(self, arrays: Arrays, search: SearchContext) -> None:
        self.search = search
        self.model = arrays.model
        self.walker = Walker(arrays, search.seed)
        self.random = np.random.default_rng(search.seed)
        self.best: Totals = (np.inf,)
        self.choice: Array = np.array(search.incumbent())

    def until(self, end: float) -> float:
        return max(0, min(end - time.monotonic(), self.search.seconds_left()))

    def resume(self) -> None:
        """Go to the best assignment that any engine has."""
        walker = self.walker
        walker.restrict(walker.arrays.domains)
        walker.load(self.search.incumbent())
        self.note_best()
        walker.load(self.choice)

    def note_best(self) -> None:
        if self.walker.best < self.best:
            self.best, self.choice = self.walker.best, self.walker.state.best.copy()
            self.search.report(Found(NAME, self.choice.tolist(), self.best))

    def cooling(self, hot: float, cold: float, seconds: float) -> Iterator[tuple[float, float]]:
        """After each slice of work: its temperature, and the share of the time that is gone."""
        started, focus = time.monotonic(), int(self.walker.control["focus"][0])
        while self.search.seconds_left() and (spent := time.monotonic() - started) < seconds:
            if focus and self.search.is_proved(LEVELS[focus]):
                return
            temperature = hot * (cold / hot) ** (spent / seconds)
            self.walker.walk(temperature, min(_SLICE_SECONDS, seconds / _FEWEST_SLICES))
            self.note_best()
            if not focus and self.walker.is_feasible:
                return
            yield temperature, spent / seconds

    def cool(self, hot: float, cold: float, seconds: float) -> None:
        for _ in self.cooling(hot, cold, seconds):
            pass
