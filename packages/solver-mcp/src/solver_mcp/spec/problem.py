"""A spec that has passed its static checks."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcp_shared.contract import Finding
from solver_mcp.expr import Vocabulary
from solver_mcp.primitives.base import Placement, Rule


@dataclass(frozen=True)
class Problem:
    name: str
    data: Vocabulary
    rules: list[Rule]
    warnings: list[Finding]

    def place(self, choice: Sequence[int]) -> list[Placement]:
        """`choice` holds the index of each entity's value."""
        values = [self.data.values[index] for index in choice]
        return list(zip(self.data.entities, values, strict=True))
