"""The model as the flat arrays of `records`."""

from fractions import Fraction

import numpy as np

from solver_mcp.engines.annealing import factors, records
from solver_mcp.engines.annealing.groups import flatten_groups
from solver_mcp.engines.annealing.records import Layout, State
from solver_mcp.engines.records import Array, starts_of
from solver_mcp.levels import Level
from solver_mcp.model import (
    Costs,
    Model,
    Pairs,
    Stretches,
)
from solver_mcp.model.equivalence import (
    entity_classes,
    refined,
    value_classes,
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
        terms, values = [term for _, _, term in self._terms], model.values
        classes = [None if isinstance(x, Costs) else value_classes(x, model) for x in terms]
        found = factors.find_factors([x for x in classes if x is not None], values)
        of_pairs = (x for x, term in zip(classes, terms, strict=True) if isinstance(term, Pairs))
        pair_class = refined((x for x in of_pairs if x is not None), values)
        with_nowhere = np.append(pair_class, pair_class.max() + 1)
        own = np.zeros((len(Level), model.entities, values + 1))
        for rank, unit, term in self._terms:
            if isinstance(term, Costs):
                own[rank, :, :values] += unit * term.table
        self._groups, self._marks, members = flatten_groups(model, self._terms, classes, found)
        self.layout = Layout(
            *self._flatten_pairs(np.unique(pair_class, return_index=True)[1]),
            with_nowhere.astype(np.uint32),
            factors.ranks_within(with_nowhere).astype(np.uint32),
            factors.across(with_nowhere),
            own,
            *members,
            *factors.peers(found, pair_class),
            model.derived(entity_classes).astype(np.uint32),
            self._moments(),
            -np.log((np.arange(_QUANTILES) + 0.5) / _QUANTILES),
        )

    def new_state(self, seed: int) -> State:
        entities, values = self.model.entities, self.model.values
        costs = np.zeros((records.BLAME + 1, entities, len(self.layout.across)))
        levels = np.zeros(records.BLAME + 1, records.LEVEL)
        levels["owned"][: len(Level)] = [x[:, :-1].any(where=self.domains) for x in self.layout.own]
        groups = self._groups.copy()
        np.add.at(levels["total"], groups["level"], groups["cost"] * groups["unit"])
        for rank, unit, term in self._terms:
            levels["paired"][rank] |= isinstance(term, Pairs)
            if isinstance(term, Stretches):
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
            touched=np.zeros(len(groups) + 1, np.uint32),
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

    def _flatten_pairs(self, examples: Array) -> tuple[Array, Array, Array, Array]:
        """`examples` has one value of each pair class."""
        size = len(examples) + 1
        owners, arcs = [np.zeros(0, np.int64)], [np.zeros(0, records.ARC)]
        tables = [np.zeros((0, size, size))]
        for rank, unit, term in self._terms:
            if not isinstance(term, Pairs):
                continue
            by_class = term.tables[:, examples[:, None], examples]
            padded = np.pad(by_class, ((0, 0), (0, 1), (0, 1))).astype(float)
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


def _unit(model: Model, level: Level) -> Fraction:
    units = [penalty.unit for penalty in model.on(level)]
    return common_unit(units, _EXACT_RATIO) or min(units)
