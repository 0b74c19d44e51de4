"""Reading the timed parts of a durative action."""

from collections.abc import Iterator
from dataclasses import replace

from mcp_shared.pddl.formulas import (
    DURATION,
    Comparison,
    Condition,
    Effect,
    Forall,
    conjunction,
)
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.conditions import (
    enter_quantifier,
    formula_at,
    has_parts,
    read_condition,
    read_quantity,
    time_of,
)
from mcp_shared.pddl.reading.effects import read_effects
from mcp_shared.pddl.reading.sections import unsupported
from mcp_shared.pddl.reading.syntax import Group, Node, quote


def read_duration(parent: Group, index: int, scope: Scope) -> Iterator[Comparison]:
    node = parent[index]
    if isinstance(node, Group) and node.head == "and":
        for each in range(1, len(node)):
            yield from read_duration(node, each, scope)
    elif isinstance(node, Group) and time_of(node) == "start":
        yield from read_duration(node, 2, scope)
    elif isinstance(node, Group) and time_of(node) == "end":
        unsupported(node, "Durations that are fixed at an action's end")
    elif isinstance(node, Group) and node.head in ("=", "<=", ">=") and node[1:-1] == ["?duration"]:
        if node.head != "=":
            scope.vocabulary.use(":duration-inequalities", node)
        yield Comparison(node.head, DURATION, read_quantity(node, 2, scope), node.place)
    else:
        hint = "Write (= ?duration 5), or bounds with <= and >=."
        parent.error("syntax", f"{quote(node)} is not a duration.", hint, at=index)


def read_timed_conditions(
    parent: Group, index: int, scope: Scope
) -> Iterator[tuple[str, Condition]]:
    node = formula_at(parent, index)
    if node is None:
        return
    if time := time_of(node):
        yield time, read_condition(node, 2, scope)
    elif node.head == "and":
        for each in range(1, len(node)):
            yield from read_timed_conditions(node, each, scope)
    elif node.head == "forall":
        if entered := enter_quantifier(node, scope):
            for time, body in read_timed_conditions(node, 2, entered[0]):
                yield time, Forall(entered[1], body)
    else:
        hint = _respelt(node) or "Wrap it in (at start ...), (over all ...) or (at end ...)."
        node.error("untimed", f"{quote(node)} does not say when it must hold.", hint)


def read_timed_effects(parent: Group, index: int, scope: Scope) -> Iterator[tuple[str, Effect]]:
    node = formula_at(parent, index)
    if node is None:
        return
    if (time := time_of(node)) in ("start", "end"):
        yield from ((time, effect) for effect in read_effects(node, 2, scope))
    elif node.head == "and":
        for each in range(1, len(node)):
            yield from read_timed_effects(node, each, scope)
    elif node.head == "forall":
        if entered := enter_quantifier(node, scope):
            for time, effect in read_timed_effects(node, 2, entered[0]):
                yield time, replace(effect, variables=entered[1] + effect.variables)
    elif node.head == "when":
        if has_parts(node, "CONDITION", "EFFECT"):
            yield from _read_timed_when(node, scope)
    elif _mentions_time_passing(node):
        unsupported(node, "Continuous effects (#t)")
    else:
        hint = _respelt(node) or "Wrap it in (at start ...) or (at end ...)."
        node.error("untimed", f"{quote(node)} does not say when it happens.", hint)


def _read_timed_when(node: Group, scope: Scope) -> Iterator[tuple[str, Effect]]:
    conditions = list(read_timed_conditions(node, 1, scope))
    for time, effect in read_timed_effects(node, 2, scope):
        if any(when != time for when, _ in conditions):
            unsupported(node, "Effects that depend on a condition at another time")
        parts = (condition for _, condition in conditions)
        yield time, replace(effect, condition=conjunction(*parts, effect.condition))


def _respelt(node: Group) -> str:
    times = {"atstart": "at start", "atend": "at end", "overall": "over all"}
    time = times.get(node.head.replace("-", "").replace("_", ""))
    return f"Write ({time} ...), as two words." if time else ""


def _mentions_time_passing(node: Node) -> bool:
    return node == "#t" if isinstance(node, str) else any(map(_mentions_time_passing, node))
