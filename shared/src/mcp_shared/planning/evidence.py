"""The judge of searches' claims: every plan is replayed, and only what stands up is kept."""

from dataclasses import dataclass, field
from typing import NamedTuple, assert_never

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.pddl import Number, Replay, Task, read_engine_plan, replay
from mcp_shared.planning.claims import Claim, Found, GaveUp, LowerBound, NoPlan

EXACT = "enumeration"
"""The engine's name under which our own exact search reports."""

_SHARED_REPLAY = Finding.note(
    "shared_replay",
    "Our own exact search found this plan. It applies actions with the same code as the replay, "
    "so `verified` here does not mean that independent code agrees.",
    "For an independent check, give the plan to an outside validator such as VAL.",
)


class Source(NamedTuple):
    """Two searches of one engine share its faults, so they never confirm each other."""

    engine: str
    name: str


@dataclass
class Evidence:
    task: Task
    best: Replay | None = None
    finder: Source | None = None
    lower_bounds: dict[Source, Number] = field(default_factory=dict)
    denials: dict[Source, NoPlan] = field(default_factory=dict)
    gave_up: dict[Source, GaveUp] = field(default_factory=dict)
    rejected: dict[Source, str] = field(default_factory=dict)
    """Why a plan failed its replay."""
    doubt: str = ""
    """Why the latest proof that did not count was doubted."""

    def add(self, source: Source, claim: Claim) -> None:
        match claim:
            case Found():
                self.doubt = claim.doubt or self.doubt
                self._replay(source, claim)
            case LowerBound():
                self.lower_bounds[source] = claim.cost
            case NoPlan():
                self.doubt = claim.doubt or self.doubt
                self.denials[source] = claim
            case GaveUp():
                self.gave_up[source] = claim
            case _:
                assert_never(claim)

    @property
    def outcome(self) -> Outcome:
        if self.best is None:
            is_proved = any(not denial.doubt for denial in self.denials.values())
            return Outcome.UNSOLVABLE if is_proved else Outcome.UNKNOWN
        faulty = {source.engine for source in self.refuted}
        bounds = [cost for source, cost in self.lower_bounds.items() if source.engine not in faulty]
        return Outcome.OPTIMAL if self.best.cost in bounds else Outcome.SOLVED

    @property
    def deniers(self) -> dict[str, str]:
        """For each engine that has found no plan, its first search to say so. Proofs lead."""
        names: dict[str, str] = {}
        for source in sorted(self.denials, key=lambda each: bool(self.denials[each].doubt)):
            names.setdefault(source.engine, source.name)
        return names

    @property
    def verified(self) -> bool:
        return bool(self.best) or (self.outcome is Outcome.UNSOLVABLE and len(self.deniers) > 1)

    @property
    def refuted(self) -> list[Source]:
        """The searches that the best plan shows to be wrong. Their engines prove nothing here."""
        if self.best is None:
            return []
        least = self._signed(self.best.cost)
        beaten = (each for each, cost in self.lower_bounds.items() if self._signed(cost) > least)
        return [*self.denials, *beaten]

    @property
    def caveats(self) -> list[Finding]:
        """What a result must say about how far its plan was checked."""
        return [_SHARED_REPLAY] if self.finder and self.finder.engine == EXACT else []

    def _replay(self, source: Source, found: Found) -> None:
        try:
            plan = read_engine_plan(found.plan) if isinstance(found.plan, str) else found.plan
        except InvalidInput as unreadable:
            self.rejected.setdefault(source, unreadable.findings[0].message)
            return
        run = replay(self.task, plan)
        if run.fault and run.fault.code == "undefined_metric":
            raise InvalidInput(*run.findings)
        if run.cost is None:
            self.rejected.setdefault(source, run.findings[0].message)
            return
        if found.claims_best and not found.doubt and found.cost in (None, run.cost):
            self.lower_bounds[source] = run.cost
        if not self.best or self._rank(run, source) < self._rank(self.best, self.finder):
            self.best, self.finder = run, source

    def _rank(self, run: Replay, source: Source | None) -> tuple[Number, bool, Number]:
        """Of two equal plans an engine's is kept, since its replay is an independent check."""
        makespan = max(((step.start or 0) + (step.duration or 0) for step in run.plan), default=0)
        return self._signed(run.cost), bool(source and source.engine == EXACT), makespan

    def _signed(self, cost: Number | None) -> Number:
        metric = self.task.metric
        return (cost or 0) * (-1 if metric and not metric.minimize else 1)
