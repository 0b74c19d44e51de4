"""A caller's own starts, which need not be multiples of the step, and moves among them."""

from collections.abc import Mapping, Sequence

from solver_mcp.expr.values import Number
from solver_mcp.primitives.activities import as_timetable
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem
from solver_mcp.tools.solutions import Given

_PLACEMENTS_SCORED = 200_000
"""In all. Past it, only the starts nearest to the old one are tried."""


class Plan:
    def __init__(
        self, problem: Problem, choice: Sequence[int], starts: Mapping[str, Number]
    ) -> None:
        assert problem.activities
        self._problem, self._activities = problem, problem.activities
        self._values = dict(zip(problem.entity_index, choice, strict=True))
        self._first = self._activities.at(self._activities.first_step)
        self._starts = dict.fromkeys(problem.entity_index, self._first) | dict(starts)

    def score(self) -> Scoring:
        data = self._problem.data
        rows = zip(data.entities, self._values.values(), self._starts.values(), strict=True)
        placed = ((x, data.values[y], start) for x, y, start in rows if y < len(data.values))
        return score(self._problem, self._activities.timetable(placed))

    def move(self, values: Given, starts: Mapping[str, Number]) -> None:
        """Pinned entities keep their values. One that is given no start takes its best."""
        data = self._problem.data
        for name, value in values.items():
            if name not in data.pins:
                self._values[name] = len(data.values) if value is None else data.value_index[value]
        self._starts |= starts
        free = [name for name, value in values.items() if value is not None and name not in starts]
        for name in free:
            tries = max(1, _PLACEMENTS_SCORED // len(self._starts) // len(free))
            scores = {}
            for start in self._candidates(name)[:tries]:
                self._starts[name] = start
                scores[start] = self.score().penalties
            self._starts[name] = min(scores, key=scores.__getitem__)

    def _candidates(self, name: str) -> list[Number]:
        data, old = self._problem.data, self._starts[name]
        entity, value = (
            data.entities[self._problem.entity_index[name]],
            data.values[self._values[name]],
        )
        table = as_timetable(self.score().placements)
        return [old, *table.starts_to_try(self._activities.mode(entity, value), old)]
