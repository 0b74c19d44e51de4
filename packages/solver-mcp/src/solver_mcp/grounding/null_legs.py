"""Null legs are forbidden, and a misspelt key in a table reads as null. So say which they are."""

from collections.abc import Iterator

import numpy as np

from mcp_shared.contract import Finding
from solver_mcp.expr import Vocabulary
from solver_mcp.model.formulas import MAX_CELLS, Formula
from solver_mcp.model.grids import Grid, is_by_leg

_PATH = "sequence.travel"


def null_leg_findings(is_null: Formula, closed: bool, data: Vocabulary) -> Iterator[Finding]:
    grid = Grid(len(data.entities), len(data.values))
    if (
        not is_by_leg(is_null)
        or len(kinds := grid.examples(is_null)) * grid.entities**2 > MAX_CELLS
    ):
        return
    stops, owners = ([f'"{each["id"]}"' for each in side] for side in (data.entities, data.values))
    outward, homeward = grid.outward(is_null) > 0, grid.homeward(is_null) * closed > 0
    between = np.all([grid.between(is_null, value) > 0 for value in kinds], axis=0)
    others, causes = ~np.eye(grid.entities, dtype=bool), []
    for words, names, cut_off in (
        ("to", stops, outward.all(axis=1) & between.all(axis=0, where=others)),
        ("from", stops, homeward.all(axis=1) & between.all(axis=1, where=others)),
        ("from", owners, outward.all(axis=0)),
        ("to", owners, homeward.all(axis=0)),
    ):
        if count := cut_off.sum():
            more = f" (and {count - 1} more)" if count > 1 else ""
            causes.append(f"every leg {words} {names[cut_off.argmax()]}{more}")
    if causes:
        message = f"Travel is null, and so forbidden, on {' and '.join(causes)}."
        hint = "Check that the table has each key as a row and a column, in the same letter case."
        yield Finding.warning("cut_off", message, hint, path=_PATH)
    elif between.any():
        origin, target = np.argwhere(between)[0]
        message = (
            f"Travel is null, and so forbidden, on {between.sum():,} of {others.sum():,} legs "
            f"between entities, as from {stops[origin]} to {stops[target]}."
        )
        hint = "If that is not meant, fill the table: both directions, and each place to itself."
        yield Finding.note("null_legs", message, hint, path=_PATH)
