"""Entities that hard rules tie to each other."""

from collections.abc import Iterable

from solver_mcp.model.order import Meetings, OrderTerm, Waits


def rings_of(terms: Iterable[OrderTerm]) -> list[list[int]]:
    """The groups whose members are all placed, or all left out."""
    group_of: dict[int, list[int]] = {}
    for term in terms:
        if isinstance(term, Meetings) or (isinstance(term, Waits) and term.same_value):
            for pair in zip(term.first.tolist(), term.second.tolist(), strict=True):
                small, large = sorted((group_of.setdefault(x, [x]) for x in pair), key=len)
                if small is not large:
                    large += small
                    group_of |= dict.fromkeys(small, large)
    return [group for entity, group in group_of.items() if group[0] == entity]
