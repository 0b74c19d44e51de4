"""Column generation for rosters. Only `kernel` imports Numba."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from solver_mcp.engines.annealing import Annealing
from solver_mcp.engines.context import GaveUp, SearchContext
from solver_mcp.engines.engine import Engine, Objection, Role, unless
from solver_mcp.engines.kernel_cache import ask_for, is_compiled, wait_for
from solver_mcp.engines.rows.decomposition import Decomposition
from solver_mcp.engines.rows.items import find_items
from solver_mcp.engines.rows.layout import Arrays
from solver_mcp.engines.rows.master import Master
from solver_mcp.engines.rows.search import NAME, Search
from solver_mcp.levels import Level
from solver_mcp.model import Groups, Model, Penalty, Stretches

__all__ = ["ColumnGeneration", "load_kernel"]

_FEWEST_ENTITIES = 50
_MOST_PLACEMENTS = 2_000_000
_SHARE_IF_WHOLE, _SHARE_OTHERWISE = 0.85, 0.2
"""Of the time, by whether it sees every rule. Annealing, which does, goes on from its answer."""


class ColumnGeneration(Engine):
    name, role, kernel = NAME, Role.SPECIALISED, "rows"
    patience = 0.7

    def objections(self, model: Model) -> list[Objection]:
        fits = model.entities >= _FEWEST_ENTITIES and model.allowed.size <= _MOST_PLACEMENTS
        is_roster = not (model.order or model.project) and fits and model.derived(find_items)
        return unless(is_roster, "the model has no rows")

    def prepare(self, model: Model) -> None:
        if is_compiled("rows"):
            model.derived(_arrays)

    def run(self, model: Model, search: SearchContext) -> None:
        ask_for("rows")
        arrays = model.derived(_arrays)
        if search.cores > 2 or not arrays.is_whole:  # else it would slow the compiler that matters
            ask_for("annealing")
        _anneal(model, search.until(partial(is_compiled, "rows")))
        if wait_for("rows", search.seconds_left):
            own = Search(arrays, search.share(1 if arrays.is_whole else _SHARE_OTHERWISE))
            own.run(_SHARE_IF_WHOLE if arrays.is_whole else 1)
            _anneal(model, replace(search, start=own.best.choice))
        elif not search.stop.is_set():
            hint = "That happens once after an install. Call again for a better answer."
            search.report(GaveUp(NAME, "it is not compiled yet", hint))


def _arrays(model: Model) -> Arrays:
    items = model.derived(find_items)
    assert items
    return Arrays(Decomposition(model, items))


def _anneal(model: Model, search: SearchContext) -> None:
    if search.seconds_left() and is_compiled("annealing"):
        Annealing().run(model, search)


def load_kernel() -> None:
    """Every model has the same types, so two rows of one entity will do."""
    both, zeros = np.arange(2), np.zeros(2, np.int64)
    groups, settled = Groups(2, both, zeros, both, zeros + 1, zeros), np.zeros((2, 1), bool)
    term = Stretches(groups, zeros, zeros, False, settled, 0)
    penalty = Penalty("", Level.SOFT, term, Fraction(1), Fraction(0))
    arrays = _arrays(Model(np.ones((2, 2), bool), [penalty]))
    Master(arrays, np.random.default_rng(0)).settle(both)
