"""Guessing which entities are in conflict, from the least bad assignment."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from solver_mcp.model import Model
from solver_mcp.model.grids import Grid, is_by_placement
from solver_mcp.model.order import Timing
from solver_mcp.primitives.schedule import as_schedule
from solver_mcp.score import Scoring
from solver_mcp.spec import Problem

_SIZES = (1, 8)
_CENTRES = 5


def by_suspicion(problem: Problem, scoring: Scoring, entities: Sequence[int]) -> list[int]:
    """Those in broken matches first, then those nearest to them in the spec."""
    counts = _offenders(problem, scoring)
    centre = next(iter(counts), 0)
    return sorted(entities, key=lambda each: (-counts[each], abs(each - centre)))


def neighbourhoods(problem: Problem, scoring: Scoring, model: Model) -> Iterator[list[int]]:
    """In a SEQUENCE: an offender, and those that need its values at about its earliest time."""
    if not model.order or not isinstance(timing := model.order.timing, Timing):
        return
    starts, opens = np.zeros((2, model.entities))
    for route in as_schedule(scoring.placements).routes:
        for stop in route.stops:
            starts[problem.entity_index[stop["id"]]] = stop.start
    if is_by_placement(timing.earliest):
        opens = Grid(model.entities, model.order.values).by_placement(timing.earliest).min(axis=1)
    for size in _SIZES:
        for centre, _ in _offenders(problem, scoring).most_common(_CENTRES):
            ways_out = (model.lawful & ~model.lawful[centre]).any(axis=1)
            is_other = np.arange(model.entities) != centre
            yield np.lexsort((abs(starts - opens[centre]), ways_out, is_other))[:size].tolist()


def _offenders(problem: Problem, scoring: Scoring) -> Counter[int]:
    matches = (match for scored in scoring.broken for match in scored.matches)
    return Counter(problem.entity_index[x["id"]] for match in matches for x, _ in match.placements)
