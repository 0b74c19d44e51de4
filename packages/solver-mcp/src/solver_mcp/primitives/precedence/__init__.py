"""`precedence`: one entity after another."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from pydantic import StrictBool

from solver_mcp.expr import VALUES, Known, Scope, Slot, Stop
from solver_mcp.expr.values import Number, text_of
from solver_mcp.primitives.base import ALONE, Match, Placement, Rule
from solver_mcp.primitives.candidates import as_arrays, candidate_pairs
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.schedule import Schedule, Wait, as_schedule

MAX_PAIRS = 2_000_000

_Placed = tuple[Stop, Stop]


class PrecedenceFields(CommonFields):
    pair_filter: Text
    gap: Text | None = None
    same_value: StrictBool = False


class Precedence(Rule):
    name = "precedence"
    guide = (
        "For each ordered pair that `pairFilter` accepts, `b` starts at least `gap` (default 0) "
        "after `a` ends, and is not before it in one list. With `sameValue`, both are in one list "
        "or both unassigned (pickup and delivery). If HARD, `b` waits, and only an order with a "
        "cycle breaks it; else nothing waits. Each broken pair costs 1."
    )
    example: ClassVar[dict[str, Any]] = {"pairFilter": "b.attrs.after == a.id", "sameValue": True}
    Fields = PrecedenceFields
    needs_sequence = True

    def __init__(self, fields: PrecedenceFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        self._pair_filter = site.condition("pairFilter", fields.pair_filter, Scope.PAIR)
        self.gap = None if fields.gap is None else site.quantity("gap", fields.gap, Scope.PAIR)
        self.same_value = fields.same_value
        self.tests = [self._pair_filter]
        if self.filter:
            self.tests = [self.filter, self.filter.turned(), self._pair_filter]
        self.selects_by_value = any(test.slots & VALUES for test in self.tests)
        if self.same_value and self.selects_by_value:
            message = "With sameValue, the pairs cannot depend on their values."
            hint = "Let pairFilter and filter read the entities only."
            site.error("conflicting_fields", "sameValue", message, hint)

    def waits(self, schedule: Schedule) -> Iterator[Wait]:
        for a, b in self._accepted(schedule):
            if a and b:
                yield Wait(self.id, a[0], b[0], self._gap_of(a, b))

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        schedule = as_schedule(placements)
        for a, b in self._accepted(schedule):
            if not a or not b:
                if self.same_value and (placed := a or b):
                    yield Match(1, [placed], [ALONE])
            elif fault := self._fault(a, b, schedule):
                yield Match(1, [a, b], [fault])

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        return any(len(match.placements) == 2 for match in self.matches(schedule))

    def _fault(self, a: _Placed, b: _Placed, schedule: Schedule) -> str | None:
        (earlier, list_), (later, other_list) = a, b
        order = f"{earlier['id']} before {later['id']}"
        if self.same_value and list_ is not other_list:
            return "in different lists"
        if (self.id, earlier["id"], later["id"]) in schedule.in_cycles:
            return f"cycle:{order}"
        if (early := earlier.end + self._gap_of(a, b) - later.start) > 0:
            return f"early by {text_of(early)}:{order}"
        if list_ is other_list and (later.index or 0) < (earlier.index or 0):
            return f"order:{order}"
        return None

    def _gap_of(self, a: _Placed, b: _Placed) -> Number:
        return self.gap.number(a + b) if self.gap else 0

    def _accepted(self, schedule: Schedule) -> Iterator[tuple[_Placed | None, _Placed | None]]:
        placed = {x["id"]: (x, route.owner) for route in schedule.routes for x in route.stops}
        for first, second in self._names:
            a, b = placed.get(first), placed.get(second)
            if not self.selects_by_value or (a and b and all(x.truth(a + b) for x in self.tests)):
                yield a, b

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        """The pairs accepted or, where that depends on values, those that may be."""
        ids, candidates, count = [entity["id"] for entity in self.data.entities], [], 0
        for a, partners in candidate_pairs(range(len(ids)), self.tests):
            candidates.append((a, partners))
            if (count := count + len(partners)) > MAX_PAIRS:
                hint = "Name only each entity's direct predecessors."
                raise self.refusal("too_many_pairs", f"orders over {MAX_PAIRS:,} pairs", hint)
        pairs = np.column_stack(as_arrays(candidates))
        for test in () if self.selects_by_value else self.tests:
            pairs = pairs[test.holds({Slot.A: pairs[:, 0], Slot.B: pairs[:, 1]})]
        return [(ids[a], ids[b]) for a, b in pairs.tolist()]
