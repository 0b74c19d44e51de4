"""What is known so far: the best re-scored assignment, and what has been proved."""

import time
from collections.abc import Mapping, Sequence

from mcp_shared.contract import Finding, Outcome
from solver_mcp.engines.context import GaveUp
from solver_mcp.expr.values import Number
from solver_mcp.grounding import Grounding
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem

ROUND_ROBIN, UNASSIGNING = "round robin", "unassigning"

_ROUNDS_OF_UNASSIGNING = 20


class Incumbent:
    """The outcome follows from the direct evaluator's score, never from an engine's status."""

    def __init__(self, problem: Problem, start: Mapping[int, int]) -> None:
        self.problem = problem
        self.findings: list[Finding] = list(problem.warnings)
        self.refuted_by: set[str] = set()
        """The methods that have shown that no assignment is feasible."""
        self.searched_by: set[str] = set()
        self.skipped: dict[str, GaveUp] = {}
        self.is_enumerated = False
        """Whether the checker has scored every assignment, which overrules all other claims."""
        self._bounds_of_all: dict[Level, Number] = {Level.HARD: 0}
        self._bounds_of_feasible = dict(self._bounds_of_all)
        self.choice = problem.completed(start)
        started = time.monotonic()
        self.best = score(problem, problem.place(self.choice))
        self.found_by = "initial" if len(start) >= len(self.choice) else ROUND_ROBIN
        self.scoring_seconds = (time.monotonic() - started) / 3  # the first also fills caches
        self._opened = time.monotonic()
        self.history = [(0.0, self.best.penalties)]
        """Each better score, with its second."""

    def enter_grounding(self, grounding: Grounding) -> None:
        self.findings += grounding.warnings
        if grounding.impossible:
            self.refuted_by.add("counting")
        for level in Level:
            if not grounding.model.uses(level):
                self.raise_bound(level, 0)
        if rounded := {f'"{each.rule}"': 0 for each in grounding.model.penalties if each.error}:
            message = f"The search rounded the numbers of {', '.join(rounded)}; the score is exact."
            hint = "For a proof, round them in the spec, as in round(x * 100) / 100."
            self.findings.append(Finding.note("rounded", message, hint))

    def consider(self, placements: Sequence[Placement], engine: str) -> Scoring:
        started = time.monotonic()
        scoring = score(self.problem, placements)
        self.scoring_seconds = time.monotonic() - started
        if scoring.penalties < self.best.penalties and self.problem.admits(placements):
            self.choice = self.problem.choice_of(placements)
            self.best, self.found_by = scoring, engine
            self.history.append((time.monotonic() - self._opened, scoring.penalties))
        return scoring

    def salvage(self, scoring: Scoring, deadline: float) -> None:
        """Routes that would be better but for a rule that their search ignored, less offenders."""
        may_drop = self.problem.clock and self.problem.data.allow_unassigned and self.is_feasible
        if may_drop and scoring.broken and scoring.penalties[1:] < self.best.penalties[1:]:
            started = time.monotonic()
            self.unassign_offenders(deadline, scoring)
            self.scoring_seconds = (time.monotonic() - started) / 2

    def unassign_offenders(self, deadline: float, scoring: Scoring | None = None) -> None:
        """A last resort: leave out one entity of each broken match, again and again; or all."""
        problem, scoring = self.problem, scoring or self.best
        for _ in range(_ROUNDS_OF_UNASSIGNING):
            if not scoring.broken or time.monotonic() + self.scoring_seconds > deadline:
                break
            choice = problem.choice_of(scoring.placements)
            if problem.clock:  # its breaks are placed anew
                del choice[len(problem.data.entities) * (1 + problem.clock.reloads) :]
            for rule, match in ((x.rule, y) for x in scoring.broken for y in x.matches):
                parties = (x["id"] for x, _ in rule.placements_in([match], scoring.placements))
                if name := next((x for x in parties if x not in problem.data.pins), None):
                    choice[problem.entity_index[name]] = len(problem.data.values)
                if time.monotonic() > deadline:
                    break
            scoring = score(problem, problem.place(choice))
        kept = problem.data.pinned if scoring.broken else scoring.placements
        self.consider(problem.place(problem.choice_of(kept)), UNASSIGNING)

    def enter_enumeration(self, least: Sequence[Number], method: str) -> None:
        self._bounds_of_all = dict(zip(Level, least, strict=True))
        self._bounds_of_feasible, self.is_enumerated = dict(self._bounds_of_all), True
        self.refuted_by = self.refuted_by | {method} if least[0] else set()

    def withdraw_proofs(self) -> None:
        self._bounds_of_all, self._bounds_of_feasible = {Level.HARD: 0}, {Level.HARD: 0}
        self.refuted_by = set()
        message = "An engine's proof was contradicted by a checked answer, and is not used."
        self.findings.append(Finding.warning("proof_withdrawn", message, "The score is checked."))

    def raise_bound(self, level: Level, penalty: Number, *, if_feasible: bool = False) -> None:
        if self.is_enumerated:
            return
        for bounds in [self._bounds_of_feasible, *([] if if_feasible else [self._bounds_of_all])]:
            bounds[level] = max(penalty, bounds.get(level, penalty))

    @property
    def _bounds(self) -> dict[Level, Number]:
        return self._bounds_of_feasible if self.is_feasible else self._bounds_of_all

    def is_proved(self, level: Level) -> bool:
        levels, first_open = list(Level), self.open_level
        return first_open is None or levels.index(first_open) > levels.index(level)

    @property
    def is_settled(self) -> bool:
        return self.open_level is None and not self.is_contradicted

    @property
    def is_feasible(self) -> bool:
        return not self.best.broken

    @property
    def open_level(self) -> Level | None:
        """The first level on which the best assignment is not proved best."""
        return next((x for x in Level if self.best.penalty(x) != self._bounds.get(x)), None)

    @property
    def is_contradicted(self) -> bool:
        """Whether the best assignment beats something that was claimed as proved."""
        if self.refuted_by and self.is_feasible:
            return True
        level = self.open_level
        return level in self._bounds and self.best.penalty(level) < self._bounds[level]

    @property
    def outcome(self) -> Outcome:
        if self.is_feasible:
            return Outcome.SOLVED if self.open_level or self.is_contradicted else Outcome.OPTIMAL
        proved = self.refuted_by and not self.is_contradicted
        return Outcome.UNSOLVABLE if proved else Outcome.UNKNOWN

    @property
    def soft_bound(self) -> Number | None:
        """The least soft penalty possible, once the levels above are settled and feasible."""
        settled = self.is_feasible and self.open_level in (Level.SOFT, None)
        return self._bounds.get(Level.SOFT) if settled and not self.is_contradicted else None
