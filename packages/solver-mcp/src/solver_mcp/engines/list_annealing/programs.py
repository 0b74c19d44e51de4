"""Formulas as programs for the kernel: operations on registers, without jumps."""

import numpy as np

from solver_mcp.engines.list_annealing import records
from solver_mcp.engines.list_annealing.records import Machine
from solver_mcp.engines.records import Array
from solver_mcp.model.formulas import COUNT, TOTAL, Applied, Formula, Lookup, Reading

_CODES = {
    "if": records.IF,
    "<": records.LESS,
    "<=": records.AT_MOST,
    "==": records.EQUAL,
    "!": records.NOT,
    "+": records.ADD,
    "-": records.SUBTRACT,
    "*": records.MULTIPLY,
    "/": records.DIVIDE,
    "%": records.REMAINDER,
    "min": records.LEAST,
    "max": records.MOST,
    "abs": records.ABS,
    "floor": records.FLOOR,
    "sqrt": records.ROOT,
    "hypot": records.HYPOT,
}


class Programs:
    def __init__(self, nodes: int) -> None:
        self._nodes = nodes
        self._programs: list[tuple[int, int, int]] = []
        self._operations: list[tuple[int, ...]] = []
        self._registers = [0.0, 0.0]
        self._axes: list[tuple[int, int]] = []
        self._classes: list[Array] = [np.zeros(0)]
        self._numbers: list[Array] = [np.zeros(0)]
        self._tables: dict[Lookup, tuple[int, int, int]] = {}
        self._size = 0

    def add(self, formula: Formula) -> int:
        first = len(self._operations)
        result = self._emit(formula, {COUNT: records.COUNT, TOTAL: records.TOTAL})
        self._programs.append((first, len(self._operations), result))
        return len(self._programs) - 1

    def machine(self) -> Machine:
        return Machine(
            programs=np.array(self._programs, records.PROGRAM),
            operations=np.array(self._operations, records.OPERATION),
            axes=np.array(self._axes, records.AXIS),
            classes=np.concatenate(self._classes).astype(np.uint32),
            numbers=np.concatenate(self._numbers),
            registers=np.array(self._registers),
            bindings=np.zeros(4, np.uint32),
            nodes=np.zeros(self._nodes, records.NODE),
        )

    def _emit(self, formula: Formula, known: dict[Formula, int]) -> int:
        if formula not in known:
            number = 0.0
            match formula:
                case Lookup(numbers=numbers) if (numbers == numbers.flat[0]).all():
                    number, operation = numbers.flat[0], None
                case Lookup():
                    operation = records.LOOK, *self._table(formula)
                case Reading(who=who, fact=fact):
                    operation = records.READ, who, fact, 0
                case Applied(symbol=symbol, operands=operands):
                    x, y, z, *_ = *(self._emit(each, known) for each in operands), 0, 0
                    operation = _CODES[symbol], x, y, z
            known[formula] = len(self._registers)
            self._registers.append(number)
            if operation:
                self._operations.append((operation[0], known[formula], *operation[1:]))
        return known[formula]

    def _table(self, table: Lookup) -> tuple[int, int, int]:
        if table not in self._tables:
            first, stride = len(self._axes), table.numbers.size
            for (who, classes), size in zip(
                table.classes.items(), table.numbers.shape, strict=True
            ):
                stride //= size
                if size > 1:
                    self._axes.append((who, len(self._axes) * self._nodes))
                    self._classes.append(classes.clip(0) * stride)
            self._tables[table] = first, len(self._axes), self._size
            self._numbers.append(table.numbers.ravel())
            self._size += table.numbers.size
        return self._tables[table]
