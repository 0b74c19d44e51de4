"""Kairos: classical, numeric and temporal search."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from mcp_shared.pddl import EngineCopy, Kind, Task, engine_copy
from mcp_shared.pddl.costs import cost_never_falls
from mcp_shared.pddl.formulas import Fluent, fluents_read
from mcp_shared.pddl.rounding import Precision, rounding_may_mislead
from pddl_mcp.engines.entrant import Entrant, Found, GaveUp, NoPlan, Report, Shares
from pddl_mcp.engines.numbers import in_whole_numbers

with suppress(ModuleNotFoundError):  # it has builds for Linux only
    import kairos

ENGINE = "kairos"
_NO_TIMEOUT = 10**6  # the race stops it
_GROUNDED = "m1"
_PRECISION = Precision(largest_whole=10**11)  # doubles reach 9e15, which leaves room for long sums
_FAULTS = ("INTERNAL_ERROR", "INVALID_INPUT", "UNSUPPORTED")


@dataclass(frozen=True)
class Brief:
    """A task as Kairos is given it, and how far its word on that task can be trusted."""

    copy: EngineCopy
    is_exact: bool
    is_temporal: bool
    can_prove_best: bool

    @classmethod
    def of(cls, task: Task) -> Self:
        if task.kind is Kind.CLASSICAL:
            return cls(engine_copy(task), is_exact=True, is_temporal=False, can_prove_best=True)
        scaled = in_whole_numbers(task, _PRECISION.largest_whole)
        is_exact = not rounding_may_mislead(scaled, _PRECISION, about_cost=True)
        is_temporal = task.kind is Kind.TEMPORAL
        can_prove_best = is_exact and not is_temporal and _prunes_soundly(task)
        return cls(engine_copy(scaled), is_exact, is_temporal, can_prove_best)


def entrant(
    brief: Brief, preset: str, shares: Shares, *, threads: int = 1, always_ground: bool = False
) -> Entrant:
    """Unless told to ground, it also tries a lifted search once grounding has taken 0.2 s."""
    options: dict[str, Any] = {
        "search": preset,
        "threads": threads,
        "anytime": bool(shares.refining),
    }
    if always_ground:
        options["engine"] = _GROUNDED
    return Entrant(ENGINE, preset, partial(_search, brief, options), shares)


def _search(brief: Brief, options: dict[str, Any]) -> Iterator[Report]:
    problem = kairos.parse_problem(brief.copy.problem, kairos.parse_domain(brief.copy.domain))
    running = kairos.Planner().start(
        problem,
        timeout=_NO_TIMEOUT,
        on_log=lambda _level, _channel, message: print(f"[kairos {options['search']}] {message}"),
        **options,
    )
    best = None
    for plan in running.plans():
        yield (best := Found(_as_text(plan)))
    result = running.wait()
    if best:
        is_proved = result.stop_reason == kairos.StopReason.PROVEN_OPTIMAL and _grounded(result)
        if is_proved and brief.can_prove_best:
            yield Found(best.plan, proved_best=True)
    elif verdict := _verdict_without_plan(brief, result):
        yield verdict
    elif options.get("engine") != _GROUNDED:
        yield from _search(brief, options | {"engine": _GROUNDED})
    else:
        yield GaveUp("it found no plan, and gave no proof")


def _verdict_without_plan(brief: Brief, result: "kairos.SolveResult") -> NoPlan | GaveUp | None:
    """None if it is only the word of a lifted search."""
    status = result.status.name
    if status not in ("UNSOLVABLE", "NO_PLAN_FOUND"):
        said = " ".join(each.message for each in result.diagnostics[-1:])
        return GaveUp(f"{status.lower()}: {said}"[:300], is_fault=status in _FAULTS)
    if not brief.is_exact:
        doubt = "it rounds numbers"
    elif _blames_the_goal(result):
        return NoPlan()
    elif brief.is_temporal:
        doubt = "it tries only some schedules"  # it never lets a step overlap itself, for one
    elif status == "NO_PLAN_FOUND":
        doubt = "it left some states out"
    else:
        return NoPlan() if _grounded(result) else None
    return GaveUp(f"its search ended without a plan, but {doubt}, so one may exist")


def _grounded(result: "kairos.SolveResult") -> bool:
    """The lifted search of version 1.0.6 calls some solvable tasks unsolvable, so only a grounded
    one may prove anything. That one leaves actions in the statistics, or a note on the goal."""
    return bool(result.stats.actions)


def _as_text(plan: "kairos.Plan") -> str:
    """Its own text has three decimal places, which may be too few."""
    if not plan.temporal:
        return str(plan)
    return "\n".join(
        f"{step.time:.9f}: ({' '.join([step.name, *step.args])}) [{step.duration or 0:.9f}]"
        for step in plan.steps
    )


def _blames_the_goal(result: "kairos.SolveResult") -> bool:
    return any(note.code == "orchestrator.unreachable_goal" for note in result.diagnostics)


def _prunes_soundly(task: Task) -> bool:
    """Its proof prunes by the cost so far, which must be one total that only grows."""
    if task.metric is None:
        return True
    total = task.metric.quantity
    read = {fluent.function for each in task.conditions for fluent in fluents_read(each)}
    return isinstance(total, Fluent) and total.function not in read and cost_never_falls(task)
