"""PyVRP's local search, iterated. Its own loop is paced for minutes, this one by the clock."""

import math

import numpy as np
import pyvrp.search

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.pacing import BestLists
from solver_mcp.engines.routing.translation import Translation, fits_in_memory
from solver_mcp.model.structures import NEVER, Fleet, Lists

_ROUNDS_PER_REVIEW = 10
_RISE, _FALL = 1.3, 0.85
_LARGEST = 2.0**60
"""PyVRP adds penalties up in 64 bits."""
_HOT, _COLD = 0.3, 0.01
_MOST_PERTURBATIONS = 25


def iterate(fleet: Fleet, search: SearchContext, best: BestLists) -> None:
    if not search.seconds_left() or not fits_in_memory(fleet):
        return
    iterator, phase = _Iterator(fleet, Translation(fleet), search.seed), search.share()
    if known := best.incumbent() or best.lists:
        iterator.load(known)
    while phase.seconds_left():
        iterator.iterate(_HOT * (_COLD / _HOT) ** phase.progress(), best)


class _Iterator:
    def __init__(self, fleet: Fleet, translation: Translation, seed: int) -> None:
        self._translation = translation
        problem = self._problem = translation.problem()
        self._random = np.random.default_rng(seed)
        generator = self._generator = pyvrp.RandomNumberGenerator(int(self._random.integers(2**31)))
        neighbours = pyvrp.search.compute_neighbours(problem, pyvrp.search.NeighbourhoodParams())
        self._search = pyvrp.search.LocalSearch(
            problem,
            generator,
            neighbours,
            pyvrp.search.PerturbationManager(
                pyvrp.search.PerturbationParams(1, _MOST_PERTURBATIONS)
            ),
        )
        for operator in pyvrp.search.OPERATORS:
            if operator.supports(problem):
                self._search.add_operator(operator(problem))
        costs, times = fleet.profiles[0].costs, problem.duration_matrix(0)
        loads = fleet.deliveries + fleet.pickups
        usual = np.array([*loads.mean(axis=0), times.mean()]).clip(1)
        self._penalties = 10 * max(1, costs.sum(where=costs < NEVER) / costs.size) / usual
        """For each kind of load, then for lateness."""
        horizon = max(fleet.earliest.max(), *(each.start for each in fleet.vehicles))
        horizon += max(problem.duration_matrix(x).max() for x in range(problem.num_profiles))
        worst = np.array([*loads.sum(axis=0), 2.0 * horizon]).clip(1) * len(costs)
        self._limits = (
            self._penalties / 1e4,
            np.minimum(2 * translation.ceiling, _LARGEST / worst / len(worst)),
        )
        self._current = pyvrp.Solution(problem, [])

    def load(self, lists: Lists) -> None:
        self._current = self._translation.solution(self._problem, lists)

    def iterate(self, temperature: float, best: BestLists) -> None:
        """Once, at a temperature that is counted in usual legs."""
        *loads, lateness = self._penalties.clip(*self._limits).tolist()
        judge, current = pyvrp.CostEvaluator(loads, lateness, 0), self._current
        whole = not current.num_routes() or not current.is_complete()
        if whole:  # No one optional stop may be worth a route, so none would be opened.
            current = pyvrp.Solution.make_random(self._problem, self._generator)
        candidate = self._search(current, judge, exhaustive=whole)
        best.offer(self._translation.cost(candidate), lambda: self._translation.lists(candidate))
        leg = current.distance() / (1 + self._problem.num_locations)
        allowance = -temperature * leg * math.log(1 - self._random.random())
        if whole or judge.penalised_cost(candidate) <= judge.penalised_cost(current) + allowance:
            self._current = current = candidate
        broken = np.array([*current.excess_load(), current.time_warp()]) > 0
        rise = _RISE if best.lists is None else _RISE ** (1 / _ROUNDS_PER_REVIEW)
        factors = np.where(broken, rise, _FALL ** (1 / _ROUNDS_PER_REVIEW))
        self._penalties = (self._penalties * factors).clip(*self._limits)
