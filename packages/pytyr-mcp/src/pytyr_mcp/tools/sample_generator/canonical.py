"""A form that two problems of one domain share exactly when they differ only in objects' names.

The problem becomes a coloured graph, which BLISS numbers canonically.
"""

import zlib
from collections import defaultdict
from collections.abc import Container, Sequence
from fractions import Fraction
from typing import assert_never

import igraph

from mcp_shared.pddl import Task
from mcp_shared.pddl.formulas import (
    And,
    Arithmetic,
    Comparison,
    Condition,
    Exists,
    Fluent,
    Forall,
    Literal,
    Or,
    Quantity,
    conjuncts,
)

_SYMMETRIC = ("=", "+", "*")


def canonical_form(task: Task, constants: Container[str]) -> bytes:
    """The domain's `constants` keep their names, because its actions may refer to them."""
    drawing = _Drawing(task, constants)
    for predicate, row in task.facts:
        drawing.add_atom(f"init {predicate}", row)
    for (function, row), value in task.values.items():
        drawing.add_atom(f"value {value} {function}", row)
    for part in dict.fromkeys(conjuncts(task.goal)):
        if isinstance(part, Literal):
            drawing.add_atom(f"goal {part.positive} {part.predicate}", part.terms)
        else:
            drawing.add_tree("goal", part)
    if task.metric:
        drawing.add_tree(f"metric {task.metric.minimize}", task.metric.quantity)
    return drawing.canonical_form()


class _Drawing:
    def __init__(self, task: Task, constants: Container[str]) -> None:
        self._objects = {name: vertex for vertex, name in enumerate(task.objects)}
        self._labels = [
            f"object {kind} {name if name in constants else ''}"
            for name, kind in task.objects.items()
        ]
        self._properties: dict[int, list[str]] = defaultdict(list)
        self._edges: list[tuple[int, int]] = []

    def add_atom(self, label: str, terms: Sequence[str]) -> None:
        if len(terms) == 1:  # a colour is cheaper than a vertex
            self._properties[self._objects[terms[0]]].append(label)
        else:
            self._add_chain(label, terms, None)

    def add_tree(self, role: str, node: Condition | Quantity, parent: int | None = None) -> None:
        """`role` grows with the depth, which gives the edges their direction."""
        children: Sequence[Condition | Quantity] = ()
        ordered = False
        match node:
            case Literal():
                return self._add_chain(
                    f"{role} {node.positive} {node.predicate}", node.terms, parent
                )
            case Fluent():
                return self._add_chain(f"{role} fluent {node.function}", node.terms, parent)
            case And() | Or():
                label, children = type(node).__name__, list(dict.fromkeys(node.parts))
            case Exists() | Forall():
                label, children = f"{type(node).__name__} {node.variables}", [node.body]
            case Comparison() | Arithmetic():
                label, ordered = node.operator, node.operator not in _SYMMETRIC
                children = (
                    node.operands if isinstance(node, Arithmetic) else (node.left, node.right)
                )
            case int() | Fraction():
                label = str(node)
            case _:
                assert_never(node)
        vertex = self._add_vertex(f"{role} {label}", parent)
        for position, child in enumerate(children):
            self.add_tree(f"{role}/{position if ordered else ''}", child, vertex)
        return None

    def canonical_form(self) -> bytes:
        labels = list(self._labels)
        for vertex, properties in self._properties.items():
            labels[vertex] = "\t".join([labels[vertex], *sorted(properties)])
        palette = {label: colour for colour, label in enumerate(sorted(set(labels)))}
        colours = [palette[label] for label in labels]
        graph = igraph.Graph(len(labels), self._edges, vertex_attrs={"colour": colours})
        graph = graph.permute_vertices(graph.canonical_permutation(color=colours))
        form = list(palette), graph.vs["colour"] if labels else [], sorted(graph.get_edgelist())
        return zlib.compress(repr(form).encode(), 1)

    def _add_chain(self, label: str, terms: Sequence[str], parent: int | None) -> None:
        """One vertex for each argument, joined to the one before and to its object."""
        for position, term in enumerate(terms or [""]):
            if term in self._objects:
                parent = self._add_vertex(f"{label} #{position}", parent)
                self._edges.append((parent, self._objects[term]))
            else:
                parent = self._add_vertex(f"{label} #{position} {term}", parent)

    def _add_vertex(self, label: str, parent: int | None) -> int:
        vertex = len(self._labels)
        self._labels.append(label)
        if parent is not None:
            self._edges.append((parent, vertex))
        return vertex
