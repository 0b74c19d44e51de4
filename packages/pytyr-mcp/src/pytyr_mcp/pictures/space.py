"""A state space, read back from its two files: a graph if it is small, and its costs-to-go."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from markupsafe import Markup

from mcp_shared.pages.charts import histogram
from mcp_shared.pages.graphs import in_layers
from mcp_shared.pages.markup import arrowhead, clipped, drawing, joined, line, number, tag, text
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend

MOST_STATES, _MOST_TRANSITIONS = 300, 2000
_MOST_BYTES_SCANNED = 100 * 2**20
_COST_TO_GO = re.compile(rb'"cost_to_go": ?([-+.\de]+)')
_KEY = {
    "start": "c1",
    "goal": "good",
    "on a cheapest plan": "c0",
    "dead end": "bad",
    "other": "plain",
}

Record = Mapping[str, Any]


def space_sections(states: Path, transitions: Path, counts: Mapping[str, int]) -> Iterator[Section]:
    if counts["states"] > MOST_STATES or counts["transitions"] > _MOST_TRANSITIONS:
        limits = f"{MOST_STATES} states and {_MOST_TRANSITIONS:,} transitions"
        yield Section("Graph", Markup(), f"A graph is drawn for up to {limits}.")
    elif counts["states"]:
        note = "States stand by their distance from the start. A number is the cost-to-go."
        graph = _graph(_records(states), _records(transitions))
        yield Section("Graph", joined([legend(_KEY), explorable(graph, searchable=True)]), note)
    if states.stat().st_size <= _MOST_BYTES_SCANNED:
        # Parsing every line would take longer than the search did.
        spelt = Counter(_COST_TO_GO.findall(states.read_bytes()))
        if costs := {float(cost): count for cost, count in spelt.items()}:
            chart = histogram(costs, "cost-to-go", "states")
            yield Section("Cost-to-go", chart, "Dead ends have none.", half=True)


def _records(file: Path) -> list[Record]:
    return [json.loads(each) for each in file.read_bytes().splitlines()]


def _graph(states: Sequence[Record], transitions: Sequence[Record]) -> Markup:
    steps: dict[int, list[Record]] = defaultdict(list)
    for step in transitions:
        steps[step["source"]].append(step)
    edges = dict.fromkeys((each["source"], each["target"]) for each in transitions)
    layers = in_layers(range(len(states)), edges)
    widest = max(map(len, layers))
    across, down = min(150, max(34, 940 / len(layers))), min(56, max(11, 600 / widest))
    radius, height = min(13, across * 0.3, down * 0.42), widest * down + 16
    at = {
        state: ((n + 0.5) * across, height / 2 + (row - (len(layer) - 1) / 2) * down)
        for n, layer in enumerate(layers)
        for row, state in enumerate(layer)
    }
    path = _cheapest_path(states, steps)
    shapes = []
    for a, b in edges:
        if a != b and (a < b or (b, a) not in edges):
            shapes.append(_edge(at[a], at[b], one_way=(b, a) not in edges))
    shapes += [line([at[a], at[b]], "thick c0") for a, b in pairwise(path)]
    for state, (x, y) in at.items():
        record = states[state]
        look, tip = f"tint {_look(record, path)}", _tip(record, steps[state])
        shapes.append(tag("circle", cx=x, cy=y, r=radius, class_=look, data_tip=tip))
        if radius >= 8 and (cost := record["cost_to_go"]) is not None and len(number(cost)) < 4:
            shapes.append(text(x, y, number(cost), "small"))
    return drawing(len(layers) * across, height, "The states and their transitions", shapes)


def _edge(a: tuple[float, float], b: tuple[float, float], one_way: bool) -> Markup:
    """Within a layer it bows, so as not to run through the states between."""
    bow = min(40, 10 + abs(a[1] - b[1]) / 5) if a[0] == b[0] else 0
    x, y = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
    course = f"M{a[0]:.0f} {a[1]:.0f}Q{x + bow:.0f} {y:.0f} {b[0]:.0f} {b[1]:.0f}"
    head = arrowhead((x + bow / 2, y), a, b, "sheer", 4) if one_way else ""
    return joined([tag("path", d=course, class_="line thin"), head])


def _cheapest_path(states: Sequence[Record], steps: Mapping[int, list[Record]]) -> list[int]:
    """Breadth first over the steps that lose nothing, since free steps may go round in circles."""
    paths, seen = [[0]] if states[0]["cost_to_go"] is not None else [], {0}
    for path in paths:
        here = states[path[-1]]
        if here["goal"]:
            return path
        for step in steps[path[-1]]:
            rest = states[step["target"]]["cost_to_go"]
            if rest is None or step["target"] in seen:
                continue
            if step["cost"] + rest <= here["cost_to_go"] * (1 + 1e-9):
                seen.add(step["target"])
                paths.append([*path, step["target"]])
    return []


def _look(state: Record, path: Sequence[int]) -> str:
    fits = (state["id"] == 0, state["goal"], state["id"] in path, state["dead_end"], True)
    return next(look for look, does in zip(_KEY.values(), fits, strict=True) if does)


def _tip(state: Record, steps: Sequence[Record]) -> str:
    cost = state["cost_to_go"]
    standing = ", a dead end" if state["dead_end"] else ""
    standing = standing if cost is None else f", cost-to-go {number(cost)}"
    facts = [*state["facts"], *(f"{name} = {value}" for name, value in state["values"].items())]
    onward = ", ".join(f"{step['action']} → {step['target']}" for step in steps)
    return f"State {state['id']}{standing}: {clipped(' '.join(facts), 600)}\n{clipped(onward, 400)}"
