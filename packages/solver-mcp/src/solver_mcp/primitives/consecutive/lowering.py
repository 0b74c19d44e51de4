"""Stretches, with the positions that no free entity can change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_mcp.model import UNBOUNDED, Groups, Stretches
from solver_mcp.primitives.consecutive import Consecutive
from solver_mcp.primitives.groups.lowering import membership, ranges_of
from solver_mcp.primitives.lowering import Lowered, lower


@lower.register
def _stretches(rule: Consecutive) -> Lowered:
    members, data = membership(rule), rule.data
    positions: list[Any] = members.labels
    first, count = min(positions, default=0), len(members.keys)
    width = max(positions, default=0) - first + 1
    rule.check_size(count, width)
    group, place = members.group, np.array([x - first for x in positions], np.int64)[members.label]
    groups = Groups(count, members.entity, members.value, group, np.ones_like(place), place)
    lengths = [rule.lengths(each) for each in ranges_of(rule, members)]
    low, high = np.minimum(np.array(lengths, np.int64).reshape(-1, 2).T, UNBOUNDED)
    free, on_pins = data.pin_index[members.entity] < 0, members.on_pins(data)
    held, settled = np.zeros((count, width), bool), np.ones((count, width), bool)
    held[group[on_pins], place[on_pins]] = True
    settled[group[free], place[free]] = False
    settled |= held
    mendable = np.isin(np.arange(count), group[~free & ~members.unmovable(data)[members.entity]])
    pinned = held.any(axis=1)
    settled[pinned & ~mendable] = False
    excused = sum(
        _settled_excess(held[x], settled[x], int(low[x]), int(high[x]), gaps=rule.gaps)
        for x in np.flatnonzero(pinned & mendable)
    )
    return Lowered(Stretches(groups, low, high, rule.gaps, settled, excused))


def _settled_excess(
    held: NDArray[np.bool_], settled: NDArray[np.bool_], low: int, high: int, *, gaps: bool
) -> int:
    """Of one group's pinned stretches, the excess that lies wholly on settled positions."""
    edges = np.flatnonzero(np.diff(held, prepend=False, append=False)).tolist()
    edges, excess = edges[1:-1] if gaps else edges, 0
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        if settled[max(0, start - 1) : stop + 1].all():
            excess += max(0, low - (stop - start))
        breaks = np.flatnonzero(np.r_[True, ~settled[start:stop], True])
        excess += int((np.diff(breaks) - 1 - high).clip(0).sum())
    return excess
