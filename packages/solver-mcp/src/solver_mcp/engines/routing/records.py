"""The arrays that the compiled code works on. Each vehicle has one route, by the same number."""

from typing import NamedTuple

from solver_mcp.engines.records import Array, record

ABSENT, POOLED = -1, -2
"""In place of a stop's route: left out, or about to be put back."""

NOW, KEPT = range(2)
"""The routes as they are being changed, and as they were last accepted."""

HERE, SO_FAR, AHEAD = range(3)
"""The room on leaving a visit, the least up to then, and the least from then on. With reloads,
the last two are the load of the visit's trip up to it, and from it on."""

RELOAD_BEFORE, RELOAD_AFTER, WAYS = 1, 2, 4
PLACES = 2**20
"""A spot in a route is `(place * PLACES + the place of a shipment's second stop) * WAYS + way`,
where the way says on which sides of the stop the vehicle reloads. No spot is 0."""

STOP = record(
    partner="i8",  # the other stop of its shipment, or else itself
    is_second="i8",
    earliest="i8",
    latest="i8",
    due="i8",
    fine="f8",  # for each unit of time by which it starts after `due`
    release="i8",
    prize="i8",
    absences="i8",  # how often a required stop found no place
    size="f8",
    remoteness="f8",
    route="i8",
    place="i8",
    was_absent="i8",
)
VISIT = record(
    node="i4",
    reload="i4",  # 1 where it begins a trip other than the first
    cost="i8",
    time="i8",  # both of the leg to the next visit
    start="i8",
    latest="i8",  # start that leaves all later visits on time
    grace="i8",  # the latest start that adds to no fine
)
TRIP = record(
    release="i8",  # the latest from this visit to the end of its trip
    busy="i8",  # from setting out to this visit, if nothing waits
    leave_by="i8",  # the latest departure that keeps the trip on time up to here
)
VEHICLE = record(
    profile="i8",
    first_node="i8",
    last_node="i8",
    start="i8",
    latest_end="i8",
    fixed_cost="i8",
    rate="f8",  # the usual cost of its legs, beside that of other vehicles
    column="i8",
    reload_time="i8",
    most_trips="i8",
    latest_start="i8",
    longest="i8",
    locked="i8",  # how many of its first stops stay as they are
    kind="i8",  # Vehicles that are alike stand together, from this one to before `next_kind`.
    next_kind="i8",
    reach="i8",  # for the first of a kind: those of it from here on were never used
    seen="i8",
    touched="i8",
)
ROUTE = record(size="i8", cost="i8", fines="i8", trips="i8", excess="f8")
"""`cost` includes `fines`, and is NEVER or more where a visit is late. `excess` is the load above
capacity."""
CONTROL = record(
    random="u8",
    temperature="f8",
    penalty="f8",
    least_penalty="f8",
    most_penalty="f8",
    dear="f8",
    rise="f8",
    fall="f8",
    timed="i8",
    collects="i8",  # 1 where loads also come on board at stops
    reloads="i8",
    fined="i8",
    tolled="i8",
    mixed="i8",  # 1 where a route may gain by a vehicle of another size
    greed="f8",  # prizes count so many times
    exchanges="f8",  # the share of rounds that look for an exchange
    routes="i8",
    most_routes="i8",
    nearby="i8",
    removals="f8",
    longest="f8",
    keep_more="f8",
    fresh="i8",  # 1 when the routes' nodes and sizes are new
    cost="i8",
    missing="i8",
    overloaded="i8",
    best="i8",
    pooled="i8",
    touched="i8",
    listed="i8",
    used="i8",
    glance="i8",
)


class Layout(NamedTuple):
    costs: Array
    times: Array
    """By profile, from node and to node."""
    costs_into: Array
    times_into: Array
    """By profile, to node and from node."""
    tolls: Array
    """By stop and a vehicle's column."""
    demands: Array
    changes: Array
    """By stop and kind of load: what leaves the depot for it, and how it changes the load."""
    weights: Array
    """By kind of load: what one unit too many adds to `excess`."""
    neighbours: Array
    """By stop: itself, then the closest others."""


class State(NamedTuple):
    stops: Array
    vehicles: Array
    capacities: Array
    routes: Array
    visits: Array
    room: Array
    """These three are by NOW or KEPT, and vehicle. Visits include both depots, and room is as
    the vehicle sets out."""
    rooms: Array
    """Where the fleet collects: by vehicle, visit, kind of load, and HERE, SO_FAR or AHEAD."""
    trips: Array
    """Where the fleet reloads: by vehicle and visit."""
    pool: Array
    keys: Array
    touched: Array
    listed: Array
    """The routes that were just changed, and one empty route of each kind."""
    used: Array
    """The routes that were not empty when the stops were about to be put back."""
    best: Array
    """Each stop's route, place and `reload` in the best feasible routes."""
    control: Array
