"""One search state, and the controls of the compiled loop that moves it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from solver_mcp.engines.list_annealing.layout import Arrays
from solver_mcp.engines.pacing import Slices
from solver_mcp.model import Model
from solver_mcp.model.formulas import ZERO
from solver_mcp.model.order import Order, Timing, as_lists


class Walker:
    def __init__(self, arrays: Arrays, random: np.random.Generator) -> None:
        from solver_mcp.engines.list_annealing.kernel import advance

        self._arrays, self._slices = arrays, Slices()
        self.state, self._static = arrays.new_state(random), arrays.static.new_state(seed=0)
        arrays.static.restrict(self._static, arrays.static.domains)
        parts = arrays.new_machine(), self.state, arrays.static.layout, self._static
        self._advance = partial(advance, *parts)
        self.control = self.state.control
        self.control["temperature"] = self.control["typical"] = 1
        self.state.levels["best"] = np.inf

    @property
    def best(self) -> tuple[float, ...]:
        return tuple(self.state.levels["best"].tolist())

    @property
    def current(self) -> tuple[float, ...]:
        return tuple(self.state.levels["total"].tolist())

    def load(self, choice: Sequence[int]) -> None:
        """Go there, as far as it is allowed."""
        state, control, domains = self.state, self.control, self._arrays.static.domains
        codes, count = np.array(choice[: len(domains)]), len(state.lists)
        values = (codes % count).clip(max=domains.shape[1] - 1)
        barred = ~domains[np.arange(len(codes)), values]
        codes += np.where(barred, domains.argmax(axis=1), values) - codes % count
        unassigned = np.flatnonzero(codes % count == count - 1).tolist()
        lists = [*as_lists(codes.tolist(), count - 1), unassigned]
        for number, stops in enumerate(lists):
            state.stops[number, : len(stops)], state.lists["length"][number] = stops, len(stops)
        state.active[:] = range(count)
        control["active"], control["loading"], control["sound"] = count, True, False
        self._advance(1)
        control["loading"] = False

    def weigh_faults(self, weight: float) -> None:
        self.state.terms["weight"] = weight / self.state.terms["step"]
        self._static.groups["weight"] = weight * self._static.groups["least_weight"]
        self._static.levels["weight"][0] = weight
        self.load(self.state.best.tolist())

    def walk(self, acceptance: float) -> None:
        """For a moment, at whichever temperature lets this share of the uphill moves through."""
        self.control["acceptance"] = acceptance
        self._slices.run(self._advance)


def load_kernel() -> None:
    """Every model has the same types, so the smallest will do."""
    order = Order(1, 1, Timing(ZERO, ZERO, ZERO, ZERO, closed=False), [])
    Walker(Arrays(Model(np.ones((1, 1), bool), [], order)), np.random.default_rng(0)).load([0])
