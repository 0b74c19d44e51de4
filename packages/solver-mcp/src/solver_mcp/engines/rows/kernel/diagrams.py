"""Intersecting a row's decision diagram with one more rule."""

from typing import Any

from solver_mcp.engines.jit import entry, helper, subroutine
from solver_mcp.engines.records import Array
from solver_mcp.engines.rows.records import (
    BARS,
    GAPS,
    NO_ROOM,
    OPENING,
    PAIRS,
    SUM,
    Automaton,
    Diagram,
    Workspace,
)

_BARRED = 1e30
_MIX = 6364136223846793005


@helper
def cost_of(sum_: Any, total: float) -> float:
    lack, surplus = max(0.0, sum_.low - total), max(0.0, total - sum_.high)
    return float(sum_.under * lack + sum_.over * surplus + sum_.square * total * total)


@entry
def measure_reach(diagram: Diagram, amount: Array, reach: Array) -> None:
    """By node, the least and the most that a path from it adds."""
    reach[0, 0] = reach[0, 1] = 0
    for node in range(1, len(diagram.start) - 1):
        least, most = 1e300, -1e300
        for index in range(diagram.start[node], diagram.start[node + 1]):
            arc = diagram.arcs[index]
            least = min(least, amount[arc.item] + reach[arc.target, 0])
            most = max(most, amount[arc.item] + reach[arc.target, 1])
        reach[node, 0], reach[node, 1] = least, most


@entry
def intersect(
    old: Diagram, automaton: Automaton, reach: Array, new: Diagram, work: Workspace
) -> int:
    """Gives the number of nodes in `new`: 0 if no path is left, or NO_ROOM."""
    nodes, rule = work.nodes, automaton.rule[0]
    nodes[0].old, nodes[0].step, nodes[0].count, nodes[0].flags = len(old.start) - 2, 0, 0, 0
    count, arcs, done = 1, 0, 0
    while done < count:
        node = nodes[done]
        node.first = arcs
        for index in range(old.start[node.old], old.start[node.old + 1]):
            arc = old.arcs[index]
            held, flags, cost = _follow(automaton, node.count, node.flags, arc.item)
            if rule.strict and rule.kind == SUM and node.step < rule.last:
                too_few = rule.standing and held + reach[arc.target, 1] < rule.low
                cost += too_few or (flags > 0 and held + reach[arc.target, 0] > rule.high)
            if cost >= _BARRED or (rule.strict and cost > 0):
                continue
            if not arc.target:
                held = flags = 0
            key = _mixed(_mixed(_mixed(arc.target, held), flags), 0)
            target = _find(work.slots, node.step + 1, key, count)
            if target == NO_ROOM or arcs == len(work.arcs) or count + 2 >= len(nodes):
                return NO_ROOM
            if target == count:
                fresh = nodes[count]
                fresh.old, fresh.step = arc.target, node.step + 1
                fresh.count, fresh.flags = held, flags
                count += 1
            made = work.arcs[arcs]
            made.item, made.target, made.cost = arc.item, target, arc.cost + cost
            arcs += 1
        done += 1
    nodes[count].first = arcs
    return _reduce(work, count, new)


@helper
def _follow(automaton: Automaton, count: int, flags: int, item: int) -> tuple[int, int, float]:
    """The state after the item, and what it costs."""
    rule, step, flag, cost = automaton.rule[0], automaton.step[item], automaton.flag[item], 0.0
    if rule.kind == PAIRS:  # `count` is 1 + the item of the latest step that is remembered
        if count and item - count < automaton.band.shape[1]:
            cost = automaton.band[count - 1, item - count]
        return (item + 1 if step % rule.period == rule.last else count), 0, cost
    if rule.kind == BARS:  # `flags` are the items that are barred, and `amount` those that it bars
        cost = _BARRED if flags & flag else 0.0
        return 0, flags & ~automaton.closes[item] | int(automaton.amount[item]), cost
    if rule.kind == OPENING:
        return 0, flags | flag, rule.over if flag > flags else 0.0
    if rule.kind == SUM:  # flag 1 says that the group is not empty, and the others are labels
        if (flags & flag) <= 1:
            count += int(automaton.amount[item])
        flags = (flags | flag) & ~automaton.closes[item]
        if step == rule.last:
            return 0, 0, cost_of(rule, count) if flags or rule.standing else 0.0
        return count, flags, 0.0
    flags |= flag  # 1 says that this position is taken, and 2 that a stretch may begin
    for _ in range(automaton.closes[item]):
        if (flags & 1) == (rule.kind == GAPS):
            cost += cost_of(rule, count) if count else 0.0
            count, flags = 0, 2 * (rule.kind == GAPS)
        else:
            count = min(rule.longest, count + (flags > 0))
            flags &= 2
    return count, flags, cost


@subroutine
def _reduce(work: Workspace, count: int, new: Diagram) -> int:
    """Drop the nodes that lead nowhere, and merge those with the same continuations."""
    made, arcs = 1, 0
    new.start[0] = new.start[1] = 0
    for index in range(count - 1, -1, -1):
        node, key, end = work.nodes[index], 0, arcs
        node.merged = -1 if node.old else 0
        for place in range(node.first, work.nodes[index + 1].first):
            arc = work.arcs[place]
            target = work.nodes[arc.target].merged
            if target >= 0:
                kept = new.arcs[end]
                kept.item, kept.target, kept.cost = arc.item, target, arc.cost
                key = _mixed(_mixed(key, (target << 24) + arc.item + 1), int(arc.cost * 4096))
                end += 1
        if end > arcs:
            node.merged = _find(work.slots, -1 - node.step, key, made)
            if node.merged == NO_ROOM:
                return NO_ROOM
            if node.merged == made:
                made, arcs = made + 1, end
                new.start[made] = arcs
    return made if work.nodes[0].merged > 0 else 0


@helper
def _mixed(key: int, more: int) -> int:
    key = key * _MIX + more
    return (key ^ (key >> 29)) * _MIX


@helper
def _find(slots: Array, stamp: int, key: int, fresh: int) -> int:
    """The index kept under this stamp and key, which becomes `fresh` if there is none."""
    for probe in range(64):
        slot = slots[((key >> 40) + probe) & (len(slots) - 1)]
        if slot.stamp != stamp:
            slot.stamp, slot.index, slot.key = stamp, fresh, key
        if slot.key == key:
            return int(slot.index)
    return NO_ROOM
