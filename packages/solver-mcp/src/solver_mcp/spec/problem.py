"""A spec that has passed its static checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from mcp_shared.contract import Finding
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.primitives.base import Placement, Rule


@dataclass(frozen=True)
class Problem:
    name: str
    data: Vocabulary
    rules: list[Rule]
    warnings: list[Finding]

    @cached_property
    def entity_index(self) -> dict[str, int]:
        return {entity["id"]: index for index, entity in enumerate(self.data.entities)}

    def place(self, choice: Sequence[int]) -> list[Placement]:
        """`choice` holds the index of each entity's value; one past the last means none."""
        values = self.data.values
        chosen = zip(self.data.entities, choice, strict=True)
        return [(entity, values[index]) for entity, index in chosen if index < len(values)]

    def choice_of(self, placements: Sequence[Placement]) -> list[int]:
        chosen = {entity["id"]: self.data.value_index[value["id"]] for entity, value in placements}
        return [chosen.get(entity["id"], len(self.data.values)) for entity in self.data.entities]

    def admits(self, placements: Sequence[Placement]) -> bool:
        """Whether they keep every pin, and leave out no entity that needs a value."""
        chosen = {entity["id"]: value for entity, value in placements}
        whole = self.data.allow_unassigned or len(chosen) == len(self.data.entities)
        return whole and all(chosen.get(name) is value for name, value in self.data.pins.items())

    def unassigned(self, placements: Sequence[Placement]) -> list[Element]:
        placed = {entity["id"] for entity, _ in placements}
        return [entity for entity in self.data.entities if entity["id"] not in placed]
