"""The arrays that the compiled code works on. Items and nodes are numbered within their row."""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

SUM, OPENING, RUNS, GAPS, PAIRS, BARS = range(6)
"""What an automaton follows."""

NO_ROOM = -1

ARC = record(item="u4", target="u4", cost="f4")
NODE = record(old="u4", step="u4", first="u4", merged="i4", count="i8", flags="i8")
SLOT = record(stamp="i4", index="i4", key="i8")

_COST = {"low": "f8", "high": "f8", "under": "f8", "over": "f8", "square": "f8"}
"""A total costs `under` for each unit below `low`, `over` above `high`, and `square` squared."""

RULE = record(**_COST, kind="u4", last="i4", period="i4", longest="i4", strict="u4", standing="u4")
SUMMED = record(**_COST, total="f8", dual="f8", price="f8", scale="f8", stride="f8")
ENTRY = record(index="u4", amount="f4")
ROW = record(
    item="u4",
    items="u4",
    node="u4",
    nodes="u4",
    steps="u4",
    limit="u4",
    limits="u4",
    amount="u4",
    reach="u4",
)
COLUMN = record(cost="f8", weight="f8", value="f8", length="u4")
LABEL = record(node="u4", parent="u4", arc="u4", cost="f8", bound="f8", key="f8")
CONTROL = record(
    stiffness="f8",
    attraction="f8",
    dual_step="f8",
    least_stride="f8",
    shifts="u4",
    tries="u4",
    width="u4",
    whole="u4",
)


class Diagram(NamedTuple):
    """A decision diagram: each path from the last node to node 0 takes one item of each step."""

    start: Array
    arcs: Array


class Automaton(NamedTuple):
    """One rule within one row. All but `rule` are by item."""

    rule: Array
    step: Array
    amount: Array
    flag: Array
    """The bit of its label."""
    closes: Array
    """What ends with its step: the bits of a sum's labels, or a number of positions."""
    band: Array
    """What it costs together with the item so many places later."""


class Workspace(NamedTuple):
    nodes: Array
    arcs: Array
    slots: Array
    """A hash table for one step's nodes."""


class Layout(NamedTuple):
    rows: Array
    start: Array
    arcs: Array
    """The rows' diagrams, one after another."""
    amounts: Array
    """By row, item and limit. Limits are the row's sums that its diagram has no room for."""
    reach: Array
    """By row, node and limit: the least and the most that the rest of a path adds."""
    keys: Array
    """By item: a hash of its amounts that adds up along a path."""
    use_start: Array
    uses: Array
    """What each item adds to the sums that couple rows."""
    link_start: Array
    links: Array
    """What it costs together with items of other rows."""
    curvature: Array
    """By item: how its price rises with its share, for each unit of stiffness and besides."""
    kept: Array
    """Whether a column lists it."""


class State(NamedTuple):
    columns: Array
    """By row and place. Those in use come first, and their weights add up to 1."""
    items: Array
    counts: Array
    share: Array
    """By item: the weight of the columns that hold it."""
    bias: Array
    sums: Array
    limits: Array
    price: Array
    adjusted: Array
    marks: Array
    to_go: Array
    path: Array
    labels: Array
    used: Array
    control: Array
