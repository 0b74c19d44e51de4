"""`running_sum`: bounds on the load on board."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from solver_mcp.expr import VALUES
from solver_mcp.expr.values import Number, text_of
from solver_mcp.model.formulas import ZERO
from solver_mcp.model.order import Loads
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Match, Placement
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.ranges import BoundFields, RangedRule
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
        for route in as_timetable(placements).routes:
            owner = route.owner
            if not (stops := list(filter(self.selects, ((x, owner) for x in route.stops)))):
                continue
            limits, group = self.range_of((owner["id"],), [owner]), f"group:{owner['id']}"
            load: Number = sum(map(self._preload.number, stops)) if self._preload else 0
            if excess := limits.excess(load):
                yield Match(excess, facts=["departure", group, f"value:{text_of(load)}"])
            for stop in stops:
                load += self._change.number(stop)
                if excess := limits.excess(load):
                    yield Match(excess, [stop], [group, f"value:{text_of(load)}"])

    def lower_order(self, translator: Translator) -> Loads:
        may_hold = self.filter.may_hold_given(VALUES) if self.filter else bool
        chosen = [may_hold((None, value)) for value in self.data.values]
        return Loads(
            translator.truth(self.filter),
            translator.number(self._preload) if self._preload else ZERO,
            translator.number(self._change),
            *self.limits_by_value(chosen, translator),
        )
