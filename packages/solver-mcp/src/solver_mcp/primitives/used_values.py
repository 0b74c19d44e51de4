"""`used_values`: a cost for each value that holds anything."""

from collections.abc import Container, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from solver_mcp.expr import Scope
from solver_mcp.levels import Level
from solver_mcp.model import Openings
from solver_mcp.model.formulas import COUNT, ZERO, apply
from solver_mcp.model.order import ListCosts
from solver_mcp.model.scaling import TERM_CEILING, scale
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Lowered, Match, Placement
from solver_mcp.primitives.fields import AmountFields, Site
from solver_mcp.primitives.grouped import GroupedRule, GroupKey, name_of


class UsedValues(GroupedRule):
    name = "used_values"
    guide = (
        "Each value that holds an entity costs `amount` (default 1, over `value`): bins, colours, "
        "sites. SOFT by default."
    )
    example: ClassVar[dict[str, Any]] = {"amount": "value.attrs.capacity"}
    Fields = AmountFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)

    def __init__(self, fields: AmountFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = [site.expression("type", "value.id")]
        self._amount = site.amount(fields, Scope.VALUE)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, count, members in self.groups(placements):
            if amount := self.charge(self._amount, (None, members[0][1])):
                facts = [f"count:{count}", f"group:{name_of(key)}"]
                yield Match(amount, facts=facts, excused=key in self._excused)

    def lower(self) -> Lowered:
        members = self.membership()
        values = [self.data.values[self.data.value_index[str(name)]] for (name,) in members.keys]
        amounts = [
            0 if (value["id"],) in self._excused else self.charge(self._amount, (None, value))
            for value in values
        ]
        costs, unit, error = scale(amounts, TERM_CEILING // max(1, len(values)))
        groups = members.with_amounts(np.array(members.amounts, np.int64))
        return Lowered(Openings(groups, costs), unit, error * len(values))

    def lower_order(self, translator: Translator) -> ListCosts:
        amount = translator.number(self._amount)
        return self.list_costs(translator, apply("if", apply("<", ZERO, COUNT), amount, ZERO))

    @property
    def _excused(self) -> Container[GroupKey]:
        """On other levels this is a cost, which pinned entities incur like any others."""
        return self.pinned_totals if self.level is Level.HARD else ()
