"""Rules that sort placements into groups and total each group."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver_mcp.expr import Bindings, Element, Expression, Known, Scope, Slot
from solver_mcp.expr.values import Number, text_of_key
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.candidates import equivalent_entities
from solver_mcp.primitives.fields import CommonFields, Site, Text

GroupKey = tuple[Hashable, ...]
GroupBy = Text | list[Text]


class Share(NamedTuple):
    """What one placement adds to which group."""

    group: GroupKey
    amount: Number
    label: Hashable


class GroupedRule(Rule):
    keys: Sequence[Expression]
    summand: Expression | None = None
    distinct: Expression | None = None
    value_filter: Expression | None = None

    @cached_property
    def candidates(self) -> list[int]:
        """The entities that the filter does not rule out whatever their values."""
        everyone = np.arange(len(self.data.entities))
        if self.filter:
            everyone = everyone[self.filter.possible_along({Slot.A: everyone})]
        return list(everyone.tolist())

    @cached_property
    def only_reads(self) -> dict[str, None] | None:
        entities = self.data.entities
        if self.is_ordered or len(self.candidates) == len(entities):
            return None
        return dict.fromkeys(entities[index]["id"] for index in self.candidates)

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
        if (own := self.only_reads) is not None:
            placements = [each for each in placements if each[0]["id"] in own]
        for placement in placements:
            if share := self.share(placement):
                members[share.group].append((share, placement))
        for key, found in members.items():
            if self.distinct:
                total: Number = len({share.label for share, _ in found})
            else:
                total = sum(share.amount for share, _ in found)
            yield key, total, [placement for _, placement in found]

    @cached_property
    def pinned_totals(self) -> dict[GroupKey, Number]:
        return {key: total for key, total, _ in self.groups(self.data.pinned)}

    def options(self, *, pinned: bool) -> list[tuple[set[Share | None], int]]:
        """For each class of the pinned, or free, candidates: its possible shares, and its size."""
        data = self.data
        chosen = [x for x in self.candidates if (data.entities[x]["id"] in data.pins) is pinned]
        return [
            (self.shares_of(data.entities[members[0]]), len(members))
            for members in equivalent_entities(chosen, self.expressions)
        ]

    def shares_of(self, entity: Element) -> set[Share | None]:
        """All that it could add if it were free. None is to join no group."""
        shares = {self.share((entity, value)) for value in self.data.values}
        return shares | {None} if self.data.allow_unassigned else shares


class BoundFields(CommonFields):
    min: Text | None = None
    max: Text | None = None


class Range(NamedTuple):
    low: Number | None
    high: Number | None

    def shortfall(self, total: Number) -> Number:
        return 0 if self.low is None else max(0, self.low - total)

    def surplus(self, total: Number) -> Number:
        return 0 if self.high is None else max(0, total - self.high)

    def excess(self, total: Number) -> Number:
        return self.shortfall(total) + self.surplus(total)


class RangedRule(GroupedRule):
    """One with a `min` and a `max`, which may differ from value to value."""

    def __init__(self, fields: BoundFields, site: Site) -> None:
        super().__init__(fields, site)
        if fields.min is None and fields.max is None:
            site.error("missing_bound", "", f"{self.name} has no bound.", "Give min, max or both.")
        self.limits = [
            None if source is None else site.knowing(Known.DATA).quantity(key, source, Scope.VALUE)
            for key, source in (("min", fields.min), ("max", fields.max))
        ]
        self.varies = any(limit and limit.slots for limit in self.limits)
        self._ranges: dict[str, Range] = {}

    def range_of(self, key: GroupKey, values: Iterable[Element]) -> Range:
        """`values` are those that the group's members are on."""
        if not self.varies:
            return self._range_on(None)
        ranges = {self._range_on(value) for value in (*values,) or self.values_when_empty(key)}
        if len(ranges) != 1:
            problem = f"has no one bound for group {name_of(key)}, which is not within one value"
            raise self.refusal("ambiguous_bound", problem, "Group by value.id, or give a number.")
        return ranges.pop()

    def values_when_empty(self, key: GroupKey) -> Iterable[Element]:
        return ()

    def _range_on(self, value: Element | None) -> Range:
        name = value["id"] if value else ""
        if name not in self._ranges:
            low, high = (limit.number((None, value)) if limit else None for limit in self.limits)
            self._ranges[name] = Range(low, high)
        return self._ranges[name]


def compile_keys(group_by: str | list[str], site: Site) -> list[Expression]:
    if isinstance(group_by, str):
        return [site.expression("groupBy", group_by)]
    if not group_by:
        site.error("missing_field", "groupBy", "groupBy is an empty list.", "Try value.id.")
    return [site.expression(f"groupBy[{index}]", key) for index, key in enumerate(group_by)]


def name_of(key: GroupKey) -> str:
    return "|".join(map(text_of_key, key))
