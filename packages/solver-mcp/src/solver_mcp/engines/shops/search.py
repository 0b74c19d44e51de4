"""A pool of schedules. Each new one is a tabu search from between two of them."""

from functools import partial

import numpy as np

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.kernel_cache import wait_for
from solver_mcp.engines.pacing import BestLists
from solver_mcp.engines.shops.bounds import bound_of
from solver_mcp.engines.shops.network import Network
from solver_mcp.engines.shops.plans import Plan, Schedule, blend, dispatch, distance, plan_of
from solver_mcp.engines.shops.walker import Walker
from solver_mcp.model.structures import Shop

NAME = "tabu search"

_SHARE_FOR_FOUNDERS = 0.1
_FEWEST, _MOST = 3, 30
_NOISE = 1.0
_THRIFTS = 6, 0, 2, 14
"""Much suits a shop with a few full machines among many, and little a shop that is full."""
_INHERITED = 0.8
_SPACING = 0.3
"""How close two schedules may be at first, as a share of the founders' distance."""


def run(shop: Shop, search: SearchContext) -> None:
    """Reports a first schedule even while the kernel is being compiled. Ends at `lower_bound`."""
    network, random = Network(shop), np.random.default_rng(search.seed)
    if not network.allowed.any(axis=1).all():
        return
    with BestLists(NAME, search, *shop.durations.shape) as best:
        first, bound = dispatch(network, random, 0, _THRIFTS[0]), bound_of(network)
        best.offer(first.makespan, partial(first.plan.lists, shop.durations.shape[1]))
        if best.cost > bound and wait_for("shops", search.seconds_left):
            _Pool(network, bound, search, best, random).evolve(first.plan)


def load_kernel() -> None:
    nothing = np.zeros((1, 1), np.int64)
    network = Network(Shop(nothing, nothing, np.zeros((0, 3), np.int64)))
    Walker(network, 0, np.random.default_rng(0)).walk()


class _Pool:
    def __init__(
        self,
        network: Network,
        bound: int,
        search: SearchContext,
        best: BestLists,
        random: np.random.Generator,
    ) -> None:
        self._network, self._bound, self._random = network, bound, random
        self._best = best
        self._walker, self._phase = Walker(network, bound, random), search.share()
        self._members: list[Schedule] = []

    def evolve(self, first: Plan) -> None:
        members, random, known = self._members, self._random, self._best.incumbent()
        members.append(
            self._improve(plan_of(self._network, known) if known else first, _THRIFTS[0])
        )
        while self._goes_on() and self._wants_founders():
            thrift = _THRIFTS[len(members) % len(_THRIFTS)]
            members.append(
                self._improve(dispatch(self._network, random, _NOISE, thrift).plan, thrift)
            )
        spacing = _SPACING * np.mean([distance(members[0], each) for each in members])
        while self._goes_on():
            rival, parents = self._best.incumbent(), random.choice(len(members), 2, replace=False)
            one, other = sorted((members[x] for x in parents), key=lambda each: each.makespan)
            thrift = one.thrift if random.random() < _INHERITED else int(random.choice(_THRIFTS))
            if rival and rival not in (known, self._best.lists):
                plan, known = plan_of(self._network, rival), rival
            else:
                plan = blend(one, other, random)
                if distance(one, other) < _FEWEST:
                    plan = dispatch(self._network, random, _NOISE, thrift).plan
            self._admit(self._improve(plan, thrift), spacing * (1 - self._phase.progress()))

    def _goes_on(self) -> bool:
        return self._phase.seconds_left() > 0 and self._best.cost > self._bound

    def _wants_founders(self) -> bool:
        early = self._phase.progress() < _SHARE_FOR_FOUNDERS
        return len(self._members) < (_MOST if early else _FEWEST)

    def _improve(self, plan: Plan, thrift: int) -> Schedule:
        self._walker.load(plan, thrift)
        while self._walker.walk():
            schedule = self._walker.best()
            lists = partial(schedule.plan.lists, self._network.allowed.shape[1])
            self._best.offer(schedule.makespan, lists)
            if not self._goes_on():
                break
        return self._walker.best()

    def _admit(self, child: Schedule, spacing: float) -> None:
        """In place of the worst of those too close to it if it beats them all, or of the worst."""
        members = self._members
        close = [x for x, member in enumerate(members) if distance(child, member) <= spacing]
        if all(child.makespan <= members[x].makespan for x in close):
            worst = max(close or range(len(members)), key=lambda x: members[x].makespan)
            if child.makespan <= members[worst].makespan:
                members[worst] = child
