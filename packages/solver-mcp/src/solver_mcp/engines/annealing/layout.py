"""The model as the flat arrays of `records`."""

from fractions import Fraction
from typing import assert_never

import numpy as np

from solver_mcp.engines.annealing import records
from solver_mcp.engines.annealing.records import Layout, State
from solver_mcp.engines.records import Array, starts_of
from solver_mcp.levels import Level
from solver_mcp.model import (
    BoundedSums,
    Clashes,
    Costs,
    GroupTerm,
    Model,
    Openings,
    Pairs,
    SquaredSums,
    Stretches,
)
from solver_mcp.model.scaling import common_unit

_QUANTILES = 4096
_EXACT_RATIO = 2**30


class Arrays:
    """A level's penalty is its total in `state` times its entry in `units`."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.units = [_unit(model, level) for level in Level]
        self._terms = [
            (rank, float(penalty.unit / self.units[rank]), penalty.term)
            for rank, level in enumerate(Level)
            for penalty in model.on(level)
        ]
        self.domains = model.domains
        self._groups, self._marks, member_start, members = self._flatten_groups()
        luck = -np.log((np.arange(_QUANTILES) + 0.5) / _QUANTILES)
        self.layout = Layout(*self._flatten_pairs(), member_start, members, self._moments(), luck)

    def new_state(self, seed: int) -> State:
        entities, values = self.model.entities, self.model.values
        costs = np.zeros((records.BLAME + 1, entities, values + 1))
        levels = np.zeros(records.BLAME + 1, records.LEVEL)
        groups = self._groups.copy()
        np.add.at(levels["total"], groups["level"], groups["cost"] * groups["unit"])
        for rank, unit, term in self._terms:
            levels["tabled"][rank] |= isinstance(term, Costs | Pairs)
            if isinstance(term, Costs):
                costs[rank, :, :values] += unit * term.table
            elif isinstance(term, Stretches):
                levels["total"][rank] -= unit * term.excused
        control = np.zeros(1, records.CONTROL)
        control["random"] = np.random.default_rng(seed).integers(1, 2**63)
        holders, held = np.zeros((values + 1, entities), np.uint32), np.zeros(values + 1, np.uint32)
        holders[values], held[values] = np.arange(entities), entities

        def per_entity(fill: int = 0) -> Array:
            return np.full(entities, fill, np.uint32)

        return State(
            value=per_entity(values),
            best=per_entity(),
            goal=per_entity(),
            costs=costs,
            blame=np.zeros(len(self.layout.arcs)),
            groups=groups,
            marks=np.zeros(self._marks, np.int32),
            holders=holders,
            held=held,
            seat=np.arange(entities, dtype=np.uint32),
            allowed=np.zeros_like(self.domains),
            option_start=np.zeros(entities + 1, np.uint32),
            options=np.zeros(self.domains.sum(), np.uint32),
            habits=np.zeros((entities, records.HABITS), np.uint32),
            troubled=per_entity(),
            moves=np.zeros(entities, records.MOVE),
            moving=per_entity(),
            touched=np.zeros(len(groups), np.uint32),
            kinds=np.zeros(records.LOAD + 1, records.KIND),
            levels=levels,
            control=control,
        )

    @staticmethod
    def restrict(state: State, allowed: Array) -> None:
        """Every entity must keep a value."""
        state.allowed[:] = allowed
        state.option_start[1:] = np.cumsum(allowed.sum(axis=1))
        state.options[: state.option_start[-1]] = np.flatnonzero(allowed) % allowed.shape[1]

    def _flatten_pairs(self) -> tuple[Array, Array, Array, Array]:
        size = self.model.values + 1
        owners, arcs = [np.zeros(0, np.int64)], [np.zeros(0, records.ARC)]
        tables = [np.zeros((0, size, size))]
        for rank, unit, term in self._terms:
            if not isinstance(term, Pairs):
                continue
            padded = np.pad(term.tables, ((0, 0), (0, 1), (0, 1))).astype(float)
            turned = padded.transpose(0, 2, 1)
            start = sum(map(len, tables))
            tables += [padded] if np.array_equal(padded, turned) else [padded, turned]
            last = sum(map(len, tables)) - len(padded)
            for owner, other, offset in (
                (term.first, term.second, start),
                (term.second, term.first, last),
            ):
                part = np.zeros(len(owner), records.ARC)
                part["other"], part["table"] = other, term.table + offset
                part["level"], part["weight"] = rank, unit * term.weight
                owners.append(owner)
                arcs.append(part)
        every, owner = np.concatenate(arcs, dtype=records.ARC), np.concatenate(owners)
        order = np.argsort(owner * self.model.entities + every["other"], kind="stable")
        stacked = np.ascontiguousarray(np.concatenate(tables))
        costly = stacked != 0
        ends = np.where(costly.any(axis=2), size - costly[:, :, ::-1].argmax(axis=2), 0)
        spans = np.stack([costly.argmax(axis=2), ends], axis=2).astype(np.uint32)
        return starts_of(owner, self.model.entities), every[order], stacked, spans

    def _flatten_groups(self) -> tuple[Array, int, Array, Array]:
        size = self.model.values + 1
        groups, members = [np.zeros(0, records.GROUP)], [np.zeros(0, records.MEMBER)]
        placements = [np.zeros(0, np.int64)]
        marks = 0
        for rank, unit, term in self._terms:
            if isinstance(term, Costs | Pairs):
                continue
            given, own = term.groups, _describe(term)
            own["level"], own["unit"] = rank, unit * own["unit"]
            kept = self.domains[given.entity, given.value]
            part = np.zeros(kept.sum(), records.MEMBER)
            part["group"] = given.group[kept] + sum(map(len, groups))
            part["amount"], part["mark"] = given.amount[kept], -1
            if isinstance(term, Stretches) and given.label is not None:
                width = term.settled.shape[1]
                own["first_mark"], own["marks"] = marks + width * np.arange(given.count), width
                part["mark"] = marks + (given.group * width + given.label)[kept]
                marks += term.settled.size
            elif given.label is not None:
                keys = (given.label * given.count + given.group)[kept]
                distinct, mark = np.unique(keys, return_inverse=True)
                part["mark"], marks = marks + mark, marks + len(distinct)
            groups.append(own)
            members.append(part)
            placements.append((given.entity * size + given.value)[kept])
        placement = np.concatenate(placements)
        every = np.concatenate(members, dtype=records.MEMBER)[np.argsort(placement, kind="stable")]
        starts = starts_of(placement, self.model.entities * size)
        return np.concatenate(groups, dtype=records.GROUP), marks, starts, every

    def _moments(self) -> Array:
        """Positions where a rule gives each entity one, else the order of the entities."""
        moment = np.arange(self.model.entities, dtype=np.int32)
        for _, _, term in self._terms:
            if isinstance(term, Stretches) and (label := term.groups.label) is not None:
                found = np.full_like(moment, -1)
                found[term.groups.entity] = label
                if found.min() >= 0 and (found[term.groups.entity] == label).all():
                    return found
        return moment


def _describe(term: GroupTerm) -> Array:
    """The groups while empty. `least_weight` makes a typical entity's worth of excess cost 1."""
    groups = np.zeros(term.groups.count, records.GROUP)
    groups["unit"] = 1
    sizes = abs(term.groups.amount)
    groups["least_weight"] = 1 / sizes[sizes > 0].mean() if sizes.any() else 1
    match term:
        case BoundedSums(low=low, high=high, standing=standing):
            groups["kind"] = np.where(standing, records.STANDING, records.BOUNDED)
            groups["low"], groups["high"] = low, high
            groups["cost"] = standing * (np.maximum(0, low) + np.maximum(0, -high))
        case SquaredSums():
            groups["kind"] = records.SQUARED
        case Clashes(pinned=pinned):
            groups["kind"], groups["low"] = records.CLASHING, pinned * (pinned - 1) // 2
        case Openings(cost=cost):
            groups["kind"], groups["low"] = records.OPENING, cost
            groups["floor"] = np.minimum(0, cost)
        case Stretches(low=low, high=high, gaps=gaps):
            groups["kind"] = records.GAPS if gaps else records.RUNS
            groups["low"], groups["high"] = low, high
        case _:
            assert_never(term)
    return groups


def _unit(model: Model, level: Level) -> Fraction:
    units = [penalty.unit for penalty in model.on(level)]
    return common_unit(units, _EXACT_RATIO) or min(units)
