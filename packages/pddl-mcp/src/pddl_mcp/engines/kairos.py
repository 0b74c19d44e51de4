"""Kairos: classical, numeric and temporal search."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from mcp_shared.pddl import EngineCopy, Kind, Number, Task, engine_copy
from mcp_shared.pddl.constraints import TimedChange
from mcp_shared.pddl.formulas import Fluent, Literal
from mcp_shared.pddl.writing.names import own_name
from mcp_shared.planning.claims import Claim, Found, GaveUp, NoPlan
from mcp_shared.planning.fragment import EngineTask
from pddl_mcp.compilations.deadlines import CHECK, compile_deadlines
from pddl_mcp.compilations.stability import without_the_wait
from pddl_mcp.engines.race import Search, Shares

with suppress(ModuleNotFoundError):  # it has builds for Linux only
    import kairos

ENGINE = "kairos"
LARGEST = 10**11  # doubles reach 9e15, which leaves room for its tolerance
_NO_TIMEOUT = 10**6  # the race stops it
_SOON = Fraction(1, 2000)  # it puts events 0.001 apart
_GROUNDED = "m1"
_FAULTS = ("INTERNAL_ERROR", "INVALID_INPUT", "UNSUPPORTED")


class Kairos:
    """Its searches on one task, which is written out once for all of them."""

    def __init__(self, given: EngineTask) -> None:
        task, delay = without_the_wait(given.task)
        if task.kind is Kind.TEMPORAL:
            task = _with_ticks(compile_deadlines(task))
        self._run = partial(_search, given, engine_copy(task), delay)

    def search(
        self, preset: str, shares: Shares, *, threads: int = 1, always_ground: bool = False
    ) -> Search:
        """Unless told to ground, it also tries a lifted search once grounding has taken 0.2 s."""
        options = {"search": preset, "threads": threads, "anytime": bool(shares.refining)}
        options |= {"engine": _GROUNDED} if always_ground else {}
        return Search(ENGINE, preset, partial(self._run, options), shares)


def uncompiled(task: Task) -> list[Search]:
    """Its own search of an untimed task with constraints. It counts their times in another way."""
    if any(each.times for each in task.all_constraints):
        return []
    search = Kairos(EngineTask.of(task, LARGEST)).search("auto", Shares(6, 6))
    return [replace(search, method="PDDL 3")]


def _with_ticks(task: Task) -> Task:
    """It checks a constraint only when something happens, so something must as its time begins."""
    begins = {
        each.times[0] + _SOON * (each.operator == "hold-after")
        for each in task.all_constraints
        if each.operator in ("hold-during", "hold-after")
    }
    ticks = [TimedChange(time, Literal(f"tick {n}", ())) for n, time in enumerate(sorted(begins))]
    if not ticks:
        return task
    predicates = {**task.predicates, **{each.target[0]: () for each in ticks}}
    return replace(task, predicates=predicates, timed=(*task.timed, *ticks))


def _search(
    given: EngineTask, copy: EngineCopy, delay: Number, options: dict[str, Any]
) -> Iterator[Claim]:
    problem = kairos.parse_problem(copy.problem, kairos.parse_domain(copy.domain))
    running = kairos.Planner().start(
        problem,
        timeout=_NO_TIMEOUT,
        on_log=lambda _level, _channel, message: print(f"[kairos {options['search']}] {message}"),
        **options,
    )
    best = None
    for best in running.plans():
        yield Found(_as_text(best, delay))
    result = running.wait()
    if best is not None:
        is_proved = result.stop_reason == kairos.StopReason.PROVEN_OPTIMAL and _grounded(result)
        if is_proved and _prunes_soundly(given.task):
            yield Found(_as_text(best, delay), True, given.doubt(_states(result), len(best.steps)))
    elif verdict := _verdict_without_plan(given, result):
        yield verdict
    elif options.get("engine") != _GROUNDED:
        yield from _search(given, copy, delay, options | {"engine": _GROUNDED})
    else:
        yield GaveUp("it found no plan, and gave no proof")


def _verdict_without_plan(given: EngineTask, result: "kairos.SolveResult") -> Claim | None:
    """None if it is only the word of a lifted search."""
    status = result.status.name
    if status not in ("UNSOLVABLE", "NO_PLAN_FOUND"):
        said = " ".join(each.message for each in result.diagnostics[-1:])
        return GaveUp(f"{status.lower()}: {said}"[:300], is_fault=status in _FAULTS)
    if any(note.code == "orchestrator.unreachable_goal" for note in result.diagnostics):
        return NoPlan(doubt=given.doubt(), exhausted=False)
    has_deadlines = given.task.kind is Kind.TEMPORAL and (
        given.task.timed or given.task.constraints
    )
    if has_deadlines and status == "UNSOLVABLE":  # by a relaxed schedule of its own
        return NoPlan(doubt=given.doubt(), exhausted=False)
    if given.task.kind is Kind.TEMPORAL:
        gap = "it tries only some schedules"  # it never lets a step overlap itself, for one
    elif status == "NO_PLAN_FOUND":
        gap = "it left some states out"
    else:
        return NoPlan(doubt=given.doubt(_states(result))) if _grounded(result) else None
    return GaveUp(f"its search ended without a plan, but {gap}, so one may exist")


def _states(result: "kairos.SolveResult") -> int:
    return int(max(result.stats.states, result.stats.expanded))


def _grounded(result: "kairos.SolveResult") -> bool:
    """The lifted search of version 1.0.6 calls some solvable tasks unsolvable, so only a grounded
    one may prove anything. That one leaves actions in the statistics, or a note on the goal."""
    return bool(result.stats.actions)


def _as_text(plan: "kairos.Plan", delay: Number) -> str:
    """Its own text has three decimal places, which may be too few, and the made-up steps."""
    if not plan.temporal:
        return str(plan)
    return "\n".join(
        f"{step.time + float(delay):.9f}: ({' '.join([step.name, *step.args])}) "
        f"[{step.duration or 0:.9f}]"
        for step in plan.steps
        if not own_name(step.name).startswith(CHECK)
    )


def _prunes_soundly(task: Task) -> bool:
    """Its proof prunes by the cost so far, which must be one total that nothing reads."""
    total = task.metric and task.metric.quantity
    return total is None or (isinstance(total, Fluent) and total.function not in task.counters)
