"""The engines for tours, shops and fleets, against brute force and costs worked out here."""

import math
from importlib import import_module
from itertools import count, pairwise, permutations, product

import numpy as np
import pytest

from solver_mcp.engines import routing, shops, tours
from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.pacing import BestLists
from solver_mcp.engines.routing.annealer import Annealer
from solver_mcp.engines.routing.layout import layout_of
from solver_mcp.engines.routing.search import cool
from solver_mcp.model.order import as_lists
from solver_mcp.model.structures import NEVER, Changeovers, Fleet, Profile, Shop, Tour, Vehicle


def search(engine, problem, price, *, glances, goal=-1):
    """The least cost reported. Time passes only when the engine looks at the clock."""
    costs, clock = [math.inf], count()

    match problem:
        case Fleet(vehicles=vehicles):
            values = len(vehicles)
        case _:
            values = problem.durations.shape[1] if isinstance(problem, Shop) else 1

    def report(found):
        [cost] = found.rank
        assert price(problem, as_lists(found.choice, values)) == cost < costs[-1]
        costs.append(cost)

    context = SearchContext(1, 1, 2**31, 7, report, clock=lambda: next(clock) / glances)
    engine.run(problem, context.until(lambda: costs[-1] <= goal))
    kernel = import_module(f"{engine.__name__}.kernel").advance
    assert len(kernel.signatures) <= 1, "It was compiled again for these arrays."
    return costs[-1]


def assert_finds(engine, problem, price, optimum, glances=200):
    patience = {"glances": glances, "goal": optimum} if optimum < NEVER else {"glances": 20}
    assert search(engine, problem, price, **patience) == optimum


def all_lists(entities, values, *, optional=False):
    for homes in product(range(values + optional), repeat=entities):
        members = [[x for x in range(entities) if homes[x] == value] for value in range(values)]
        yield from product(*map(permutations, members))


def distances(random, size):
    points = random.integers(100, size=(size, 2))
    return np.hypot(*(points[:, None] - points).T).round().astype(np.int64)


def tour_cost(tour, lists):
    [stops] = lists
    assert sorted(stops) == list(range(len(tour.legs) - 1))
    cost = sum(tour.legs[leg] for leg in pairwise([-1, *stops, -1])) if stops else 0
    return cost if cost < NEVER else math.inf


def shortest_tour(legs):
    paths = {(1 << stop, stop): legs[-1][stop] for stop in range(len(legs) - 1)}
    for _ in range(len(legs) - 2):
        longer = {}
        for ((seen, last), cost), stop in product(paths.items(), range(len(legs) - 1)):
            if not seen >> stop & 1:
                key = seen | 1 << stop, stop
                longer[key] = min(longer.get(key, math.inf), cost + legs[last][stop])
        paths = longer
    cost = min((cost + legs[last][-1] for (_, last), cost in paths.items()), default=0)
    return cost if cost < NEVER else math.inf


def random_tour(random, stops, kind):
    legs = distances(random, stops + 1)
    if kind == "one-way":
        legs = random.integers(100, size=legs.shape)
    if kind == "ties":
        legs //= 60
    if kind == "service":
        legs += random.integers(50, size=(stops + 1, 1))
    if kind in ("open", "service"):
        legs[:, -1] = 0
    if kind == "forbidden":
        legs[random.random(legs.shape) < 0.4] = NEVER
    return Tour(legs)


TOURS = ["plane", "open", "service", "one-way", "ties", "forbidden"]


@pytest.mark.parametrize("kind", TOURS)
@pytest.mark.parametrize("stops", [0, 1, 2, 6, 7, 8, 11])
def test_a_short_tour_is_the_shortest(kind, stops):
    tour = random_tour(np.random.default_rng(stops), stops, kind)
    assert_finds(tours, tour, tour_cost, shortest_tour(tour.legs.tolist()))


@pytest.mark.parametrize("kind", TOURS)
def test_a_tour_is_improved_before_its_kernel_is_compiled(kind, monkeypatch):
    monkeypatch.setattr("solver_mcp.engines.tours.search.is_compiled", lambda _: False)
    tour = random_tour(np.random.default_rng(0), 9, kind)
    assert_finds(tours, tour, tour_cost, shortest_tour(tour.legs.tolist()), glances=2000)


@pytest.mark.parametrize("directed", [False, True])
def test_a_ring_hidden_among_longer_legs_is_found(directed):
    random = np.random.default_rng(0)
    ring, legs = random.permutation(150), random.integers(10, 1000, size=(150, 150))
    legs[ring, np.roll(ring, 1)] = 10
    legs[ring[::3], np.roll(ring, 2)[::3]] = 9  # Whoever skips a stop pays more to fetch it.
    tour = Tour(legs if directed else np.minimum(legs, legs.T))
    assert search(tours, tour, tour_cost, glances=200, goal=1500) <= 1500


def changeover(shop, machine, *pair):
    if not shop.changeovers:
        return 0
    families = [-1 if each is None else shop.changeovers.families[each] for each in pair]
    return shop.changeovers.times[machine, *families]


