"""Rules that keep each group's total between `min` and `max`."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar

from pydantic import StrictBool

from solver_mcp.expr import ENTITIES, VALUES, Element, Expression, Known, Scope, Slot
from solver_mcp.expr.tree import Constant
from solver_mcp.expr.values import Number, text_of
from solver_mcp.primitives.base import Load, Match, Placement, Tally
from solver_mcp.primitives.bounded.empty_groups import EmptyGroups
from solver_mcp.primitives.bounded.pins import Excused, excused_by_pins
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.groups import (
    BoundFields,
    GroupBy,
    GroupKey,
    Range,
    RangedRule,
    compile_keys,
    name_of,
)

MAX_GROUPS = 1_000_000


class TotalFields(BoundFields):
    allow_empty: StrictBool | None = None


class BoundedRule(RangedRule):
    def __init__(self, fields: TotalFields, site: Site) -> None:
        super().__init__(fields, site)
        self.allow_empty = fields.allow_empty
        self._counts_empty = True

    def group_by(self, source: str | list[str], site: Site) -> None:
        """Compiles the keys, and says where an empty group may not count as its author expects."""
        self.keys = compile_keys(source, site)
        low, is_list = self.limits[0], isinstance(source, list)
        reads = frozenset[Slot]().union(*(key.slots for key in self.keys))
        if any(key.is_ordered for key in self.keys):
            self._counts_empty = False
        elif reads & ENTITIES and not is_list:
            self._counts_empty = bool(low) and (not reads & VALUES or self.allow_empty is False)
        if not low or self.allow_empty or (isinstance(low.tree, Constant) and not low.tree.value):
            return
        may_be_empty = site.data.allow_unassigned or (self.filter and self.filter.slots & VALUES)
        if not self._counts_empty:
            message = f'In rule "{self.id}", a group that stays empty escapes min.'
            hint = (
                'To count it, list keys that read no order or time: ["value.id", '
                '"entity.attrs.day"]. If "none, or at least min" is meant, add "allowEmpty": true.'
            )
            site.warn("empty_groups_skipped", "groupBy", message, hint)
        elif reads == {Slot.A} and not is_list and may_be_empty and self.allow_empty is None:
            message = f'In rule "{self.id}", a group that stays empty counts against min.'
            hint = 'If "none, or at least min" is meant, add "allowEmpty": true.'
            site.note("empty_groups_count", "min", message, hint)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, total, limits in self._totals(placements):
            if excess := limits.excess(total):
                facts = [f"group:{name_of(key)}", f"value:{text_of(total)}"]
                scored = self.allowing_for_pins(key, limits).excess(total)
                if scored:
                    yield Match(scored, facts=facts, tally=Tally(key, total, *limits))
                if excess > scored:
                    yield Match(
                        excess - scored, facts=facts, excused=True, tally=Tally(key, total, *limits)
                    )

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        named = {fact for match in matches for fact in match.facts}
        groups = self.groups(placements) if named else ()
        return [
            x for key, _, members in groups if f"group:{name_of(key)}" in named for x in members
        ]

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        return (
            Load(name_of(key), total, *limits, key)
            for key, total, limits in self._totals(placements)
        )

    def cost_of_group(self, key: GroupKey, members: Sequence[Placement]) -> Number:
        if not members and key not in self.standing:
            return 0
        total = sum(total for _, total, _ in self.groups(members))
        return self.allowing_for_pins(key, self.range_of(key, members)).excess(total)

    def _totals(self, placements: Sequence[Placement]) -> Iterator[tuple[GroupKey, Number, Range]]:
        found: dict[GroupKey, tuple[Number, list[Placement]]]
        found = {key: (0, []) for key in self.standing}
        found |= {key: (total, members) for key, total, members in self.groups(placements)}
        for key, (total, members) in found.items():
            yield key, total, self.range_of(key, members)

    @property
    def may_be_mended(self) -> bool:
        return self.limits[0] is not None or not self.only_grows

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        return self.only_grows and any(
            self.allowing_for_pins(key, self.range_of(key, members)).surplus(total)
            for key, total, members in self.groups(placements)
        )

    def range_when_empty(self, key: GroupKey) -> Range:
        if not self.varies_by_entity:
            return self.range_of(key, [(None, value) for value in self.standing[key]])
        return self._empty_groups.range_of(key, self.standing[key])

    @cached_property
    def _empty_groups(self) -> EmptyGroups:
        return EmptyGroups(self, self._in_play()[0])

    def allowing_for_pins(self, key: GroupKey, limits: Range) -> Range:
        return self._excused.widen(key, limits) if self.data.pins else limits

    @cached_property
    def _excused(self) -> Excused:
        state = list(self._totals(self.pinned))
        options = cache(lambda pinned: self.options(pinned=pinned))
        return excused_by_pins(options, state, self.standing, distinct=bool(self.distinct))

    @cached_property
    def standing(self) -> dict[GroupKey, list[Element]]:
        """The groups that count even when empty, each with the values that it may lie in."""
        return {} if self.allow_empty else self.possible_groups()

    def possible_groups(self) -> dict[GroupKey, list[Element]]:
        if not self._counts_empty:
            return {}
        entities, values = self._in_play()
        results = [_possible_results(key, entities, values) for key in self.keys]
        if math.prod(map(len, results)) > MAX_GROUPS:
            raise self.refusal("too_many_groups", f"makes over {MAX_GROUPS:,} groups", "")
        on_value = [index for index, key in enumerate(self.keys) if not key.slots & ENTITIES]
        within = defaultdict(list)
        for value in values:
            within[tuple(self.keys[index].key((None, value)) for index in on_value)].append(value)
        return {key: within[tuple(key[index] for index in on_value)] for key in product(*results)}

    def _in_play(self) -> tuple[Sequence[Element], Sequence[Element]]:
        """The entities and values that the filters do not rule out by themselves."""
        entities, values = [self.data.entities[x] for x in self.candidates], self.data.values
        if self.value_filter:
            values = [value for value in values if self.value_filter.truth((None, value))]
        if self.filter:
            value_may = self.filter.may_hold_given(VALUES)
            values = [value for value in values if value_may((None, value))]
        return entities, values


def _possible_results(
    key: Expression, entities: Sequence[Element], values: Sequence[Element]
) -> GroupKey:
    placements = product(
        entities if key.slots & ENTITIES else [None], values if key.slots & VALUES else [None]
    )
    return tuple(dict.fromkeys(map(key.key, placements)))


class GroupCountFields(TotalFields):
    group_by: GroupBy
    distinct: Text | None = None


class GroupCount(BoundedRule):
    name = "group_count"
    guide = (
        "Each `groupBy` group costs what its count of entities is under `min` or over `max`. "
        "With `distinct`, the different results of that expression are counted instead."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": ["value.id", "entity.attrs.day"], "max": 1}
    Fields = GroupCountFields

    def __init__(self, fields: GroupCountFields, site: Site) -> None:
        super().__init__(fields, site)
        self.group_by(fields.group_by, site)
        if fields.distinct is not None:
            self.distinct = site.expression("distinct", fields.distinct)


class GroupSumFields(TotalFields):
    group_by: GroupBy
    sum_expr: Text


class GroupSum(BoundedRule):
    name = "group_sum"
    guide = "Each `groupBy` group costs what its sum of `sumExpr` is under `min` or over `max`."
    example: ClassVar[dict[str, Any]] = {
        "groupBy": "value.id",
        "sumExpr": "entity.attrs.hours",
        "max": "value.attrs.capacity",
    }
    Fields = GroupSumFields

    def __init__(self, fields: GroupSumFields, site: Site) -> None:
        super().__init__(fields, site)
        self.group_by(fields.group_by, site)
        self.summand = site.quantity("sumExpr", fields.sum_expr)


class CardinalityFields(TotalFields):
    value_filter: Text | None = None


class Cardinality(BoundedRule):
    name = "cardinality"
    guide = (
        "Each value, used or not, costs what its count of entities is under `min` or over `max`. "
        "`valueFilter` (over `value`) chooses the values."
    )
    example: ClassVar[dict[str, Any]] = {"min": 1, "max": 3}
    Fields = CardinalityFields

    def __init__(self, fields: CardinalityFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = [site.expression("type", "value.id")]
        if fields.value_filter is not None:
            self.value_filter = site.knowing(Known.DATA).condition(
                "valueFilter", fields.value_filter, Scope.VALUE
            )
