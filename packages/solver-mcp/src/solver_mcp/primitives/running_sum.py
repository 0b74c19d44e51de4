"""`running_sum`: bounds on the load on board."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, ClassVar

from solver_mcp.expr import VALUES
from solver_mcp.expr.values import Number, text_of
from solver_mcp.model.formulas import ZERO
from solver_mcp.model.order import Loads
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Load, Match, Placement
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.ranges import BoundFields, Range, RangedRule
from solver_mcp.primitives.timetable import as_timetable


class RunningSumFields(BoundFields):
    sum_expr: Text
    preload: Text | None = None


class RunningSum(RangedRule):
    name = "running_sum"
    guide = (
        "The load on board. A list departs with the sum of its entities' `preload` (default 0) "
        "and adds `sumExpr` at each stop. What it is under `min` or over `max` costs at departure "
        "and after each stop."
    )
    example: ClassVar[dict[str, Any]] = {
        "preload": "entity.attrs.drop",
        "sumExpr": "entity.attrs.collect - entity.attrs.drop",
        "max": "value.attrs.capacity",
    }
    Fields = RunningSumFields
    needs_sequence = True

    def __init__(self, fields: RunningSumFields, site: Site) -> None:
        super().__init__(fields, site)
        self._change = site.quantity("sumExpr", fields.sum_expr)
        self._preload = None if fields.preload is None else site.quantity("preload", fields.preload)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for name, limits, stops, loads in self._voyages(placements):
            for stop, load in zip([None, *stops], loads, strict=True):
                if excess := limits.excess(load):
                    facts = [f"group:{name}", f"value:{text_of(load)}"]
                    if stop:
                        yield Match(excess, [stop], facts)
                    else:
                        yield Match(excess, facts=["departure", *facts])

    def parties(self, matches: Sequence[Match], placements: Sequence[Placement]) -> list[Placement]:
        """At departure, all that the list carries."""
        departing = {fact for match in matches if not match.placements for fact in match.facts}
        aboard = (x for x in placements if f"group:{x[1]['id']}" in departing and self.selects(x))
        return [*super().parties(matches, placements), *aboard]

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        """Each list's peak, or its lowest where that is further out or there is no `max`."""
        for name, limits, _, loads in self._voyages(placements):
            extremes = sorted([min(loads), max(loads)], reverse=limits.high is not None)
            yield Load(name, max(extremes, key=limits.excess), *limits)

    def _voyages(
        self, placements: Sequence[Placement]
    ) -> Iterator[tuple[str, Range, list[Placement], list[Number]]]:
        """Each list's value, bounds and stops, and the load at departure and after each stop."""
        for route in as_timetable(placements).routes:
            owner = route.owner
            stops: list[Placement] = list(filter(self.selects, ((x, owner) for x in route.stops)))
            if stops:
                limits = self.range_of((owner["id"],), [owner])
                preload = sum(map(self._preload.number, stops)) if self._preload else 0
                loads = accumulate(map(self._change.number, stops), initial=preload)
                yield owner["id"], limits, stops, list(loads)

    def lower_order(self, translator: Translator) -> Loads:
        may_hold = self.filter.may_hold_given(VALUES) if self.filter else bool
        chosen = [may_hold((None, value)) for value in self.data.values]
        return Loads(
            translator.truth(self.filter),
            translator.number(self._preload) if self._preload else ZERO,
            translator.number(self._change),
            *self.limits_by_value(chosen, translator),
        )
