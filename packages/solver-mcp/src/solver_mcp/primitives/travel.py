"""`travel`: a cost for each leg."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from solver_mcp.expr import ENTITIES, Scope
from solver_mcp.expr.values import Number, text_of
from solver_mcp.levels import Level
from solver_mcp.model.formulas import ZERO, Who, apply
from solver_mcp.model.order import LegCosts
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.timetable import Leg, as_timetable


class TravelFields(CommonFields):
    expr: Text | None = None


class Travel(Rule):
    name = "travel"
    guide = (
        "Each leg from `a` to `b` costs `expr` (default: `sequence.travel`). `filter` must hold "
        "for the entities at its ends. SOFT by default."
    )
    example: ClassVar[dict[str, Any]] = {"expr": "tables.km[a.attrs.site][b.attrs.site]"}
    Fields = TravelFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)
    needs_sequence = True

    def __init__(self, fields: TravelFields, site: Site) -> None:
        super().__init__(fields, site)
        self.cost = None if fields.expr is None else site.quantity("expr", fields.expr, Scope.LEG)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for leg in as_timetable(placements).legs:
            ends = leg.placements
            counts = leg.time is not None and all(map(self.selects, ends))
            if counts and (amount := self._amount(leg)):
                yield Match(amount, ends, [leg.fact, f"value:{text_of(amount)}"])

    def lower_order(self, translator: Translator) -> LegCosts:
        legs = translator.on_legs()
        amount = legs.number(self.cost) if self.cost else translator.travel
        if self.filter and self.filter.slots & ENTITIES:
            for who, test in ((Who.A, self.filter), (Who.B, self.filter.turned())):
                amount = apply(
                    "if", apply("||", legs.is_owner(who), legs.truth(test)), amount, ZERO
                )
        else:
            amount = apply("if", legs.truth(self.filter), amount, ZERO)
        return LegCosts(apply("if", legs.is_null(translator.travel), ZERO, amount))

    def _amount(self, leg: Leg) -> Number | None:
        return self.charge(self.cost, leg.bindings) if self.cost else leg.time
