"""A small state space as a graph. A plan has a row to itself, so its line meets no other state."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from mcp_shared.pages.graphs import in_layers
from mcp_shared.pages.markup import arrowhead, clipped, drawing, joined, line, number, tag, text
from mcp_shared.pages.widgets import explorable, legend

_RADIUS, _A_COLUMN = 13, 20
_KEY = {
    "start": "c1",
    "goal": "good",
    "on a cheapest plan": "c0",
    "dead end": "bad",
    "other": "plain",
}

Record = Mapping[str, Any]
Point = tuple[float, float]


def state_graph(
    states: Sequence[Record], steps: Mapping[int, list[Record]], plan: Sequence[Record]
) -> Markup:
    path = [0, *(step["target"] for step in plan)] if plan else []
    edges = dict.fromkeys((x["source"], x["target"]) for each in steps.values() for x in each)
    at, width, height = _placed(in_layers(range(len(states)), edges), path)
    lines = [
        _edge(at[a], at[b], one_way=(b, a) not in edges)
        for a, b in edges
        if a != b and (a < b or (b, a) not in edges)
    ]
    shapes = [tag("g", *lines, line(map(at.__getitem__, path), "thick c0"), data_find="")]
    for state, (x, y) in at.items():
        look, tip = f"tint {_look(states[state], path)}", _tip(states[state], steps[state])
        shapes.append(tag("circle", cx=x, cy=y, r=_RADIUS, class_=look, data_tip=tip))
        shapes.append(text(x, y, state, "small its-label"))
    graph = drawing(width, height, "The states and their transitions", shapes)
    return explorable(graph, searchable=True, key=legend(_KEY))


def _placed(
    layers: Sequence[Sequence[int]], path: Sequence[int]
) -> tuple[dict[int, Point], float, float]:
    columns = []
    for layer in layers:
        rest = [state for state in layer if state not in path]
        columns += [rest[n : n + _A_COLUMN] for n in range(0, len(rest) or 1, _A_COLUMN)]
    count, longest = max(len(columns), len(path)), max(map(len, columns))
    across, down = min(150, max(38, 940 / count)), min(56, max(29, 520 / (longest or 1)))
    top = 60 if path else 4
    at = {state: ((n + 0.5) * across, 20.0) for n, state in enumerate(path)}
    for n, column in enumerate(columns):
        for row, state in enumerate(column):
            at[state] = (n + 0.5) * across, top + (row + (longest - len(column) + 1) / 2) * down
    return at, count * across, top + longest * down + 4


def _edge(a: Point, b: Point, one_way: bool) -> Markup:
    """Along a column or a row it bows, so as not to run through the states between."""
    x, y = (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
    right = min(44, 10 + abs(a[1] - b[1]) / 4) if a[0] == b[0] else 0
    down = 44 if a[1] == b[1] and abs(a[0] - b[0]) > 150 else 0
    course = f"M{a[0]:.0f} {a[1]:.0f}Q{x + right:.0f} {y + down:.0f} {b[0]:.0f} {b[1]:.0f}"
    head = arrowhead((x + right / 2, y + down / 2), a, b, "sheer", 4) if one_way else ""
    return joined([tag("path", d=course, class_="line thin"), head])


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
