"""Rules that sort placements into groups and total each group."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver_mcp.expr import Bindings, Expression
from solver_mcp.expr.tree import is_value_id
from solver_mcp.expr.values import Number, text_of_key
from solver_mcp.model import Groups, Integers
from solver_mcp.model.formulas import Formula, Untranslatable
from solver_mcp.model.order import ListCosts
from solver_mcp.model.tabulation import Table, tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.fields import Site, Text

GroupKey = tuple[Hashable, ...]
GroupBy = Text | list[Text]


class Share(NamedTuple):
    """What one placement adds to which group."""

    group: GroupKey
    amount: Number
    label: Hashable


@dataclass(frozen=True)
class Membership:
    """The groups as arrays, before their amounts are made integers."""

    keys: list[GroupKey]
    amounts: list[Number]
    entity: Integers
    value: Integers
    group: Integers
    share: Integers
    """Each member's index into `amounts`."""
    label: Integers | None
    labels: list[Hashable]

    def with_amounts(self, amounts: Integers) -> Groups:
        return Groups(
            len(self.keys), self.entity, self.value, self.group, amounts[self.share], self.label
        )


class GroupedRule(Rule):
    keys: Sequence[Expression]
    summand: Expression | None = None
    distinct: Expression | None = None
    value_filter: Expression | None = None

    def share(self, placement: Bindings) -> Share | None:
        if self.value_filter and not self.value_filter.truth(placement):
            return None
        if not self.selects(placement):
            return None
        return Share(
            tuple([key.key(placement) for key in self.keys]),
            self.summand.number(placement) if self.summand else 1,
            self.distinct.key(placement) if self.distinct else None,
        )

    def groups(
        self, placements: Sequence[Placement]
    ) -> Iterator[tuple[GroupKey, Number, list[Placement]]]:
        """The key, total and placements of each group that is not empty."""
        members: dict[GroupKey, list[tuple[Share, Placement]]] = defaultdict(list)
        for placement in placements:
            if share := self.share(placement):
                members[share.group].append((share, placement))
        for key, found in members.items():
            if self.distinct:
                total: Number = len({share.label for share, _ in found})
            else:
                total = sum(share.amount for share, _ in found)
            yield key, total, [placement for _, placement in found]

    def list_costs(self, translator: Translator, amount: Formula) -> ListCosts:
        if self.distinct or len(self.keys) > 1 or not is_value_id(self.keys[0].tree):
            raise Untranslatable("it reads order or time, and is no plain total by value.id")
        return ListCosts(translator.truth(self.filter), translator.number(self.summand), amount)

    @cached_property
    def table(self) -> Table[Share | None]:
        read = [self.filter, self.value_filter, self.summand, self.distinct, *self.keys]
        return tabulate_placements(self.data, read, self.share)

    @cached_property
    def pinned_totals(self) -> dict[GroupKey, Number]:
        return {key: total for key, total, _ in self.groups(self.data.pinned)}

    def options(self) -> Iterator[tuple[list[Share | None], int]]:
        """The shares among which an entity can choose, and how many entities have that choice."""
        free = self.table.rows.index[self.data.pin_index < 0]
        for row, count in zip(*np.unique(free, return_counts=True), strict=True):
            shares = [self.table.cells[code] for code in set(self.table.codes[row].tolist())]
            yield [*shares, None] if self.data.allow_unassigned else shares, int(count)
        for placement in self.data.pinned:
            yield [self.share(placement)], 1

    def shares_open_to(self, *, pinned: bool) -> list[Share]:
        """What the free entities can add, or the pinned ones could if they moved."""
        rows = np.unique(self.table.rows.index[(self.data.pin_index >= 0) == pinned])
        cells = (self.table.cells[code] for code in np.unique(self.table.codes[rows]).tolist())
        return [share for share in cells if share]

    def membership(self, standing: Sequence[GroupKey] = ()) -> Membership:
        """The `standing` groups come first, whether or not anything can join them."""
        table = self.table
        number = {key: index for index, key in enumerate(standing)}
        labels: dict[Hashable, int] = {}
        group = np.array(
            [number.setdefault(each.group, len(number)) if each else -1 for each in table.cells]
        )
        label = np.array(
            [labels.setdefault(each.label, len(labels)) if each else -1 for each in table.cells]
        )
        codes = table.spread()
        entity, value = np.nonzero(group[codes] >= 0)
        share = codes[entity, value]
        amounts = [each.amount if each else 0 for each in table.cells]
        labelled = label[share] if self.distinct else None
        return Membership(
            list(number), amounts, entity, value, group[share], share, labelled, list(labels)
        )


def compile_keys(group_by: str | list[str], site: Site) -> list[Expression]:
    if isinstance(group_by, str):
        return [site.expression("groupBy", group_by)]
    if not group_by:
        site.error("missing_field", "groupBy", "groupBy is an empty list.", "Try value.id.")
    return [site.expression(f"groupBy[{index}]", key) for index, key in enumerate(group_by)]


def name_of(key: GroupKey) -> str:
    return "|".join(map(text_of_key, key))
