"""The time between one stop's work and the next, where it may hold reloads and breaks.

Everything may start later than it must, so the model admits each true schedule, and some more.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from solver_mcp.engines.cpsat.order.arithmetic import TRUE, Quantity, total
from solver_mcp.engines.cpsat.order.variables import OrderVariables
from solver_mcp.model.order import SKIPPED, Break, as_pauses
from solver_mcp.model.structures import Lists


class _Slot(NamedTuple):
    """Where a break may be taken: `offset` steps after an entity's work, or at the very start."""

    entity: int | None
    offset: int
    opens: Quantity
    closes: Quantity
    exists: Quantity


class Pauses:
    def __init__(self, variables: OrderVariables, *, has_breaks: bool) -> None:
        self._variables, self._arithmetic = variables, variables.arithmetic
        self._has_breaks, members = has_breaks, variables.members
        self._slots: dict[int | None, list[_Slot]] = {x: [] for x in members.placeable}
        self._chosen: dict[tuple[int, int], list[tuple[_Slot, Quantity]]] = {}
        self._leaves, self._arrives = {}, dict(variables.ends)
        for x in members.placeable:
            self._arrives[x] = self._slack(x, 0, None, variables.starts[x])
            self._leaves[x] = self._slack(x, 1, variables.ends[x], None)
        for owner in members.lists:
            self._leaves[owner] = self._time()
            self._arithmetic.keep_below(variables.starts[owner], self._leaves[owner])
        self._drive()
        for owner in members.lists if has_breaks else ():
            self._take_breaks(owner)

    def read(self, solution: Sequence[int], lists: Lists) -> list[int]:
        variables = self._variables
        flags = variables.trips.reloads.items() if variables.trips else ()
        reloads = {entity for entity, flag in flags if solution[flag.steps.index]}
        work: dict[int | None, int] = {None: 0}
        for stops in lists:
            step = -1
            for entity in stops:
                work[entity] = step = step + 2 + 2 * (entity in reloads)

        def place(owner: int, number: int) -> int:
            taken = (
                x for x, on in self._chosen.get((owner, number), ()) if solution[on.steps.index]
            )
            return next((work[slot.entity] + slot.offset for slot in taken), SKIPPED)

        numbers = range(len(variables.timing.breaks))
        places = [[place(owner, x) for owner in variables.members.lists] for x in numbers]
        return as_pauses(variables.timing, variables.members.entities, reloads, places)

    def _time(self) -> Quantity:
        return self._arithmetic.within(self._variables.horizon)

    def _slack(
        self,
        entity: int,
        offset: int,
        opens: Quantity | None,
        closes: Quantity | None,
        exists: Quantity = TRUE,
    ) -> Quantity:
        """The end that is not given, of a time in which breaks fit."""
        given = opens or closes
        assert given
        if not self._has_breaks:
            return given
        other = self._time()
        slot = _Slot(entity, offset, opens or other, closes or other, exists)
        self._arithmetic.keep_below(slot.opens, slot.closes, exists)
        self._slots[entity].append(slot)
        return other

    def _drive(self) -> None:
        variables, keep_below = self._variables, self._arithmetic.keep_below
        entities, timing = variables.members.entities, variables.timing
        assert variables.circuits
        sets_out, returns = self._reload() if variables.trips else ({}, {})
        for leg in variables.trips.legs if variables.trips else variables.circuits.legs:
            origin, target, taken, _ = leg
            time = sets_out[target] if sets_out and origin >= entities else self._leaves[origin]
            if target < entities or timing.closed:
                time += variables.compute(
                    timing.travel, replace(variables.leg(leg), departure=time)
                )
            keep_below(
                time,
                returns[origin] if returns and target >= entities else self._arrives[target],
                taken,
            )

    def _reload(self) -> tuple[dict[int, Quantity], dict[int, Quantity]]:
        """By entity: when its trip sets out, and when the list is back if it returns after it."""
        variables, arithmetic = self._variables, self._arithmetic
        trips, members, reloading = variables.trips, variables.members, variables.timing.reloading
        assert trips
        assert reloading
        assert variables.circuits
        sets_out, returns, unloaded = {}, {}, {}
        for x, again in trips.reloads.items():
            duration, release = (variables.compute(each, variables.stop(x)) for each in reloading)
            sets_out[x], returns[x], begins = self._time(), self._time(), self._time()
            unloaded[x] = self._slack(x, -2, None, begins, again)
            arithmetic.keep_below(
                self._slack(x, -1, begins + duration, None, again), sets_out[x], again
            )
            arithmetic.keep_below(release, sets_out[x], members.placed[x])
        for origin, target, taken, _ in variables.circuits.legs:
            if origin >= members.entities:
                arithmetic.keep_below(self._leaves[origin], sets_out[target], taken)
            elif target >= members.entities:
                arithmetic.keep_below(returns[origin], variables.ends[target], taken)
            else:
                arithmetic.keep_below(
                    returns[origin], unloaded[target], taken, trips.reloads[target]
                )
        for origin, target, taken, _ in trips.direct:
            arithmetic.equate(sets_out[origin], sets_out[target], taken)
        return sets_out, returns

    def _take_breaks(self, owner: int) -> None:
        arithmetic = self._arithmetic
        spans = [
            span
            for each in enumerate(self._variables.timing.breaks)
            for span in self._take(owner, *each)
        ]
        for (start, end, is_taken), (other_start, other_end, is_other) in combinations(spans, 2):
            is_first = arithmetic.either_way()
            arithmetic.keep_below(end, other_start, is_taken, is_other, is_first)
            arithmetic.keep_below(other_end, start, is_taken, is_other, ~is_first)

    def _take(self, owner: int, number: int, pause: Break) -> Iterator[tuple[Quantity, ...]]:
        variables, arithmetic = self._variables, self._arithmetic
        duration, opens, closes = (variables.compute(x, variables.whole(owner)) for x in pause)
        if not duration.high:
            return
        start, is_taken, own = self._time(), arithmetic.either_way(), variables.members.of(owner)
        end, departure = start + duration, variables.starts[owner]
        slots = [_Slot(None, 0, departure, self._leaves[owner], TRUE)]
        slots += [slot for entity in own for slot in self._slots[entity]]
        chosen = self._chosen[owner, number] = [(slot, arithmetic.either_way()) for slot in slots]
        for slot, on in chosen:
            arithmetic.keep_below(on, slot.exists)
            arithmetic.keep_below(on, TRUE if slot.entity is None else own[slot.entity])
            arithmetic.keep_below(slot.opens, start, on)
            arithmetic.keep_below(end, slot.closes, on)
        arithmetic.equate(total(on for _, on in chosen), is_taken)
        arithmetic.keep_below(opens, start, is_taken)
        arithmetic.keep_below(start, closes, is_taken)
        leaves_before = ~arithmetic.less(closes, departure)
        arithmetic.keep_below(variables.ends[owner], closes, ~is_taken, leaves_before)
        yield start, end, is_taken
