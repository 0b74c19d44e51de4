"""Searches of a task's compilation, made to speak of the task itself."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from mcp_shared.pddl import Kind, Task, read_engine_plan
from mcp_shared.planning.claims import Found, LowerBound, NoPlan
from pddl_mcp.compilations.constraints import Decoder, compile_constraints
from pddl_mcp.engines.race import Handover, Search


def needs_compiling(task: Task) -> bool:
    return task.uses_pddl3 and task.kind is not Kind.TEMPORAL


def on_compilation(task: Task, searches_of: Callable[[Task], list[Search]]) -> list[Search]:
    compiled, decoder = compile_constraints(task)
    return [_decoded(each, decoder) for each in searches_of(compiled)]


def _decoded(search: Search, decoder: Decoder) -> Search:
    return replace(search, run=partial(_reports, search.run, decoder))


def _reports(run: Callable[[], Iterator[object]], decoder: Decoder) -> Iterator[object]:
    for report in run():
        match report:
            case Handover(searches=searches):
                yield replace(report, searches=tuple(_decoded(each, decoder) for each in searches))
            case Found(plan=plan, cost=cost):
                yield replace(
                    report,
                    plan=decoder.plan(read_engine_plan(plan) if isinstance(plan, str) else plan),
                    doubt=report.doubt or decoder.doubt,
                    cost=None if cost is None else decoder.cost(cost),
                )
            case LowerBound(cost=cost):
                yield from [] if decoder.doubt else [replace(report, cost=decoder.cost(cost))]
            case NoPlan():
                yield replace(report, doubt=report.doubt or decoder.doubt)
            case _:
                yield report
