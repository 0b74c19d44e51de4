"""One search state, and the controls of the compiled loop that moves it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.annealing import records
from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.records import Array
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Costs, Model, Openings, Pairs, Term

Totals = tuple[float, ...]

_LEAST_SHARE = 0.03
_KEMPE_SHARE = 0.8
"""Chains gain little for their cost, yet nothing else moves the most entangled entities."""
_MEMORY = 0.8
_TOLERANCE = 1e-6


class Weighting(NamedTuple):
    """How a walk treats the levels above its focus, and how it picks its moves."""

    rise: float
    """Each round multiplies a broken rule's weight by this."""
    fall: float
    """And every weight by this, while no rule is broken."""
    drift: float
    """And the other weights by this, while some rule is."""
    habit: int
    """The percentage of moves that try a value which the entity has had lately."""
    urgency: int
    """The percentage of moves that start from an entity in a broken rule."""
    rebate: float = 0
    """The share of its weight that a capacity pays back for room left unused."""
    single_moves: bool = False


class Walker:
    def __init__(self, arrays: Arrays, seed: int) -> None:
        from solver_mcp.engines.annealing.kernel import advance

        self._advance = advance
        self.arrays = arrays
        self.state = state = arrays.new_state(seed)
        self.control = state.control
        self._round = max(200, 2 * (len(state.value) + len(state.groups)))
        self._rounds_per_second = 1e7 / self._round
        self._useful = _useful_moves(arrays)
        rooms = [_room_by_value(x.term, arrays.model) for x in arrays.model.on(Level.HARD)]
        self._is_full = any(room.sum() == arrays.model.entities for room in rooms)
        """Whether every value must stay full, as in a permutation, so that none can move alone."""
        self.control["exclusive"] = any(room.max() == 1 for room in rooms)
        self._has_pair_costs = [
            level is not Level.HARD
            and any(isinstance(x.term, Pairs) for x in arrays.model.on(level))
            for level in Level
        ]
        self._success = np.zeros(records.LOAD)
        self.restrict(arrays.domains)
        self.set_weighting(Weighting(rise=1, fall=1, drift=1, habit=0, urgency=0))

    @property
    def best(self) -> Totals:
        return tuple(self.state.levels["best"][: len(Level)].tolist())

    @property
    def is_feasible(self) -> bool:
        """Whether its best is."""
        return bool(self.state.levels["best"][0] <= _TOLERANCE)

    def costs(self, rank: int, entities: Array | slice = slice(None)) -> Array:
        """By entity and value: its own cost and its pairs', with the others where they are."""
        layout = self.arrays.layout
        paired = self.state.costs[rank, entities][:, layout.pair_class]
        return np.asarray(paired + layout.own[rank, entities])[:, :-1]

    def restrict(self, allowed: Array) -> None:
        self.arrays.restrict(self.state, allowed)

    def load(self, choice: Sequence[int] | Array) -> None:
        """Go there, as far as it is allowed, and forget the best."""
        state = self.state
        state.goal[:] = choice
        barred = np.flatnonzero(~state.allowed[np.arange(len(state.goal)), state.goal])
        conflicts = np.where(state.allowed[barred], self.costs(0, barred), np.inf)
        state.goal[barred] = (conflicts + 1e-3 * state.held[:-1]).argmin(axis=1)
        state.kinds["budget"] = state.kinds["credit"] = 0
        state.kinds["budget"][records.LOAD] = len(state.goal)
        self._advance(self.arrays.layout, state, 1)
        state.kinds["budget"][records.LOAD] = 0
        state.habits[:] = state.value[:, None]
        state.best[:], state.levels["best"] = state.value, state.levels["total"]

    def aim(self, focus: int, targets: Totals, temperature: float, weighting: Weighting) -> None:
        """Minimise one level, keep those above it to their targets, and ignore those below."""
        levels = self.state.levels[: len(Level)]
        self.blame(0)
        self.set_weighting(weighting)
        self.control["focus"], levels["target"] = focus, targets
        levels["weight"] = levels["least_weight"] = np.arange(len(Level)) == focus
        levels["weight"][:focus] = 10 * temperature
        levels["least_weight"][:focus] = temperature / 1000
        self.state.groups["weight"] = self.state.groups["least_weight"] * levels["weight"][0]
        self._success[:] = 0

    def blame(self, step: float) -> None:
        """From now on, a hard pair gains this much weight for each round that it is broken."""
        if self.control["blame"][0]:
            self.state.blame[:] = self.state.costs[records.BLAME] = 0
        self.control["blame"] = step
        extra = self.state.levels[records.BLAME]
        extra["weight"] = extra["paired"] = step > 0

    def set_weighting(self, weighting: Weighting) -> None:
        for name, setting in weighting._asdict().items():
            self.control[name] = setting

    def walk(self, temperature: float, seconds: float) -> None:
        """Each kind of move gets a share of the work that follows what it has gained lately."""
        kinds, control = self.state.kinds[: records.LOAD], self.control
        control["temperature"], control["rounds"] = temperature, 0
        useful = self._useful.copy()
        if control["single_moves"][0]:
            useful[records.CHANGE + 1 :] = False
        elif not control["focus"][0]:
            useful[[records.EMPTY, records.FILL]] = False
        elif control["exclusive"][0]:  # a change to a value that is taken is then a swap
            useful[[records.SWAP, records.EXCHANGE]] = False
            useful[records.PUSH] = not (self._is_full or useful[records.KEMPE])
        elif self._is_full and not self.state.levels["total"][0]:
            useful[[records.CHANGE, records.PUSH]] = False
        merit = useful * (np.sqrt(self._success) + 1e-30)
        shares = merit / merit.sum() + _LEAST_SHARE * useful
        if useful[records.KEMPE] and self._has_pair_costs[control["focus"][0]]:
            shares[records.KEMPE] += _KEMPE_SHARE
        kinds["budget"] = self._round * shares / shares.sum()
        kinds["work"] = kinds["gain"] = 0
        started = time.thread_time()
        self._advance(self.arrays.layout, self.state, 1 + int(seconds * self._rounds_per_second))
        if (spent := time.thread_time() - started) > 0:
            self._rounds_per_second = min(control["rounds"][0] / spent, 4 * self._rounds_per_second)
        gain = kinds["gain"] / temperature / np.maximum(1, kinds["work"])
        self._success = _MEMORY * self._success + gain


def _useful_moves(arrays: Arrays) -> Array:
    model = arrays.model
    terms = [penalty.term for penalty in model.penalties]
    useful = np.ones(records.LOAD, bool)
    useful[records.KEMPE] = any(isinstance(x.term, Pairs) for x in model.on(Level.HARD))
    useful[records.EMPTY] = any(isinstance(term, Openings) for term in terms)
    useful[records.FILL] = useful[records.EMPTY] and any(isinstance(x, Costs) for x in terms)
    return useful


def _room_by_value(term: Term, model: Model) -> Array:
    """How many entities the term lets each value hold, if that is all it says; else -1."""
    if isinstance(term, Clashes | BoundedSums) and term.groups.count == model.values:
        groups = term.groups
        is_total = len(groups.entity) == model.allowed.size and (groups.amount == 1).all()
        if is_total and groups.label is None and (groups.group == groups.group[groups.value]).all():
            ones = np.ones(groups.count, np.int64)
            return ones if isinstance(term, Clashes) else term.high.clip(0, model.entities)
    return np.array([-1])


def load_kernel() -> None:
    """Every model has the same types, so the smallest will do."""
    Walker(Arrays(Model(np.ones((1, 1), bool), [])), seed=0).load([0])
