"""From a first tour to the last kick."""

from functools import partial
from itertools import permutations

import numpy as np

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.kernel_cache import ask_for, is_compiled
from solver_mcp.engines.pacing import BestLists, Slices
from solver_mcp.engines.records import new_control
from solver_mcp.engines.routing.iterated_search import iterate
from solver_mcp.engines.tours.graph import Graph, nearest_first, undirected
from solver_mcp.engines.tours.records import CONTROL, DEPTH, State
from solver_mcp.model.structures import NEVER, Fleet, Profile, Tour, Vehicle, Whole

NAME = "single tour"

_FEW_STOPS = 6
_SHARE_UNDIRECTED = 0.15
_HEAT = 0.3
"""The first temperature, as a share of a usual leg."""


def run(tour: Tour, search: SearchContext) -> None:
    """PyVRP stands in while the kernel is being compiled."""
    legs, size = tour.legs, len(tour.legs) - 1
    price = partial(_price, legs)
    with BestLists(NAME, search, size, 1) as best:
        if size <= _FEW_STOPS:
            stops = min(map(list, permutations(range(size))), key=price)
            best.offer(price(stops), lambda: [stops])
            return
        stops = nearest_first(legs)
        best.offer(price(stops), lambda: [stops])
        ask_for("tours")
        iterate(_as_fleet(legs), search.until(lambda: is_compiled("tours")), best)
        if not search.seconds_left():
            return
        stops = min([stops, *(best.lists or []), *(best.incumbent() or [])], key=price)
        graph, exact = undirected(legs)
        if not exact:
            stops = _improve(legs, graph, stops, search.share(_SHARE_UNDIRECTED), best)
            graph = Graph(legs, size, directed=True)
        _improve(legs, graph, stops, search.share(), best)


def load_kernel() -> None:
    from solver_mcp.engines.tours.kernel import advance

    graph = Graph(np.zeros((9, 9), np.int64), 8, directed=True)
    advance(_state(graph, list(range(8)), seed=0), 0)


def _as_fleet(legs: Whole) -> Fleet:
    stops = len(legs) - 1
    never, nothing = np.full(stops, NEVER), np.zeros((stops, 0), np.int64)
    vehicle, shipments = Vehicle(0, stops, stops, 0, NEVER, (), 0), np.zeros((0, 2), np.int64)
    windows = np.zeros_like(never), never
    return Fleet((Profile(legs, legs),), (vehicle,), *windows, nothing, nothing, shipments, never)


def _improve(
    legs: Whole, graph: Graph, stops: list[int], phase: SearchContext, best: BestLists
) -> list[int]:
    from solver_mcp.engines.tours.kernel import advance

    state, slices = _state(graph, stops, phase.seed), Slices()
    control, price = state.control[0], partial(_price, legs)
    usual = graph.legs[state.order, np.roll(state.order, -1)].clip(0)
    heat = _HEAT * usual.clip(max=np.quantile(usual, 0.9, method="lower")).mean()
    heat = heat if heat < NEVER / len(legs) else 0
    while phase.seconds_left():
        control["temperature"], before = heat * (1 - phase.progress()), control["best_cost"]
        slices.run(partial(advance, state))
        if control["best_cost"] < before:
            found = graph.stops_of(state.best[:: control["best_step"]])
            stops = min(stops, found, found[::-1], key=price)
        best.offer(price(stops), [stops].copy)
    return stops


def _state(graph: Graph, stops: list[int], seed: int) -> State:
    random, order = np.random.default_rng(seed), graph.cycle(stops)
    control = new_control(CONTROL, random)
    control["directed"], control["waiting"] = graph.directed, len(order)
    control["step"] = control["kept_step"] = control["best_step"] = 1
    return State(  # Its costs are counted from the first tour's.
        legs=graph.legs,
        candidates=graph.candidates,
        order=order,
        place=np.argsort(order),
        kept=order.copy(),
        best=order.copy(),
        queue=random.permutation(order),
        queued=np.ones(len(order), bool),
        chained=np.zeros(len(order), np.int64),
        flips=np.zeros((3 * DEPTH, 2), np.int64),
        control=control,
    )


def _price(legs: Whole, stops: list[int]) -> int:
    nodes = np.array([-1, *stops, -1])
    return int(legs[nodes[:-1], nodes[1:]].sum()) if stops else 0
