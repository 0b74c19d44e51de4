"""Which list each entity is in. Nodes are numbered as in formulas."""

from solver_mcp.engines.cpsat.order.arithmetic import FALSE, TRUE, Arithmetic, Quantity, truth
from solver_mcp.engines.cpsat.variables import Variables

Options = dict[int, Quantity]
"""For each node that it may be, whether it is. At most one of these holds."""


class Membership:
    def __init__(self, variables: Variables, arithmetic: Arithmetic, values: int) -> None:
        self.entities = entities = len(variables.on)
        self.nobody = entities + values
        self.lists = range(entities, self.nobody)
        """By their owners."""
        self.owners: list[Options] = []
        self.placed: list[Quantity] = []
        for literals, may_be_absent in zip(variables.on, variables.optional, strict=True):
            owners = {entities + x: truth(on) for x, on in literals.items() if x < values}
            if not owners:
                placed = FALSE
            elif may_be_absent or values in literals:
                placed = truth(arithmetic.literal(truth(sum(x.steps for x in owners.values()))))
            else:
                placed = TRUE
            self.owners.append(dict.fromkeys(owners, placed) if len(owners) == 1 else owners)
            self.placed.append(placed)
        self.placeable = [entity for entity, owners in enumerate(self.owners) if owners]
        """The entities that may be placed."""

    def of(self, owner: int) -> Options:
        return {x: self.owners[x][owner] for x in self.placeable if owner in self.owners[x]}
