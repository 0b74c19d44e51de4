"""Making a caller's moves. In a SEQUENCE, each moved entity takes its best place."""

from collections.abc import Sequence

from solver_mcp.model.order import as_lists
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem
from solver_mcp.tools.solutions import Given

_PLACEMENTS_SCORED = 300_000
"""In all. Past it, only evenly spaced places are tried."""


def after_moves(problem: Problem, choice: Sequence[int], moves: Given) -> tuple[Scoring, bool]:
    """And whether every place was tried. Pinned entities keep their values."""
    data, none = problem.data, len(problem.data.values)
    targets = {
        problem.entity_index[name]: none if value is None else data.value_index[value]
        for name, value in moves.items()
        if name not in data.pins or value == data.pins[name]["id"]
    }
    moved = [targets.get(entity, code) for entity, code in enumerate(choice)]
    if not problem.clock:
        return score(problem, problem.place(moved)), True
    lists = dict(enumerate(as_lists(moved, none)))
    tries, is_thorough = _PLACEMENTS_SCORED // len(choice) // max(1, len(targets)), True
    for entity, value in targets.items():
        if value != none:
            others = [each for each in lists[value] if each != entity]
            places = range(len(others), -1, -(1 + len(others) // max(1, tries)))
            is_thorough &= len(places) > len(others)
            options = [lists | {value: [*others[:x], entity, *others[x:]]} for x in places]
            if tries:
                lists = min(
                    options, key=lambda each: score(problem, problem.arrange(each)).penalties
                )
    return score(problem, problem.arrange(lists)), is_thorough
