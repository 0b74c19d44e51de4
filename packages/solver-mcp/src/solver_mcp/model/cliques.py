"""Sets of entities of which no two may share a value, or a class of values."""

from collections.abc import Iterator

import numpy as np

from solver_mcp.model.terms import Integers, Pairs


def exclusive_classes(table: Integers) -> list[list[int]]:
    """If the table only ever charges two values of one class, and always does: the classes."""
    costly = table != 0
    leader = costly.argmax(axis=1)
    in_class = costly.any(axis=1)
    if not np.array_equal(costly, (leader[:, None] == leader) & in_class & in_class[:, None]):
        return []
    return [np.flatnonzero(costly[first]).tolist() for first in np.unique(leader[in_class])]


class Graph:
    """The pairs of some of a term's tables. Neighbours are the bits of an integer."""

    def __init__(self, term: Pairs, tables: list[int], entities: int) -> None:
        self._near = [0] * entities
        chosen = np.isin(term.table, tables)
        for a, b in zip(term.first[chosen].tolist(), term.second[chosen].tolist(), strict=True):
            self._near[a] |= 1 << b
            self._near[b] |= 1 << a

    def cover(self) -> Iterator[list[int]]:
        """Maximal cliques that hold every pair between them."""
        uncovered = list(self._near)
        for entity in range(len(uncovered)):
            while uncovered[entity]:
                clique, candidates, fresh = [entity], self._near[entity], uncovered[entity]
                while candidates:
                    clique.append((candidates & fresh or candidates).bit_length() - 1)
                    candidates &= self._near[clique[-1]]
                    fresh |= uncovered[clique[-1]]
                members = sum(1 << each for each in clique)
                for each in clique:
                    uncovered[each] &= ~members
                yield clique

    def large_clique(self, tries: int = 20) -> list[int]:
        by_degree = sorted(range(len(self._near)), key=lambda each: -self._near[each].bit_count())
        return max(map(self._grown_from, by_degree[:tries]), key=len)

    def _grown_from(self, entity: int) -> list[int]:
        clique, candidates = [entity], self._near[entity]
        while candidates:
            links = [((self._near[x] & candidates).bit_count(), x) for x in _bits(candidates)]
            if min(links)[0] == len(links) - 1:
                return clique + [each for _, each in links]
            clique.append(max(links)[1])
            candidates &= self._near[clique[-1]]
        return clique


def _bits(number: int) -> Iterator[int]:
    while number:
        yield (bit := number.bit_length() - 1)
        number ^= 1 << bit
