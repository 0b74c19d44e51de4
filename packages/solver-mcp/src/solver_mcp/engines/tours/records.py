"""The arrays that the compiled code works on."""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

DEPTH = 12
"""The most moves in one chain."""

CANDIDATE = record(node="i8", cost="i8")
CONTROL = record(
    random="u8",
    temperature="f8",
    directed="i8",
    step="i8",  # 1 or -1: which way `order` is read
    mirrored="i8",  # 1 while the tour is looked at against its direction
    cost="i8",
    kept_cost="i8",
    kept_step="i8",
    best_cost="i8",
    best_step="i8",
    waiting="i8",
    flips="i8",
    chain="i8",
    kicks="i8",
)


class State(NamedTuple):
    legs: Array
    candidates: Array
    """By node: those it may best be reached from, then (mirrored) those it may best lead to."""
    order: Array
    place: Array
    kept: Array
    """The order before the last kick."""
    best: Array
    queue: Array
    queued: Array
    """The nodes from which a chain is yet to be tried."""
    chained: Array
    """The last chain that gave each node a new leg."""
    flips: Array
    """The ends of each stretch that the current chain reverses."""
    control: Array
