"""A data set: each split's sizes and costs, and the states that splits share."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from mcp_shared.pages.charts import histogram
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import table


@dataclass
class Tally:
    """Of one split. `outcomes`, `coverage`, `objects` and `costs` count tasks."""

    outcomes: Counter[str] = field(default_factory=Counter)
    coverage: Counter[str] = field(default_factory=Counter)
    objects: Counter[int] = field(default_factory=Counter)
    costs: Counter[float] = field(default_factory=Counter)
    verified_tasks: int = 0
    states: int = 0
    exact: int = 0
    verified_states: int = 0
    dead_ends: int = 0
    seen_in: Counter[str] = field(default_factory=Counter)

    @property
    def tasks(self) -> int:
        return self.outcomes.total()


def dataset_sections(splits: Mapping[str, Tally]) -> Iterator[Section]:
    head = ["Split", "Tasks", "Outcomes", "States", "Exact", "Dead ends"]
    rows = [
        (name, x.tasks, _listed(x.outcomes), x.states, x.exact, x.dead_ends)
        for name, x in splits.items()
    ]
    yield Section("Splits", table(head, rows))
    shared = [
        (name, x.states - x.seen_in.total(), *(None if o == name else x.seen_in[o] for o in splits))
        for name, x in splits.items()
    ]
    note = (
        "Each state counts for the earliest other split that has it and its goal, up to renaming."
    )
    yield Section("Overlap", table(["States of", "In no other", *splits], shared), note)
    for name, tally in splits.items():
        if tally.objects:
            yield Section(f"Sizes: {name}", histogram(tally.objects, "objects", "tasks"), half=True)
        if tally.costs:
            yield Section(f"Costs: {name}", histogram(tally.costs, "cost", "plans"), half=True)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
