"""Evaluating expressions over every entity and value, without visiting every combination.

Rows (entities, or pairs of them) for which an expression's entity-only parts agree are alike to
it, and so are columns (values, or pairs of them). One evaluation serves each class of both.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from solver_mcp.expr import ENTITIES, VALUES, Bindings, Expression, Vocabulary
from solver_mcp.expr.compiler import Closure
from solver_mcp.expr.values import EvaluationError, Items
from solver_mcp.model.terms import Integers

CellT = TypeVar("CellT", bound=Hashable)


@dataclass(frozen=True)
class Classes:
    index: Integers
    """The class of each row or column."""
    examples: list[Bindings]


@dataclass(frozen=True)
class Table(Generic[CellT]):
    """Row `r` and column `c` hold `cells[codes[rows.index[r], columns.index[c]]]`."""

    cells: list[CellT]
    codes: Integers
    rows: Classes
    columns: Classes

    def spread(self) -> Integers:
        return self.codes[np.ix_(self.rows.index, self.columns.index)]


def classify(bindings: Iterable[Bindings], parts: Sequence[Closure]) -> Classes:
    class_of: dict[tuple[Any, ...], int] = {}
    examples: list[Bindings] = []
    index, alive = [], []
    for bound in bindings:
        results = [_attempt(part, bound) for part in parts]
        signature = tuple(
            [(type(each), id(each) if type(each) in (Items, dict) else each) for each in results]
        )
        if signature not in class_of:
            class_of[signature] = len(examples)
            examples.append(bound)
            alive.append(results)  # or another list could come to have the same id
        index.append(class_of[signature])
    return Classes(np.array(index, np.int64), examples)


def tabulate(rows: Classes, columns: Classes, cell: Callable[[Bindings], CellT]) -> Table[CellT]:
    code_of: dict[CellT, int] = {}
    codes = np.empty((len(rows.examples), len(columns.examples)), np.int64)
    for number, (a, _, b, _) in enumerate(rows.examples):
        codes[number] = [
            code_of.setdefault(cell((a, a_value, b, b_value)), len(code_of))
            for _, a_value, _, b_value in columns.examples
        ]
    return Table(list(code_of), codes, rows, columns)


def tabulate_placements(
    data: Vocabulary, expressions: Iterable[Expression | None], cell: Callable[[Bindings], CellT]
) -> Table[CellT]:
    """`cell` for each entity and value. It may read them through `expressions` only."""
    used = [expression for expression in expressions if expression]
    rows = classify(
        ((entity, None, None, None) for entity in data.entities),
        [part for expression in used for part in expression.parts_over(ENTITIES)],
    )
    columns = classify(
        ((None, value, None, None) for value in data.values),
        [part for expression in used for part in expression.parts_over(VALUES)],
    )
    return tabulate(rows, columns, cell)


def _attempt(part: Closure, bound: Bindings) -> Any:
    """A part may fail in a branch that the whole expression never takes."""
    try:
        return part(bound)
    except (EvaluationError, OverflowError):
        return EvaluationError
