"""A window as bounded sums: each term holds stretches that lie end to end, so share no member."""

from collections.abc import Sequence
from dataclasses import replace

from solver_mcp.primitives.bounded.lowering import bounded_sums
from solver_mcp.primitives.groups import GroupKey, Range, Share
from solver_mcp.primitives.groups.lowering import membership, membership_of, ranges_of
from solver_mcp.primitives.lowering import Lowered, lower_in_parts
from solver_mcp.primitives.window import MAX_POSITIONS, Window

MAX_TERMS = 1_000
MAX_MEMBERS = 20_000_000


@lower_in_parts.register
def _stretches(rule: Window) -> Sequence[Lowered]:
    members, length = membership(rule), rule.length
    cells, ranges = (
        members.table.cells,
        dict(zip(members.keys, ranges_of(rule, members), strict=True)),
    )
    positions: dict[GroupKey, list[int]] = {key: [] for key in members.keys}
    for share in filter(None, cells):
        positions[share.group].append(share.position)
    spans = {key: (min(own), max(own) + 1) for key, own in positions.items()}
    size = sum(stop - first for first, stop in spans.values())
    rule.check_size("positions in all its groups", size, MAX_POSITIONS)
    starts = {
        key: range(first, max(first, stop - length) + 1) for key, (first, stop) in spans.items()
    }
    for key, (first, stop) in spans.items():
        if stop - first < length:
            ranges[key] = Range(None, ranges[key].high)
    terms = min(length, max(map(len, starts.values()), default=0))
    rule.check_size("stretches that overlap", terms, MAX_TERMS)
    size = terms * len(rule.data.entities) * len(rule.data.values)
    rule.check_size("placements times overlapping stretches", size, MAX_MEMBERS)

    def lower_from(offset: int) -> Lowered:
        own = {key: each[offset::length] for key, each in starts.items()}

        def in_stretch(share: Share) -> Share | None:
            stretches = own[share.group]
            index = (share.position - stretches.start) // length
            if not 0 <= index < len(stretches):
                return None
            return share._replace(group=(share.group, stretches[index]))

        stretches = [(key, start) for key, each in own.items() for start in each]
        table = replace(members.table, cells=[each and in_stretch(each) for each in cells])
        tiled = membership_of(table, stretches, distinct=bool(rule.distinct))
        return bounded_sums(rule.data, tiled, [ranges[key] for key, _ in stretches], len(stretches))

    return [lower_from(offset) for offset in range(terms)]
