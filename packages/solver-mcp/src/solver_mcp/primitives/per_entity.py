"""Rules that look at one entity and its value at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from solver_mcp.expr import Bindings, Expression
from solver_mcp.expr.order import reads_ahead
from solver_mcp.expr.values import Number
from solver_mcp.model import Costs
from solver_mcp.model.formulas import ZERO, Formula, Untranslatable, apply
from solver_mcp.model.order import StopCosts
from solver_mcp.model.scaling import TERM_CEILING, scale
from solver_mcp.model.tabulation import Table, tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Lowered, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text


class PerEntityRule(Rule):
    reads: Sequence[Expression | None] = ()
    """All that `amount` evaluates."""
    excuses_pins = True

    @abstractmethod
    def amount(self, placement: Bindings) -> Number | None:
        """None where the placement is no match."""

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        pins = self.data.pins if self.excuses_pins else {}
        for placement in filter(self.selects, placements):
            if (amount := self.amount(placement)) is not None:
                yield Match(amount, [placement], excused=placement[0]["id"] in pins)

    def lower(self) -> Lowered:
        table, entities = self.table, self.data.entities
        absent = list(map(self.cost_of_absence, entities)) if self.data.allow_unassigned else []
        codes = table.spread()
        if absent:
            codes = np.c_[codes, len(table.cells) + np.arange(len(absent))]
        integers, unit, error = scale([*table.cells, *absent], TERM_CEILING // codes.size)
        costs = integers[codes]
        if self.excuses_pins:
            costs[self.data.pin_index >= 0] = 0
        return Lowered(Costs(costs), unit, error * len(codes))

    def lower_order(self, translator: Translator) -> StopCosts:
        return StopCosts(apply("if", translator.truth(self.filter), self.formula(translator), ZERO))

    def formula(self, translator: Translator) -> Formula:
        """`amount`, for the engines."""
        raise Untranslatable(f"{self.name} reads order or time")

    def is_broken_by_beginning(self, timetable: Sequence[Placement]) -> bool:
        looks_ahead = any(each and reads_ahead(each.tree) for each in (self.filter, *self.reads))
        return not looks_ahead and self.is_broken(timetable)

    @cached_property
    def table(self) -> Table[Number]:
        return tabulate_placements(self.data, [self.filter, *self.reads], self._cost)

    def _cost(self, placement: Bindings) -> Number:
        return (self.amount(placement) or 0) if self.selects(placement) else 0


class WhenFields(CommonFields):
    when: Text


class ConditionRule(PerEntityRule):
    Fields = WhenFields

    def __init__(self, fields: WhenFields, site: Site) -> None:
        super().__init__(fields, site)
        self.expression = site.condition("when", fields.when)
        self.reads = [self.expression]

    def why_never_met(self) -> str | None:
        always = np.asarray(np.array(self.table.cells, bool)[self.table.codes].all(axis=1))
        hopeless = always[self.table.rows.index] & (self.data.pin_index < 0)
        if self.data.allow_unassigned or not hopeless.any():
            return None
        return (
            f'entity "{self.data.entities[int(hopeless.argmax())]["id"]}" breaks it on every value'
        )
