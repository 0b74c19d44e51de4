"""Bounds that hold in every reachable state. Told of them, Z3 has far fewer cases to try."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import inf

from mcp_shared.pddl import Number
from mcp_shared.pddl.formulas import Ground, whole
from pddl_mcp.engines.patterns.operators import Constraint, GroundTask, Operator


def invariants(task: GroundTask) -> dict[Ground, list[Constraint]]:
    """A stock that is only ever drawn on when it has enough stays at 0 or above, for one."""
    found = defaultdict(list)
    for sign in (1, -1):
        floors: dict[Ground, Number | float] = {v: sign * n for v, n in task.start.values.items()}
        for operator in task.operators:
            for value, floor in _floors_after(operator, sign):
                floors[value] = min(floors.get(value, -inf), floor)
        for value, floor in floors.items():
            if not isinstance(floor, float):
                found[value].append(Constraint({(value,): sign, (): -floor}, ">="))
    return dict(found)


def _floors_after(operator: Operator, sign: int) -> Iterator[tuple[Ground, Number | float]]:
    """The least that each value which it may lower, times `sign`, can be afterwards."""
    for target, amount, _ in operator.assignments:
        yield target, -inf if any(amount) else sign * amount.get((), 0)
    falls: dict[Ground, Number | float] = defaultdict(int)
    for target, amount, _ in operator.increments:
        falls[target] += -inf if any(amount) else min(0, sign * amount.get((), 0))
    for target, fall in falls.items():
        if fall:
            guards = (
                whole(Fraction(-need.polynomial.get((), 0), factor))
                for need in operator.needs
                if isinstance(need, Constraint)
                and (factor := sign * need.polynomial.get((target,), 0)) > 0
                and need.polynomial.keys() <= {(), (target,)}
            )
            yield target, max(guards, default=-inf) + fall
