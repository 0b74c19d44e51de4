"""`consecutive`: bounds on the length of runs, or of the gaps between them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

from mcp_shared.contract import did_you_mean
from solver_mcp.expr import Bindings, Expression
from solver_mcp.primitives.base import Match, Placement, Tally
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

MAX_POSITIONS = 5_000_000
"""Of all groups together, from the first position to the last."""
_NO_MAX = 2**60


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
    position: Expression

    def __init__(self, fields: ConsecutiveFields, site: Site) -> None:
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        self.distinct = self.position = site.quantity("position", fields.position)
        kind = fields.of.strip().lower()
        if kind not in ("runs", "gaps"):
            hint = did_you_mean(kind, ["runs", "gaps"]) or "Use runs or gaps."
            site.error("invalid_stretch", "of", f'"{fields.of}" is no kind of stretch.', hint)
        self.gaps = kind == "gaps"

    def share(self, placement: Bindings) -> Share | None:
        if not (share := super().share(placement)):
            return None
        return Share(share.group, 1, whole_position(self.position, placement))

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        first, last = math.inf, -math.inf
        for count, (key, _, members) in enumerate(self.groups(placements), 1):
            low, high = self.lengths(self.range_of(key, members))
            positions: set[Any] = {self.position.number(each) for each in members}
            first, last = min(first, *positions), max(last, *positions)
            self.check_size(count, int(last - first) + 1)
            for stretch in self._stretches(positions):
                excess = max(0, low - len(stretch)) + max(0, len(stretch) - high)
                if not excess:
                    continue
                facts, tally = (
                    self._facts(key, stretch),
                    Tally(key, len(stretch), low, high, stretch),
                )
                if excused := self._beyond_mending(key, stretch, low, high):
                    yield Match(excused, facts=facts, excused=True, tally=tally)
                if excess > excused:
                    yield Match(excess - excused, facts=facts, tally=tally)

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        """Those in a run, or on either side of a gap."""
        named, found = {tuple(match.facts) for match in matches}, []
        for key, _, members in self.groups(placements) if named else ():
            positions = list(map(self.position.number, members))
            blamed: set[Any] = set()
            for stretch in self._stretches(set(positions)):
                if self._facts(key, stretch) in named:
                    blamed.update((stretch.start - 1, stretch.stop) if self.gaps else stretch)
            found += [
                x for x, position in zip(members, positions, strict=True) if position in blamed
            ]
        return found

    def total_in_words(self, total: str) -> str:
        return f"a {'gap' if self.gaps else 'run'} of {total}"

    def _facts(self, key: GroupKey, stretch: range) -> tuple[str, ...]:
        span = f"{'gap' if self.gaps else 'run'}:{stretch[0]}..{stretch[-1]}"
        return f"group:{name_of(key)}", span, f"value:{len(stretch)}"

    @property
    def may_be_mended(self) -> bool:
        return self.gaps or self.limits[0] is not None

    def check_size(self, groups: int, width: int) -> None:
        if groups * width > MAX_POSITIONS:
            problem = f"has {groups:,} group(s) of {width:,} positions"
            hint = f"The limit is {MAX_POSITIONS:,} in all. Number days or periods 1, 2, 3."
            raise self.refusal("too_many_positions", problem, hint)

    def _stretches(self, positions: set[Any]) -> list[range]:
        ordered = sorted(positions)
        gaps = [range(a + 1, b) for a, b in pairwise(ordered) if b > a + 1]
        if self.gaps:
            return gaps
        starts, stops = [ordered[0], *(x.stop for x in gaps)], [x.start for x in gaps]
        return list(map(range, starts, [*stops, ordered[-1] + 1]))

    def lengths(self, limits: Range) -> tuple[int, int]:
        low, high = max(0, limits.low or 0), _NO_MAX if limits.high is None else limits.high
        if type(low) is not int or type(high) is not int or low > MAX_POSITIONS or high < 0:
            problem = "needs lengths that are whole numbers from 0"
            raise self.refusal("invalid_bound", problem, "Correct min or max.")
        return low, min(high, _NO_MAX)

    def _beyond_mending(self, key: GroupKey, stretch: range, low: int, high: int) -> int:
        """The part of a stretch's excess that is there wherever the free entities go."""
        held = self._pinned_positions.get(key)
        if not held or (self.gaps and not min(held) < stretch[0] < max(held)):
            return 0
        if key not in self._open_to_pinned:
            return 0
        open_ = self._open_positions.get(key, ())
        around = range(stretch.start - 1, stretch.stop + 1)
        settled = [position in held or position not in open_ for position in around]
        short = max(0, low - len(stretch)) if all(settled) else 0
        windows = range(1, len(stretch) - high + 1)
        return short + sum(all(settled[start : start + high + 1]) for start in windows)

    @cached_property
    def _pinned_positions(self) -> dict[GroupKey, set[Any]]:
        return _by_group(filter(None, map(self.share, self.pinned)))

    @cached_property
    def _open_positions(self) -> dict[GroupKey, set[Any]]:
        return _by_group(x for shares, _ in self.options(pinned=False) for x in shares if x)

    @cached_property
    def _open_to_pinned(self) -> set[GroupKey]:
        """The groups that a pinned entity could change if it were free."""
        movable = (shares for shares, _ in self.options(pinned=True) if len(shares) > 1)
        return {share.group for shares in movable for share in shares if share}


def _by_group(shares: Iterable[Share]) -> dict[GroupKey, set[Any]]:
    positions = defaultdict(set)
    for share in shares:
        positions[share.group].add(share.label)
    return positions
