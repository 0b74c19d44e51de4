"""A state space, read back from its two files: a graph if it is small, and its costs-to-go."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from mcp_shared.pages.charts import histogram
from mcp_shared.pages.markup import number
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import table
from pytyr_mcp.pictures.state_graph import Record, state_graph

MOST_STATES, _MOST_TRANSITIONS, _MOST_READ = 300, 2000, 20_000
_MOST_BYTES_SCANNED = 100 * 2**20
_COST_TO_GO = re.compile(rb'"cost_to_go": ?([-+.\de]+)')


def space_sections(states: Path, transitions: Path, counts: Mapping[str, int]) -> Iterator[Section]:
    is_drawn = counts["states"] <= MOST_STATES and counts["transitions"] <= _MOST_TRANSITIONS
    if not is_drawn:
        limits = f"{MOST_STATES} states and {_MOST_TRANSITIONS:,} transitions"
        note = f"A graph is drawn for up to {limits}, and a plan listed for up to {_MOST_READ:,}."
        yield Section("Graph", Markup(), note)
    if counts["states"] and counts["transitions"] <= _MOST_READ:
        records, steps = _records(states), defaultdict(list)
        for step in _records(transitions):
            steps[step["source"]].append(step)
        plan = _cheapest_plan(records, steps)
        if is_drawn:
            note = "A number is a state's id. States stand by their distance from the start"
            note += ", but those of a cheapest plan on the top row." if plan else "."
            graph = state_graph(records, steps, plan or [])
            yield Section("Graph", graph, note)
        if plan is not None:
            yield _plan_section(plan, records)
    if states.stat().st_size <= _MOST_BYTES_SCANNED:
        # Parsing every line would take longer than the search did.
        spelt = Counter(_COST_TO_GO.findall(states.read_bytes()))
        if costs := {float(cost): count for cost, count in spelt.items()}:
            chart = histogram(costs, "cost-to-go", "states")
            yield Section("Cost-to-go", chart, "Dead ends have none.", half=True)


def _records(file: Path) -> list[Record]:
    return [json.loads(each) for each in file.read_bytes().splitlines()]


def _plan_section(plan: Sequence[Record], states: Sequence[Record]) -> Section:
    rows = (
        (n, step["action"], step["cost"], step["target"], states[step["target"]]["cost_to_go"])
        for n, step in enumerate(plan, 1)
    )
    listed = table(["Step", "Action", "Cost", "To state", "Cost-to-go"], rows) if plan else Markup()
    cost = number(sum(step["cost"] for step in plan))
    note = f"From state 0, at a cost of {cost}." if plan else "The start is a goal: it costs 0."
    return Section("A cheapest plan", listed, note, half=True)


def _cheapest_plan(
    states: Sequence[Record], steps: Mapping[int, list[Record]]
) -> list[Record] | None:
    """Breadth first over the steps that lose nothing, since free steps may go round in circles."""
    queue = [0] if states[0]["cost_to_go"] is not None else []
    reached_by: dict[int, Record] = {}
    for state in queue:
        if states[state]["goal"]:
            plan = []
            while state:
                plan.append(reached_by[state])
                state = plan[-1]["source"]
            return plan[::-1]
        for step in steps[state]:
            target, rest = step["target"], states[step["target"]]["cost_to_go"]
            is_new = rest is not None and target and target not in reached_by
            if is_new and step["cost"] + rest <= states[state]["cost_to_go"] * (1 + 1e-9):
                reached_by[target] = step
                queue.append(target)
    return None
