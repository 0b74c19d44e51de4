"""Where lists return to reload. The circuits hold each list whole; this cuts it into trips."""

from collections.abc import Mapping
from functools import cached_property

from solver_mcp.engines.cpsat.order.arithmetic import (
    NOTHING,
    Arithmetic,
    Quantity,
    hull,
    total,
    truth,
)
from solver_mcp.engines.cpsat.order.circuits import Circuits, Leg
from solver_mcp.engines.cpsat.order.membership import Membership


class Trips:
    def __init__(self, arithmetic: Arithmetic, members: Membership, circuits: Circuits) -> None:
        self._arithmetic, self._members, self._circuits = arithmetic, members, circuits
        self.reloads = {entity: arithmetic.either_way() for entity in members.placeable}
        """Whether the list returns just before the entity."""
        returns = {entity: arithmetic.either_way() for entity in members.placeable}
        self.direct: list[Leg] = []
        self.legs: list[Leg] = []
        """All that are driven."""
        for entity, reload in self.reloads.items():
            arithmetic.keep_below(reload, members.placed[entity])
            arithmetic.keep_below(returns[entity], members.placed[entity])
        for leg in circuits.legs:
            origin, target, taken, owners = leg
            if max(origin, target) < members.entities:
                arithmetic.equate(returns[origin], self.reloads[target], taken)
                self.direct.append(leg._replace(taken=self._both(taken, ~self.reloads[target])))
                continue
            entity, owner = sorted((origin, target))
            again = self.reloads[entity] if entity == target else returns[entity]
            arithmetic.equate(again, NOTHING, taken)
            either = taken + self._both(again, members.owners[entity][owner])
            self.legs.append(Leg(origin, target, self._literal(either), owners))
        self.heads, self._tails = (
            {x: self._literal(total(y.taken for y in self.legs if y[end] == x)) for x in returns}
            for end in (1, 0)
        )
        self.legs += self.direct

    @cached_property
    def numbers(self) -> dict[int, Quantity]:
        arithmetic, entities = self._arithmetic, self._members.entities
        numbers = {x: arithmetic.within(Quantity(0, 0, len(self.reloads))) for x in self.reloads}
        for origin, target, taken, _ in self._circuits.legs:
            if target < entities:
                number = numbers[origin] + self.reloads[target] if origin < entities else NOTHING
                arithmetic.equate(numbers[target], number, taken)
        return numbers

    def onward(self, amounts: Mapping[int, Quantity]) -> dict[int, Quantity]:
        """For each entity, the sum of the amounts from it to the end of its trip."""
        arithmetic, extent = self._arithmetic, total(hull((x, NOTHING)) for x in amounts.values())
        sums = {entity: arithmetic.within(extent) for entity in amounts}
        for entity, is_last in self._tails.items():
            arithmetic.equate(sums[entity], amounts[entity], is_last)
        for origin, target, taken, _ in self.direct:
            arithmetic.equate(sums[origin], amounts[origin] + sums[target], taken)
        return sums

    def _both(self, one: Quantity, other: Quantity) -> Quantity:
        return self._literal(self._arithmetic.choose(one, other))

    def _literal(self, test: Quantity) -> Quantity:
        return test if test.is_fixed else truth(self._arithmetic.literal(truth(test.steps)))
