"""The cheapest plans that differ in their steps.

Another plan must take some step of each known plan less often. So each known plan splits the
search by the step that is limited, and the branch with the lowest bound goes first.
"""

import time
from collections import Counter
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Kind, Number, Replay, Step, Task, replay
from mcp_shared.pddl.formulas import Fluent
from mcp_shared.planning.evidence import Evidence, Source
from pddl_mcp.compilations.patterns import with_limits
from pddl_mcp.compilations.stability import step_counts
from pddl_mcp.config import Quality
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.questions.redundancy import signed_cost, without_idle_steps

Limits = dict[Step, int]
Bound = Number | float

_SECONDS_TO_IMPROVE_ONE = {Quality.FAST: 0, Quality.BALANCED: 0.3, Quality.OPTIMAL: inf}
_SECONDS_ONCE_ENOUGH = {Quality.FAST: 0, Quality.BALANCED: 2, Quality.OPTIMAL: inf}
_SECONDS_WITHOUT_NEWS = {Quality.FAST: 5, Quality.BALANCED: 10, Quality.OPTIMAL: inf}


class Alternatives:
    def __init__(self, first: Evidence, wanted: int, quality: Quality, oracle: Oracle) -> None:
        self._task = task = first.task
        self.wanted, self._quality, self._oracle = wanted, quality, oracle
        self._has_fixed_costs = task.metric is None or task.kind is Kind.CLASSICAL
        self._known: list[tuple[Counter[Step], Replay]] = []
        self._bounds: list[tuple[Limits, Bound]] = []
        """What searches have proved: no plan within these limits costs less."""
        self._finders: dict[int, Source | None] = {}
        self._unexplored: Bound = -inf
        self._learn({}, first)

    @property
    def plans(self) -> list[Replay]:
        """One that holds all the steps of another and costs no less is not listed."""
        listed: list[tuple[Counter[Step], Replay]] = []
        for steps, run in sorted(self._known, key=lambda k: (signed_cost(k[1]), len(k[1].plan))):
            if not any(earlier <= steps for earlier, _ in listed):
                listed.append((steps, run))
        return [run for _, run in listed[: self.wanted]]

    @property
    def is_proved(self) -> bool:
        """No plan that is left out is cheaper than the last; or, with too few, none is left out."""
        return self._unexplored >= self._last_cost()

    def finder(self, run: Replay) -> Source | None:
        return self._finders[id(run)]

    def search(self) -> Iterator[None]:
        """Yield after each new plan."""
        order = count()
        skipped: Bound = inf
        queue: list[tuple[Bound, int, Limits]] = [(-inf, next(order), {})]
        seen: set[frozenset[tuple[Step, int]]] = set()
        until = self._time_to_stop(inf)
        while queue and queue[0][0] < self._last_cost() and time.monotonic() < until:
            bound, _, limits = heappop(queue)
            if (proved := self._bound(limits)) > bound:
                heappush(queue, (proved, next(order), limits))
                continue
            found = self._cheapest_within(limits)
            if not found or not (
                self._has_fixed_costs or not limits or signed_cost(found) <= bound
            ):
                before = len(self._known)
                found = self._learn(limits, self._solve(limits, until)) or found
                if len(self._known) > before:
                    until = self._time_to_stop(until)
                    yield
            bound = self._bound(limits)
            if not found or not (self._has_fixed_costs or signed_cost(found) <= bound):
                skipped = min(skipped, bound)
            for step, times in step_counts(found.plan).items() if found else ():
                narrower = {**limits, step: times - 1}
                if (key := frozenset(narrower.items())) not in seen:
                    seen.add(key)
                    heappush(queue, (bound, next(order), narrower))
        self._unexplored = min(skipped, queue[0][0] if queue else inf)

    def _time_to_stop(self, so_far: float) -> float:
        now, quality = time.monotonic(), self._quality
        if len(self.plans) < self.wanted:
            return min(self._oracle.until, now + _SECONDS_WITHOUT_NEWS[quality])
        return min(self._oracle.until, so_far, now + _SECONDS_ONCE_ENOUGH[quality])

    def _solve(self, limits: Limits, until: float) -> Evidence:
        """One hard branch must not take the time of the others."""
        most = min(until - time.monotonic(), _SECONDS_WITHOUT_NEWS[self._quality] / 4)
        improving = _SECONDS_TO_IMPROVE_ONE[self._quality]
        return self._oracle.ask(with_limits(self._task, limits), improving=improving, most=most)

    def _learn(self, limits: Limits, evidence: Evidence) -> Replay | None:
        if evidence.outcome is Outcome.UNSOLVABLE:
            self._bounds.append((limits, inf))
        if evidence.best is None or not (run := replay(self._task, evidence.best.plan)).valid:
            return None
        is_best = evidence.outcome is Outcome.OPTIMAL
        if is_best:
            self._bounds.append((limits, signed_cost(run)))
        if not (is_best and _every_step_costs(self._task)):
            run = without_idle_steps(run, self._oracle)
        steps = step_counts(run.plan)
        if not any(s == steps and signed_cost(r) <= signed_cost(run) for s, r in self._known):
            self._known.append((steps, run))
            self._finders[id(run)] = evidence.finder
        return run

    def _bound(self, limits: Limits) -> Bound:
        implied = (
            bound
            for wider, bound in self._bounds
            if all(limits.get(step, inf) <= most for step, most in wider.items())
        )
        return max(implied, default=-inf)

    def _cheapest_within(self, limits: Limits) -> Replay | None:
        fitting = (r for s, r in self._known if all(s[step] <= n for step, n in limits.items()))
        return min(fitting, key=signed_cost, default=None)

    def _last_cost(self) -> Bound:
        plans = self.plans
        return signed_cost(plans[-1]) if len(plans) == self.wanted else inf


def _every_step_costs(task: Task) -> bool:
    """Then a cheapest plan has no step that it can do without."""
    free = {name for (name, _), value in task.values.items() if value == 0}
    amounts = [[update.amount for update in each.updates] for each in task.actions.values()]
    return task.metric is None or (
        task.kind is Kind.CLASSICAL
        and all(
            own and (own[0].function not in free if isinstance(own[0], Fluent) else own[0] != 0)
            for own in amounts
        )
    )
