"""A CP-SAT model under construction: one Boolean for each entity and value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from solver_mcp.engines.context import SearchContext


class OutOfTime(Exception):
    """The deadline came before the model was whole."""


@dataclass
class Sum:
    """A weighted sum of variables that are never negative."""

    variables: list[IntVar] = field(default_factory=list)
    weights: list[int] = field(default_factory=list)
    constant: int = 0
    reach: int = 0
    """A size that no partial sum exceeds."""

    def add(self, variable: IntVar, weight: int = 1, largest: int = 1) -> None:
        self.variables.append(variable)
        self.weights.append(weight)
        self.reach += abs(weight) * largest

    def add_constant(self, constant: int) -> None:
        self.constant += constant
        self.reach += abs(constant)

    def expression(self) -> LinearExpr:
        return LinearExpr.weighted_sum(self.variables, self.weights) + self.constant


class Capacity(NamedTuple):
    """A hard limit on a load that is 0 while its value is not in use."""

    load: LinearExpr
    limit: int


class Variables:
    def __init__(
        self, allowed: NDArray[np.bool_], optional: NDArray[np.bool_], search: SearchContext
    ) -> None:
        self.cp = CpModel()
        self.allowed = allowed
        self.optional = optional
        self._search = search
        self._unions: dict[tuple[int, ...], IntVar] = {}
        self.capacities: dict[int, list[Capacity]] = {}
        """By value. Only kept for the values that cost something to open."""
        self.on: list[dict[int, IntVar]] = []
        """For each entity, a literal for each value that it may take."""
        for row, may_be_absent in zip(allowed, optional, strict=True):
            self.keep_time()
            literals = {value: self.cp.new_bool_var("") for value in np.flatnonzero(row).tolist()}
            choose = self.cp.add_at_most_one if may_be_absent else self.cp.add_exactly_one
            choose(literals.values())
            self.on.append(literals)

    def keep_time(self) -> None:
        if not self._search.seconds_left():
            raise OutOfTime

    def literals(self, entity: int, values: Iterable[int]) -> list[IntVar]:
        own = self.on[entity]
        return [own[value] for value in values if value in own]

    def any_of(self, literals: Sequence[IntVar]) -> IntVar:
        if len(literals) == 1:
            return literals[0]
        key = tuple(literal.index for literal in literals)
        if key not in self._unions:
            self._unions[key] = union = self.cp.new_bool_var("")
            self.cp.add_max_equality(union, literals)
        return self._unions[key]

    def integer(self, least: int, most: int) -> IntVar:
        return self.cp.new_int_var(least, most, "")

    def read(self, solution: Sequence[int]) -> list[int]:
        absent = self.allowed.shape[1]
        chosen = ((v for v, literal in own.items() if solution[literal.index]) for own in self.on)
        return [next(values, absent) for values in chosen]
