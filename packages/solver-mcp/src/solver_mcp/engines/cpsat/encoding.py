"""The whole model in CP-SAT's terms, with one objective for each level."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from ortools.sat.python.cp_model import LinearExpr

from solver_mcp.engines.cpsat import groups, pairs
from solver_mcp.engines.cpsat.canvas import Canvas, Sum
from solver_mcp.engines.interface import Search
from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Costs, Model, Pairs, SquaredSums, Term
from solver_mcp.model.scaling import common_unit

_EXACT_IN_A_DOUBLE = 2**53


@dataclass(frozen=True)
class Objective:
    """The level's true penalty is `unit` times `expression`, give or take `error`."""

    level: Level
    expression: LinearExpr
    unit: Fraction
    error: Fraction


class Encoding:
    """A `strict` encoding admits feasible assignments only; the other kind admits them all."""

    def __init__(self, model: Model, search: Search, *, strict: bool) -> None:
        self._model = model
        forbidden = [penalty.term for penalty in model.on(Level.HARD)] if strict else []
        allowed = np.ones((model.entities, model.values), bool)
        for term in forbidden:
            if isinstance(term, Costs):
                allowed &= term.table == 0
        self.canvas = Canvas(allowed, search)
        for term in forbidden:
            _forbid(term, self.canvas)
        self.levels = [
            level for level in Level if model.on(level) and not (strict and level is Level.HARD)
        ]

    def objective(self, level: Level) -> Objective:
        """Adds the level's terms, so that no search is slowed by levels below its own."""
        penalties = self._model.on(level)
        sums = [_charge(penalty.term, self.canvas) for penalty in penalties]
        parts = list(zip((penalty.unit for penalty in penalties), sums, strict=True))
        finest = sum(size * max(1, part.reach) for size, part in parts) / _EXACT_IN_A_DOUBLE
        unit = common_unit([size for size, _ in parts], _EXACT_IN_A_DOUBLE) or Fraction(0)
        unit = max(unit, Fraction(finest))
        expression = LinearExpr.sum(
            [round(size / unit) * part.expression() for size, part in parts]
        )
        lost = sum(abs(round(size / unit) * unit - size) * part.reach for size, part in parts)
        return Objective(level, expression, unit, self._model.error(level) + lost)


def size(model: Model, *, strict: bool) -> int:
    """About how many literals an encoding holds."""
    total = 4 * model.entities * model.values
    for penalty in model.penalties:
        match penalty.term:
            case Costs(table=table):
                total += int(np.count_nonzero(table))
            case Pairs() as term:
                total += pairs.size(term, strict and penalty.level is Level.HARD)
            case term:
                total += len(term.groups.entity)
    return total


def _forbid(term: Term, canvas: Canvas) -> None:
    match term:
        case Costs():
            pass  # the canvas has no literal for a placement that costs
        case Pairs():
            pairs.forbid(term, canvas)
        case BoundedSums():
            groups.keep_within(term, canvas)
        case Clashes():
            groups.keep_apart(term, canvas)
        case SquaredSums():
            canvas.cp.add(groups.charge_squares(term, canvas).expression() <= 0)


def _charge(term: Term, canvas: Canvas) -> Sum:
    match term:
        case Costs():
            return _charge_costs(term, canvas)
        case Pairs():
            return pairs.charge(term, canvas)
        case BoundedSums():
            return groups.charge_excess(term, canvas)
        case Clashes():
            return groups.charge_clashes(term, canvas)
        case SquaredSums():
            return groups.charge_squares(term, canvas)


def _charge_costs(term: Costs, canvas: Canvas) -> Sum:
    total = Sum()
    for literals, costs in zip(canvas.on, term.table.tolist(), strict=True):
        for value, literal in literals.items():
            if costs[value]:
                total.add(literal, costs[value])
    return total
