"""Rules that keep each group's total between `min` and `max`."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from solver_mcp.expr import ENTITIES, VALUES, Element, Expression
from solver_mcp.expr.values import Number, text_of
from solver_mcp.model import UNBOUNDED, BoundedSums
from solver_mcp.model.formulas import TOTAL, ZERO, apply, excess_of
from solver_mcp.model.order import ListCosts
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Load, Lowered, Match, Placement
from solver_mcp.primitives.grouped import GroupKey, name_of
from solver_mcp.primitives.ranges import Range, RangedRule

MAX_GROUPS = 1_000_000


class BoundedRule(RangedRule):
    all_combinations = False
    """Whether groups stand even where a key reads the entity, as when `groupBy` is a list."""

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, total, limits in self._totals(placements):
            if excess := limits.excess(total):
                facts = [f"group:{name_of(key)}", f"value:{text_of(total)}"]
                scored = self._allowing_for_pins(key, limits).excess(total)
                if scored:
                    yield Match(scored, facts=facts)
                if excess > scored:
                    yield Match(excess - scored, facts=facts, excused=True)

    def parties(self, matches: Sequence[Match], placements: Sequence[Placement]) -> list[Placement]:
        named = {fact for match in matches for fact in match.facts}
        groups = self.groups(placements) if named else ()
        return [
            x for key, _, members in groups if f"group:{name_of(key)}" in named for x in members
        ]

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        return (
            Load(name_of(key), total, *limits) for key, total, limits in self._totals(placements)
        )

    def _totals(self, placements: Sequence[Placement]) -> Iterator[tuple[GroupKey, Number, Range]]:
        found: dict[GroupKey, tuple[Number, list[Placement]]]
        found = {key: (0, []) for key in self._standing}
        found |= {key: (total, members) for key, total, members in self.groups(placements)}
        for key, (total, members) in found.items():
            yield key, total, self.range_of(key, (value for _, value in members))

    def lower(self) -> Lowered:
        members = self.membership(list(self._standing))
        # A bound that no total can reach is dropped, lest its size force the rest to be rounded.
        reach = len(self.data.entities) * largest_size(members.amounts)
        ranges = list(map(self._allowing_for_pins, members.keys, self.ranges_of(members)))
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

    def lower_order(self, translator: Translator) -> ListCosts:
        counted = self.list_costs(translator, ZERO)
        standing = [(value["id"],) in self._standing for value in self.data.values]
        excess = excess_of(TOTAL, *self.limits_by_value(standing, translator))
        return replace(counted, amount=apply("if", translator.by_value(standing), excess, ZERO))

    @property
    def may_be_mended(self) -> bool:
        return self.limits[0] is not None or not self._only_grows

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        return self._only_grows and any(
            self._scored_range(key, [value for _, value in members]).surplus(total)
            for key, total, members in self.groups(placements)
        )

    def why_never_met(self) -> str | None:
        ranges = {key: self._scored_range(key, ()) for key in self._standing}
        for key, (low, high) in ranges.items():
            if low is not None and high is not None and low > high:
                return f"group {name_of(key)} has a min above its max"
        if self.distinct or not ranges:
            return None
        least: Number = 0
        most: Number = 0
        for shares, count in self.options():
            amounts = [share.amount if share else 0 for share in shares]
            least, most = least + count * min(amounts), most + count * max(amounts)
        lows = [low for low, _ in ranges.values() if low is not None]
        highs = [high for _, high in ranges.values() if high is not None]
        if len(highs) == len(ranges) and least > sum(highs):
            room = text_of(sum(highs))
            return f"the entities bring at least {text_of(least)}, and the groups hold {room}"
        if len(lows) == len(ranges) and most < sum(lows):
            need = text_of(sum(lows))
            return f"the groups need {need}, and the entities bring at most {text_of(most)}"
        return None

    def homes_when_empty(self, key: GroupKey) -> Iterable[Element]:
        return self._standing[key]

    def _scored_range(self, key: GroupKey, values: Iterable[Element]) -> Range:
        return self._allowing_for_pins(key, self.range_of(key, values))

    def _allowing_for_pins(self, key: GroupKey, limits: Range) -> Range:
        """A bound gives way to the pinned total where no free entity can move towards it."""
        if not self.data.pins or key not in self._groups_open_to_pinned:
            return limits
        (low, high), total = limits, self.pinned_totals.get(key, 0)
        if low is not None and (key, True) not in self._free_directions:
            low = min(low, total)
        if high is not None and (key, False) not in self._free_directions:
            high = max(high, total) if key in self.pinned_totals else high
        return Range(low, high)

    @cached_property
    def _groups_open_to_pinned(self) -> set[GroupKey]:
        return {share.group for share in self.shares_open_to(pinned=True)}

    @cached_property
    def _free_directions(self) -> set[tuple[GroupKey, bool]]:
        return {(x.group, x.amount > 0) for x in self.shares_open_to(pinned=False) if x.amount}

    @cached_property
    def _only_grows(self) -> bool:
        return all(share.amount >= 0 for share in self.table.cells if share)

    @cached_property
    def _standing(self) -> dict[GroupKey, list[Element]]:
        """The groups that count even when empty, each with the values that it may lie in."""
        if any(key.is_ordered for key in self.keys):
            return {}
        if not self.all_combinations and any(key.slots & ENTITIES for key in self.keys):
            return {}
        entities, values = self._in_play()
        results = [_possible_results(key, entities, values) for key in self.keys]
        if math.prod(map(len, results)) > MAX_GROUPS:
            raise self.refusal("too_many_groups", f"makes over {MAX_GROUPS:,} groups", "")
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


def _possible_results(
    key: Expression, entities: Sequence[Element], values: Sequence[Element]
) -> GroupKey:
    placements = product(
        entities if key.slots & ENTITIES else [None], values if key.slots & VALUES else [None]
    )
    return tuple(dict.fromkeys(map(key.key, placements)))
