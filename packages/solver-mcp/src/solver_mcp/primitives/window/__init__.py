"""`window`: bounds on the total of every stretch of so many positions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple

from mcp_shared.contract import InvalidInput
from solver_mcp.expr import Bindings, Expression, Slot
from solver_mcp.expr.values import Number, read_number, text_of
from solver_mcp.primitives.base import Match, Placement, Tally
from solver_mcp.primitives.bounded.pins import Excused, Options, excused_by_pins
from solver_mcp.primitives.candidates import equivalent_entities
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.groups import (
    BoundFields,
    GroupBy,
    GroupKey,
    Range,
    RangedRule,
    Share,
    compile_keys,
    name_of,
    whole_position,
)

MAX_POSITIONS = 1_000_000
"""Of all groups together, each from its first position to its last."""
_PLACEMENT = frozenset({Slot.A, Slot.A_VALUE})


class WindowFields(BoundFields):
    group_by: GroupBy
    position: Text
    length: Text
    sum_expr: Text | None = None
    distinct: Text | None = None


class _Span(NamedTuple):
    """A group's possible positions."""

    first: int
    last: int
    limits: Range


class Window(RangedRule):
    name = "window"
    guide = (
        "In each `groupBy` group, each stretch of `length` whole-number `position`s costs what its "
        "sum of `sumExpr` (default 1), or its count of `distinct` results, is under `min` or over "
        "`max`: five shifts in any seven days. Stretches lie within the positions possible in the "
        "group; a shorter range is one stretch, for `max` alone."
    )
    example: ClassVar[dict[str, Any]] = {
        "groupBy": "value.id",
        "position": "entity.attrs.day",
        "length": 2,
        "max": 2,
    }
    Fields = WindowFields
    position: Expression

    def __init__(self, fields: WindowFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        self.position = site.quantity("position", fields.position)
        self.length = _read_length(fields.length, site)
        if fields.sum_expr is not None:
            self.summand = site.quantity("sumExpr", fields.sum_expr)
        if fields.distinct is not None:
            self.distinct = site.expression("distinct", fields.distinct)
        if self.summand and self.distinct:
            message = "window takes sumExpr or distinct, not both."
            site.error("conflicting_fields", "distinct", message, "Drop one of them.")
        self._excused: dict[int, Excused] = {}
        self._options = cache(lambda pinned: self.options(pinned=pinned))

    def share(self, placement: Bindings) -> Share | None:
        share = super().share(placement)
        return share and share._replace(position=whole_position(self.position, placement))

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, stretch, total, limits in self._totals(placements):
            if excess := limits.excess(total):
                facts, tally = self._facts(key, stretch, total), Tally(key, total, *limits, stretch)
                scored = self._allowing_for_pins(key, stretch, limits).excess(total)
                if scored:
                    yield Match(scored, facts=facts, tally=tally)
                if excess > scored:
                    yield Match(excess - scored, facts=facts, excused=True, tally=tally)

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        named = {tuple(match.facts) for match in matches}
        blamed: dict[GroupKey, set[int]] = defaultdict(set)
        for key, stretch, total, _ in self._totals(placements) if named else ():
            if self._facts(key, stretch, total) in named:
                blamed[key].update(stretch)
        return [
            x for x in placements if (own := self.share(x)) and own.position in blamed[own.group]
        ]

    @property
    def may_be_mended(self) -> bool:
        return self.limits[0] is not None or not self.only_grows

    def is_broken_for_good(self, placements: Sequence[Placement]) -> bool:
        return self.only_grows and any(
            self._allowing_for_pins(key, stretch, limits).surplus(total)
            for key, stretch, total, limits in self._totals(placements)
        )

    def cost_of_group(self, key: GroupKey, members: Sequence[Placement]) -> Number:
        return sum(
            self._allowing_for_pins(key, stretch, limits).excess(total)
            for _, stretch, total, limits in self._totals(members, key)
        )

    def check_size(self, what: str, size: int, limit: int) -> None:
        if size > limit:
            hint = f"The limit is {limit:,}. Count positions in larger steps: days, not minutes."
            raise self.refusal("too_many_positions", f"has {size:,} {what}", hint)

    def _facts(self, key: GroupKey, stretch: range, total: Number) -> tuple[str, ...]:
        span = f"window:{stretch[0]}..{stretch[-1]}"
        return f"group:{name_of(key)}", span, f"value:{text_of(total)}"

    def _totals(
        self, placements: Sequence[Placement], only: GroupKey | None = None
    ) -> Iterator[tuple[GroupKey, range, Number, Range]]:
        shares: dict[GroupKey, dict[int, list[Share]]] = defaultdict(lambda: defaultdict(list))
        for share in filter(None, map(self.share, placements)):
            shares[share.group][share.position].append(share)
        is_fluid = any(each.is_ordered for each in (*self.keys, self.position))
        spans = self._spans_taken(placements) if is_fluid else self._possible_spans
        for key in [only] if only else spans:
            first, last, limits = spans[key]
            length = min(self.length, last - first + 1)
            limits = limits if length == self.length else Range(None, limits.high)
            for stretch, total in self._slide(shares[key], range(first, last + 1), length):
                yield key, stretch, total, limits

    def _slide(
        self, shares: Mapping[int, list[Share]], positions: range, length: int
    ) -> Iterator[tuple[range, Number]]:
        total: Number = 0
        labels: Counter[Hashable] = Counter()
        for end in positions:
            for position, sign in ((end, 1), (end - length, -1)):
                for share in shares.get(position, ()):
                    total += sign * share.amount
                    labels[share.label] += sign
                    if not labels[share.label]:
                        del labels[share.label]
            if (start := end - length + 1) >= positions.start:
                yield range(start, end + 1), len(labels) if self.distinct else total

    @cached_property
    def _possible_spans(self) -> dict[GroupKey, _Span]:
        """Were every entity free."""
        entities, test = self.data.entities, self.filter
        read = [*self.keys, self.position, *filter(None, [test, *self.limits])]
        unlike = (entities[x[0]] for x in equivalent_entities(self.candidates, read))
        may_hold = test.may_hold_given(_PLACEMENT) if test and test.is_ordered else self.selects
        return self._spans(filter(may_hold, product(unlike, self.unlike_values)), ())

    def _spans_taken(self, placements: Sequence[Placement]) -> dict[GroupKey, _Span]:
        """Where order decides the positions, they reach as far as the group's entities do."""
        left_out = [each for each in placements if not self.selects(each)]
        return self._spans(filter(self.selects, placements), left_out)

    def _spans(
        self, members: Iterable[Placement], others: Iterable[Placement]
    ) -> dict[GroupKey, _Span]:
        """The `others` only lengthen a span, and need not be computable."""
        positions, groups = defaultdict(list), defaultdict(list)

        def enter(placement: Placement) -> GroupKey:
            key = tuple([each.key(placement) for each in self.keys])
            positions[key].append(whole_position(self.position, placement))
            return key

        for placement in members:
            groups[enter(placement)].append(placement)
        spans = {}
        for placement in others:
            with suppress(InvalidInput):
                if (key := enter(placement)) not in groups:
                    spans[key] = self.range_of(key, [placement])
        spans |= {key: self.range_of(key, own) for key, own in groups.items()}
        found = {x: _Span(min(positions[x]), max(positions[x]), own) for x, own in spans.items()}
        size = sum(span.last - span.first + 1 for span in found.values())
        self.check_size("positions in all its groups", size, MAX_POSITIONS)
        return found

    def _allowing_for_pins(self, key: GroupKey, stretch: range, limits: Range) -> Range:
        if not self.data.pins:
            return limits
        offset = (stretch.start - self._possible_spans[key].first) % self.length
        if offset not in self._excused:
            self._excused[offset] = self._excused_at(offset)
        return self._excused[offset].widen((key, stretch.start), limits)

    def _excused_at(self, offset: int) -> Excused:
        """Stretches that lie end to end share no entity, so pins excuse them as they do groups."""
        spans = self._possible_spans
        state = [
            ((key, stretch.start), total, limits)
            for key, stretch, total, limits in self._pinned_totals
            if (stretch.start - spans[key].first) % self.length == offset
        ]
        stretches = {key for key, _, _ in state}

        def in_stretch(share: Share | None) -> Share | None:
            if not share:
                return None
            into = (share.position - spans[share.group].first - offset) % self.length
            key = share.group, share.position - into
            return share._replace(group=key) if key in stretches else None

        def options(pinned: bool) -> Options:
            return [(set(map(in_stretch, shares)), size) for shares, size in self._options(pinned)]

        return excused_by_pins(options, state, stretches, distinct=bool(self.distinct))

    @cached_property
    def _pinned_totals(self) -> list[tuple[GroupKey, range, Number, Range]]:
        return list(self._totals(self.pinned))


def _read_length(source: str, site: Site) -> int:
    with suppress(ValueError):
        if type(length := read_number(source)) is int and length > 0:
            return length
    message = f'length is a whole number from 1, not "{source[:40]}".'
    hint = 'For "in any seven days", write 7. For lengths that differ, write a rule for each.'
    site.error("invalid_length", "length", message, hint)
    return 1
