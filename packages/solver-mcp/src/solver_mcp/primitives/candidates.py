"""How the direct evaluation avoids visiting every entity, or every two, on a large spec.

The lowering has its own way, in `model.tabulation`, so that one slip cannot fool both.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from solver_mcp.expr import ENTITIES, Expression, Slot
from solver_mcp.expr.vector import Integers

_CELLS_AT_ONCE = 2**20


def equivalent_entities(
    entities: Sequence[int], expressions: Iterable[Expression], slot: Slot = Slot.A
) -> list[list[int]]:
    """Classes of entities, or of values, that the expressions cannot tell apart in `slot`."""
    axis = {slot: np.array(entities, np.int64)}
    parts = (part for each in expressions for part in each.parts_over(frozenset(axis)))
    readings = [part.spread(axis).codes.tolist() for part in parts]
    classes = defaultdict(list)
    for entity, *reading in zip(entities, *readings, strict=True):
        classes[tuple(reading)].append(entity)
    return list(classes.values())


def candidate_pairs(
    entities: Sequence[int], tests: Sequence[Expression]
) -> Iterator[tuple[int, Integers]]:
    """Each entity as `a`, with each `b` that the tests do not rule out whatever the values."""
    everyone = np.array(entities, np.int64)
    test = Expression.required_by(tests, ENTITIES)
    classes = equivalent_entities(entities, [test] if test else [])
    step = 1 + _CELLS_AT_ONCE // (1 + len(entities))
    for start in range(0, len(classes), step):
        some = classes[start : start + step]
        axes = {Slot.A: np.array([each[:1] for each in some]), Slot.B: everyone}
        rows = np.broadcast_to(
            test.spread(axes).truths() if test else 1, (len(some), len(entities))
        )
        for members, row in zip(some, rows, strict=True):
            partners = everyone[row != 0]
            yield from ((a, partners[partners != a]) for a in members)


def as_arrays(candidates: Sequence[tuple[int, Integers]]) -> tuple[Integers, Integers]:
    ordered = sorted(candidates, key=lambda each: each[0])
    first = np.repeat(np.array([a for a, _ in ordered], np.int64), [len(b) for _, b in ordered])
    return first, np.concatenate([first[:0], *(b for _, b in ordered)])
