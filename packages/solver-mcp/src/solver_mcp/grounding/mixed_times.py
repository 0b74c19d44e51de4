"""`minutes` counts from midnight or from 1970, and times of the two kinds cannot be compared."""

from collections.abc import Iterable, Iterator

from mcp_shared.contract import Finding
from solver_mcp.model.deadlines import deadlines_of
from solver_mcp.model.formulas import Floats, Formula, Lookup, leaves_of, reads_time
from solver_mcp.model.grids import Grid
from solver_mcp.model.order import Order, StopCosts, Timing

_WITH_DATES = 2e7, 5e7
"""The years 2008 to 2065."""
_WITHOUT = 0, 1e5


def mixed_clock_findings(order: Order, timing: Timing) -> Iterator[Finding]:
    clock = {
        "sequence.start": _tables(timing.start),
        "sequence.earliest or windows": _tables(timing.earliest),
    }
    dated = [name for name, tables in clock.items() if _any_within(tables, *_WITH_DATES)]
    plain = [x for x in clock if x not in dated and _any_within(clock[x], *_WITHOUT)]
    is_dated, grid = bool(dated), Grid(order.entities, order.values)
    for penalty in order.penalties:
        if isinstance(term := penalty.term, StopCosts) and reads_time(term.amount):
            name = f'rule "{penalty.rule}"'
            if _any_within(_tables(term.amount), *_WITH_DATES):
                dated.append(name)
            elif _any_within((deadlines_of(term.amount, grid) or {}).values(), *_WITHOUT):
                plain.append(name)
    if dated and (plain or not is_dated):
        other = (plain or ["sequence.start"])[0]
        message = f"The times of {dated[0]} have dates, and those of {other} have none."
        hint = "minutes('08:00') is 480; with a date it counts from 1970. Use one kind throughout."
        yield Finding.warning("mixed_clocks", message, hint, path="sequence")


def _tables(formula: Formula) -> list[Floats]:
    return [leaf.numbers for leaf in leaves_of(formula) if isinstance(leaf, Lookup)]


def _any_within(tables: Iterable[Floats], low: float, high: float) -> bool:
    return any(((low < table) & (table < high)).any() for table in tables)
