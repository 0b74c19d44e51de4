"""Rules that keep each group's total between `min` and `max`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import ENTITIES, VALUES, Element, Expression, Scope
from solver_mcp.expr.values import Number, text_of
from solver_mcp.model import UNBOUNDED, BoundedSums
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.primitives.base import Lowered, Match, Placement
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.grouped import GroupedRule, GroupKey, Membership, name_of

MAX_GROUPS = 1_000_000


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


class BoundedRule(GroupedRule):
    all_combinations = False
    """Whether groups stand even where a key reads the entity, as when `groupBy` is a list."""

    def __init__(self, fields: BoundFields, site: Site) -> None:
        super().__init__(fields, site)
        if fields.min is None and fields.max is None:
            site.error("missing_bound", "", f"{self.name} has no bound.", "Give min, max or both.")
        self._limits = [
            None if source is None else site.quantity(key, source, Scope.VALUE)
            for key, source in (("min", fields.min), ("max", fields.max))
        ]
        self._ranges: dict[str, Range] = {}

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        found: dict[GroupKey, tuple[Number, list[Placement]]]
        found = {key: (0, []) for key in self._standing}
        found |= {key: (total, members) for key, total, members in self.groups(placements)}
        for key, (total, members) in found.items():
            limits = self._range(key, (value for _, value in members))
            if excess := limits.shortfall(total) + limits.surplus(total):
                yield Match(excess, facts=[f"group:{name_of(key)}", f"value:{text_of(total)}"])

    def lower(self) -> Lowered:
        members = self.membership(list(self._standing))
        # A bound that no total can reach is dropped, lest its size force the rest to be rounded.
        reach = len(self.data.entities) * largest_size(members.amounts)
        ranges = self._ranges_of(members)
        lows = [None if low is None or low <= -reach else low for low, _ in ranges]
        highs = [None if high is None or high >= reach else high for _, high in ranges]
        numbers = [*members.amounts, *(bound or 0 for bound in (*lows, *highs))]
        size = len(members.entity) + 2 * len(ranges)
        integers, unit, error = scale(numbers, TERM_CEILING // max(1, size))
        amounts, low, high = np.split(integers, np.cumsum([len(members.amounts), len(ranges)]))
        term = BoundedSums(
            members.with_amounts(amounts),
            np.where([each is None for each in lows], -UNBOUNDED, low),
            np.where([each is None for each in highs], UNBOUNDED, high),
            np.arange(len(ranges)) < len(self._standing),
        )
        return Lowered(term, unit, 2 * error * (len(self.data.entities) + len(ranges)))

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        return self._only_grows and any(
            self._range(key, (value for _, value in members)).surplus(total)
            for key, total, members in self.groups(placements)
        )

    def why_never_met(self) -> str | None:
        ranges = {key: self._range(key, ()) for key in self._standing}
        for key, (low, high) in ranges.items():
            if low is not None and high is not None and low > high:
                return f"group {name_of(key)} has a min above its max"
        if self.distinct or not ranges:
            return None
        amounts = [[share.amount if share else 0 for share in row] for row in self.options()]
        least, most = sum(map(min, amounts)), sum(map(max, amounts))
        lows = [low for low, _ in ranges.values() if low is not None]
        highs = [high for _, high in ranges.values() if high is not None]
        if highs and least > sum(highs):
            room = text_of(sum(highs))
            return f"the entities bring at least {text_of(least)}, and the groups hold {room}"
        if lows and most < sum(lows):
            need = text_of(sum(lows))
            return f"the groups need {need}, and the entities bring at most {text_of(most)}"
        return None

    @cached_property
    def _only_grows(self) -> bool:
        return not self.summand or all(
            share.amount >= 0 for row in self.options() for share in row if share
        )

    @cached_property
    def _standing(self) -> dict[GroupKey, list[Element]]:
        """The groups that count even when empty, each with the values that it may lie in."""
        if not self.all_combinations and any(key.slots & ENTITIES for key in self.keys):
            return {}
        entities, values = self._in_play()
        results = [_possible_results(key, entities, values) for key in self.keys]
        if math.prod(map(len, results)) > MAX_GROUPS:
            raise self._refusal("too_many_groups", f"makes over {MAX_GROUPS:,} groups", "")
        on_value = [index for index, key in enumerate(self.keys) if not key.slots & ENTITIES]
        homes = defaultdict(list)
        for value in values:
            homes[tuple(self.keys[index].key((None, value)) for index in on_value)].append(value)
        return {key: homes[tuple(key[index] for index in on_value)] for key in product(*results)}

    def _in_play(self) -> tuple[Sequence[Element], Sequence[Element]]:
        """The entities and values that the filters do not rule out by themselves."""
        entities, values = self.data.entities, self.data.values
        if self.value_filter:
            values = [value for value in values if self.value_filter.truth((None, value))]
        if self.filter:
            entity_may, value_may = map(self.filter.may_hold_given, (ENTITIES, VALUES))
            entities = [entity for entity in entities if entity_may((entity, None))]
            values = [value for value in values if value_may((None, value))]
        return entities, values

    def _ranges_of(self, members: Membership) -> list[Range]:
        values = self.data.values
        homes: list[list[Element]] = [[] for _ in members.keys]
        for code in np.unique(members.group * len(values) + members.value).tolist():
            homes[code // len(values)].append(values[code % len(values)])
        return [self._range(key, home) for key, home in zip(members.keys, homes, strict=True)]

    def _range(self, key: GroupKey, values: Iterable[Element]) -> Range:
        if not any(limit and limit.slots for limit in self._limits):
            return self._range_on(None)
        ranges = {self._range_on(value) for value in (*values,) or self._standing[key]}
        if len(ranges) != 1:
            problem = f"has no one bound for group {name_of(key)}, which is not within one value"
            raise self._refusal("ambiguous_bound", problem, "Group by value.id, or give a number.")
        return ranges.pop()

    def _range_on(self, value: Element | None) -> Range:
        name = value["id"] if value else ""
        if name not in self._ranges:
            low, high = (limit.number((None, value)) if limit else None for limit in self._limits)
            self._ranges[name] = Range(low, high)
        return self._ranges[name]

    def _refusal(self, code: str, problem: str, hint: str) -> InvalidInput:
        return InvalidInput(
            Finding.error(code, f'Rule "{self.id}" {problem}.', hint, path=self.path)
        )


def _possible_results(
    key: Expression, entities: Sequence[Element], values: Sequence[Element]
) -> GroupKey:
    placements = product(
        entities if key.slots & ENTITIES else [None], values if key.slots & VALUES else [None]
    )
    return tuple(dict.fromkeys(map(key.key, placements)))
