"""How much of a group's excess only pinned entities could mend."""

from collections import defaultdict
from collections.abc import Container, Hashable, Sequence

from solver_mcp.expr.values import Number
from solver_mcp.primitives.groups import GroupedRule, GroupKey, Range, Share

SHORTFALL, SURPLUS = 1, -1
"""A surplus is a shortfall of the negated amounts, so one argument serves both."""

_Options = list[tuple[set[Share | None], int]]


def excused_by_pins(
    rule: GroupedRule,
    sign: int,
    state: Sequence[tuple[GroupKey, Number, Range]],
    standing: Container[GroupKey],
) -> dict[GroupKey, Number]:
    """`state` has each group's total of pinned entities, and its bounds."""
    bounds = {key: limits.low if sign == SHORTFALL else limits.high for key, _, limits in state}
    needs = {key: sign * bound for key, bound in bounds.items() if bound is not None}
    totals = {key: sign * total for key, total, _ in state}
    if all(totals[key] >= need for key, need in needs.items()):
        return {}
    for shares, _ in rule.options(pinned=False):
        for share in filter(None, shares):
            if sign * share.amount > 0:
                needs.pop(share.group, None)
    pinned = rule.options(pinned=True)
    best, never_empty = _best_totals(pinned, sign, distinct=bool(rule.distinct))
    # An entity mends one group at a time, so the groups together may lack more than each alone.
    pooled = {key: need for key, need in needs.items() if key in standing}
    supply = sum(
        count * max(sign * x.amount if x and x.group in pooled else 0 for x in shares)
        for shares, count in pinned
    )
    mendable = sum(max(0, need - totals[key]) for key, need in pooled.items())
    if not rule.distinct or sign == SHORTFALL:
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
    options: _Options, sign: int, *, distinct: bool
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
