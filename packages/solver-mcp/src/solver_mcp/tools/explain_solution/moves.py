"""Making a caller's moves. In a SEQUENCE, each moved entity takes its best place."""

from collections.abc import Sequence
from itertools import islice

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
    count, is_thorough = len(data.entities), True
    moved = moved[: count * (1 + problem.clock.reloads)] if None in moves.values() else moved
    tries = _PLACEMENTS_SCORED // (count * 4**problem.clock.reloads * max(1, len(targets)))
    for entity, value in targets.items():
        if value != none:
            step = 1 + (len(problem.lists_of(moved)[value]) - 1) // max(1, tries)
            is_thorough &= step == 1 and tries > 0
            # Its old list is the one whose breaks must be placed anew.
            before = [*moved[:entity], choice[entity], *moved[entity + 1 :]]
            options = islice(problem.insertions(before, entity, value, step), None if tries else 1)
            moved = problem.choice_of(min(options, key=lambda x: score(problem, x).penalties))
    return score(problem, problem.place(moved)), is_thorough
