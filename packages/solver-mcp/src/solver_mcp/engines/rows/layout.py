"""A decomposition as the flat arrays of `records`."""

import numpy as np

from solver_mcp.engines.records import Array, starts_of
from solver_mcp.engines.rows import records
from solver_mcp.engines.rows.decomposition import Decomposition
from solver_mcp.engines.rows.diagrams import Compiler, Row
from solver_mcp.engines.rows.records import Layout, State

_ARCS, _ARCS_FOR_SUMS = 25_000_000, 1_500_000
"""Of all rows together."""
_COLUMNS = 32
_WIDEST_BEAM = 128
_COST_FIELDS = ("low", "high", "under", "over", "square")


class Arrays:
    def __init__(self, parts: Decomposition, arcs_for_sums: int = _ARCS_FOR_SUMS) -> None:
        self.parts = parts
        items, count = parts.items, len(parts.within)
        first = starts_of(items.row, count).astype(np.int64)
        pairs = np.concatenate(parts.pairs, axis=1)
        one, other = items.row[pairs[:2].astype(np.int64)]
        self.links = pairs[:, one != other]
        pairs = pairs[:, np.argsort(np.where(one == other, one, count), kind="stable")]
        pair_start = starts_of(one[one == other], count)
        compiler, rows = Compiler(arcs_for_sums // count, _ARCS // count), []
        for row, groups in enumerate(parts.within):
            start, end = first[row : row + 2]
            own = pairs[:, pair_start[row] : pair_start[row + 1]] - [[start], [start], [0]]
            groups_here = [each._replace(item=each.item - start) for each in groups]
            step, cost = items.step[start:end], parts.cost[start:end]
            rows.append(compiler.compile(step, cost, own, groups_here))
        self.is_whole = parts.is_whole and all(row.is_whole for row in rows)
        self._sums, uses = _coupling(parts)
        self._limits = _limits(rows)
        self.layout = _flatten(parts, rows, first, uses, self.links, self._sums)

    def new_state(self) -> State:
        rows, items = self.layout.rows, self.parts.items
        steps, widest = int(rows["steps"].max()), int(rows["items"].max())
        return State(
            columns=np.zeros((len(rows), _COLUMNS), records.COLUMN),
            items=np.zeros((len(rows), _COLUMNS, steps), np.uint32),
            counts=np.zeros(len(rows), np.int64),
            share=np.zeros(len(items.row)),
            bias=np.zeros(len(items.row)),
            sums=self._sums.copy(),
            limits=self._limits.copy(),
            price=np.zeros(widest),
            adjusted=np.zeros(widest),
            marks=np.zeros(widest, np.int8),
            to_go=np.zeros(rows["nodes"].max()),
            path=np.zeros(steps, np.uint32),
            labels=np.zeros((steps + 1, _WIDEST_BEAM), records.LABEL),
            used=np.zeros((2, _WIDEST_BEAM, rows["limits"].max())),
            control=np.zeros(1, records.CONTROL),
        )


def _as_sums(rules: Array) -> Array:
    sums = np.zeros(len(rules), records.SUMMED)
    for name in _COST_FIELDS:
        sums[name] = rules[name]
    return sums


def _coupling(parts: Decomposition) -> tuple[Array, Array]:
    """A lower and an upper bound on the same items become one sum."""
    sums, uses = _as_sums(np.concatenate(parts.sums)), np.concatenate(parts.uses, axis=1)
    item, number = uses[:2].astype(np.int64)
    sums["under"] *= sums["low"] > np.bincount(number, uses[2].clip(max=0), len(sums))
    sums["over"] *= sums["high"] < np.bincount(number, uses[2].clip(min=0), len(sums))
    keys = np.random.default_rng(0).random(len(parts.cost))
    signature = np.bincount(number, keys[item] * uses[2], len(sums)).tolist()
    only_low = np.flatnonzero((sums["under"] > 0) & (sums["over"] == 0)).tolist()
    lower, kept = {signature[x]: x for x in only_low}, np.ones(len(sums), bool)
    for upper in np.flatnonzero((sums["under"] == 0) & (sums["over"] > 0)).tolist():
        other = lower.pop(signature[upper], None)
        if other is not None and sums["low"][other] <= sums["high"][upper]:
            sums[["high", "over"]][other], kept[upper] = sums[["high", "over"]][upper], False
    sizes = np.bincount(number, minlength=len(sums))
    sums["scale"] = sizes / np.bincount(number, uses[2] ** 2, len(sums)).clip(1e-9)
    uses[1] = (np.cumsum(kept) - 1)[number]
    return sums[kept], uses[:, kept[number]]


def _limits(rows: list[Row]) -> Array:
    automata = [each for row in rows for each in row.limits]
    limits = _as_sums(np.concatenate([np.zeros(0, records.RULE), *(x.rule for x in automata)]))
    least, most = np.concatenate([row.reach[-1] for row in rows]).T
    limits["low"] = np.maximum(limits["low"], np.minimum(least, limits["high"]) - 1)
    limits["high"] = np.minimum(limits["high"], np.maximum(most, limits["low"]) + 1)
    limits["scale"] = [1 / max(1, abs(each.amount).max()) for each in automata]
    return limits


def _entries(owner: Array, index: Array, amount: Array, count: int) -> tuple[Array, Array]:
    entries = np.zeros(len(owner), records.ENTRY)
    entries["index"], entries["amount"] = index, amount
    return starts_of(owner.astype(np.int64), count), entries[np.argsort(owner, kind="stable")]


def _flatten(
    parts: Decomposition, rows: list[Row], first: Array, uses: Array, links: Array, sums: Array
) -> Layout:
    table, count = np.zeros(len(rows), records.ROW), len(parts.cost)
    table["item"], table["items"] = first[:-1], np.diff(first)
    table["steps"] = parts.items.step[first[1:] - 1] + 1
    table["nodes"] = [len(row.diagram.start) - 1 for row in rows]
    table["limits"] = [len(row.limits) for row in rows]
    for name, sizes in (
        ("node", table["nodes"] + 1),
        ("limit", table["limits"]),
        ("amount", table["items"] * table["limits"]),
        ("reach", 2 * table["nodes"] * table["limits"]),
    ):
        table[name] = np.cumsum(sizes) - sizes
    first_arc = np.cumsum([0, *(len(row.diagram.arcs) for row in rows)]).tolist()
    amounts = [
        np.array([each.amount for each in row.limits]).reshape(-1, size).T
        for row, size in zip(rows, table["items"], strict=True)
    ]
    random = np.random.default_rng(0)
    item, number = uses[:2].astype(np.int64)
    rises = sums["scale"] * (sums["square"] == 0), 2 * sums["square"]
    curvature = [np.bincount(item, uses[2] ** 2 * rise[number], count) for rise in rises]
    return Layout(
        table,
        np.concatenate([row.diagram.start + x for row, x in zip(rows, first_arc, strict=False)]),
        np.concatenate([row.diagram.arcs for row in rows]),
        np.concatenate([each.ravel() for each in amounts]),
        np.concatenate([row.reach.ravel() for row in rows]),
        np.concatenate([each @ random.integers(2**30, size=each.shape[1]) for each in amounts]),
        *_entries(item, number, uses[2], count),
        *_entries(links[:2].ravel(), links[1::-1].ravel(), np.tile(links[2], 2), count),
        np.stack(curvature, axis=1).astype(float),
        parts.items.value >= 0,
    )
