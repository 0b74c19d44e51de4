"""For a makespan, a population that shrinks as time passes. For other costs, coolings."""

import math
import time
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.projects.layout import MOST_MEMBERS, Arrays
from solver_mcp.engines.projects.records import BEST
from solver_mcp.engines.projects.walker import Walker

NAME = "activity list search"


_MEMBERS = 2
"""Times the root of the number of children that there is time for, for each task."""
_SMOOTHING = 0.3
"""What a cooling adds to a makespan, in mean ends, to tell equal ones apart."""
_SHARE_FOR_COOLING = 0.35
_SECONDS_BETWEEN_REPORTS = 0.1
_SECONDS_FOR_EACH_TASK_PAIR = 1e-3
"""A longer run gains less than a second one."""
_HEATS, _COLD = (0.1, 0.03, 0.2), 0.002
"""Shares of the uphill moves that are accepted."""


def run(arrays: Arrays, search: SearchContext) -> None:
    trajectory = _Trajectory(arrays, search)
    longest = max(0.1, _SECONDS_FOR_EACH_TASK_PAIR * arrays.network.entities**2)
    heats = cycle(_HEATS)
    evolves = arrays.is_makespan and not arrays.has_max_gaps
    if evolves and search.seed % 2:  # which of the two suits a problem is hard to foresee
        trajectory.cool(
            search.share(min(_SHARE_FOR_COOLING, longest / max(longest, search.seconds_left()))),
            _HEATS[1],
        )
    while seconds := search.seconds_left():
        phase = search.share(1 / max(1, seconds // longest))
        if evolves:
            trajectory.evolve(phase)
        else:
            trajectory.cool(phase, next(heats))
    trajectory.report()


class _Trajectory:
    def __init__(self, arrays: Arrays, search: SearchContext) -> None:
        self._arrays, self._search = arrays, search
        self._walker = walker = Walker(arrays, np.random.default_rng(search.seed))
        self._reported, self._quiet_until = 0, 0.0
        self._known: list[Sequence[int]] = []
        if arrays.has_makespan and not arrays.has_max_gaps:
            walker.control["justifying"] = 1 if arrays.is_makespan else 0.1
        walker.construct()
        if search.start:
            self._take_up(search.start)
        self.report()

    def evolve(self, phase: SearchContext) -> None:
        walker, began, rounds = self._walker, time.thread_time(), self._walker.rounds
        walker.control["smoothing"], walker.state.levels["acceptance"] = 0, 0
        walker.construct()
        while time.thread_time() - began < min(0.01, phase.seconds / 50) or walker.rounds == rounds:
            walker.walk()
        children = (walker.rounds - rounds) / (time.thread_time() - began + 1e-6) * phase.seconds
        size = int(min(MOST_MEMBERS, _MEMBERS * math.sqrt(children / len(walker.state.tasks))))
        walker.control["founders"] = max(0, size - 1)
        while phase.seconds_left():
            walker.walk()
            if not walker.control["founders"]:
                walker.keep_best(max(2, round(size * (1 - phase.progress()))))
            self._keep_in_touch()
        walker.control["founders"], walker.control["members"] = 0, 1

    def cool(self, phase: SearchContext, hot: float) -> None:
        """From the best."""
        walker, state = self._walker, self._walker.state
        if self._arrays.is_makespan:
            weight = max(float(x.weight) for x in self._arrays.network.costs)
            walker.control["smoothing"] = (
                _SMOOTHING * weight * walker.control["tick"] / len(state.tasks)
            )
        state.genes[0], state.scores[0] = state.genes[BEST], state.scores[BEST]
        state.scores[0, 2] = np.inf  # it may have been smoothed otherwise
        while phase.seconds_left():
            share = hot * (_COLD / hot) ** phase.progress()
            state.levels["acceptance"] = share, share / 10, share
            walker.walk()
            self._keep_in_touch(takes_up=phase.progress() > 0.7)

    def report(self) -> None:
        if (improvements := int(self._walker.control["improvements"])) > self._reported:
            self._reported = improvements
            self._known = [*self._known[-20:], self._walker.best()]
            self._search.report(Found(NAME, self._known[-1], self._walker.rank))

    def _keep_in_touch(self, *, takes_up: bool = True) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.report()
            rival = self._search.incumbent()
            if takes_up and self._search.is_feasible() and rival not in self._known:
                self._take_up(rival)

    def _take_up(self, choice: Sequence[int]) -> None:
        """It takes the first member's place if it is no worse, with its delays or without."""
        walker, state = self._walker, self._walker.state
        self._known.append(choice)
        kept = state.genes[0].copy(), state.scores[0].copy()
        for keeps_times in (True, False):
            walker.load(choice, keeps_times=keeps_times)
            if tuple(state.scores[0, :3]) <= tuple(kept[1][:3]):
                kept = state.genes[0].copy(), state.scores[0].copy()
        state.genes[0], state.scores[0] = kept