def makespan(shop, lists):
    machine = {operation: number for number, each in enumerate(lists) for operation in each}
    assert sorted(x for each in lists for x in each) == list(range(len(shop.durations)))
    waits, ends = shop.precedences.tolist(), {None: 0}
    for number, each in enumerate(lists):
        waits += [(*pair, changeover(shop, number, *pair)) for pair in pairwise([None, *each])]
    while len(ends) <= len(machine):
        blocked = {after for before, after, _ in waits if before not in ends}
        ready = machine.keys() - blocked - ends.keys()
        if not ready:
            return math.inf
        for operation in ready:
            starts = [ends[before] + gap for before, after, gap in waits if after == operation]
            place = operation, machine[operation]
            ends[operation] = max([shop.releases[place], *starts]) + shop.durations[place]
    lasts = {x[-1]: changeover(shop, n, x[-1], None) for n, x in enumerate(lists) if x}
    return max((ends[last] + closing for last, closing in lasts.items()), default=0)


def random_shop(random, operations, machines, *, changes_over):
    shape = operations, machines
    durations = random.integers(1, 20, size=shape) * (random.random(shape) < 0.85)
    barred = random.random(shape) < random.choice([0.3, 1])
    barred[np.arange(operations), random.integers(machines, size=operations)] = False
    names = random.permutation(operations)
    precedences = [
        (names[before], names[after], random.choice([0, 0, 6]))
        for after in range(operations)
        for before in range(after)
        if random.random() < 1.8 / operations
    ]
    releases = random.integers(20, size=shape) * random.integers(2)
    times = random.integers(-5, 25, size=(machines, 5, 5)).clip(0)
    return Shop(
        np.where(barred, NEVER, durations),
        releases,
        np.array(precedences, np.int64).reshape(-1, 3),
        Changeovers(random.integers(4, size=operations), times) if changes_over else None,
    )


