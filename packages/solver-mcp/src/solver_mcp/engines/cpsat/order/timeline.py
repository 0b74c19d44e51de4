"""How time passes along the lists, and what hard precedences ask."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import FALSE, Quantity, fixed
from solver_mcp.engines.cpsat.order.pauses import Pauses
from solver_mcp.engines.cpsat.order.variables import OrderVariables
from solver_mcp.model.grids import is_by_placement
from solver_mcp.model.structures import Lists


class _Wait(NamedTuple):
    earlier: int
    later: int
    applies: Quantity
    gap: Quantity


class Timeline:
    def __init__(self, variables: OrderVariables, *, has_breaks: bool) -> None:
        self._order_vars, self._arithmetic, self._seats = (
            variables,
            variables.arithmetic,
            variables.members,
        )
        self._waits = self._precedences()
        self._ranks: dict[int, Quantity] = {}
        self.pauses = None
        takes_time = False
        if variables.needs.time:
            durations = self._durations()
            if has_breaks or variables.trips:
                self.pauses = Pauses(variables, has_breaks=has_breaks)
            self._keep_waits(self._arrivals())
            self._avoid_gaps()
            self._meet()
            if not variables.circuits or is_by_placement(variables.timing.duration):
                self._keep_apart()
            takes_time = all(each.low > 0 for each in durations)
        if (self._waits or variables.meetings) and not (
            takes_time and all(wait.gap.low >= 0 for wait in self._waits)
        ):
            self._rule_out_cycles()

    def read(self, solution: Sequence[int]) -> Lists:
        """The lists, where no circuits hold them."""

        def number(of: Quantity) -> int:
            return of.low if of.is_fixed else solution[of.steps.index]

        keys = [
            each for each in (self._order_vars.starts, self._order_vars.ends, self._ranks) if each
        ]
        lists = []
        for owner in self._seats.lists:
            members = [x for x, on in self._seats.of(owner).items() if number(on)]
            lists.append(sorted(members, key=lambda x: [number(key[x]) for key in keys]))
        return lists

    def _precedences(self) -> list[_Wait]:
        variables, members, arithmetic, waits = self._order_vars, self._seats, self._arithmetic, []
        for term in variables.waits:
            for pair in np.column_stack([term.first, term.second]).tolist():
                one, other = (members.owners[entity] for entity in pair)
                for owner in one | other if term.same_value else ():
                    arithmetic.equate(one.get(owner, FALSE), other.get(owner, FALSE))
                if one and other:
                    binding = variables.pair(*pair)
                    both = arithmetic.choose(*(members.placed[entity] for entity in pair))
                    applies = arithmetic.choose(both, variables.compute(term.applies, binding))
                    waits.append(
                        _Wait(pair[0], pair[1], applies, variables.compute(term.gap, binding))
                    )
        return waits

    def _durations(self) -> list[Quantity]:
        variables, durations = self._order_vars, []
        for entity in self._seats.placeable:
            durations.append(variables.compute(variables.timing.duration, variables.stop(entity)))
            end = variables.starts[entity] + durations[-1]
            self._arithmetic.equate(variables.ends[entity], end, self._seats.placed[entity])
        return durations

    def _arrivals(self) -> dict[int, Quantity]:
        """By node: when an entity is reached, and when a list ends."""
        variables, arithmetic, members = self._order_vars, self._arithmetic, self._seats
        starts, ends, exact = variables.starts, variables.ends, variables.needs.exact_starts
        arrivals = {
            x: arithmetic.within(starts[x]) if exact else starts[x] for x in members.placeable
        }
        arrivals |= {owner: ends[owner] for owner in members.lists}
        tie = arithmetic.equate if exact else arithmetic.keep_below
        for leg in variables.circuits.legs if variables.circuits and not self.pauses else ():
            time = ends[leg.origin] if leg.origin < members.entities else starts[leg.origin]
            if leg.target < members.entities or variables.timing.closed:
                time += variables.compute(variables.timing.travel, variables.leg(leg))
            tie(time, arrivals[leg.target], leg.taken)
        for owner in members.lists:
            own = members.of(owner)
            arithmetic.keep_below(starts[owner], ends[owner])
            if exact:
                arithmetic.equate(starts[owner], ends[owner], *(~on for on in own.values()))
            for entity, on in own.items():
                arithmetic.keep_below(starts[owner], starts[entity], on)
                arithmetic.keep_below(ends[entity], ends[owner], on)
        return arrivals

    def _keep_waits(self, arrivals: dict[int, Quantity]) -> None:
        variables, arithmetic = self._order_vars, self._arithmetic
        ready = defaultdict(list)
        for earlier, later, applies, gap in self._waits:
            time = variables.ends[earlier] + gap
            arithmetic.keep_below(time, variables.starts[later], applies)
            if variables.needs.exact_starts:
                ready[later].append(arithmetic.choose(applies, time, arrivals[later]))
        for entity in self._seats.placeable:
            start, placed = variables.starts[entity], self._seats.placed[entity]
            earliest = variables.compute(variables.timing.earliest, variables.stop(entity))
            arithmetic.keep_below(earliest, start, placed)
            if variables.needs.exact_starts:
                latest = arithmetic.greatest([arrivals[entity], earliest, *ready[entity]])
                arithmetic.equate(start, latest, placed)

    def _avoid_gaps(self) -> None:
        variables, arithmetic = self._order_vars, self._arithmetic
        for entity, gap in product(self._seats.placeable, variables.timing.gaps):
            begins, ends = (variables.compute(each, variables.stop(entity)) for each in gap)
            if begins.low < ends.high or begins.denominator != ends.denominator:
                start, placed = variables.starts[entity], self._seats.placed[entity]
                is_after, is_before = arithmetic.less(begins, start), arithmetic.less(start, ends)
                arithmetic.equate(is_before, FALSE, is_after, placed)

    def _meet(self) -> None:
        members, arithmetic, starts = self._seats, self._arithmetic, self._order_vars.starts
        for one, other in self._partners():
            arithmetic.equate(members.placed[one], members.placed[other])
            if one in starts and other in starts:
                arithmetic.equate(starts[one], starts[other], members.placed[one])
            for owner, on in members.owners[one].items():
                arithmetic.equate(members.owners[other].get(owner, FALSE), FALSE, on)

    def _partners(self) -> list[list[int]]:
        terms = self._order_vars.meetings
        return [pair for x in terms for pair in np.column_stack([x.first, x.second]).tolist()]

    def _keep_apart(self) -> None:
        variables, cp = self._order_vars, self._arithmetic.cp
        for owner in self._seats.lists:
            intervals = []
            for entity, on in self._seats.of(owner).items():
                start = variables.starts[entity]
                length = variables.compute(variables.timing.duration, variables.stop(entity, owner))
                size = max(0, length.over(start.denominator).low)
                present = self._arithmetic.literal(on)
                intervals.append(
                    cp.new_optional_fixed_size_interval_var(start.steps, size, present, "")
                )
            cp.add_no_overlap(intervals)

    def _rule_out_cycles(self) -> None:
        """Time itself does that, as long as it passes at every step."""
        placeable, circuits = self._seats.placeable, self._order_vars.circuits
        self._ranks = ranks = {
            x: self._arithmetic.within(Quantity(0, 0, len(placeable))) for x in placeable
        }
        for earlier, later, applies, _ in (*self._waits, *(circuits.legs if circuits else ())):
            if earlier in ranks and later in ranks:
                self._arithmetic.keep_below(ranks[earlier] + fixed(1), ranks[later], applies)
        for one, other in self._partners():
            if one in ranks and other in ranks:
                self._arithmetic.equate(ranks[one], ranks[other], self._seats.placed[one])
