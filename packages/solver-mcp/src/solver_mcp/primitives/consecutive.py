"""`consecutive`: bounds on the length of runs, or of the gaps between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from mcp_shared.contract import did_you_mean
from solver_mcp.expr import Bindings
from solver_mcp.expr.values import text_of
from solver_mcp.model import UNBOUNDED, Groups, Stretches
from solver_mcp.primitives.base import Lowered, Match, Placement
from solver_mcp.primitives.fields import Site, Text
from solver_mcp.primitives.grouped import GroupBy, GroupKey, Share, compile_keys, name_of
from solver_mcp.primitives.ranges import BoundFields, Range, RangedRule

MAX_POSITIONS = 5_000_000
"""Of all groups together, from the first position to the last."""


class ConsecutiveFields(BoundFields):
    group_by: GroupBy
    position: Text
    of: str = "runs"


class Consecutive(RangedRule):
    name = "consecutive"
    guide = (
        "In each `groupBy` group, each run of whole-number `position`s costs what its length is "
        "under `min` or over `max`. With `of` `gaps`, the empty stretches between runs are "
        "measured instead: days off, free periods. Equal positions count once."
    )
    example: ClassVar[dict[str, Any]] = {
        "groupBy": "value.id",
        "position": "entity.attrs.day",
        "max": 1,
    }
    Fields = ConsecutiveFields

    def __init__(self, fields: ConsecutiveFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        self.distinct = self._position = site.quantity("position", fields.position)
        kind = fields.of.strip().lower()
        if kind not in ("runs", "gaps"):
            hint = did_you_mean(kind, ["runs", "gaps"]) or "Use runs or gaps."
            site.error("invalid_stretch", "of", f'"{fields.of}" is no kind of stretch.', hint)
        self._gaps = kind == "gaps"

    def share(self, placement: Bindings) -> Share | None:
        if not (share := super().share(placement)):
            return None
        position = self._position.number(placement)
        if type(position) is not int:
            problem = f"a position is a whole number, not {text_of(position)}"
            raise self._position.failure(problem, placement, "Write floor(...).")
        return Share(share.group, 1, position)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for key, _, members in self.groups(placements):
            low, high = self._lengths(self.range_of(key, (value for _, value in members)))
            for stretch in self._stretches({self._position.number(each) for each in members}):
                excess = max(0, low - len(stretch)) + max(0, len(stretch) - high)
                if not excess:
                    continue
                facts = self._facts(key, stretch)
                if excused := self._beyond_mending(key, stretch, low, high):
                    yield Match(excused, facts=facts, excused=True)
                if excess > excused:
                    yield Match(excess - excused, facts=facts)

    def parties(self, matches: Sequence[Match], placements: Sequence[Placement]) -> list[Placement]:
        """Those in a run, or on either side of a gap."""
        named, found = {tuple(match.facts) for match in matches}, []
        for key, _, members in self.groups(placements) if named else ():
            positions = list(map(self._position.number, members))
            blamed: set[Any] = set()
            for stretch in self._stretches(set(positions)):
                if self._facts(key, stretch) in named:
                    blamed.update((stretch.start - 1, stretch.stop) if self._gaps else stretch)
            found += [
                x for x, position in zip(members, positions, strict=True) if position in blamed
            ]
        return found

    def _facts(self, key: GroupKey, stretch: range) -> tuple[str, ...]:
        span = f"{'gap' if self._gaps else 'run'}:{stretch[0]}..{stretch[-1]}"
        return f"group:{name_of(key)}", span, f"value:{len(stretch)}"

    def lower(self) -> Lowered:
        members = self.membership()
        positions: list[Any] = members.labels
        first = min(positions, default=0)
        width = max(positions, default=0) - first + 1
        if width * len(members.keys) > MAX_POSITIONS:
            problem = f"has {len(members.keys):,} groups of {width:,} positions"
            hint = f"The limit is {MAX_POSITIONS:,} in all. Number days or periods 1, 2, 3."
            raise self.refusal("too_many_positions", problem, hint)
        place = np.array([each - first for each in positions], np.int64)[members.label]
        ones = np.ones(len(place), np.int64)
        groups = Groups(
            len(members.keys), members.entity, members.value, members.group, ones, place
        )
        pin = self.data.pin_index[members.entity]
        settled = np.ones((groups.count, width), bool)
        settled[groups.group[pin < 0], place[pin < 0]] = False
        settled[groups.group[pin == members.value], place[pin == members.value]] = True
        lengths = [self._lengths(each) for each in self.ranges_of(members)]
        low, high = np.array(lengths, np.int64).reshape(-1, 2).T
        excused = sum(int(x.amount) for x in self.matches(self.data.pinned) if x.excused)
        return Lowered(Stretches(groups, low, high, self._gaps, settled, excused))

    @property
    def may_be_mended(self) -> bool:
        return self._gaps or self.limits[0] is not None

    def _stretches(self, positions: set[Any]) -> list[range]:
        ordered = sorted(positions)
        gaps = [range(a + 1, b) for a, b in pairwise(ordered) if b > a + 1]
        if self._gaps:
            return gaps
        starts, stops = [ordered[0], *(x.stop for x in gaps)], [x.start for x in gaps]
        return list(map(range, starts, [*stops, ordered[-1] + 1]))

    def _lengths(self, limits: Range) -> tuple[int, int]:
        low, high = max(0, limits.low or 0), UNBOUNDED if limits.high is None else limits.high
        if type(low) is not int or type(high) is not int or low > MAX_POSITIONS or high < 0:
            problem = "needs lengths that are whole numbers from 0"
            raise self.refusal("invalid_bound", problem, "Correct min or max.")
        return low, min(high, UNBOUNDED)

    def _beyond_mending(self, key: GroupKey, stretch: range, low: int, high: int) -> int:
        """The part of a stretch's excess that is there wherever the free entities go."""
        held, open_ = self._pinned_positions.get(key), self._open_positions.get(key, ())
        if not held or (self._gaps and not min(held) < stretch[0] < max(held)):
            return 0
        around = range(stretch.start - 1, stretch.stop + 1)
        settled = [position in held or position not in open_ for position in around]
        short = max(0, low - len(stretch)) if all(settled) else 0
        windows = range(1, len(stretch) - high + 1)
        return short + sum(all(settled[start : start + high + 1]) for start in windows)

    @cached_property
    def _pinned_positions(self) -> dict[GroupKey, set[Any]]:
        return _by_group(filter(None, map(self.share, self.data.pinned)))

    @cached_property
    def _open_positions(self) -> dict[GroupKey, set[Any]]:
        return _by_group(self.shares_open_to(pinned=False)) if self.data.pins else {}


def _by_group(shares: Iterable[Share]) -> dict[GroupKey, set[Any]]:
    positions = defaultdict(set)
    for share in shares:
        positions[share.group].add(share.label)
    return positions
