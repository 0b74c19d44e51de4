"""The arrays that the compiled code works on. Times are in ticks.

Many have two sides. FORWARD is time as it runs; BACKWARD is its mirror image, in which an entity
starts at minus its end. So one routine schedules in both directions.
"""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

FORWARD, BACKWARD = range(2)
NEAR, FAR_END = range(2)
"""An entity's start and end, as its side sees them."""
FAR = 2**55

HARD, SOFT, SEQUENCE = range(3)
"""The kinds of bank. A HARD one may pack several resources' loads into one number."""
STOPS, PAIRS, LISTS, GROUPS, LATEST = range(5)
"""The kinds of term."""
EDGE, LINK, LOAD = 0, 2, 4
"""The columns of a segment: by side, where it ends and the segment beyond; and its load."""
FAMILY = 2**24 - 1
"""The bits of a SEQUENCE's load that hold the family. The others tell its tasks apart."""
AS_GIVEN, TO_IMPROVE = 1, 2
"""How a schedule is loaded."""
TRIAL, BEST = -1, -2
"""The rows after the population's."""

TASK = record(
    first_option="i4",
    last_option="i4",
    option="i4",
    rank="i4",
    is_placed="u1",
    is_marked="u1",
    roams="u1",  # whether the next pass gives it the option that ends first
    overloads="u1",  # whether it ignores SOFT banks
    priced_option="i4",
    priced_start="i8",
    wish="i8",  # a start before which it waits of its own accord
    wait="i8",  # one that a max gap has forced on it
    hard="f8",
    medium="f8",
    soft="f8",
)
OPTION = record(
    value="i4",
    is_absent="u1",
    pauses="u1",
    is_aimed="u1",
    first_use="i4",
    last_use="i4",
    first_stretch="i4",
    last_stretch="i4",
    duration="i8",
    release="i8",
    ideal="i8",  # the first start at which its own costs are least
    latest_start="i8",
    latest_end="i8",
    faults="f8",
)
USE = record(bank="u4", family="i4", load="i8", probe="i8")
"""It fits a segment if `probe` plus the segment's load sets no guard bit."""
BANK = record(
    kind="u4",
    level="u4",
    finger="i8",  # the segment last visited
    guard="i8",
    capacity="i8",
    table="i8",
    families="i8",
    unit="f8",
)
ARC = record(
    other="u4",
    other_point="u1",
    own_point="u1",
    is_lag="u1",
    own_stride="i4",
    other_stride="i4",
    table="i8",
    gap="i8",
)
STRETCH = record(opens="i8", closes="i8", before="i8")
TERM = record(
    kind="u4",
    level="u4",
    amount="u4",
    distance="u4",
    selected="u4",
    summand="u4",
    same="u4",
    first_pair="u4",
    last_pair="u4",
    alone="f8",
    unit="f8",
)
"""From `amount` to `same` they are programs."""
GROUP = record(leader="i8", count="f8", total="f8")
GENE = record(order="u4", option="i4", overloads="u4", wish="i8", start="i8")
"""`order` is by rank, and the others by task."""
LEVEL = record(static_unit="f8", temperature="f8", acceptance="f8")
CONTROL = record(
    random="u8",
    step="i8",
    last="i8",
    typical="i8",  # a duration
    tick="f8",
    smoothing="f8",
    justifying="f8",  # the share of schedules that get a backward and a forward pass more
    fixed="i8",  # how many tasks have begun; they come first in every order
    free_segment="i8",
    used_segments="i8",
    members="i8",
    founders="i8",  # how many members are still to be made
    loading="i8",
    improvements="i8",
    has_static="u1",
    has_choices="u1",
    has_max_gaps="u1",
    checks_arcs="u1",  # whether an order may put the target of an arc before its source
    waits="u1",  # whether a delay may gain
    has_soft_banks="u1",
)


class State(NamedTuple):
    tasks: Array
    order: Array
    scratch: Array
    times: Array
    """By side, point and task."""
    options: Array
    uses: Array
    banks: Array
    segments: Array
    """Each bank's load over time, as a linked list."""
    changeovers: Array
    arc_start: Array
    """By side and task: the arcs that hold it back."""
    arcs: Array
    gaps: Array
    stretches: Array
    """By side: every calendar's open times."""
    terms: Array
    pairs: Array
    groups: Array
    genes: Array
    """By row and task."""
    scores: Array
    """By row and level; and last, the soft level without smoothing."""
    levels: Array
    control: Array
