"""The arrays that the compiled code works on. What order does not change is in `annealing`'s.

Nodes are numbered as in formulas. The list after the values' own holds the unassigned entities.
"""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

LOOK, READ, IF, LESS, AT_MOST, EQUAL, NOT, ADD, SUBTRACT, MULTIPLY = range(10)
DIVIDE, REMAINDER, LEAST, MOST, ABS, FLOOR, ROOT, HYPOT = range(10, 18)
"""The operations of a program."""

INDEX, START, END, TRIP = 0, 1, 2, 5
"""The facts that are read."""

COUNT, TOTAL = range(2)
"""The first registers."""

TRAVEL, DURATION, EARLIEST = range(3)
"""The first programs."""

STOPS, LEGS, LISTS, LOADS, LATEST_STOP, LATEST_LIST, PAIRS, WAITS = range(8)
"""The kinds of term."""

OPERATION = record(code="u4", out="u4", x="u4", y="u4", z="u4")
"""`x`, `y` and `z` are registers; but to LOOK, its axes' range and its table's place; and to READ,
who and which fact."""
AXIS = record(who="u4", classes="u4")
PROGRAM = record(first="i4", last="i4", result="i4")
NODE = record(
    list="i4",
    index="i4",
    trip="i4",
    previous="i4",
    next="i4",
    start="f8",
    end="f8",
    delay="f8",
    lead="f8",
)
"""A leg leaves an owner `delay` after its start, and reaches it `lead` before its end."""
LIST = record(length="i4", kept_length="i4", timed="i4")
SHARE = record(cost="f8", felt="f8")
"""What is felt of a cost also says how near it is to falling."""
TERM = record(
    kind="u4",
    level="u4",
    amount="u4",
    distance="u4",
    selected="u4",
    summand="u4",
    low="u4",
    high="u4",
    together="u4",
    alone="f8",
    unit="f8",
    step="f8",
    weight="f8",
    cost="f8",
    felt="f8",
    trial_cost="f8",
    trial_felt="f8",
)
"""From `amount` to `high` they are programs. `step` is what one typical fault costs."""
PAIR = record(
    first="i4",
    second="i4",
    term="u4",
    touched="i4",
    cost="f8",
    felt="f8",
    trial_cost="f8",
    trial_felt="f8",
)
LEVEL = record(static_unit="f8", weight="f8", best="f8", total="f8", moved="f8", moves="f8")
CONTROL = record(
    random="u8",
    temperature="f8",
    acceptance="f8",
    typical="f8",
    smoothing="f8",
    closed="u4",
    coupled="u4",
    loading="u4",
    sound="u4",
    active="i4",
    touched="i4",
    improvements="u8",
)


class Machine(NamedTuple):
    """All that a program needs."""

    programs: Array
    operations: Array
    axes: Array
    classes: Array
    """By axis and node: how far into its table the node leads."""
    numbers: Array
    registers: Array
    bindings: Array
    """The nodes that A, A_VALUE, B and B_VALUE stand for."""
    nodes: Array


class State(NamedTuple):
    stops: Array
    """By list and index."""
    kept_stops: Array
    """Whatever is `kept` is as it was before the move that is being tried."""
    kept_nodes: Array
    lists: Array
    active: Array
    """The lists that the move may change."""
    terms: Array
    shares: Array
    """By list and term."""
    kept_shares: Array
    pairs: Array
    touched: Array
    pair_start: Array
    pairs_of: Array
    wait_start: Array
    waits_of: Array
    """The pairs in which each entity waits."""
    near: Array
    mate: Array
    """The pair that keeps each entity in one list with another, or -1."""
    best: Array
    levels: Array
    control: Array
