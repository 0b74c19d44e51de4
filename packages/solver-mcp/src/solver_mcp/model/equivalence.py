"""Entities, and values, that rules cannot tell apart. They are found by 64-bit hashing."""

from collections.abc import Iterable

import numpy as np

from solver_mcp.model.terms import Costs, Groups, Integers, Model, Pairs, Term


def classes_of(signatures: Integers) -> Integers:
    """Equal signatures get one number, in the order of their first occurrence."""
    _, first, which = np.unique(signatures, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[which])


def refined(partitions: Iterable[Integers], size: int) -> Integers:
    """The coarsest partition that separates all that any of them does."""
    joint = np.zeros(size, np.int64)
    for partition in partitions:
        joint = classes_of(joint * size + partition)
    return joint


def value_classes(term: Term, model: Model) -> Integers:
    """Where values are a room and a time, a rule about times has a class for each time."""
    signature = np.zeros(model.values, np.int64)
    if isinstance(term, Costs):
        signature = hash_keys(model.entities) @ term.table
    elif isinstance(term, Pairs):
        keys = hash_keys((2, len(term.tables), model.values))
        signature = np.einsum("tvw,tw->v", term.tables, keys[0])
        signature += np.einsum("twv,tw->v", term.tables, keys[1])
    else:
        groups = term.groups
        np.add.at(
            signature, groups.value, _shares(groups) * hash_keys(model.entities)[groups.entity]
        )
    return classes_of(signature)


def entity_classes(model: Model) -> Integers:
    """Two of one class can trade values, and no penalty changes."""
    random = np.random.default_rng(1)
    signature = model.domains @ hash_keys(model.values, random)
    for penalty in model.penalties:
        if isinstance(term := penalty.term, Costs):
            signature += term.table @ hash_keys(model.values, random)
        elif isinstance(term, Pairs):
            # Each has a key of its own; under one symmetric table, its partners' keys too.
            keys, involved = hash_keys(model.entities, random), np.union1d(term.first, term.second)
            signature[involved] += keys[involved]
            if _is_uniform(term):
                np.add.at(signature, term.first, keys[term.second])
                np.add.at(signature, term.second, keys[term.first])
        else:
            keys = hash_keys(model.values, random)[term.groups.value]
            np.add.at(signature, term.groups.entity, _shares(term.groups) * keys)
    return classes_of(signature)


def hash_keys(shape: int | tuple[int, ...], random: np.random.Generator | None = None) -> Integers:
    return (random or np.random.default_rng(0)).integers(2**63, size=shape)


def _is_uniform(term: Pairs) -> bool:
    is_one_table = len(term.tables) == 1 and np.array_equal(term.tables[0], term.tables[0].T)
    return is_one_table and len(np.unique(term.weight)) == 1


def _shares(groups: Groups) -> Integers:
    keys = hash_keys((3, groups.count), np.random.default_rng(2))
    shares = keys[0][groups.group] + keys[1][groups.group] * groups.amount
    if groups.label is not None:
        shares += keys[2][groups.group] * groups.label
    return np.asarray(shares)
