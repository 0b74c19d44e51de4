"""A SEQUENCE model as the flat arrays of `records`."""

from typing import assert_never

import numpy as np

from solver_mcp.engines.annealing.layout import Arrays as StaticArrays
from solver_mcp.engines.list_annealing import records
from solver_mcp.engines.list_annealing.neighbourhoods import (
    nearest_stops,
    typical_size,
    typical_time,
)
from solver_mcp.engines.list_annealing.programs import Programs
from solver_mcp.engines.list_annealing.records import Machine, State
from solver_mcp.engines.list_annealing.violations import distance_to_zero
from solver_mcp.engines.records import Array, new_control, starts_of
from solver_mcp.levels import Level
from solver_mcp.model import UNBOUNDED, Model
from solver_mcp.model.formulas import ZERO, Formula, constant
from solver_mcp.model.grids import Grid
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    OrderPenalty,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
)


class Arrays:
    """Made once for all cores. The order must have nothing opaque."""

    def __init__(self, model: Model) -> None:
        order = model.order
        assert order
        assert isinstance(order.timing, Timing)
        self.static, self.order, self.timing = StaticArrays(model), order, order.timing
        self.grid = grid = Grid(order.entities, order.values)
        self._typical_time = typical_time(self.timing, grid)
        self._programs = Programs(grid.entities + grid.values + 1)
        for formula in (self.timing.travel, self.timing.duration, self.timing.earliest):
            self._programs.add(formula)
        self._terms = np.zeros(len(order.penalties), records.TERM)
        for term, penalty in zip(self._terms, order.penalties, strict=True):
            self._describe(term, penalty)
        self._machine = self._programs.machine()
        self.pairs = self._pairs()
        self._near = nearest_stops(order, self.timing, grid)

    def new_machine(self) -> Machine:
        machine, (entities, _) = self._machine, self.grid
        nodes = machine.nodes.copy()
        nodes["previous"] = nodes["next"] = len(nodes) - 1
        nodes["start"][entities:] = np.r_[self.grid.by_value(self.timing.start), np.nan]
        nodes["end"] = nodes["start"]
        return machine._replace(
            registers=machine.registers.copy(), bindings=machine.bindings.copy(), nodes=nodes
        )

    def new_state(self, random: np.random.Generator) -> State:
        (entities, values), pairs, terms = self.grid, self.pairs, self._terms
        own, numbers = terms[pairs["term"]], np.arange(len(pairs), dtype=np.uint32)
        waits, together = own["kind"] == records.WAITS, own["together"] == 1
        priced = ~waits | together
        ends = np.r_[pairs["first"][priced], pairs["second"][priced]]
        mate = np.full(entities, -1)
        mate[pairs["first"][together]] = mate[pairs["second"][together]] = numbers[together]
        control = new_control(records.CONTROL, random)
        control["closed"], control["coupled"] = self.timing.closed, (waits & ~together).any()
        levels = np.zeros(len(Level), records.LEVEL)
        levels["static_unit"] = list(map(float, self.static.units))
        stops = np.zeros((values + 1, entities), np.uint32)
        shares = np.zeros((values + 1, len(terms)), records.SHARE)
        return State(
            stops=stops,
            kept_stops=stops.copy(),
            kept_nodes=self._machine.nodes.copy(),
            lists=np.zeros(values + 1, records.LIST),
            active=np.arange(values + 1, dtype=np.uint32),
            terms=terms.copy(),
            shares=shares,
            kept_shares=shares.copy(),
            pairs=pairs.copy(),
            touched=numbers.copy(),
            pair_start=starts_of(ends, entities),
            pairs_of=np.tile(numbers[priced], 2)[np.argsort(ends, kind="stable")],
            wait_start=starts_of(pairs["second"][waits], entities),
            waits_of=numbers[waits][np.argsort(pairs["second"][waits], kind="stable")],
            near=self._near,
            mate=mate,
            best=np.zeros(entities, np.int64),
            levels=levels,
            control=control,
        )

    def _describe(self, described: Array, penalty: OrderPenalty) -> None:
        described["level"], described["unit"] = list(Level).index(penalty.level), penalty.weight
        described["step"] = 1
        programs: dict[str, Formula] = {"distance": ZERO}
        match term := penalty.term:
            case StopCosts() | LegCosts() | PairCosts():
                described["kind"], described["alone"] = (
                    _KINDS[type(term)],
                    getattr(term, "alone", 0),
                )
                described["together"] = bool(described["alone"])
                programs["amount"] = term.amount
                if penalty.level is Level.HARD:
                    programs["distance"] = distance_to_zero(term.amount, self._typical_time)
            case ListCosts(selected=selected, summand=summand, amount=amount):
                described["kind"], described["step"] = records.LISTS, typical_size(summand)
                programs |= {"selected": selected, "summand": summand, "amount": amount}
            case Loads(selected=selected, preload=preload, change=change, low=low, high=high):
                described["kind"], described["step"] = records.LOADS, typical_size(change)
                programs |= {"selected": selected, "summand": preload, "amount": change}
                programs |= {
                    "low": low or constant(-UNBOUNDED),
                    "high": high or constant(UNBOUNDED),
                }
            case Latest(selected=selected, of_stops=of_stops):
                described["kind"] = records.LATEST_STOP if of_stops else records.LATEST_LIST
                programs["selected"] = selected
            case Waits(applies=applies, gap=gap, same_value=same_value):
                described["kind"] = records.WAITS
                described["together"] = described["alone"] = same_value
                programs |= {"selected": applies, "amount": gap}
            case Meetings() | DueBreaks() | Opaque():
                raise ValueError("This engine has no program for the term.")
            case _:
                assert_never(term)
        for field, formula in programs.items():
            described[field] = self._programs.add(formula)

    def _pairs(self) -> Array:
        parts = [np.zeros(0, records.PAIR)]
        for number, penalty in enumerate(self.order.penalties):
            if isinstance(term := penalty.term, PairCosts | Waits):
                parts.append(part := np.zeros(len(term.first), records.PAIR))
                part["first"], part["second"], part["term"] = term.first, term.second, number
        return np.concatenate(parts, dtype=records.PAIR)


_KINDS = {StopCosts: records.STOPS, LegCosts: records.LEGS, PairCosts: records.PAIRS}
