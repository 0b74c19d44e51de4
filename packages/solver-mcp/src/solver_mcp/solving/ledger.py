"""What is known so far: the best re-scored assignment, and what has been proved."""

import time
from collections.abc import Sequence

from mcp_shared.contract import Finding, Outcome
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement
from solver_mcp.score import score
from solver_mcp.spec import Problem


class Ledger:
    """The outcome follows from the direct evaluator's score, never from an engine's status."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.findings: list[Finding] = list(problem.warnings)
        self.refuted_by: set[str] = set()
        """The methods that have shown that no assignment is feasible."""
        self._bounds: dict[Level, Number] = {Level.HARD: 0}
        entities, values = len(problem.data.entities), len(problem.data.values)
        self.best = score(problem, problem.place([index % values for index in range(entities)]))
        self.found_by = "round robin"
        self.scoring_seconds = 0.0

    def consider(self, placements: Sequence[Placement], engine: str) -> None:
        started = time.monotonic()
        scoring = score(self.problem, placements)
        self.scoring_seconds = time.monotonic() - started
        if scoring.penalties <= self.best.penalties:
            self.best, self.found_by = scoring, engine

    def raise_bound(self, level: Level, penalty: Number) -> None:
        self._bounds[level] = max(penalty, self._bounds.get(level, penalty))

    @property
    def choice(self) -> list[int]:
        index = {value["id"]: number for number, value in enumerate(self.problem.data.values)}
        chosen = {entity["id"]: index[value["id"]] for entity, value in self.best.placements}
        return [chosen[entity["id"]] for entity in self.problem.data.entities]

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
