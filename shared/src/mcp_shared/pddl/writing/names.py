"""Names as every engine reads them, and the way back to a task's own."""

import re
from collections.abc import Container
from dataclasses import replace
from functools import cache

from mcp_shared.pddl.formulas import TOTAL_COST
from mcp_shared.pddl.plans import Plan, read_plan
from mcp_shared.pddl.printing import Printer
from mcp_shared.pddl.task import Metric, Task

_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_ESCAPE = "x--"
_ESCAPED_NAME = re.compile(f"{_ESCAPE}[opft]((?:[0-9a-f]{{2}})+)")
_RESERVED_WORDS = """
    and or not imply exists forall when either object number undefined at over all start end
    duration assign increase decrease scale-up scale-down minimize maximize total-time total-cost
    define domain problem preference is-violated always sometime within at-most-once always-within
    sometime-after sometime-before hold-during hold-after oneof probabilistic unknown inf nan
    infinity
"""
_RESERVED = frozenset(_RESERVED_WORDS.split())


def read_engine_plan(text: str) -> Plan:
    """A plan for an engine's copy, in the task's own names."""
    return [
        replace(step, action=own_name(step.action), arguments=tuple(map(own_name, step.arguments)))
        for step in read_plan(text)
    ]


def engine_name(name: str, kind: str = "o", rivals: Container[str] = ()) -> str:
    """The name itself, unless a reader could refuse it or take it for something else."""
    plain = _PLAIN_NAME.fullmatch(name) and not name.startswith(_ESCAPE)
    if plain and name not in _RESERVED and name not in rivals:
        return name
    return _ESCAPE + kind + name.encode(errors="surrogatepass").hex()


def own_name(name: str) -> str:
    """The task's name for anything that an engine's copy names."""
    if escaped := _ESCAPED_NAME.fullmatch(name):
        return bytes.fromhex(escaped[1]).decode(errors="surrogatepass")
    return name


def engine_printer(task: Task) -> Printer:
    not_functions = {*task.predicates, *task.objects, *task.types.parents}

    # Engines keep total-cost out of the state, so one that is more than a sum needs another name.
    is_plain_cost = TOTAL_COST.function not in task.counters and all(
        each.operator == "increase" for each in task.updates if each.fluent == TOTAL_COST
    )
    is_plain_cost &= task.metric in (None, Metric(TOTAL_COST, minimize=True))

    def term(name: str) -> str:
        return f"?{engine_name(name[1:])}" if name[0] == "?" else engine_name(name)

    def kind(name: str) -> str:
        return name if name == "object" else engine_name(name, "t", task.predicates)

    def function(name: str) -> str:
        is_kept = name == TOTAL_COST.function and is_plain_cost
        return name if is_kept else engine_name(name, "f", not_functions)

    def predicate(name: str) -> str:
        return name if name == "at" else engine_name(name, "p")

    return Printer(cache(term), cache(kind), cache(predicate), cache(function))
