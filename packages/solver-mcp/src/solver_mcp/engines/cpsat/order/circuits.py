"""The lists as circuits through one depot, which stands for every owner."""

from collections.abc import Sequence
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from solver_mcp.engines.cpsat.order.arithmetic import (
    NOTHING,
    TRUE,
    Arithmetic,
    Quantity,
    fixed,
    total,
    truth,
)
from solver_mcp.engines.cpsat.order.membership import Membership, Options
from solver_mcp.engines.cpsat.variables import Variables
from solver_mcp.model.structures import Lists


class Leg(NamedTuple):
    """Between nodes, as formulas number them. Open lists have legs home too."""

    origin: int
    target: int
    taken: Quantity
    owners: Options


class Circuits:
    def __init__(self, variables: Variables, arithmetic: Arithmetic, members: Membership) -> None:
        self._arithmetic, self._seats = arithmetic, members
        self.legs: list[Leg] = []
        self.into: list[list[Leg]] = [[] for _ in range(members.nobody)]
        self.out_of: list[list[Leg]] = [[] for _ in range(members.nobody)]
        arcs: list[tuple[int, int, Any]] = []
        node_of = {entity: number + 1 for number, entity in enumerate(members.placeable)}
        for entity, node in node_of.items():
            owners = members.owners[entity]
            firsts = [self._leg(owner, entity, {owner: TRUE}, on) for owner, on in owners.items()]
            lasts = [self._leg(entity, owner, {owner: TRUE}, on) for owner, on in owners.items()]
            arcs += [(0, node, self._any(firsts)), (node, 0, self._any(lasts))]
            if not (placed := members.placed[entity]).low:
                arcs.append((node, node, arithmetic.literal(~placed)))
        self._link_stops(variables, node_of, arcs)
        for owner in members.lists:
            departures = [leg.taken.steps for leg in self.out_of[owner]]
            variables.cp.add_at_most_one(departures)
            arithmetic.require(sum(departures) == sum(x.taken.steps for x in self.into[owner]))
        if arcs and len(members.lists) == 1:
            idle = ~truth(self._any([leg.taken for leg in self.out_of[members.lists[0]]]))
            for placed in members.placed:
                arithmetic.keep_below(placed, ~idle)
            variables.cp.add_circuit([*arcs, (0, 0, idle.steps)])
        elif arcs:
            if not any(placed.low for placed in members.placed):  # CP-SAT insists on one route
                arcs += [(0, len(node_of) + 1, True), (len(node_of) + 1, 0, True)]
            variables.cp.add_multiple_circuit(arcs)

    @cached_property
    def indices(self) -> list[Quantity]:
        members = self._seats
        places = Quantity(0, 0, max(0, len(members.placeable) - 1))
        indices = [self._arithmetic.within(places) for _ in members.placed]
        for origin, target, taken, _ in self.legs:
            if target < members.entities:
                index = indices[origin] + fixed(1) if origin < members.entities else NOTHING
                self._arithmetic.equate(indices[target], index, taken)
        return indices

    def neighbours(self, entity: int, *, ahead: bool) -> Options:
        legs, members = (self.out_of if ahead else self.into)[entity], self._seats
        options = {leg.target if ahead else leg.origin: leg.taken for leg in legs}
        owners = [options.pop(owner) for owner in members.owners[entity]]
        return options | {members.nobody: truth(total(owners).steps) if owners else TRUE}

    def read(self, solution: Sequence[int]) -> Lists:
        after = {x.origin: x.target for x in self.legs if solution[x.taken.steps.index]}
        lists: Lists = []
        for owner in self._seats.lists:
            lists.append([])
            node = owner
            while (node := after.get(node, owner)) != owner:
                lists[-1].append(node)
        return lists

    def _link_stops(
        self, variables: Variables, node_of: dict[int, int], arcs: list[tuple[int, int, Any]]
    ) -> None:
        members, arithmetic = self._seats, self._arithmetic
        homes = {
            entity: arithmetic.within(Quantity(0, min(owners), max(owners)))
            for entity in members.placeable
            if (owners := members.owners[entity])
        }
        for entity, home in homes.items():
            for owner, on in members.owners[entity].items():
                arithmetic.equate(home, fixed(owner), on)
                arithmetic.require(home.steps != owner, ~on, members.placed[entity])
        for origin, target in permutations(members.placeable, 2):
            variables.keep_time()
            shared = {
                x: on for x, on in members.owners[origin].items() if x in members.owners[target]
            }
            if shared:
                taken = self._leg(origin, target, shared)
                arithmetic.equate(homes[origin], homes[target], taken)
                arcs.append((node_of[origin], node_of[target], taken.steps))

    def _leg(self, origin: int, target: int, owners: Options, needs: Quantity = TRUE) -> Quantity:
        leg = Leg(origin, target, self._arithmetic.either_way(), owners)
        if not needs.low:
            self._arithmetic.cp.add_implication(leg.taken.steps, needs.steps)
        for legs in (self.legs, self.out_of[origin], self.into[target]):
            legs.append(leg)
        return leg.taken

    def _any(self, large_clique: list[Quantity]) -> Any:
        return self._arithmetic.literal(truth(total(large_clique).steps))
