"""One state of the master problem, and the controls of the compiled loop that moves it."""

from copy import copy
from typing import Self

import numpy as np

from solver_mcp.engines.records import Array
from solver_mcp.engines.rows.layout import Arrays
from solver_mcp.engines.rows.records import State


class Master:
    """Each row holds a mixture of columns. A column is one way to fill the row."""

    def __init__(self, arrays: Arrays, random: np.random.Generator) -> None:
        from solver_mcp.engines.rows.kernel import advance

        self._advance, self._random = advance, random
        self.arrays, self.state = arrays, arrays.new_state()
        self.rows = np.arange(len(arrays.layout.rows))
        self.set(least_stride=0.5, shifts=3, tries=2, width=16)

    def copy(self) -> Self:
        other = copy(self)
        other.state = State(*(each.copy() for each in self.state))
        return other

    def set(self, **settings: float) -> None:
        for name, setting in settings.items():
            self.state.control[name] = setting

    def relax(self, rows: Array, sweeps: int) -> None:
        """A new column for each of these rows, and then their mixtures and the duals move."""
        self._advance(self.arrays.layout, self.state, self._random.permutation(rows), sweeps)

    def settle(self, rows: Array) -> None:
        """In turn, each of these rows takes the one column that is best while the others stay."""
        dual_step = self.state.control["dual_step"][0]
        self.set(whole=True, dual_step=0)
        self._advance(self.arrays.layout, self.state, rows, 1)
        self.set(whole=False, dual_step=dual_step)

    @property
    def broken_rows(self) -> Array:
        """Those whose own rules cost as much as a hard one, once they are settled."""
        costs = (self.state.columns["cost"] * self.state.columns["weight"]).sum(axis=1)
        return np.flatnonzero(costs >= self.arrays.parts.hard)

    @property
    def purity(self) -> Array:
        """By row, the weight of its heaviest column."""
        return np.asarray(self.state.columns["weight"].max(axis=1))

    @property
    def cost(self) -> float:
        state, (one, other, amount) = self.state, self.arrays.links
        sums, total = state.sums, state.sums["total"]
        coupling = sums["under"] @ (sums["low"] - total).clip(0) + sums["square"] @ total**2
        coupling += sums["over"] @ (total - sums["high"]).clip(0)
        coupling += amount @ (state.share[one.astype(int)] * state.share[other.astype(int)])
        return float(coupling + (state.columns["cost"] * state.columns["weight"]).sum())

    @property
    def choice(self) -> list[int]:
        """Once every row is settled."""
        parts = self.arrays.parts
        return parts.items.choice_of(self.state.share > 0.5, parts.otherwise)
