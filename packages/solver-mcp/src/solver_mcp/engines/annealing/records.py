"""The arrays that the compiled code works on. Levels are numbered from 0, hard first."""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

BOUNDED, STANDING, SQUARED, CLASHING, OPENING, RUNS, GAPS = range(7)
"""How a group's cost follows from what it holds."""

CHANGE, SWAP, PUSH, KEMPE, EXCHANGE, EMPTY, FILL, LOAD = range(8)
"""The kinds of move. LOAD puts each entity on its `goal`, whatever that costs."""

BLAME = 3
"""A level beside the score's: extra weight on the hard pairs that keep being broken."""

HABITS = 4
"""How many of its latest values an entity remembers, to try them more often."""

BITS = 52
"""Stretches of at most this many positions keep them as the bits of their group's total."""

ARC = record(other="u4", table="u4", level="u4", weight="f8")
MEMBER = record(group="u4", mark="i4", amount="f8")
GROUP = record(
    kind="u4",
    level="u4",
    low="f8",
    high="f8",
    unit="f8",
    floor="f8",
    total="f8",
    cost="f8",
    trial_cost="f8",
    filled="f8",
    weight="f8",
    least_weight="f8",
    count="i4",
    touched="u4",
    first_mark="u4",
    marks="u4",
)
MOVE = record(entity="u4", source="u4", target="u4", leaves="u4", enters="u4")
"""The last two are the pair classes of `source` and `target`."""
KIND = record(budget="f8", credit="f8", work="f8", gain="f8")
LEVEL = record(
    total="f8",
    best="f8",
    target="f8",
    weight="f8",
    least_weight="f8",
    change="f8",
    paired="u4",
    owned="u4",
)
CONTROL = record(
    random="u8",
    temperature="f8",
    rise="f8",
    fall="f8",
    drift="f8",
    blame="f8",
    rebate="f8",
    relief="f8",
    hard_relief="f8",
    focus="u4",
    troubled="u4",
    touched="u4",
    rounds="u4",
    single_moves="u4",
    habit="u4",
    urgency="u4",
    exclusive="u4",
)


class Layout(NamedTuple):
    """The model. One extra value, the last, holds the entities before they are first placed."""

    arc_start: Array
    arcs: Array
    """Each entity's pairs, sorted by the other entity."""
    tables: Array
    """By table, own pair class and the other's."""
    spans: Array
    """By table and own pair class: where the row's costs begin and end."""
    pair_class: Array
    """Equal for values that no pair rule tells apart."""
    rank: Array
    across: Array
    """Value `v` is `across[pair_class[v], rank[v]]`."""
    own: Array
    """Costs by level, entity and value."""
    member_row: Array
    member_column: Array
    """By entity, or value, and factor. Their sum is an index into `member_start`."""
    member_start: Array
    members: Array
    """What each placement adds to groups. Members that share a `mark` count once."""
    keeps: Array
    """To draw from: the factor that a move keeps, or -1. Empty where values have no factors."""
    peer_spans: Array
    peers: Array
    """By value and factor, the start and count of the `peers` that agree with it there."""
    twin: Array
    """Equal for entities that gain nothing by trading values."""
    moment: Array
    """Each entity's place in time, by which stretches of two values are exchanged."""
    luck: Array
    """Quantiles of the exponential distribution."""


class State(NamedTuple):
    value: Array
    best: Array
    goal: Array
    costs: Array
    """By level, entity and pair class: what its pairs cost, with the others where they are."""
    blame: Array
    """By arc."""
    groups: Array
    marks: Array
    holders: Array
    held: Array
    seat: Array
    """Entity `e` is `holders[value[e], seat[e]]`; value `v` holds `held[v]` entities."""
    allowed: Array
    option_start: Array
    options: Array
    habits: Array
    troubled: Array
    moves: Array
    moving: Array
    """For each entity, 1 + its place in `moves`, or 0."""
    touched: Array
    kinds: Array
    levels: Array
    control: Array
