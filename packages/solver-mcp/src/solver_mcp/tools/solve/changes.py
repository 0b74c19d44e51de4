"""How an answer differs from `initial`."""

from collections.abc import Mapping

from solver_mcp.inputs import Solution
from solver_mcp.results import Change, Points
from solver_mcp.results.scores import points, schedule_of
from solver_mcp.score import score
from solver_mcp.spec import Problem
from solver_mcp.tools.solutions import assignments_of, starts_of
from solver_mcp.tools.solve.schema import SolveResult


class Baseline:
    def __init__(self, problem: Problem, initial: Solution, start: Mapping[int, int]) -> None:
        given = assignments_of(problem, initial, "initial")
        if initial.sequences is not None:  # one that is in no list is lacking, not unassigned
            given = {name: value for name, value in given.items() if value is not None}
        self._values = {**initial.assignments, **given}
        self._starts: Mapping[str, Points]
        if problem.activities:
            starts = starts_of(problem, initial.starts, "initial")
            self._starts = {name: points(-start) for name, start in starts.items()}
        else:
            self._starts = {x: y for x, y in initial.starts.items() if not isinstance(y, str)}
        if initial.sequences is not None and not self._starts and problem.clock:
            none = len(problem.data.values)
            entities = enumerate(problem.data.entities)
            choice = [start.get(x, none) if each["id"] in given else none for x, each in entities]
            rest = [start[index] for index in sorted(start) if index >= len(choice)]
            schedule = schedule_of(score(problem, problem.place(choice + rest))) or {}
            self._starts = {name: span.start for name, span in schedule.items()}

    def changes(self, result: SolveResult) -> dict[str, Change]:
        starts, changes = {x: span.start for x, span in (result.schedule or {}).items()}, {}
        for name, value in result.assignments.items():
            old, began, begins = self._values.get(name), self._starts.get(name), starts.get(name)
            is_shifted = None not in (began, begins) and began != begins
            if name not in self._values or old != value or is_shifted:
                times = {"fromStart": began, "toStart": begins}
                changes[name] = Change.model_validate({"from": old, "to": value, **times})
        return changes
