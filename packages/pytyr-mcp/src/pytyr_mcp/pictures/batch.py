"""A labelled batch: outcomes, sizes and costs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mcp_shared.contract import Outcome
from mcp_shared.pages.charts import Point, histogram, scatter
from mcp_shared.pages.markup import abridged, first_of, joined, number, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import legend, sortable, table, tally

_LOOKS = {
    Outcome.ERROR: "c5",
    Outcome.INVALID_INPUT: "c3",
    Outcome.UNKNOWN: "warn",
    Outcome.UNSOLVABLE: "bad",
    Outcome.SOLVED: "c0",
    Outcome.OPTIMAL: "good",
}
"""Those that most need a look come first."""
_MOST_POINTS, _MOST_ROWS = 1000, 5000


class Row(NamedTuple):
    task: str
    outcome: Outcome
    verified: bool
    objects: int | None
    cost: float | None
    seconds: float


def batch_sections(rows: Sequence[Row]) -> Iterator[Section]:
    counts = Counter(row.outcome for row in rows)
    outcomes = {each.value: (counts[each], look) for each, look in reversed(_LOOKS.items())}
    yield Section("Outcomes", tally("Outcome", "Tasks", outcomes), half=True)
    if costs := Counter(row.cost for row in rows if row.cost is not None):
        yield Section("Costs", histogram(costs, "cost", "plans"), half=True)
    if sizes := Counter(row.objects for row in rows if row.objects is not None):
        yield Section("Sizes", histogram(sizes, "objects", "tasks"), half=True)
        yield _effort([row for row in rows if row.objects is not None])
    rank = {outcome: n for n, outcome in enumerate(_LOOKS)}
    kept = sorted(rows, key=lambda row: (row.cost is not None, -(row.cost or 0)))[:_MOST_ROWS]
    first = sorted(kept, key=lambda row: (rank[row.outcome], row.task))
    cells = (
        (
            abridged(row.task, 90),
            tag("span", row.outcome.value, class_=f"chip {_LOOKS[row.outcome]}"),
            "yes" if row.verified else "no",
            *row[3:],
        )
        for row in first
    )
    head = ["Task", "Outcome", "Verified", "Objects", "Cost", "Seconds"]
    listed = sortable(table(head, cells, "unwrapped"))
    cut = first_of(len(first), len(rows), "tasks")
    cut += " The cheapest are left out." * bool(cut)
    yield Section("Tasks", listed, f"Those without a plan come first. A heading sorts. {cut}")


def _effort(rows: Sequence[Row]) -> Section:
    shown = rows[:: -(-len(rows) // _MOST_POINTS)]
    points = [
        Point(
            row.objects or 0,
            row.seconds,
            f"{abridged(row.task, 80)}: {row.outcome}, {number(row.seconds)} s",
            _LOOKS[row.outcome],
        )
        for row in shown
    ]
    key = legend({row.outcome.value: _LOOKS[row.outcome] for row in shown})
    chart = joined([key, scatter(points, "objects", "seconds")])
    return Section("Time by size", chart, first_of(len(shown), len(rows), "tasks"), half=True)
