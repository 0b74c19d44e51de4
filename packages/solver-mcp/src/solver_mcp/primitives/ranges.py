"""Grouped rules with a `min` and a `max`, which may differ from value to value."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from solver_mcp.expr import Element, Known, Scope
from solver_mcp.expr.values import Number
from solver_mcp.model.formulas import Lookup
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.grouped import GroupedRule, GroupKey, Membership, name_of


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
    def __init__(self, fields: BoundFields, site: Site) -> None:
        super().__init__(fields, site)
        if fields.min is None and fields.max is None:
            site.error("missing_bound", "", f"{self.name} has no bound.", "Give min, max or both.")
        self.limits = [
            None if source is None else site.knowing(Known.DATA).quantity(key, source, Scope.VALUE)
            for key, source in (("min", fields.min), ("max", fields.max))
        ]
        self._varies = any(limit and limit.slots for limit in self.limits)
        self._ranges: dict[str, Range] = {}

    def ranges_of(self, members: Membership) -> list[Range]:
        values = self.data.values
        homes: list[list[Element]] = [[] for _ in members.keys]
        if self._varies:
            for code in np.unique(members.group * len(values) + members.value).tolist():
                homes[code // len(values)].append(values[code % len(values)])
        return [self.range_of(key, home) for key, home in zip(members.keys, homes, strict=True)]

    def range_of(self, key: GroupKey, values: Iterable[Element]) -> Range:
        """`values` are those that the group's members are on."""
        if not self._varies:
            return self._range_on(None)
        ranges = {self._range_on(value) for value in (*values,) or self.homes_when_empty(key)}
        if len(ranges) != 1:
            problem = f"has no one bound for group {name_of(key)}, which is not within one value"
            raise self.refusal("ambiguous_bound", problem, "Group by value.id, or give a number.")
        return ranges.pop()

    def limits_by_value(
        self, chosen: Sequence[bool], translator: Translator
    ) -> list[Lookup | None]:
        """`min` and `max`, with 0 for the values that are not chosen."""
        values = list(zip(self.data.values, chosen, strict=True))
        return [
            translator.by_value([limit.number((None, x)) if ok else 0 for x, ok in values])
            if limit
            else None
            for limit in self.limits
        ]

    def homes_when_empty(self, key: GroupKey) -> Iterable[Element]:
        return ()

    def _range_on(self, value: Element | None) -> Range:
        name = value["id"] if value else ""
        if name not in self._ranges:
            low, high = (limit.number((None, value)) if limit else None for limit in self.limits)
            self._ranges[name] = Range(low, high)
        return self._ranges[name]
