"""Plans beside one another: other plans, and a repair beside the plan that it replaces."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from mcp_shared.pages.markup import clipped, first_of, joined, number, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import Cell, folded, table

_MOST_STEPS = 300
_LOOKS = {"added": "good", "dropped": "bad"}


def plans_section(plans: Sequence[tuple[str, float]]) -> Section:
    """Each plan is its text and its cost."""
    first, parts = _steps(plans[0][0]), []
    for place, (text, cost) in enumerate(plans[1:], 2):
        own = _steps(text)
        facts = tag("span", f"cost {number(cost)} · {len(own):,} steps", class_="remark")
        title = joined([f"Plan {place} ", facts])
        parts.append(folded(title, _compared(first, own), is_open=place == 2))
    note = f"Each was replayed, and is set against the plan above, of cost {number(plans[0][1])}."
    return Section("Other plans", joined(parts), note)


def repair_section(old: str, new: str) -> Section:
    return Section("Changes to the old plan", _compared(_steps(old), _steps(new)))


def preferences_section(violated: Mapping[str, int]) -> Section:
    return Section("Broken preferences", table(["Preference", "Times"], violated.items()))


def _compared(before: Sequence[str], after: Sequence[str]) -> Markup:
    """The new steps in order, and then those that are dropped. If they are many, only changes."""
    rows: list[tuple[int | None, str, str]] = [
        (n, step, "kept" if is_kept else "added")
        for n, (step, is_kept) in enumerate(_among(after, before), 1)
    ]
    rows += [(None, step, "dropped") for step, is_kept in _among(before, after) if not is_kept]
    shown = rows if len(rows) <= _MOST_STEPS else [row for row in rows if row[2] != "kept"]
    cells: list[Sequence[Cell]] = [
        (
            n,
            clipped(step),
            tag("span", fate, class_=f"chip {_LOOKS[fate]}") if fate in _LOOKS else fate,
        )
        for n, step, fate in shown[:_MOST_STEPS]
    ]
    cut = first_of(len(cells), len(rows), "steps, all of them changes")
    return joined([table(["No.", "Step", "Change"], cells, "snug"), tag("p", cut, class_="note")])


def _among(steps: Sequence[str], others: Sequence[str]) -> Iterator[tuple[str, bool]]:
    left = Counter(others)
    for step in steps:
        left[step] -= 1
        yield step, left[step] >= 0


def _steps(text: str) -> list[str]:
    return re.findall(r"\([^()]*\)", re.sub(";.*", "", text))
