"""The factors of the values, such as room and time, as far as the rules show them."""

from collections.abc import Sequence

import numpy as np

from solver_mcp.engines.records import Array, starts_of
from solver_mcp.model.equivalence import classes_of, refined

_FEWEST_VALUES = 24
_FEWEST_CLASSES = 3
_DRAWS = 20
_FREE_DRAWS = 3
_FAVOUR = 4
"""How much more often a move keeps a factor that no pair rule reads."""


def find_factors(partitions: Sequence[Array], values: int) -> list[Array]:
    """Up to two coarse partitions of the values, which refine as many of these as they can."""
    factors: list[Array] = []
    for partition in sorted(partitions, key=lambda each: -each.max()):
        if values < _FEWEST_VALUES or not _is_coarse(partition):
            continue
        joined = [refined([factor, partition], values) for factor in factors]
        growth = [
            (new.max() + 1) / (old.max() + 1) for new, old in zip(joined, factors, strict=True)
        ]
        if factors and _is_coarse(joined[least := int(np.argmin(growth))]):
            factors[least] = joined[least]
        elif len(factors) < 2:
            factors.append(partition)
    return [factor for factor in factors if factor.max() + 1 >= _FEWEST_CLASSES]


def ranks_within(partition: Array) -> Array:
    """Each value's place in its class. In a product, that is the rest of its factors."""
    order, rank = np.argsort(partition, kind="stable"), np.zeros_like(partition)
    rank[order] = np.arange(len(order)) - starts_of(partition, 0)[partition[order]]
    return rank


def across(partition: Array) -> Array:
    """The values by class and rank. A small class repeats its values."""
    sizes, order = np.bincount(partition), np.argsort(partition, kind="stable")
    places = starts_of(partition, 0)[:-1, None] + np.arange(sizes.max()) % sizes[:, None]
    return order[places].astype(np.uint32)


def peers(factors: Sequence[Array], pair_class: Array) -> tuple[Array, Array, Array]:
    """For moves that keep a factor: the `keeps`, `peer_spans` and `peers` of a layout."""
    values = len(pair_class)
    if len(factors) == 1:
        factors = [*factors, classes_of(ranks_within(factors[0]))]
    spans, lists, shares = np.zeros((values, len(factors), 2), np.uint32), [], []
    for number, factor in enumerate(factors):
        start = starts_of(factor, 0)[factor] + number * values
        spans[:, number] = np.c_[start, np.bincount(factor)[factor]]
        lists += np.argsort(factor, kind="stable").tolist()
        is_paired = refined([factor, pair_class], values).max() == factor.max()
        shares.append(1 if is_paired else _FAVOUR)
    draws = [round((_DRAWS - _FREE_DRAWS) * share / sum(shares)) for share in shares]
    keeps = np.repeat(np.arange(-1, len(factors)), [_FREE_DRAWS * bool(factors), *draws])
    return keeps, spans, np.array(lists, np.uint32)


def _is_coarse(partition: Array) -> bool:
    return bool(0 < 2 * partition.max() <= len(partition))
