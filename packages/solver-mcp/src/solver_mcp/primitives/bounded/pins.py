"""How much of a group's excess only pinned entities could mend."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from typing import NamedTuple

from solver_mcp.expr.values import Number
from solver_mcp.primitives.groups import GroupKey, Range, Share

SHORTFALL, SURPLUS = 1, -1
"""A surplus is a shortfall of the negated amounts, so one argument serves both."""

Options = list[tuple[set[Share | None], int]]
State = Sequence[tuple[GroupKey, Number, Range]]
"""Each group's total of pinned entities, and its bounds."""


class Excused(NamedTuple):
    """By group, the shortfall and the surplus that only pinned entities could mend."""

    under: dict[GroupKey, Number]
    over: dict[GroupKey, Number]

    def widen(self, key: GroupKey, limits: Range) -> Range:
        low, high = limits
        return Range(
            None if low is None else low - self.under.get(key, 0),
            None if high is None else high + self.over.get(key, 0),
        )


def excused_by_pins(
    options: Callable[[bool], Options],
    state: State,
    standing: Container[GroupKey],
    *,
    distinct: bool,
) -> Excused:
    """`options` gives those of the pinned entities, or of the free ones."""
    return Excused(*(_excused(options, x, state, standing, distinct) for x in (SHORTFALL, SURPLUS)))


def _excused(
    options: Callable[[bool], Options],
    sign: int,
    state: State,
    standing: Container[GroupKey],
    distinct: bool,
) -> dict[GroupKey, Number]:
    bounds = {key: limits.low if sign == SHORTFALL else limits.high for key, _, limits in state}
    needs = {key: sign * bound for key, bound in bounds.items() if bound is not None}
    totals = {key: sign * total for key, total, _ in state}
    if all(totals[key] >= need for key, need in needs.items()):
        return {}
    for shares, _ in options(False):
        for share in filter(None, shares):
            if sign * share.amount > 0:
                needs.pop(share.group, None)
    if not needs:
        return {}
    pinned = options(True)
    best, never_empty = _best_totals(pinned, sign, distinct=distinct)
    # An entity mends one group at a time, so the groups together may lack more than each alone.
    pooled = {key: need for key, need in needs.items() if key in standing}
    supply = sum(
        count * max(sign * x.amount if x and x.group in pooled else 0 for x in shares)
        for shares, count in pinned
    )
    mendable = sum(max(0, need - totals[key]) for key, need in pooled.items())
    if not distinct or sign == SHORTFALL:
        mendable -= max(0, sum(pooled.values()) - supply)
    excused = {}
    for key, need in needs.items():
        may_vanish = key not in standing and key not in never_empty
        part = max(0, (need if may_vanish else min(need, best[key])) - totals[key])
        if key in pooled:
            part = min(part, mendable)
            mendable -= part
        excused[key] = part
    return excused


def _best_totals(
    options: Options, sign: int, *, distinct: bool
) -> tuple[dict[GroupKey, Number], set[GroupKey]]:
    """The most that the entities could bring to each group, and the groups that must keep one."""
    best: dict[GroupKey, Number] = defaultdict(int)
    labels: dict[GroupKey, set[Hashable]] = defaultdict(set)
    never_empty: set[GroupKey] = set()
    for shares, count in options:
        amounts = defaultdict(list)
        for share in filter(None, shares):
            amounts[share.group].append(sign * share.amount)
            labels[share.group].add(share.label)
        may_leave = None in shares or len(amounts) > 1
        for key, own in amounts.items():
            best[key] += count * max([*own, 0] if may_leave else own)
            never_empty.update(() if may_leave else [key])
    for key in best if distinct else ():
        best[key] = min(best[key], len(labels[key])) if sign == SHORTFALL else max(best[key], -1)
    return best, never_empty
