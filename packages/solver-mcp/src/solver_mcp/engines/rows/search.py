"""Column generation, and dives from its relaxation to whole rosters.

A dive fixes nothing. It pays a growing reward for the items that a row already mostly takes,
while the duals go on moving, until every row is left with one column.
"""

import math
from collections.abc import Sequence

import numpy as np

from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.records import Array
from solver_mcp.engines.rows.layout import Arrays
from solver_mcp.engines.rows.master import Master

NAME = "column generation"

_SWEEPS = 8
"""Of the master, for each round of new columns."""
_DUAL_STEP = 0.3
_RELAXING_ROUNDS = 60
_SHARE_FOR_RELAXING = 0.2
_SHARE_FOR_A_DIVE = 0.5
_FIRST_ATTRACTION = 0.02
_GROWTH = 0.1
"""Of the attraction in each round, at first. Later dives are slower."""
_NEARLY_WHOLE, _WHOLE = 0.85, 0.99
_ATTEMPTS = 30
_ENOUGH_DIVES = 20
_FRESH_SHARE = 0.4
"""Of the dives, those that owe nothing to the best roster."""


class Search:
    def __init__(self, arrays: Arrays, search: SearchContext) -> None:
        self._search, self._parts = search, arrays.parts
        self._random = np.random.default_rng(search.seed)
        self._relaxed = Master(arrays, self._random)
        self._relaxed.set(dual_step=_DUAL_STEP)
        self.best, self._cost = self._relaxed, math.inf
        self._known: Sequence[int] = ()

    def run(self, share: float = 1) -> None:
        """It ends after this share of the time, unless it has had time for few dives."""
        search, relaxed, random = self._search, self._relaxed, self._random
        self._fill_rows()
        self._relax(_RELAXING_ROUNDS, 0.3 * self._parts.dearest)
        dives = 0
        while search.seconds_left() and (dives < _ENOUGH_DIVES or search.progress() < share):
            self._adopt_incumbent()
            if not dives or random.random() < _FRESH_SHARE:
                self._dive(relaxed.copy(), relaxed.rows, _GROWTH / (1 + dives / 20) ** 0.5)
                self._relax(_RELAXING_ROUNDS // 6, 1)
            else:
                self._dive_near_best()
            dives += 1

    def _fill_rows(self) -> None:
        """A beam search may miss a tight row's lawful paths, and find one at other prices."""
        master, rows = self._relaxed, self._relaxed.rows
        for attempt in range(_ATTEMPTS):
            master.settle(rows)
            if not len(rows := master.broken_rows) or not self._search.seconds_left():
                break
            noise = self._parts.dearest * attempt / _ATTEMPTS
            master.state.bias[:] = noise * self._random.random(len(master.state.bias))
        master.state.bias[:] = 0
        self._offer(master.copy())

    def _relax(self, rounds: int, first_stiffness: float) -> None:
        """Stiffness lets the duals move far at first, and its lack lets the mixtures move."""
        share, last = self._search.share(_SHARE_FOR_RELAXING), self._stiffness()
        for number in range(rounds):
            if (done := max(number / rounds, share.progress())) < 1:
                self._relaxed.set(stiffness=max(first_stiffness, last) ** (1 - done) * last**done)
                self._relaxed.relax(self._relaxed.rows, _SWEEPS)

    def _stiffness(self) -> float:
        return float(max(3, 0.1 * self._parts.dearest) ** self._random.random())

    def _dive_near_best(self) -> None:
        """Only some rows may change, or only a stretch of steps."""
        master, items, random = self.best.copy(), self._parts.items, self._random
        master.state.sums["dual"] = self._relaxed.state.sums["dual"]
        rows, size = master.rows, random.uniform(0.2, 0.7)
        if random.random() < 0.5:
            rows = random.permutation(rows)[: 2 + int(size * len(rows))]
        else:
            moment = items.step / master.arrays.layout.rows["steps"][items.row]
            is_kept = (moment - random.random()) % 1 > size
            master.state.bias[:] = -self._parts.hard / 4 * is_kept * master.state.share.round()
        self._dive(master, rows, _GROWTH)

    def _dive(self, master: Master, rows: Array, growth: float) -> None:
        share, stiffness = self._search.share(_SHARE_FOR_A_DIVE), self._stiffness()
        span = math.log(self._parts.hard / _FIRST_ATTRACTION)
        master.state.bias[:] += _FIRST_ATTRACTION * self._random.random(len(master.state.bias))
        number = whole_for = 0
        while whole_for < 3 and (done := max(number * growth / span, share.progress())) < 1:
            attraction = _FIRST_ATTRACTION * math.exp(done * span)
            master.set(attraction=attraction, stiffness=stiffness + attraction)
            master.relax(rows, _SWEEPS)
            purity, number = master.purity[rows], number + 1
            whole_for = whole_for + 1 if purity.min() > _WHOLE and number > 8 else 0
            if purity.mean() > _NEARLY_WHOLE and not number % 4:
                self._round(master, rows, master.state.share)
        self._round(master, rows, master.state.share)

    def _round(self, master: Master, rows: Array, wanted: Array) -> None:
        """Each row takes the column that has most of what is wanted, and then its best one."""
        master = master.copy()
        master.state.bias[:] = -self._parts.hard * wanted
        master.settle(rows)
        master.state.bias[:] = 0
        master.settle(rows)
        self._offer(master)

    def _adopt_incumbent(self) -> None:
        if (choice := self._search.incumbent()) is not self._known:
            self._known, items = choice, self._parts.items
            taken = items.taken_in(choice)
            self._round(self.best, self.best.rows, np.where(taken, 1, -1) * (items.value >= 0))

    def _offer(self, master: Master) -> None:
        """One that is as good replaces the best, so that the search moves on."""
        cost = round(master.cost, 4)
        if cost < self._cost:
            self._search.report(Found(NAME, master.choice, (cost,)))
        if cost <= self._cost:
            self.best, self._cost = master, cost
