"""The whole model in CP-SAT's terms, with one objective for each level."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, assert_never

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import FEASIBLE, OPTIMAL, CpModel, LinearExpr

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.cpsat import groups, pairs, stretches
from solver_mcp.engines.cpsat.order import OrderEncoding, order_size, tuning_for
from solver_mcp.engines.cpsat.parameters import new_solver
from solver_mcp.engines.cpsat.project import ProjectEncoding, project_size, project_tuning
from solver_mcp.engines.cpsat.symmetry import Symmetry
from solver_mcp.engines.cpsat.variables import Sum, Variables
from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
    Term,
)
from solver_mcp.model.order import as_lists
from solver_mcp.model.scaling import common_unit

_EXACT_IN_A_DOUBLE = 2**53
_BYTES_PER_LITERAL = 1000
_LITERALS_PER_SECOND = 300_000
_SHARE_FOR_A_HINT = 0.1


@dataclass(frozen=True)
class Objective:
    """The level's true penalty is `unit` times `expression`, give or take `error`."""

    level: Level
    expression: LinearExpr
    unit: Fraction
    error: Fraction


class _Part(NamedTuple):
    unit: Fraction
    steps: LinearExpr
    reach: int


class Encoding:
    """A `strict` encoding admits feasible assignments only; the other kind admits them all.

    A model with an order has only a strict one, and may raise Unencodable.
    """

    def __init__(
        self,
        model: Model,
        search: SearchContext,
        *,
        strict: bool,
        optional: NDArray[np.bool_] | None = None,
    ) -> None:
        self._model, self._search = model, search
        self.strict = strict
        self.size = size(model, strict=strict)
        self._symmetry = Symmetry(model)
        allowed = self._symmetry.narrow(model.lawful if strict else model.allowed)
        absent = np.zeros(model.entities, bool) if optional is None else optional
        self.variables = Variables(allowed, absent, search)
        if any(isinstance(penalty.term, Openings) for penalty in model.penalties):
            self.variables.capacities = {value: [] for value in range(model.values)}
        forbidden = [penalty.term for penalty in model.on(Level.HARD)] if strict else []
        for term in forbidden:
            _forbid(term, self.variables)
        self._order = model.order and OrderEncoding(self.variables, model.order, forbidden)
        self.parameters = tuning_for(model.order).parameters if model.order else None
        """For a lone worker, where the right ones are known to beat a few that take turns."""
        self._project = model.project and ProjectEncoding(self.variables, model, search)
        if model.project:
            self.parameters = project_tuning(model).parameters
        self.levels = [x for x in Level if model.uses(x) and not (strict and x is Level.HARD)]

    def read(self, solution: Sequence[int]) -> list[int]:
        return (self._order or self._project or self.variables).read(solution)

    def hint(self, choice: Sequence[int]) -> None:
        if self._project:
            self._hint_values(choice[: self._model.entities])
            self._project.hint(choice)
            return self._complete_hint(self.variables.cp.clone())
        if not (self._order and self._model.order):
            return self._hint_values(self._symmetry.relabel(choice))
        base, choice = self._model.order.values + 1, choice[: self._model.entities]
        self._hint_values(values := self._symmetry.relabel([code % base for code in choice]))
        codes = [code - code % base + value for code, value in zip(choice, values, strict=True)]
        self._order.impose(as_lists(codes, base - 1), copy := self.variables.cp.clone())
        return self._complete_hint(copy)

    def _complete_hint(self, copy: CpModel) -> None:
        """CP-SAT starts from a hint at once only if that gives every variable."""
        solver = new_solver(1, _SHARE_FOR_A_HINT * self._search.seconds_left(), seed=0)
        solver.parameters.fix_variables_to_their_hinted_value = True
        if solver.solve(copy) in (OPTIMAL, FEASIBLE):
            cp, solution = self.variables.cp, list(solver.response_proto.solution)
            cp.clear_hints()  # type: ignore[no-untyped-call]
            cp.proto.solution_hint.vars.extend(range(len(cp.proto.variables)))
            cp.proto.solution_hint.values.extend(solution[: len(cp.proto.variables)])

    def _hint_values(self, values: Sequence[int]) -> None:
        cp = self.variables.cp
        cp.clear_hints()  # type: ignore[no-untyped-call]
        hint = cp.proto.solution_hint
        for literals, chosen in zip(self.variables.on, values, strict=True):
            hint.vars.extend([literal.index for literal in literals.values()])
            hint.values.extend([int(value == chosen) for value in literals])

    def objective(self, level: Level) -> Objective:
        """Adds the level's terms, so that no search is slowed by levels below its own."""
        parts, error = [], self._model.error(level)
        for penalty in self._model.on(level):
            total = _cost(penalty.term, self.variables)
            parts.append(_Part(penalty.unit, total.expression(), total.reach))
        for weight, cost in timed.costs(level) if (timed := self._order or self._project) else ():
            parts.append(_Part(weight / cost.denominator, cost.steps, max(-cost.low, cost.high)))
            error += weight * cost.error
        finest = sum(part.unit * max(1, part.reach) for part in parts) / _EXACT_IN_A_DOUBLE
        unit = common_unit([part.unit for part in parts], _EXACT_IN_A_DOUBLE) or Fraction(0)
        unit = max(unit, Fraction(finest))
        expression = LinearExpr.sum([round(part.unit / unit) * part.steps for part in parts])
        lost = sum(abs(round(part.unit / unit) * unit - part.unit) * part.reach for part in parts)
        return Objective(level, expression, unit, error + lost)


