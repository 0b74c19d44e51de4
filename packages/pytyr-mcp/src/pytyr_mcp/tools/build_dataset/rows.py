"""Which states of a task get a row, and the columns that they fill."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Number, Task
from mcp_shared.pddl.formulas import conjuncts
from mcp_shared.pddl.printing import show, show_ground
from pytyr_mcp.tools.build_dataset.graph import START, Edge, StateGraph
from pytyr_mcp.tools.build_dataset.schema import Coverage, StateColumns, TaskRow
from pytyr_mcp.tools.sample_generator.draws import context_of


class Label(NamedTuple):
    cost: Number | None = None
    exact: bool = False
    """With no cost, the state is then a dead end."""
    verified: bool = False


def task_row(task: Task, outcome: Outcome) -> TaskRow:
    context = context_of(task)
    return TaskRow(
        objects=list(task.objects),
        object_types=list(task.objects.values()),
        static_facts=sorted(set(map(show_ground, context.facts))),
        static_values={show_ground(key): float(x) for key, x in sorted(context.values.items())},
        goal=sorted(set(map(show, conjuncts(task.goal)))),
        outcome=outcome,
    )


class Selection:
    """The plan's states in order, then the others breadth first."""

    def __init__(self, graph: StateGraph, plan: Sequence[Edge] | None, coverage: Coverage) -> None:
        self._graph = graph
        self.arrivals: dict[int, tuple[int, Edge] | None] = {}
        """Each state's parent, and the edge from it."""
        self._on_plan: set[int] = set()
        self._expanded: set[int] = set()
        if coverage == "none":
            return
        self.arrivals[state := START] = None
        for edge in plan or ():
            self.arrivals.setdefault(edge.target, (state, edge))
            state = edge.target
        if plan is not None:
            self._on_plan = set(self.arrivals)
        pending = [] if coverage == "plan" else list(self.arrivals)
        for state in pending:
            for edge in graph.edges(state):
                if edge.target not in self.arrivals:
                    self.arrivals[edge.target] = state, edge
                    pending += [edge.target] if coverage == "all" else []
        self._expanded = set(pending)

    def columns(
        self, labels: Mapping[int, Label], form_of: Callable[[Task], bytes] | None
    ) -> StateColumns:
        graph, columns = self._graph, StateColumns()
        ids = {state: number for number, state in enumerate(self.arrivals)}
        for state, arrival in self.arrivals.items():
            node, (cost, exact, verified) = graph.node(state), labels.get(state, Label())
            columns.parent.append(ids[arrival[0]] if arrival else None)
            columns.action.append(arrival[1].step if arrival else None)
            columns.facts.append(node.facts)
            columns.values.append({name: float(value) for name, value in node.values})
            columns.on_plan.append(state in self._on_plan)
            columns.dead_end.append(False if cost is not None else exact or None)
            columns.cost_to_go.append(None if cost is None else float(cost))
            columns.exact.append(exact)
            columns.verified.append(verified)
            edges = graph.edges(state) if state in self._expanded else None
            columns.successors.append(
                None if edges is None else sorted({ids[x.target] for x in edges})
            )
            form = sha256(form_of(graph.task_from(state))).hexdigest() if form_of else None
            columns.form.append(form)
        return columns
