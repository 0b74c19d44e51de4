"""A number that two enumerations share if they found the same states, goals and edges.

It is built on `hash`, so both must run in forks of one process.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from mcp_shared.pddl import Task
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.successors import applicable, reachable_states
from pytyr_mcp.exploring.space import Space


class Fingerprint(NamedTuple):
    states: int
    digest: int


def fingerprint_of(space: Space, task: Task) -> Fingerprint:
    is_basic = cache(lambda fact: fact[1:-1].split()[0] not in task.derived)
    basics = [hash(frozenset(filter(is_basic, node.facts))) for node in space.nodes]
    digest = sum(
        _mark(*node, ((step, basics[target]) for step, target in steps.items()))
        for node, steps in zip(space.nodes, space.edges, strict=True)
    )
    return Fingerprint(len(space.nodes), digest)


def fingerprint_by_replay(task: Task, max_states: int) -> Fingerprint:
    """Shares no code with pytyr. It stops one state past `max_states`."""
    counters, text = task.counters, cache(show_ground)
    states = digest = 0
    for _, state in reachable_states(task):
        if (states := states + 1) > max_states:
            break
        facts = [fact for fact in state.facts() if fact[0] in task.changing]
        basic = frozenset(text(fact) for fact in facts if fact[0] not in task.derived)
        values = [(text(f), float(value)) for f, value in state.values.items() if f[0] in counters]
        edges = [
            (str(step), hash(basic.difference(map(text, does.deletes)).union(map(text, does.adds))))
            for step, does in applicable(state)
        ]
        digest += _mark(map(text, facts), values, state.holds(task.goal, {}), edges)
    return Fingerprint(states, digest)


def _mark(
    facts: Iterable[str],
    values: Iterable[tuple[str, float]],
    is_goal: bool,
    edges: Iterable[tuple[str, int]],
) -> int:
    rounded = frozenset((name, round(value, 6)) for name, value in values)
    return hash((frozenset(facts), rounded, is_goal, frozenset(edges)))
