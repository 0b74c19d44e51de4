"""What is known about a task so far, and the verdict that it supports."""

from dataclasses import dataclass
from math import isclose

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.pddl import Number, Plan, Task, replay, write_plan
from mcp_shared.pddl.costs import cost_never_falls, shortest_is_cheapest
from mcp_shared.pddl.formulas import json_number
from mcp_shared.pddl.rounding import rounding_may_mislead
from mcp_shared.processes import Crash, Limit
from pytyr_mcp.proving import remarks
from pytyr_mcp.proving.job import Effort, Proof
from pytyr_mcp.proving.second_opinion import EXACT_METHOD, Opinion
from pytyr_mcp.search.engine import PRECISION, Claim
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import Method, Strategy


@dataclass(frozen=True)
class _CheckedPlan:
    steps: Plan
    cost: Number
    search: str
    optimal: bool


class Evidence:
    def __init__(self, task: Task, effort: Effort, warnings: list[Finding]) -> None:
        self.task, self.effort = task, effort
        self.seeks_optimum = effort.optimal and cost_never_falls(task)
        self.denial: tuple[Strategy, Claim] | None = None
        self.limit: Status | None = None
        self._ended: set[Strategy] = set()
        self._rounds = rounding_may_mislead(task, PRECISION)
        self._warnings = warnings
        self._faults: list[Finding] = []
        self._plan: _CheckedPlan | None = None
        self._exact_denial: Opinion | None = None
        self._spent: set[Method] = set()

    @property
    def has_plan(self) -> bool:
        return self._plan is not None

    @property
    def needs_second_opinion(self) -> bool:
        """On a denial, or because rounding has spoilt what every search found."""
        return not self._plan and bool(self.denial or (self._rounds and self.limit is None))

    def hear(self, opinion: Opinion | None) -> None:
        """The opinion is exact, so a plan of its own overrules pytyr."""
        if opinion is None or opinion.plan is None:
            self._exact_denial = opinion
            return
        if self.denial:
            self._discard(self.denial[0], "it denies a plan that exact arithmetic finds")
            self.denial = None
        if (cost := self._replay(EXACT_METHOD, opinion.plan)) is not None:
            optimal = self.seeks_optimum and shortest_is_cheapest(self.task)
            self._plan = _CheckedPlan(opinion.plan, cost, EXACT_METHOD, optimal)

    def weigh(self, strategy: Strategy, claim: Claim | Crash) -> None:
        self._ended.add(strategy)
        if isinstance(claim, Crash) and claim.limit is Limit.MEMORY:
            self.limit = Status.OUT_OF_MEMORY
        elif isinstance(claim, Crash):
            self._discard(strategy, f"it failed: {claim.cause}")
        elif claim.status is Status.SOLVED:
            self._check_plan(strategy, claim)
        elif claim.status is Status.GAVE_UP:
            return
        elif not claim.status.denies_a_plan:
            self.limit = claim.status
            self._spent.add(strategy.method)
        elif self._plan:
            self._discard(strategy, "it denies a plan, although one has passed its replay")
        else:
            self.denial = strategy, claim

    def has_no_use_for(self, strategy: Strategy) -> bool:
        """A method that ran out of states would do so again, lifted or grounded."""
        if self.denial or strategy in self._ended or strategy.method in self._spent:
            return True
        if self._plan is None:
            return False
        return self._plan.optimal or not strategy.method.is_optimal

    def proof(self) -> Proof:
        """The verdict that stands if nothing more is learnt."""
        if self._plan:
            proof = self._solved(self._plan)
        elif self.denial and (self._exact_denial or not self._rounds):
            proof = self._unsolvable(*self.denial)
        elif self._exact_denial:
            proof = _denied_by_one_method(self._exact_denial)
        else:
            proof = Proof(status=self.limit or Status.OUT_OF_TIME)
            proof.findings += [remarks.rounded_denial()] if self.denial else []
        proof.findings += self._faults + self._warnings
        return proof

    def conclude(self) -> Proof:
        """The final verdict. An error is returned, not raised, to replace what was offered."""
        proof = self.proof()
        if proof.outcome is Outcome.UNKNOWN:
            if self.limit is None:
                findings = [remarks.no_search_left(), *proof.findings]
                return Proof(outcome=Outcome.ERROR, findings=findings)
            proof.findings.insert(0, remarks.limit_reached(self.limit, self.effort.max_states))
        elif proof.outcome is Outcome.SOLVED and self.seeks_optimum and self.limit:
            proof.findings.insert(1, remarks.limit_reached(self.limit, self.effort.max_states))
        return proof

    def _check_plan(self, strategy: Strategy, claim: Claim) -> None:
        if (cost := self._replay(strategy, claim.plan)) is None:
            return
        if self._plan and cost > self._plan.cost:
            if strategy.method.is_optimal:
                self._discard(strategy, "its plan costs more than one already found")
            return
        same_metric = claim.cost is None or isclose(claim.cost, cost, abs_tol=1e-9)
        optimal = strategy.method.is_optimal and same_metric
        self._plan = _CheckedPlan(claim.plan, cost, str(strategy), optimal)

    def _replay(self, search: Strategy | str, steps: Plan) -> Number | None:
        """The plan's cost, if it is valid."""
        run = replay(self.task, steps)
        if run.fault and run.fault.code == "undefined_metric":
            raise InvalidInput(*run.findings)
        if run.fault or run.cost is None:
            self._discard(search, f"its plan fails the replay: {run.findings[0].message}")
            return None
        return run.cost

    def _discard(self, search: Strategy | str, why: str) -> None:
        self._faults.append(remarks.discarded(str(search), why))

    def _may_misjudge(self, cost: Number) -> bool:
        too_large = not -PRECISION.largest_whole < cost < PRECISION.largest_whole
        return too_large or rounding_may_mislead(self.task, PRECISION, about_cost=True)

    def _solved(self, plan: _CheckedPlan) -> Proof:
        proved = plan.optimal and (plan.search == EXACT_METHOD or not self._may_misjudge(plan.cost))
        doubt = (
            remarks.rounded_optimum()
            if plan.optimal
            else remarks.not_proved_optimal(self.seeks_optimum)
        )
        return Proof(
            outcome=Outcome.OPTIMAL if proved else Outcome.SOLVED,
            status=Status.SOLVED,
            verified=True,
            findings=[doubt] if self.effort.optimal and not proved else [],
            search=plan.search,
            plan=write_plan(plan.steps),
            plan_length=len(plan.steps),
            plan_cost=json_number(plan.cost),
        )

    def _unsolvable(self, strategy: Strategy, claim: Claim) -> Proof:
        opinion = self._exact_denial
        return Proof(
            outcome=Outcome.UNSOLVABLE,
            status=claim.status,
            verified=opinion is not None,
            findings=[] if opinion else [remarks.unconfirmed()],
            search=str(strategy),
            reason=opinion.reason if opinion else remarks.engine_reason(claim.status, claim.states),
        )


def _denied_by_one_method(opinion: Opinion) -> Proof:
    return Proof(
        outcome=Outcome.UNSOLVABLE,
        status=Status.EXHAUSTED,
        findings=[remarks.unseconded()],
        search=EXACT_METHOD,
        reason=opinion.reason,
    )
