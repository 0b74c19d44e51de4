"""A sample: how large its tasks are, and what each config gave."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mcp_shared.pages.charts import histogram
from mcp_shared.pages.markup import clipped, first_of, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import table, tally

_MOST_CONFIGS = 200


def sample_sections(
    configs: Sequence[Mapping[str, Any]],
    sizes: Sequence[tuple[int, int]],
    dropped: Mapping[str, int],
) -> Iterator[Section]:
    """`sizes` has each task's config, from 1, and its number of objects."""
    if sizes:
        chart = histogram(Counter(objects for _, objects in sizes), "objects", "tasks")
        yield Section("Sizes", chart, half=True)
        draws = {"kept": (len(sizes), "good")}
        draws |= {f"dropped: {why}": (count, "warn") for why, count in dropped.items()}
        yield Section("Draws", tally("Fate", "Tasks", draws), half=True)
    by_config = defaultdict(list)
    for index, objects in sizes:
        by_config[index].append(objects)
    rows = [
        (
            index,
            tag("code", clipped(json.dumps(config, ensure_ascii=False))),
            len(by_config[index]),
            min(by_config[index], default=None),
            max(by_config[index], default=None),
        )
        for index, config in enumerate(configs[:_MOST_CONFIGS], 1)
    ]
    head = ["Number", "Config", "Tasks", "Fewest objects", "Most objects"]
    yield Section("Configs", table(head, rows), first_of(len(rows), len(configs), "configs"))