def size(model: Model, *, strict: bool) -> int:
    """About how many literals an encoding holds."""
    allowed = model.lawful if strict else model.allowed
    total, present = 4 * int(allowed.sum()), np.asarray(allowed.any(axis=1))
    for penalty in model.penalties:
        match penalty.term:
            case Costs(table=table):
                total += int(np.count_nonzero(table[allowed]))
            case Pairs() as term:
                total += pairs.size(term, present, strict and penalty.level is Level.HARD)
            case term:
                total += int(allowed[term.groups.entity, term.groups.value].sum())
                total += stretches.size(term) if isinstance(term, Stretches) else 0
    total += project_size(model) if model.project else 0
    return total + (order_size(model.order, allowed) if model.order else 0)


def obstacle(model: Model, search: SearchContext, *, strict: bool) -> str | None:
    literals, room = size(model, strict=strict), search.memory_bytes / _BYTES_PER_LITERAL
    if literals <= min(room, _LITERALS_PER_SECOND * max(1, search.seconds_left())):
        return None
    return f"its model would be too large for the {'memory' if literals > room else 'time'} limit"


def _forbid(term: Term, variables: Variables) -> None:
    match term:
        case Costs():
            pass  # there is no literal for a placement that costs
        case Pairs():
            pairs.forbid(term, variables)
        case BoundedSums():
            groups.keep_within(term, variables)
        case Clashes():
            groups.keep_apart(term, variables)
        case Stretches():
            stretches.forbid(term, variables)
        case SquaredSums() | Openings():
            variables.cp.add(_cost(term, variables).expression() <= 0)
        case _:
            assert_never(term)


def _cost(term: Term, variables: Variables) -> Sum:
    match term:
        case Costs():
            return _cost_of_placements(term, variables)
        case Pairs():
            return pairs.cost(term, variables)
        case BoundedSums():
            return groups.cost_of_excess(term, variables)
        case Clashes():
            return groups.cost_of_clashes(term, variables)
        case SquaredSums():
            return groups.cost_of_squares(term, variables)
        case Openings():
            return groups.cost_of_openings(term, variables)
        case Stretches():
            return stretches.cost(term, variables)
        case _:
            assert_never(term)


def _cost_of_placements(term: Costs, variables: Variables) -> Sum:
    total = Sum()
    for literals, costs in zip(variables.on, term.table.tolist(), strict=True):
        for value, literal in literals.items():
            if costs[value]:
                total.add(literal, costs[value])
    return total
