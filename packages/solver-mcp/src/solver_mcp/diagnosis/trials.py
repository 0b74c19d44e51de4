"""Trying whether some hard rules can be met. Every "yes" is checked by the direct evaluator."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_mcp.engines import cpsat
from solver_mcp.engines.context import Found, SearchContext
from solver_mcp.engines.shortages import Shortage, find_shortage
from solver_mcp.grounding import Grounding, ground
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.restriction import restricted
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.score import Scoring, score
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget, Portfolio
from solver_mcp.spec import Problem

_SHARE_FOR_ONE_TRIAL = 0.5
_SHARE_FOR_POLISH = 0.1
_LEAST_SECONDS = 0.15


class Trial(NamedTuple):
    """With neither a witness nor a refutation, time ran out."""

    witness: Sequence[Placement] | None = None
    refuted: bool = False

    @property
    def is_open(self) -> bool:
        return self.witness is None and not self.refuted


class Trials:
    def __init__(self, problem: Problem, grounding: Grounding, budget: Budget) -> None:
        self.problem = problem
        self.grounding = grounding
        self._budget = budget
        self._deadline = budget.deadline
        self._near: Sequence[int] = ()
        """The least bad assignment, from which each trial starts."""
        self.core: Sequence[int] = ()
        """A few entities that cannot all be served, where the whole is too large to refute."""
        self.part: Collection[int] = ()
        """Entities that cannot be served even with all the help that the others could give."""
        self.is_short = False
        """Whether counting alone refutes that part."""
        self._patience = max(1, _SHARE_FOR_POLISH * (budget.deadline - time.monotonic()))

    def allot(self, share: float) -> None:
        """Let the coming trials take this share of the time that is left."""
        now = time.monotonic()
        self._deadline = now + share * (self._budget.deadline - now)

    def seconds_left(self) -> float:
        return max(0, self._deadline - time.monotonic())

    def search(self, incumbent: Incumbent, seconds_once_refuted: float) -> None:
        budget = replace(
            self._budget, deadline=self._deadline, seconds_once_refuted=seconds_once_refuted
        )
        start = dict(enumerate(self._near))
        Portfolio(incumbent, budget, lambda: None).run(self._ground(incumbent.problem.rules), start)
        self._near = incumbent.choice

    def best_of(
        self, problem: Problem, near: Sequence[Placement], share: float, *, must_cost: bool = False
    ) -> Scoring | None:
        """A feasible answer to a variant of the spec. With `must_cost`, none has a MEDIUM of 0."""
        if (seconds := min(self._patience, share * self.seconds_left())) < _LEAST_SECONDS / 2:
            return None
        is_same = problem.data is self.problem.data
        grounding = self._ground(problem.rules) if is_same else ground(problem)
        part = self.part if len(problem.entity_index) == len(self.problem.entity_index) else ()
        if grounding.impossible or self._try_part(grounding.model, part, part).refuted:
            return None
        start = dict(enumerate(problem.choice_of(near)))
        for name in problem.entity_index.keys() - self.problem.entity_index.keys():
            del start[problem.entity_index[name]]
        incumbent = Incumbent(problem, start)
        if must_cost:  # which only ends the search sooner: nothing is claimed from it
            units = [each.unit for each in grounding.model.on(Level.MEDIUM)]
            incumbent.raise_bound(Level.MEDIUM, min(units, default=0), if_feasible=True)
        end = min(self._budget.deadline, time.monotonic() + max(seconds, 2 * _LEAST_SECONDS))
        budget = replace(self._budget, deadline=end, seconds_once_refuted=0)
        Portfolio(incumbent, budget, lambda: None).run(grounding, start)
        return incumbent.best if incumbent.is_feasible else None

    def try_part(
        self, rules: Sequence[Rule], part: Collection[int], needed: Collection[int] | None = None
    ) -> Trial:
        """Quick, but only a refutation says anything of the whole: its witness is empty."""
        return self._try_part(self._ground(rules).model, part, part if needed is None else needed)

    def shortage(self, rules: Sequence[Rule], needed: Collection[int]) -> Shortage | None:
        return find_shortage(self._ground(rules).model, self._optional(needed))

    def _try_part(self, model: Model, part: Collection[int], needed: Collection[int]) -> Trial:
        if not part or not self.seconds_left():
            return Trial()
        if self.is_short:  # then a part is too large for a search to be quick
            return Trial(refuted=bool(find_shortage(model, self._optional(needed))))
        inside, end = ~self._optional(part), time.monotonic() + self._patience
        cores, memory = self._budget.cores, self._budget.memory_bytes
        search = SearchContext(min(end, self._end_of_trial()), cores, memory, 0, lambda _: None)
        answer = cpsat.decide(
            restricted(model, inside), search, self._optional(needed)[inside], None
        )
        return Trial(()) if isinstance(answer, Found) else Trial(refuted=answer is not None)

    def try_rules(self, rules: Sequence[Rule]) -> Trial:
        if self.seconds_left() < _LEAST_SECONDS:
            return Trial()
        grounding = self._ground(rules)
        if grounding.impossible or self.try_part(rules, self.part).refuted:
            return Trial(refuted=True)
        if self.core and self.try_entities(rules, self.core).refuted:
            return Trial(refuted=True)
        start = dict(enumerate(self._near))
        incumbent = Incumbent(self.with_rules(rules), start)
        if not incumbent.is_feasible:
            budget = replace(self._budget, deadline=self._end_of_trial(), seconds_once_refuted=0)
            Portfolio(incumbent, budget, lambda: None).run(grounding, start)
        return (
            Trial(incumbent.best.placements)
            if incumbent.is_feasible
            else Trial(refuted=bool(incumbent.refuted_by))
        )

    def try_entities(self, rules: Sequence[Rule], needed: Collection[int]) -> Trial:
        """The other entities may take part or not, as suits the rules. Pinned ones always do."""
        optional = self._optional(needed)
        if any(not optional[each].any() for each in self._ground(rules).culprits.values()):
            return Trial(refuted=True)
        if not self.seconds_left():
            return Trial()
        nearby = list(self._near)
        for entity in np.flatnonzero(optional).tolist():
            nearby[entity] = len(self.problem.data.values)
        if (witness := self._checked(rules, needed, nearby)) is not None:
            return Trial(witness)
        if self.try_part(rules, self.part, needed).refuted:
            return Trial(refuted=True)
        return self.ask_cpsat(rules, needed)

    def ask_cpsat(self, rules: Sequence[Rule], needed: Collection[int]) -> Trial:
        cores, memory = self._budget.cores, self._budget.memory_bytes
        search = SearchContext(self._end_of_trial(), cores, memory, 0, lambda _: None)
        answer = cpsat.decide(self._ground(rules).model, search, self._optional(needed), self._near)
        if isinstance(answer, Found):
            return Trial(self._checked(rules, needed, answer.choice))
        return Trial(refuted=answer is not None)

    def with_rules(self, rules: Sequence[Rule]) -> Problem:
        return replace(self.problem, rules=list(rules))

    def _optional(self, needed: Collection[int]) -> NDArray[np.bool_]:
        optional = self.problem.data.pin_index < 0
        optional[list(needed)] = False
        return optional

    def _checked(
        self, rules: Sequence[Rule], needed: Collection[int], choice: Sequence[int]
    ) -> list[Placement] | None:
        problem = self.with_rules(rules)  # whose precedences alone make entities wait
        placements, optional = problem.place(choice), self._optional(needed)
        absent = problem.unassigned(placements)
        left_out = [each for each in absent if not optional[problem.entity_index[each["id"]]]]
        if left_out and not problem.data.allow_unassigned:
            return None
        return None if score(problem, placements, left_out).broken else placements

    def _ground(self, rules: Sequence[Rule]) -> Grounding:
        known = set(self.problem.rules)
        kept = self.grounding.only({rule.id for rule in rules if rule in known})
        changed = [rule for rule in rules if rule not in known]
        return kept.joined(ground(self.with_rules(changed))) if changed else kept

    def _end_of_trial(self) -> float:
        seconds = max(2 * _LEAST_SECONDS, self.seconds_left() * _SHARE_FOR_ONE_TRIAL)
        return min(self._deadline, time.monotonic() + seconds)
