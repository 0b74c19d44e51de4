"""Bounded sums, with each bound moved by what only pinned entities could mend."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_mcp.expr import Vocabulary
from solver_mcp.expr.values import Number, text_of
from solver_mcp.model import UNBOUNDED, BoundedSums, Integers
from solver_mcp.model.formulas import COUNT, TOTAL, ZERO, apply, excess_of
from solver_mcp.model.order import ListCosts
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.groups import Range, name_of
from solver_mcp.primitives.groups.lowering import (
    Membership,
    choices,
    limits_by_value,
    list_costs,
    membership,
    ranges_of,
)
from solver_mcp.primitives.lowering import Lowered, lower, lower_order


@lower.register
def _bounded_sums(rule: BoundedRule) -> Lowered:
    members = membership(rule, list(rule.standing))
    lowered = bounded_sums(rule.data, members, ranges_of(rule, members), len(rule.standing))
    return lowered._replace(never_met=_why_never_met(rule, members))


def bounded_sums(
    data: Vocabulary, members: Membership, ranges: Sequence[Range], standing: int
) -> Lowered:
    """The first `standing` groups count even when they are empty."""
    entities = len(data.entities)
    lows, highs = [each.low for each in ranges], [each.high for each in ranges]
    if data.pins:
        lows = _relaxed(data, members, standing, lows, 1)
        highs = _relaxed(data, members, standing, highs, -1)
    # A bound that no total can reach is dropped, lest its size force the rest to be rounded.
    reach = entities * largest_size(members.amounts)
    lows = [None if low is None or low <= -reach else low for low in lows]
    highs = [None if high is None or high >= reach else high for high in highs]
    numbers = [*members.amounts, *(bound or 0 for bound in (*lows, *highs))]
    size = len(members.entity) + 2 * len(ranges)
    integers, unit, error = scale(numbers, TERM_CEILING // max(1, size))
    amounts, low, high = np.split(integers, np.cumsum([len(members.amounts), len(ranges)]))
    term = BoundedSums(
        members.with_amounts(amounts),
        np.where([each is None for each in lows], -UNBOUNDED, low),
        np.where([each is None for each in highs], UNBOUNDED, high),
        np.arange(len(ranges)) < standing,
    )
    error *= 2 * (entities + len(ranges))
    return Lowered(term, unit, error)


@lower_order.register
def _list_costs(rule: BoundedRule, translator: Translator) -> ListCosts:
    counted, groups = list_costs(rule, translator, ZERO), rule.possible_groups()
    by_trip = len(rule.keys) > 1
    chosen = [by_trip or (value["id"],) in groups for value in rule.data.values]
    low, high = limits_by_value(rule, chosen, translator)
    excess = excess_of(TOTAL, low, high)
    if all(chosen) and not low:
        counted = replace(counted, high=high)
    if rule.allow_empty or by_trip:
        excess = apply("if", apply("<", ZERO, COUNT), excess, ZERO)
    return replace(counted, amount=apply("if", translator.by_value(chosen), excess, ZERO))


def _relaxed(
    data: Vocabulary, members: Membership, standing: int, bounds: Sequence[Number | None], sign: int
) -> list[Number | None]:
    """Lower bounds, or with `sign` -1 upper ones, less the part that the pins excuse."""
    count = len(members.keys)
    gain = np.array([sign * amount for amount in members.amounts], object)
    is_pinned, held = data.pin_index[members.entity] >= 0, members.on_pins(data)
    closed = np.array([bound is not None for bound in bounds], bool)
    closed[members.group[~is_pinned & (gain > 0)[members.share]]] = False
    need = np.array([sign * (bound or 0) for bound in bounds], object)
    total = sign * members.pinned_totals(data)
    counts = (np.arange(count) < standing) | (np.bincount(members.group[held], minlength=count) > 0)
    lack = np.where(closed & counts, np.maximum(0, need - total), 0)
    if not lack.any():
        return list(bounds)
    pooled = closed & (np.arange(count) < standing)
    best, stays, supply = np.zeros(count, object), np.zeros(count, bool), 0
    for size, group, gains in _pinned_rows(data, members, gain):
        supply += size * np.where((group >= 0) & pooled[group], gains, 0).max()
        for index in np.unique(group[(group >= 0) & (lack[group] > 0)]).tolist():
            best[index] += size * np.where(group == index, gains, 0).max()
            stays[index] |= (group == index).all()
    if members.label is not None:
        kinds = np.unique(np.c_[members.group, members.label][is_pinned], axis=0)[:, 0]
        most = np.bincount(kinds, minlength=count).astype(object)
        best = np.minimum(best, most) if sign > 0 else np.maximum(best, -1)
    limited = stays | pooled
    excused = np.where(limited, np.maximum(0, np.minimum(lack, best - total)), lack)
    if sign > 0 or members.label is None:
        budget = lack[pooled].sum() - max(0, need[pooled].sum() - supply)
        spent = np.minimum(np.cumsum(np.append(0, excused[pooled])), budget)
        excused[pooled] = np.diff(spent)
    parts = zip(bounds, excused.tolist(), strict=True)
    return [None if bound is None else bound - sign * part for bound, part in parts]


def _pinned_rows(
    data: Vocabulary, members: Membership, gain: NDArray[Any]
) -> Iterator[tuple[int, Integers, NDArray[Any]]]:
    """For each class of pinned entities: its size, and each option's group (or -1) and gain."""
    table, index = members.table, {key: index for index, key in enumerate(members.keys)}
    group = np.array([*(index[x.group] if x else -1 for x in table.cells), -1])
    rows, sizes = np.unique(table.rows.index[data.pin_index >= 0], return_counts=True)
    gain, unassigned = np.append(gain, 0), np.full(int(data.allow_unassigned), -1)
    for row, size in zip(rows.tolist(), sizes.tolist(), strict=True):
        codes = np.append(table.codes[row], unassigned)
        yield size, group[codes], gain[codes]


def _why_never_met(rule: BoundedRule, members: Membership) -> str | None:
    ranges = {key: rule.allowing_for_pins(key, rule.range_of(key, ())) for key in rule.standing}
    for key, (low, high) in ranges.items():
        if low is not None and high is not None and low > high:
            return f"group {name_of(key)} has a min above its max"
    if rule.distinct or not ranges:
        return None
    least: Number = 0
    most: Number = 0
    for shares, count in choices(rule, members):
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
