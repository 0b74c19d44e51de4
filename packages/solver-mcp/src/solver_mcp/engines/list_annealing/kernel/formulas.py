"""Running a program."""

import math

import numpy as np

from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.list_annealing import records
from solver_mcp.engines.list_annealing.records import Machine

_TIE = 1e-7
"""Sums of decimals that should be equal differ by less."""
_FAILURE = 1e6
"""What cannot be evaluated is costly, and long."""


@helper
def run(machine: Machine, number: int) -> float:
    """Most programs are a constant or one table, and need no call."""
    program = machine.programs[number]
    if program.first == program.last:
        result = machine.registers[program.result]
    elif (
        program.first + 1 == program.last and machine.operations[program.first].code == records.LOOK
    ):
        result = _look(machine, program.first)
    else:
        _interpret(machine, program.first, program.last)
        result = machine.registers[program.result]
    return float(result if abs(result) < math.inf else _FAILURE)


@subroutine
def _interpret(machine: Machine, first: int, last: int) -> None:
    registers = machine.registers
    for place in range(first, last):
        operation = machine.operations[place]
        if operation.code == records.LOOK:
            result = _look(machine, place)
        elif operation.code == records.READ:
            result = _read(machine, operation.x, operation.y)
        else:
            x, y, z = registers[operation.x], registers[operation.y], registers[operation.z]
            result = _calculate(operation.code, x, y, z)
        registers[operation.out] = result


@helper
def _look(machine: Machine, place: int) -> float:
    operation = machine.operations[place]
    cell = np.uint64(operation.z)
    for number in range(operation.x, operation.y):
        axis = machine.axes[number]
        cell += machine.classes[np.uint64(axis.classes + np.int64(_node(machine, axis.who)))]
    return float(machine.numbers[cell])


@helper
def _node(machine: Machine, who: int) -> int:
    if who < 4:
        return int(machine.bindings[who])
    node = machine.nodes[machine.bindings[who & 2]]
    return int(node.next if who & 1 else node.previous)


@helper
def _read(machine: Machine, who: int, fact: int) -> float:
    """As a leg's first end, a list's owner stands for its start; as the second, for its end."""
    number = _node(machine, who)
    node = machine.nodes[number]
    if fact == records.INDEX or fact == records.TRIP:
        return float(node.trip if fact else node.index)
    if number == machine.bindings[1] and who != 1 and who != 3:
        return float(node.end - node.lead if who else node.start + node.delay)
    return float(node.start if fact == records.START else node.end)


@helper
def _calculate(code: int, x: float, y: float, z: float) -> float:
    if code == records.IF:
        return y if x else z
    if code == records.LESS:
        return 1.0 if x < y - _TIE else 0.0
    if code == records.AT_MOST:
        return 1.0 if x <= y + _TIE else 0.0
    if code == records.EQUAL:
        return 1.0 if abs(x - y) <= _TIE else 0.0
    if code == records.NOT:
        return 1.0 - x
    if code == records.ADD:
        return x + y
    if code == records.SUBTRACT:
        return x - y
    if code == records.MULTIPLY:
        return x * y
    if code == records.DIVIDE:
        return x / y
    if code == records.REMAINDER:
        return x - y * float(np.trunc(x / y + math.copysign(_TIE, x / y)))
    if code == records.LEAST:
        return min(x, y)
    if code == records.MOST:
        return max(x, y)
    if code == records.ABS:
        return abs(x)
    if code == records.FLOOR:
        return float(np.floor(x + _TIE))
    return math.sqrt(x if code == records.ROOT else x * x + y * y)
