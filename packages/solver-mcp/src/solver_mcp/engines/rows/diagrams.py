"""Compiling the rules within one row into a decision diagram."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solver_mcp.engines.records import Array, starts_of
from solver_mcp.engines.rows import records
from solver_mcp.engines.rows.decomposition import Members
from solver_mcp.engines.rows.records import Automaton, Diagram, Workspace

_ROOM = 400_000
"""Arcs of one diagram, before it is reduced."""
_SLOTS = 2**14
_WIDEST_BAND = 1024
_LABEL_BITS, _BAR_BITS = 60, 52
_MOST_LIMITS = 64
_PATIENCE = 2
"""Once so many sums have not fitted, no more are tried."""
_NO_BAND = np.zeros((0, 0))


class Row(NamedTuple):
    diagram: Diagram
    limits: list[Automaton]
    """The plain sums that the diagram has no room for."""
    reach: Array
    """By node, limit and side."""
    is_whole: bool
    """Whether every rule is in one or the other."""


class Compiler:
    def __init__(self, arcs_for_sums: int, arcs: int) -> None:
        """The room that a diagram has while a plain sum joins it, and while another rule does."""
        from solver_mcp.engines.rows import kernel

        self._kernel, self._arcs_for_sums, self._most_arcs = kernel, arcs_for_sums, arcs
        self._nodes, self._arcs = np.zeros(_ROOM, records.NODE), np.zeros(_ROOM, records.ARC)
        self._new = Diagram(np.zeros(_ROOM, np.uint32), np.zeros(_ROOM, records.ARC))

    def compile(self, step: Array, cost: Array, pairs: Array, groups: list[Members]) -> Row:
        """Items are numbered within the row."""
        diagram = _free_choice(step, cost)
        automata = [*_pair_automata(step, pairs), *(_automaton(step, x) for x in groups)]
        is_whole = None not in automata
        limits: list[Automaton] = []
        for automaton in sorted(filter(None, automata), key=_precedence):
            is_plain = _is_plain(automaton)
            room = min(_ROOM, self._arcs_for_sums if is_plain else self._most_arcs)
            is_hopeless = len(diagram.arcs) > room or (is_plain and len(limits) >= _PATIENCE)
            if not is_hopeless and (narrowed := self._intersect(diagram, automaton, room)):
                diagram = narrowed
            elif is_plain and len(limits) < _MOST_LIMITS:
                limits.append(automaton)
            else:
                is_whole = False
        reach = np.zeros((len(diagram.start) - 1, len(limits), 2))
        for number, limit in enumerate(limits):
            reach[:, number] = self._reach(diagram, limit)
        return Row(diagram, limits, reach, is_whole)

    def _reach(self, diagram: Diagram, automaton: Automaton) -> Array:
        reach = np.zeros((len(diagram.start) - 1, 2))
        self._kernel.measure_reach(diagram, automaton.amount, reach)
        if automaton.flag.max() > 1:  # a label may have been counted already
            reach[:, 0], reach[:, 1] = reach[:, 0].clip(max=0), reach[:, 1].clip(min=0)
        return reach

    def _intersect(self, diagram: Diagram, automaton: Automaton, room: int) -> Diagram | None:
        work = Workspace(self._nodes, self._arcs[:room], np.zeros(_SLOTS, records.SLOT))
        reach, new = self._reach(diagram, automaton), self._new
        nodes = self._kernel.intersect(diagram, automaton, reach, new, work)
        if nodes > 0:
            return Diagram(new.start[: nodes + 1].copy(), new.arcs[: new.start[nodes]].copy())
        if nodes == records.NO_ROOM or not automaton.rule["strict"][0]:
            return None
        # No path keeps the rule, as when pins break it. So it is to be broken least.
        automaton.rule["strict"], automaton.rule["longest"] = False, 2**30
        return self._intersect(diagram, automaton, room)


def _free_choice(step: Array, cost: Array) -> Diagram:
    order, node = np.argsort(-step, kind="stable"), step[-1] + 1 - step
    arcs = np.zeros(len(step), records.ARC)
    arcs["item"], arcs["target"], arcs["cost"] = order, node[order] - 1, cost[order]
    return Diagram(starts_of(node, step[-1] + 2), arcs)


def _is_plain(automaton: Automaton) -> bool:
    return bool(automaton.rule["kind"][0] == records.SUM and automaton.flag.max() <= 1)


def _precedence(automaton: Automaton) -> tuple[int, ...]:
    """Bans first, then what only a diagram can hold, then short sums, which keep it narrow."""
    rule, own = automaton.rule[0], automaton.flag > 0
    if rule["kind"] != records.SUM:
        return 1, rule["kind"] not in (records.PAIRS, records.BARS)
    if rule["strict"] and 0 <= rule["high"] < automaton.amount[own].min():
        return (0,)
    is_long = 2 * np.ptp(automaton.step[own]) > automaton.step[-1]
    return 2, _is_plain(automaton), is_long, rule["low"] <= 0


def _pair_automata(step: Array, pairs: Array) -> Iterator[Automaton | None]:
    """One for the near hard pairs. Each other one remembers the item of every so many steps."""
    first, second = np.sort(pairs[:2].astype(np.int64), axis=0)
    rank = np.cumsum(np.bincount(second, minlength=len(step)) > 0)
    is_bar = np.isinf(pairs[2]) & (rank[second] - rank[first] < _BAR_BITS)
    if np.bincount(step).max() > _BAR_BITS:
        is_bar[:] = False
    if is_bar.any():
        yield _bars(step, first[is_bar], second[is_bar], 1 << rank % _BAR_BITS)
    is_near = ~is_bar & (second - first <= _WIDEST_BAND)
    if not (is_bar | is_near).all():
        yield None
    first, second, cost = first[is_near], second[is_near], pairs[2, is_near]
    if period := int((step[second] - step[first]).max(initial=0)):
        band, nothing = np.zeros((len(step), (second - first).max())), np.zeros_like(step)
        np.add.at(band, (first, second - first - 1), cost)
        for phase in np.unique(step[first] % period).tolist():
            rule = np.zeros(1, records.RULE)
            rule["kind"], rule["period"], rule["last"] = records.PAIRS, period, phase
            yield Automaton(rule, step, np.zeros(len(step)), nothing, nothing, band)


def _bars(step: Array, first: Array, second: Array, bit: Array) -> Automaton:
    """Bits are used again, as soon as their items are past."""
    rule, (flag, bars, closes) = np.zeros(1, records.RULE), np.zeros((3, len(step)), np.int64)
    rule["kind"], flag[second] = records.BARS, bit[second]
    np.bitwise_or.at(bars, first, bit[second])
    np.bitwise_or.at(closes, step, flag)
    return Automaton(rule, step, bars.astype(float), flag, closes[step], _NO_BAND)


def _automaton(step: Array, group: Members) -> Automaton | None:
    """None where the order of the steps does not suit it."""
    rule, item, label = group.rule.copy(), group.item, group.label
    amount, flag, closes = np.zeros(len(step)), np.zeros_like(step), np.zeros_like(step)
    own = step[item]
    amount[item], flag[item], rule["last"] = group.amount, 1, own[-1]
    kind, low, high = (rule[name][0] for name in ("kind", "low", "high"))
    if label is not None and kind in (records.RUNS, records.GAPS):
        ahead = np.diff(label, append=label[-1] + 1 + (kind == records.RUNS))
        if ahead.min() < 0 or ahead[:-1][np.diff(own) == 0].any():
            return None
        np.add.at(closes, own, ahead)
        span = label[-1] - label[0] + 1
        longest = max(1, low) if high >= span else max(low, high + 1) if rule["strict"][0] else span
        rule["longest"] = min(span, longest)
    elif label is not None and kind == records.SUM:
        _, first, which = np.unique(label, return_index=True, return_inverse=True)
        last = np.zeros_like(first)
        last[which] = own
        bit = 2 << (first.argsort().argsort() % _LABEL_BITS)
        flag[item] |= bit[which]
        np.bitwise_or.at(closes, last, bit)
    return Automaton(rule, step, amount, flag, closes[step], _NO_BAND)
