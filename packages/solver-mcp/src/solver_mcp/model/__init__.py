"""The ground model: all that an engine knows of a spec."""

from solver_mcp.model.terms import (
    UNBOUNDED,
    BoundedSums,
    Clashes,
    Costs,
    Groups,
    Integers,
    Model,
    Pairs,
    Penalty,
    SquaredSums,
    Term,
)

__all__ = [
    "UNBOUNDED",
    "BoundedSums",
    "Clashes",
    "Costs",
    "Groups",
    "Integers",
    "Model",
    "Pairs",
    "Penalty",
    "SquaredSums",
    "Term",
]
