"""Formulas that the data alone decides, spread over every placement or leg."""

from typing import NamedTuple, TypeGuard

import numpy as np

from solver_mcp.expr.vector import Integers
from solver_mcp.model.formulas import Floats, Formula, Lookup, Who

_PLACEMENT = {Who.A, Who.A_VALUE}


class Grid(NamedTuple):
    entities: int
    values: int

    @property
    def owners(self) -> Integers:
        return self.entities + np.arange(self.values)

    def by_value(self, table: Lookup) -> Floats:
        return np.broadcast_to(table.at({Who.A_VALUE: self.owners}), self.values)

    def by_placement(self, table: Lookup) -> Floats:
        nodes = {Who.A: np.arange(self.entities)[:, None], Who.A_VALUE: self.owners}
        return np.broadcast_to(table.at(nodes), self)

    def between(self, table: Lookup, value: int) -> Floats:
        """From entity to entity, in the list of `value`. The diagonal is 0."""
        stops = np.arange(self.entities)
        legs = table.at({Who.A: stops[:, None], Who.B: stops, Who.A_VALUE: self.entities + value})
        return np.where(stops[:, None] == stops, 0, legs)

    def outward(self, table: Lookup) -> Floats:
        """By entity and value, as is `homeward`."""
        stops = np.arange(self.entities)[:, None]
        nodes = {Who.A: self.owners, Who.B: stops, Who.A_VALUE: self.owners}
        return np.broadcast_to(table.at(nodes), self)

    def homeward(self, table: Lookup) -> Floats:
        stops = np.arange(self.entities)[:, None]
        nodes = {Who.A: stops, Who.B: self.owners, Who.A_VALUE: self.owners}
        return np.broadcast_to(table.at(nodes), self)

    def kinds(self, table: Lookup) -> Integers:
        """Equal for values whose `between` is."""
        own = table.classes.get(Who.A_VALUE)
        return np.zeros(self.values, np.int64) if own is None else own[self.owners]

    def examples(self, table: Lookup) -> list[int]:
        """A value of each kind."""
        return list(map(int, np.unique(self.kinds(table), return_index=True)[1]))


def is_by_placement(formula: Formula) -> TypeGuard[Lookup]:
    return isinstance(formula, Lookup) and formula.classes.keys() <= _PLACEMENT


def is_by_leg(formula: Formula) -> TypeGuard[Lookup]:
    return isinstance(formula, Lookup) and formula.classes.keys() <= {*_PLACEMENT, Who.B}
