"""Racing a task's portfolio until the evidence settles it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Kind, Task, replay
from mcp_shared.pddl.formulas import TOTAL_COST
from mcp_shared.planning.claims import Claim, GaveUp, LowerBound
from mcp_shared.planning.evidence import EXACT, Evidence, Source
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import patterns, portfolio
from pddl_mcp.engines.race import EngineRace, Search

_SECONDS_TO_IMPROVE = {Quality.BALANCED: 2, Quality.OPTIMAL: float("inf")}
_NO_SEARCH = Source("none", "none needed")


@dataclass(frozen=True)
class Resources:
    own_planner: OwnPlanner
    cores: int
    memory_bytes: int


class Planner:
    def __init__(self, task: Task, quality: Quality, resources: Resources) -> None:
        self.evidence = Evidence(task)
        self.race = EngineRace(resources.cores, resources.memory_bytes)
        self._quality, self._resources = quality, resources

    def run(self, deadline: float) -> Iterator[Evidence]:
        """Yield after each better plan; end when the task is settled or time is up."""
        evidence, task = self.evidence, self.evidence.task
        if task.metric is None or task.kind is Kind.CLASSICAL:  # costs are never negative
            start = task.values[TOTAL_COST.ground({})] if task.metric else 0
            evidence.add(_NO_SEARCH, LowerBound(start))
        if (idle := replay(task, ())).valid:
            evidence.best, evidence.finder = idle, _NO_SEARCH
            if evidence.outcome is Outcome.OPTIMAL:
                return
        self.race.until, best = deadline, None
        for search, claim in self._claims():
            self.add(search, claim)
            if evidence.outcome in (Outcome.OPTIMAL, Outcome.UNSOLVABLE):
                self.race.withdraw(lambda each: each.engine == patterns.ENGINE)  # it confirms none
                return
            if evidence.best is not best:
                if self._quality is Quality.FAST:
                    return
                if best is None:
                    until = time.monotonic() + _SECONDS_TO_IMPROVE[self._quality]
                    self.race.until = min(deadline, until)
                    self.race.reshare(lambda each: each.shares.refining)
                best = evidence.best
                yield evidence

    def add(self, search: Search, claim: Claim) -> None:
        best = self.evidence.best
        self.evidence.add(search.source, claim)
        if isinstance(claim, GaveUp):
            print(f"{search.source.name} gave up: {claim.reason}")
        elif self.evidence.best and self.evidence.best is not best:
            print(
                f"{search.source.name} found a plan of cost {float(self.evidence.best.cost or 0):g}"
            )

    def _claims(self) -> Iterator[tuple[Search, Claim]]:
        task, own, cores = self.evidence.task, self._resources.own_planner, self._resources.cores
        searches = portfolio.searches_for(task, self._quality, own, cores)
        self.race.admit(searches)
        has_fallback = any(each.engine == portfolio.REACHABILITY for each in searches)
        for search, claim in self.race.reports():
            yield search, claim
            if has_fallback or self.evidence.best or task.kind is Kind.CLASSICAL:
                continue
            # Z3 proves nothing and may run to the end, so our own methods do not wait for it.
            if all(e is search or e.engine == patterns.ENGINE for e in self.race.contenders):
                has_fallback = True
                self.race.withdraw(lambda each: each.engine == EXACT)
                self.race.admit(portfolio.fallback(task, self._quality))
