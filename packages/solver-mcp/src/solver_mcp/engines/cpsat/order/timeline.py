"""How time passes along the lists, and what hard precedences ask."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.cpsat.order.arithmetic import FALSE, Quantity, fixed
from solver_mcp.engines.cpsat.order.stage import Stage
from solver_mcp.model.grids import is_by_placement
from solver_mcp.model.structures import Lists


class _Wait(NamedTuple):
    earlier: int
    later: int
    applies: Quantity
    gap: Quantity


class Timeline:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._arithmetic, self._seats = stage, stage.arithmetic, stage.seats
        self._waits = self._precedences()
        self._ranks: dict[int, Quantity] = {}
        takes_time = False
        if stage.needs.time:
            durations = self._durations()
            self._keep_waits(self._arrivals())
            if not stage.circuits or is_by_placement(stage.timing.duration):
                self._keep_apart()
            takes_time = all(each.low > 0 for each in durations)
        if self._waits and not (takes_time and all(wait.gap.low >= 0 for wait in self._waits)):
            self._rule_out_cycles()

    def read(self, solution: Sequence[int]) -> Lists:
        """The lists, where no circuits hold them."""

        def number(of: Quantity) -> int:
            return of.low if of.is_fixed else solution[of.steps.index]

        keys = [each for each in (self._stage.starts, self._stage.ends, self._ranks) if each]
        lists = []
        for owner in self._seats.lists:
            members = [x for x, on in self._seats.members(owner).items() if number(on)]
            lists.append(sorted(members, key=lambda x: [number(key[x]) for key in keys]))
        return lists

    def _precedences(self) -> list[_Wait]:
        stage, seats, arithmetic, waits = self._stage, self._seats, self._arithmetic, []
        for term in stage.waits:
            for pair in np.column_stack([term.first, term.second]).tolist():
                one, other = (seats.owners[entity] for entity in pair)
                for owner in one | other if term.same_value else ():
                    arithmetic.equate(one.get(owner, FALSE), other.get(owner, FALSE))
                if one and other:
                    scene = stage.pair(*pair)
                    both = arithmetic.choose(*(seats.placed[entity] for entity in pair))
                    applies = arithmetic.choose(both, stage.compute(term.applies, scene))
                    waits.append(_Wait(pair[0], pair[1], applies, stage.compute(term.gap, scene)))
        return waits

    def _durations(self) -> list[Quantity]:
        stage, durations = self._stage, []
        for entity in self._seats.cast:
            durations.append(stage.compute(stage.timing.duration, stage.stop(entity)))
            end = stage.starts[entity] + durations[-1]
            self._arithmetic.equate(stage.ends[entity], end, self._seats.placed[entity])
        return durations

    def _arrivals(self) -> dict[int, Quantity]:
        """By node: when an entity is reached, and when a list ends."""
        stage, arithmetic, seats = self._stage, self._arithmetic, self._seats
        starts, ends, exact = stage.starts, stage.ends, stage.needs.exact_starts
        arrivals = {x: arithmetic.within(starts[x]) if exact else starts[x] for x in seats.cast}
        arrivals |= {owner: ends[owner] for owner in seats.lists}
        tie = arithmetic.equate if exact else arithmetic.keep_below
        for leg in stage.circuits.legs if stage.circuits else ():
            time = ends[leg.origin] if leg.origin < seats.entities else starts[leg.origin]
            if leg.target < seats.entities or stage.timing.closed:
                time += stage.compute(stage.timing.travel, stage.leg(leg))
            tie(time, arrivals[leg.target], leg.taken)
        for owner in seats.lists:
            members = seats.members(owner)
            arithmetic.keep_below(starts[owner], ends[owner])
            if exact:
                arithmetic.equate(starts[owner], ends[owner], *(~on for on in members.values()))
            for entity, on in members.items():
                arithmetic.keep_below(starts[owner], starts[entity], on)
                arithmetic.keep_below(ends[entity], ends[owner], on)
        return arrivals

    def _keep_waits(self, arrivals: dict[int, Quantity]) -> None:
        stage, arithmetic = self._stage, self._arithmetic
        ready = defaultdict(list)
        for earlier, later, applies, gap in self._waits:
            time = stage.ends[earlier] + gap
            arithmetic.keep_below(time, stage.starts[later], applies)
            if stage.needs.exact_starts:
                ready[later].append(arithmetic.choose(applies, time, arrivals[later]))
        for entity in self._seats.cast:
            start, placed = stage.starts[entity], self._seats.placed[entity]
            earliest = stage.compute(stage.timing.earliest, stage.stop(entity))
            arithmetic.keep_below(earliest, start, placed)
            if stage.needs.exact_starts:
                latest = arithmetic.greatest([arrivals[entity], earliest, *ready[entity]])
                arithmetic.equate(start, latest, placed)

    def _keep_apart(self) -> None:
        stage, cp = self._stage, self._arithmetic.cp
        for owner in self._seats.lists:
            intervals = []
            for entity, on in self._seats.members(owner).items():
                start = stage.starts[entity]
                length = stage.compute(stage.timing.duration, stage.stop(entity, owner))
                size = max(0, length.over(start.denominator).low)
                present = self._arithmetic.literal(on)
                intervals.append(
                    cp.new_optional_fixed_size_interval_var(start.steps, size, present, "")
                )
            cp.add_no_overlap(intervals)

    def _rule_out_cycles(self) -> None:
        """Time itself does that, as long as it passes at every step."""
        cast, circuits = self._seats.cast, self._stage.circuits
        self._ranks = ranks = {x: self._arithmetic.within(Quantity(0, 0, len(cast))) for x in cast}
        for earlier, later, applies, _ in (*self._waits, *(circuits.legs if circuits else ())):
            if earlier in ranks and later in ranks:
                self._arithmetic.keep_below(ranks[earlier] + fixed(1), ranks[later], applies)
