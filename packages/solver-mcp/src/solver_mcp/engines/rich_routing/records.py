"""The arrays for a fleet's other rules. Times are in the spec's units, and costs in the fleet's.

The routes themselves are in `routing`'s arrays, and the formulas in `list_annealing`'s.
"""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

LEG, WORK, RELOAD = range(3)
"""The kinds of step."""

STOPS, WHOLE, LEGS, LISTS, TRIPS, LOADS, LATEST_STOP, LATEST_LIST, PAIRS, IN_THE_TIMES = range(10)
"""The kinds of term. WHOLE is as STOPS, with one amount for all the stops of a route."""

AFTER, BEFORE, BESIDE = range(3)
"""How a stop is tied to another: it waits for it, is waited for, or starts with it."""

NO_BREAK = -1

STEP = record(
    kind="i4",
    origin="i4",
    target="i4",  # nodes, as formulas number them
    depth="i4",
    ready_depth="i4",
    opens="f8",
    floor="f8",  # when its partners are ready; in `opens`, they would hold each other up for good
    closes="f8",
    length="f8",
    ready="f8",  # when it could start but for its partners
    start="f8",
)
STOP = record(
    due="f8",
    release="f8",
    mate="i4",  # the next of a ring of stops that are served together or not at all
    is_locked="i4",
    counts="i4",  # 1 where a rule that reads no order has a part for it
    depth="i4",  # how many tied stops it waits for, one behind the other; 0 before it is timed
    ready_depth="i4",
    ready="f8",
    route="i8",
    end="f8",  # These five are as the stops that are tied to it last saw them.
)
OWNER = record(
    value="i4",
    dirty="i4",
    steps_over="i8",  # under freezeUntil
    start="f8",
    latest_start="f8",
    latest_end="f8",
    reload_time="f8",
    energy="f8",
    cost="f8",
    fault="f8",
)
"""By vehicle. `energy` is the `cost` as the search feels it, and `fault` is of the hard rules."""
BREAK = record(duration="f8", opens="f8", closes="f8", start="f8", place="i8", best_place="i8")
LINK = record(other="i4", role="i4", term="i4", together="?", is_sure="?")
"""It `is_sure` if the earlier stop starts no later, whatever the values."""
TERM = record(
    kind="u4",
    hard="u4",
    amount="u4",
    distance="u4",
    selected="u4",
    summand="u4",
    low="u4",
    high="u4",
    alone="f8",
    weight="f8",
    unit="f8",
    goal="f8",
)
"""From `amount` to `high` they are programs. Each 1 of it adds `weight` to the energy or the fault,
and `unit` to the cost. The ends of routes are felt from a latest end's `goal` on."""
PAIR = record(first="i4", second="i4", term="i4", amount="f8")
OFFER = record(
    vehicle="i8",
    spot="i8",
    cost="i8",
    tries="i8",
    extra="f8",
    counted="f8",
    felt="f8",
    stale="?",
    fits="?",
)
"""A route's best spot that is yet to be priced. `extra` holds for any spot, and `counted` is its
part from rules that read no order. `felt` puts it back for what its earlier spots really cost."""
CONTROL = record(
    weight="f8",  # of a fault
    least_weight="f8",
    most_weight="f8",
    typical_time="f8",
    medium="f8",
    soft="f8",  # what 1 on these levels of the rules that read no order costs
    leg="f8",
    closed="i8",
    timed="i8",
    reads_time="i8",
    recounts_fines="i8",  # 1 where the terms include the fleet's fines
    counts="i8",
    ranks="i8",  # 1 where a cycle of waits may take no time, so that only depths show it
    screens="i8",  # 1 while rounds are screened
    gains="i8",  # rounds that lowered the energy
    dirty="i8",
    head="i8",
    not_before="i8",  # for the stop that is being put back, in the fleet's time
    near="i8",  # the offers from here on are of far routes
    energy="f8",
    cost="f8",
    fault="f8",
    counted_cost="f8",
    counted_fault="f8",  # These two are of the rules that read no order.
    best_harm="f8",
    best_cost="f8",
)


class Rules(NamedTuple):
    stops: Array
    owners: Array
    windows: Array
    """By stop and value, or for all values: when it closes, and then the two ends of each gap."""
    breaks: Array
    """By vehicle, in order."""
    steps: Array
    """Of the route at hand."""
    labels: Array
    """By number of breaks taken: the lateness, the clock, and the place of each."""
    terms: Array
    applies: Array
    """By term and stop: false where it never costs."""
    ends: Array
    """By vehicle and term: its latest end."""
    link_start: Array
    links: Array
    pair_start: Array
    pairs_of: Array
    pairs: Array
    queue: Array
    """A ring of the vehicles that are dirty."""
    offers: Array
    control: Array
