"""Rules that sort placements into groups and total each group."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from mcp_shared.contract import InvalidInput
from solver_mcp.expr import Bindings, Element, Expression, Known, Scope, Slot
from solver_mcp.expr.values import Number, text_of, text_of_key
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.candidates import equivalent_entities
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.groups.wording import (
    attribute_name,
    bound_in_words,
    group_in_words,
    stretch_in_words,
)

GroupKey = tuple[Hashable, ...]
GroupBy = Text | list[Text]


class Share(NamedTuple):
    """What one placement adds to which group."""

    group: GroupKey
    amount: Number
    label: Hashable
    position: int = 0


class GroupedRule(Rule):
    keys: Sequence[Expression]
    summand: Expression | None = None
    distinct: Expression | None = None
    value_filter: Expression | None = None
    position: Expression | None = None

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

    def in_words(self, match: Match) -> str:
        if not (tally := match.tally):
            return super().in_words(match)
        when = f" {stretch_in_words(self.position, tally.stretch)}" if tally.stretch else ""
        total = self.total_in_words(text_of(tally.total))
        return f"{group_in_words(self.keys, tally.group)} has {total}{when}{bound_in_words(tally)}"

    def total_in_words(self, total: str) -> str:
        if self.distinct:
            return f"{total} different {attribute_name(self.distinct) or 'result'}(s)"
        if self.summand:
            return f"a total of {total} {attribute_name(self.summand)}".rstrip()
        return f"{total} assigned"

    def cost_of_adding(self, placements: Sequence[Placement]) -> Callable[[Placement], Number]:
        groups = {key: members for key, _, members in self.groups(placements)}

        def cost(new: Placement) -> Number:
            if not (share := self.share(new)):
                return 0
            own = groups.get(share.group, [])
            return self.cost_of_group(share.group, [*own, new]) - self.cost_of_group(
                share.group, own
            )

        return cost

    def cost_of_group(self, key: GroupKey, members: Sequence[Placement]) -> Number:
        """Give or take a part that does not depend on `members`."""
        return self.total(members)

    def options(self, *, pinned: bool) -> list[tuple[set[Share | None], int]]:
        """For each class of the pinned, or free, candidates: its possible shares, and its size."""
        data = self.data
        chosen = [x for x in self.candidates if (data.entities[x]["id"] in data.pins) is pinned]
        return [
            (self.shares_of(data.entities[members[0]]), len(members))
            for members in equivalent_entities(chosen, self.expressions)
        ]

    @cached_property
    def only_grows(self) -> bool:
        options = (*self.options(pinned=True), *self.options(pinned=False)) if self.summand else ()
        return all(share.amount >= 0 for shares, _ in options for share in shares if share)

    def shares_of(self, entity: Element) -> set[Share | None]:
        """All that it could add if it were free. None is to join no group."""
        shares = {self.share((entity, value)) for value in self.unlike_values}
        return shares | {None} if self.data.allow_unassigned else shares

    @cached_property
    def unlike_values(self) -> list[Element]:
        """One of each class of values that the rule can tell apart."""
        values = self.data.values
        classes = equivalent_entities(range(len(values)), self.expressions, Slot.A_VALUE)
        return [values[members[0]] for members in classes]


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
    """One with a `min` and a `max`, which may differ from group to group."""

    bound_scope: ClassVar[Scope] = Scope.PLACEMENT

    def __init__(self, fields: BoundFields, site: Site) -> None:
        super().__init__(fields, site)
        if fields.min is None and fields.max is None:
            site.error("missing_bound", "", f"{self.name} has no bound.", "Give min, max or both.")
        site = site.knowing(Known.DATA)
        self.limits = [
            None if source is None else site.quantity(key, source, self.bound_scope)
            for key, source in (("min", fields.min), ("max", fields.max))
        ]
        reads = {slot for limit in self.limits if limit for slot in limit.slots}
        self.varies, self.varies_by_entity = bool(reads), Slot.A in reads
        self._varies_by_value = Slot.A_VALUE in reads
        self._ranges: dict[tuple[str | bool, ...], Range] = {}

    def range_of(self, key: GroupKey, members: Sequence[Bindings]) -> Range:
        """`members` are placements that are, or could be, in the group."""
        if not self.varies:
            return self._range_at((None, None))
        if not members:
            return self.range_when_empty(key)
        (limits, one), *others = {self._range_at(each): each for each in members}.items()
        if others:
            raise self._ambiguity(key, one, others[0][1])
        return limits

    def range_when_empty(self, key: GroupKey) -> Range:
        return Range(None, None)

    def _range_at(self, placement: Bindings) -> Range:
        entity, value = placement
        name = self.varies_by_entity and entity["id"], self._varies_by_value and value["id"]
        if name not in self._ranges:
            self._ranges[name] = Range(*(x.number(placement) if x else None for x in self.limits))
        return self._ranges[name]

    def _ambiguity(self, key: GroupKey, *placements: Bindings) -> InvalidInput:
        side = int(len({self._range_at(each).low for each in placements}) == 1)
        reads = self.varies_by_entity, self._varies_by_value
        cases = [
            f"{text_of(self._range_at(each)[side])} for "
            + " on ".join(f'"{x["id"]}"' for x, read in zip(each, reads, strict=True) if read)
            for each in placements
        ]
        field = ("min", "max")[side]
        problem = f"has no one {field} for group {name_of(key)}: {', but '.join(cases)}"
        hint = "Add what the bound depends on to groupBy, such as value.id, or give a number."
        return self.refusal("ambiguous_bound", problem, hint)


def whole_position(position: Expression, placement: Bindings) -> int:
    if type(number := position.number(placement)) is not int:
        problem = f"a position is a whole number, not {text_of(number)}"
        raise position.failure(problem, placement, "Write floor(...).")
    return number


def compile_keys(group_by: str | list[str], site: Site) -> list[Expression]:
    if isinstance(group_by, str):
        return [site.expression("groupBy", group_by)]
    if not group_by:
        site.error("missing_field", "groupBy", "groupBy is an empty list.", "Try value.id.")
    return [site.expression(f"groupBy[{index}]", key) for index, key in enumerate(group_by)]


def name_of(key: GroupKey) -> str:
    return "|".join(map(text_of_key, key))
