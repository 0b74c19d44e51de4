"""What is known about a task so far, and the verdict that it supports."""

from dataclasses import dataclass
from math import isclose

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.pddl import Number, Plan, Task, read_engine_plan, replay, write_plan
from mcp_shared.pddl.formulas import json_number
from pytyr_mcp.processes import Crash, Limit
from pytyr_mcp.proving import remarks
from pytyr_mcp.proving.job import Effort, Proof
from pytyr_mcp.proving.second_opinion import Opinion
from pytyr_mcp.search.costs import cost_never_falls
from pytyr_mcp.search.engine import Claim
from pytyr_mcp.search.rounding import LARGEST_WHOLE, rounding_may_mislead
from pytyr_mcp.search.status import Status
from pytyr_mcp.search.strategies import Method, Strategy


@dataclass(frozen=True)
class _CheckedPlan:
    steps: Plan
    cost: Number
    strategy: Strategy
    optimal: bool


class Evidence:
    def __init__(self, task: Task, effort: Effort, warnings: list[Finding]) -> None:
        self.task, self.effort = task, effort
        self.seeks_optimum = effort.optimal and cost_never_falls(task)
        self.denial: tuple[Strategy, Claim] | None = None
        self.second_opinion: Opinion | None = None
        self.limit: Status | None = None
        self._rounds = rounding_may_mislead(task)
        self._warnings = warnings
        self._faults: list[Finding] = []
        self._plan: _CheckedPlan | None = None
        self._spent: set[Method] = set()

    @property
    def has_plan(self) -> bool:
        return self._plan is not None

    def weigh(self, strategy: Strategy, claim: Claim | Crash) -> None:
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
        if self.denial or strategy.method in self._spent:
            return True
        if self._plan is None:
            return False
        return self._plan.optimal or not strategy.method.is_optimal

    def proof(self) -> Proof:
        """The verdict that stands if nothing more is learnt."""
        if self._plan:
            proof = self._solved(self._plan)
        elif self.denial and (self.second_opinion or not self._rounds):
            proof = self._unsolvable(*self.denial)
        else:
            proof = Proof(status=self.limit or Status.OUT_OF_TIME)
            proof.findings += [remarks.rounded_denial()] if self.denial else []
        proof.findings += self._faults + self._warnings
        return proof

    def conclude(self) -> Proof:
        """The final verdict. An error is returned, not raised, to replace what was offered."""
        if self.second_opinion and self.second_opinion.solvable:
            findings = [remarks.disagreement(self.second_opinion.reason), *self._warnings]
            return Proof(outcome=Outcome.ERROR, findings=findings)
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
        steps = read_engine_plan(claim.plan)
        run = replay(self.task, steps)
        if run.fault and run.fault.code == "undefined_metric":
            raise InvalidInput(*run.findings)
        if run.fault or run.cost is None:
            self._discard(strategy, f"its plan fails the replay: {run.findings[0].message}")
            return
        if self._plan and run.cost > self._plan.cost:
            if strategy.method.is_optimal:
                self._discard(strategy, "its plan costs more than one already found")
            return
        same_metric = claim.cost is None or isclose(claim.cost, run.cost, abs_tol=1e-9)
        optimal = strategy.method.is_optimal and same_metric
        self._plan = _CheckedPlan(steps, run.cost, strategy, optimal)

    def _discard(self, strategy: Strategy, why: str) -> None:
        self._faults.append(remarks.discarded(strategy, why))

    def _solved(self, plan: _CheckedPlan) -> Proof:
        proved = plan.optimal and not self._rounds and -LARGEST_WHOLE < plan.cost < LARGEST_WHOLE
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
            search=str(plan.strategy),
            plan=write_plan(plan.steps),
            plan_length=len(plan.steps),
            plan_cost=json_number(plan.cost),
        )

    def _unsolvable(self, strategy: Strategy, claim: Claim) -> Proof:
        opinion = self.second_opinion
        return Proof(
            outcome=Outcome.UNSOLVABLE,
            status=claim.status,
            verified=opinion is not None,
            findings=[] if opinion else [remarks.unconfirmed()],
            search=str(strategy),
            reason=opinion.reason if opinion else remarks.engine_reason(claim.status, claim.states),
        )
