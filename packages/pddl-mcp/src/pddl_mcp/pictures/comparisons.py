"""Plans beside one another: other plans, and a repair beside the plan that it replaces."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from mcp_shared.pages.markup import clipped
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import table

_MOST_STEPS = 300


def plans_section(plans: Sequence[tuple[str, float]]) -> Section:
    """Each plan is its text and its cost."""
    first = Counter(_steps(plans[0][0]))
    rows = []
    for number, (text, cost) in enumerate(plans, 1):
        own = Counter(_steps(text))
        more, fewer = (clipped(" ".join(d.elements()), 600) for d in (own - first, first - own))
        rows.append((number, cost, own.total(), more, fewer))
    body = table(["Plan", "Cost", "Steps", "Has, unlike the first", "Does without"], rows)
    return Section("Other plans", body, "Each was replayed. The result has their steps in order.")


def repair_section(old: str, new: str) -> Section:
    def fates(steps: list[str], others: list[str], otherwise: str) -> Iterator[tuple[str, str]]:
        left = Counter(others)
        for step in steps:
            left[step] -= 1
            yield step, "kept" if left[step] >= 0 else otherwise

    before, after = _steps(old), _steps(new)
    dropped = (row for row in fates(before, after, "dropped") if row[1] != "kept")
    rows = [*fates(after, before, "added"), *dropped]
    note = f"Only the first {_MOST_STEPS} are shown." if len(rows) > _MOST_STEPS else ""
    return Section("Changes to the old plan", table(["Step", "Change"], rows[:_MOST_STEPS]), note)


def preferences_section(violated: Mapping[str, int]) -> Section:
    return Section("Broken preferences", table(["Preference", "Times"], violated.items()))


def _steps(text: str) -> list[str]:
    return re.findall(r"\([^()]*\)", text)
