"""Judging a race: every plan is replayed, and only what stands up is kept."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.pddl import Kind, Number, Replay, Task, read_engine_plan, replay
from mcp_shared.pddl.formulas import TOTAL_COST
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import portfolio
from pddl_mcp.engines.entrant import Entrant, Found, GaveUp, NoneCheaper, NoPlan
from pddl_mcp.engines.race import EngineRace

_SECONDS_TO_IMPROVE = {Quality.BALANCED: 2, Quality.OPTIMAL: float("inf")}


@dataclass(frozen=True)
class Means:
    own_planner: OwnPlanner
    cores: int
    memory_bytes: int


@dataclass
class Standing:
    task: Task
    best: Replay | None = None
    engine: str | None = None
    floors: dict[str, Number] = field(default_factory=dict)
    """For each search, the cost that it has shown no plan to be under."""
    deniers: dict[str, str] = field(default_factory=dict)
    """For each engine that has proved that there is no plan, the search that did."""
    retirements: dict[str, GaveUp] = field(default_factory=dict)
    rejections: dict[str, Finding] = field(default_factory=dict)

    @property
    def outcome(self) -> Outcome:
        if self.best is None:
            return Outcome.UNSOLVABLE if self.deniers else Outcome.UNKNOWN
        # A floor above a checked plan's cost is refuted, and proves nothing.
        return Outcome.OPTIMAL if self.best.cost in self.floors.values() else Outcome.SOLVED

    def hear(self, entrant: Entrant, report: object) -> None:
        match report:
            case Found():
                self._check(str(entrant), report)
            case NoneCheaper(cost=cost):
                self.floors[str(entrant)] = cost
            case NoPlan():
                self.deniers.setdefault(entrant.engine, str(entrant))
            case GaveUp():
                print(f"{entrant} gave up: {report.reason}")
                self.retirements[str(entrant)] = report

    def _check(self, name: str, found: Found) -> None:
        try:
            run = replay(self.task, read_engine_plan(found.plan))
            faults = run.findings
        except InvalidInput as unreadable:
            faults = unreadable.findings
        if faults:
            message = f"A plan from {name} failed our replay and was dropped. {faults[0].message}"
            self.rejections.setdefault(name, Finding.warning("plan_rejected", message))
            return
        assert run.cost is not None
        print(f"{name} found a plan of cost {float(run.cost):g}")
        if found.proved_best:
            self.floors[name] = run.cost
        if self.best is None or self._rank(run) < self._rank(self.best):
            self.best, self.engine = run, name

    def _rank(self, run: Replay) -> tuple[Number, Number]:
        metric, cost = self.task.metric, run.cost or 0
        makespan = max(((step.start or 0) + (step.duration or 0) for step in run.plan), default=0)
        return -cost if metric and not metric.minimize else cost, makespan


class Search:
    def __init__(self, task: Task, quality: Quality, means: Means) -> None:
        self.standing = Standing(task)
        self.race = EngineRace(means.cores, means.memory_bytes)
        self._quality, self._means = quality, means

    def run(self, deadline: float) -> Iterator[Standing]:
        """Yield after each better plan; end when the task is settled or time is up."""
        standing, task = self.standing, self.standing.task
        if task.metric is None or task.kind is Kind.CLASSICAL:
            floor = task.values[TOTAL_COST.ground({})] if task.metric else 0
            standing.floors["costs are never negative"] = floor
        if (idle := replay(task, ())).valid:
            standing.best, standing.engine = idle, "none needed"
            if standing.outcome is Outcome.OPTIMAL:
                return
        means = self._means
        self.race.admit(portfolio.entrants(task, self._quality, means.own_planner, means.cores))
        self.race.until, best = deadline, None
        for entrant, report in self.race.reports():
            standing.hear(entrant, report)
            if standing.outcome in (Outcome.OPTIMAL, Outcome.UNSOLVABLE):
                return
            if standing.best is not best:
                if self._quality is Quality.FAST:
                    return
                if best is None:
                    self.race.until = min(
                        deadline, time.monotonic() + _SECONDS_TO_IMPROVE[self._quality]
                    )
                    self.race.reshare(lambda entrant: entrant.shares.refining)
                best = standing.best
                yield standing


def settle(task: Task, means: Means, deadline: float) -> Standing:
    """Whether a task has any plan."""
    search = Search(task, Quality.FAST, means)
    with search.race:
        for _ in search.run(deadline):
            pass
    return search.standing
