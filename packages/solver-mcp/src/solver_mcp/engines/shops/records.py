"""The arrays that the compiled code works on.

Most have two sides: BEFORE looks towards the start of the schedule, AFTER towards its end. One
extra operation, NONE, takes no time and stands beyond both ends of every machine.
"""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

BEFORE, AFTER = range(2)
NONE = -1
TABOO_SLOTS = 2**16

END = record(
    path="i8",  # the longest path from this side, through the operation
    free="i8",  # the longest up to the operation, leaving out its machine's other operations
    release="i8",
    duration="i8",
    neighbour="i8",  # on its machine
    changeover="i8",  # between the two
    first_arc="i8",
    last_arc="i8",
)
ARC = record(other="i8", gap="i8")
OPTION = record(machine="i8", duration="i8", release="i8")
MOVE = record(operation="i8", option="i8", before="i8", after="i8", estimate="i8", ties="i8")
CONTROL = record(
    random="u8",
    makespan="i8",
    best="i8",
    bound="i8",
    clock="i8",
    patience="i8",
    deadline="i8",  # on the clock, unless there is a new best by then
    tenure="i8",
    changes_over="i8",
    thrift="i8",  # how many times the work that a move adds counts against it, in quarters
    fresh="i8",  # 1 when `order` and `choice` hold a new plan
)


class State(NamedTuple):
    ends: Array
    """By side and operation."""
    arcs: Array
    changeovers: Array
    families: Array
    options: Array
    option_start: Array
    choice: Array
    """Each operation's place in `options`."""
    machine: Array
    outermost: Array
    """By side and machine: its first operation, and its last."""
    order: Array
    """All operations, each after those it waits for."""
    rank: Array
    best: Array
    """The order, machines and starts of the best schedule since the plan was fresh."""
    taboo: Array
    """By a hash of two operations, or an operation and an option: until when it is barred."""
    critical: Array
    scratch: Array
    marked: Array
    moves: Array
    """The best move that is allowed, and a random one of those that are not."""
    control: Array
