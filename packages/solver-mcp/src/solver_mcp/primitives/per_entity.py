"""Rules that look at one entity and its value at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from solver_mcp.expr import Bindings, Expression
from solver_mcp.expr.values import Number
from solver_mcp.model import Costs
from solver_mcp.model.scaling import TERM_CEILING, scale
from solver_mcp.model.tabulation import tabulate_placements
from solver_mcp.primitives.base import Lowered, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text


class PerEntityRule(Rule):
    expression: Expression

    @abstractmethod
    def amount(self, placement: Bindings) -> Number | None:
        """None where the placement is no match."""

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for placement in filter(self.selects, placements):
            if (amount := self.amount(placement)) is not None:
                yield Match(amount, [placement])

    def lower(self) -> Lowered:
        table = tabulate_placements(self.data, [self.filter, self.expression], self._cost)
        codes = table.spread()
        costs, unit, error = scale(table.cells, TERM_CEILING // codes.size)
        return Lowered(Costs(costs[codes]), unit, error * len(codes))

    def _cost(self, placement: Bindings) -> Number:
        return (self.amount(placement) or 0) if self.selects(placement) else 0


class WhenFields(CommonFields):
    when: Text


class ConditionRule(PerEntityRule):
    Fields = WhenFields

    def __init__(self, fields: WhenFields, site: Site) -> None:
        super().__init__(fields, site)
        self.expression = site.condition("when", fields.when)

    def why_never_met(self) -> str | None:
        for entity in self.data.entities:
            if all(self._cost((entity, value)) for value in self.data.values):
                return f'entity "{entity["id"]}" breaks it on every value'
        return None