@pytest.mark.parametrize("changes_over", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_a_small_shop_gets_its_optimum_and_a_true_bound(seed, changes_over):
    operations, machines = (seed, 2) if seed < 3 else [(6, 1), (6, 2), (5, 3)][seed % 3]
    shop = random_shop(np.random.default_rng(seed), operations, machines, changes_over=changes_over)
    optimum = min(
        makespan(shop, lists)
        for lists in all_lists(operations, machines)
        if all(shop.durations[x, number] < NEVER for number, each in enumerate(lists) for x in each)
    )
    assert shops.lower_bound(shop) <= optimum
    assert_finds(shops, shop, makespan, optimum)


@pytest.mark.parametrize("changes_over", [False, True])
@pytest.mark.parametrize("seed", range(6))
def test_a_larger_shop_never_gets_a_cycle_or_a_wrong_makespan(seed, changes_over):
    shop = random_shop(np.random.default_rng(seed), 60, 2 + seed, changes_over=changes_over)
    assert shops.lower_bound(shop) <= search(shops, shop, makespan, glances=40) < NEVER


def test_the_bound_knows_that_one_machine_does_one_thing_at_a_time():
    durations = np.array([[5, NEVER], [5, NEVER], [NEVER, 2], [NEVER, 2]])
    shop = Shop(durations, np.ones((4, 2), np.int64), np.array([[0, 2, 3], [1, 3, 3]]))
    assert shops.lower_bound(shop) == 1 + 5 + 5 + 3 + 2


def route_cost(fleet, vehicle, stops):
    profile, nodes = (
        fleet.profiles[vehicle.profile],
        [vehicle.first_node, *stops, vehicle.last_node],
    )
    clock, load = vehicle.start, fleet.deliveries[list(stops)].sum(axis=0)
    first_of = {second: first for first, second in fleet.shipments.tolist()}
    fits = all(load <= vehicle.capacities)
    for place, stop in enumerate(stops):
        clock = max(clock + profile.times[nodes[place], stop], fleet.earliest[stop])
        load += fleet.pickups[stop] - fleet.deliveries[stop]
        if stop in first_of:
            fits &= first_of[stop] in stops[:place]
            load -= fleet.pickups[first_of[stop]]
        fits &= clock <= fleet.latest[stop] and all(load <= vehicle.capacities)
    fits &= all(second in stops for second, first in first_of.items() if first in stops)
    fits &= clock + profile.times[nodes[-2], nodes[-1]] <= vehicle.latest_end
    return (
        vehicle.fixed_cost + sum(profile.costs[leg] for leg in pairwise(nodes)) if fits else NEVER
    )


def fleet_cost(fleet, lists):
    served = [stop for stops in lists for stop in stops]
    assert len(served) == len(set(served))
    routes = zip(fleet.vehicles, lists, strict=True)
    cost = sum(route_cost(fleet, vehicle, stops) for vehicle, stops in routes if stops)
    cost += np.delete(fleet.prizes, served).sum()
    return cost if cost < NEVER else math.inf


def random_fleet(random, stops, vehicles, *, collects):
    """Each feature is there or not."""

    def some(share, values, otherwise):
        return np.where(
            random.random(np.shape(values)) < share * random.integers(2), values, otherwise
        )

    def profile():
        costs = distances(random, stops + 2)
        costs += some(1, random.integers(60, size=costs.shape), 0)
        forbidden = some(0.15, np.full(costs.shape, NEVER), 0)
        return Profile(*(np.maximum(x, forbidden) for x in (costs, costs // 2 + 5)))

    def vehicle():
        depots = random.integers(stops, stops + 2, size=2).tolist()
        end, fixed = some(1, random.integers(200, 500), NEVER), some(1, random.integers(90), 0)
        room = (random.integers(5, 11, size=kinds) * (1 + stops // vehicles)).tolist()
        return Vehicle(int(random.integers(2)), *depots, 10, int(end), tuple(room), int(fixed))

    kinds = random.integers(3)
    earliest = some(0.7, random.integers(150, size=stops), 0)
    deliveries, pickups = random.integers(10, size=(2, stops, kinds))
    shipments = random.permutation(stops)[: 2 * random.integers(stops // 2 + 1) * collects].reshape(
        -1, 2
    )
    deliveries[shipments] = pickups[shipments[:, 1]] = 0
    return Fleet(
        profiles=(profile(), profile()),
        vehicles=(vehicle(),) * vehicles
        if random.integers(2)
        else tuple(vehicle() for _ in range(vehicles)),
        earliest=earliest,
        latest=some(0.7, earliest + random.integers(60, 200, size=stops), NEVER),
        deliveries=deliveries,
        pickups=pickups * collects,
        shipments=shipments,
        prizes=some(0.7, random.integers(120, size=stops), NEVER),
    )


@pytest.fixture(params=["compiled", "not yet compiled"])
def glances(request, monkeypatch):
    """Enough for the search that runs: PyVRP does less than the kernel between two glances."""
    if request.param == "compiled":
        return 200
    monkeypatch.setattr("solver_mcp.engines.routing.search.is_compiled", lambda _: False)
    return 2000


@pytest.mark.parametrize("collects", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_a_small_fleet_gets_its_optimum(seed, collects, glances):
    stops, vehicles = min(seed // 2, 5 - seed % 2), 2 + seed % 2
    fleet = random_fleet(np.random.default_rng(seed), stops, vehicles, collects=collects)
    optimum = min(fleet_cost(fleet, x) for x in all_lists(stops, vehicles, optional=True))
    assert_finds(routing, fleet, fleet_cost, optimum, glances)


@pytest.mark.parametrize("collects", [False, True])
@pytest.mark.parametrize("seed", [1, 2, 3, 4, 6])
def test_a_larger_fleet_gets_feasible_routes_at_their_true_cost(seed, collects, glances):
    fleet = random_fleet(np.random.default_rng(seed), 80, 40, collects=collects)
    assert search(routing, fleet, fleet_cost, glances=glances // 20) < NEVER


def test_vehicles_that_cost_most_are_filled_to_the_brim():
    random, stops, vehicles = np.random.default_rng(0), 60, 10
    cuts = np.sort(random.integers(1, 100, size=(vehicles, stops // vehicles - 1)))
    loads = random.permutation(np.diff(cuts, prepend=0, append=100).ravel())[:, None]
    legs, dear = distances(random, stops + 1), 100_000
    fleet = Fleet(
        profiles=(Profile(legs, legs),),
        vehicles=(Vehicle(0, stops, stops, 0, NEVER, (101,), dear),) * 20,
        earliest=np.zeros(stops, np.int64),
        latest=np.full(stops, NEVER),
        deliveries=loads,
        pickups=0 * loads,
        shipments=np.zeros((0, 2), np.int64),
        prizes=np.full(stops, NEVER),
    )
    goal = (vehicles + 1) * dear - 1
    assert search(routing, fleet, fleet_cost, glances=400, goal=goal) <= goal


def test_an_incumbent_that_serves_nobody_does_not_cool_the_search():
    """It is reported first, and whether it has been checked by the start is a matter of luck."""
    one, legs = np.zeros(1, np.int64), np.zeros((2, 2), np.int64)
    vehicles, loads = (Vehicle(0, 1, 1, 0, NEVER, (0,), 0),), legs[:1, :1]
    fleet = Fleet((Profile(legs, legs),), vehicles, one, one, loads, loads, legs[:0], one + 5)

    def schedule(known):
        steps, clock = [], count()

        class Watched(Annealer):
            def anneal(self, temperature):
                steps.append((temperature, float(self._control["greed"])))
                return super().anneal(temperature)

        context = SearchContext(1, 1, 2**31, 7, lambda _: None, clock=lambda: next(clock) / 20)
        best = BestLists("", context, 1, 1)
        cool(fleet, Watched(fleet, layout_of(fleet), 0), known, context, best, patience=1)
        return steps

    assert schedule([[]]) == schedule(None)
    assert schedule([[]])[0][1] > 1
