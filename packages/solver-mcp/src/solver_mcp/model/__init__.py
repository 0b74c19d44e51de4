"""The ground model: all that an engine knows of a spec."""

from solver_mcp.model.terms import (
    UNBOUNDED,
    BoundedSums,
    Clashes,
    Costs,
    Groups,
    GroupTerm,
    Integers,
    Model,
    Openings,
    Pairs,
    Penalty,
    SquaredSums,
    Stretches,
    Term,
)

__all__ = [
    "UNBOUNDED",
    "BoundedSums",
    "Clashes",
    "Costs",
    "GroupTerm",
    "Groups",
    "Integers",
    "Model",
    "Openings",
    "Pairs",
    "Penalty",
    "SquaredSums",
    "Stretches",
    "Term",
]
