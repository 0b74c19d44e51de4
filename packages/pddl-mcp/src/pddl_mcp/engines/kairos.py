"""Kairos: classical, numeric and temporal search."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from mcp_shared.pddl import Kind, Task, engine_copy
from mcp_shared.pddl.formulas import Fluent, Update, fluents_read
from pddl_mcp.engines.entrant import Entrant, Found, GaveUp, NoPlan, Report, Shares
from pddl_mcp.engines.numbers import in_whole_numbers

with suppress(ModuleNotFoundError):  # it has builds for Linux only
    import kairos

ENGINE = "kairos"
_NO_TIMEOUT = 10**6  # the race stops it
_GROUNDED = "m1"
_FAULTS = ("INTERNAL_ERROR", "INVALID_INPUT", "UNSUPPORTED")


def entrant(
    task: Task, preset: str, shares: Shares, *, threads: int = 1, always_ground: bool = False
) -> Entrant:
    """Unless told to ground, it also tries a lifted search once grounding has taken 0.2 s."""
    options: dict[str, Any] = {
        "search": preset,
        "threads": threads,
        "anytime": bool(shares.refining),
    }
    if always_ground:
        options["engine"] = _GROUNDED
    return Entrant(ENGINE, preset, partial(_search, task, options), shares)


def _search(task: Task, options: dict[str, Any]) -> Iterator[Report]:
    scaled, is_exact = (task, True) if task.kind is Kind.CLASSICAL else in_whole_numbers(task)
    # In time it tries only some schedules: it never lets a step overlap itself, for one.
    can_prove = is_exact and task.kind is not Kind.TEMPORAL
    copy = engine_copy(scaled)
    problem = kairos.parse_problem(copy.problem, kairos.parse_domain(copy.domain))
    search = kairos.Planner().start(
        problem,
        timeout=_NO_TIMEOUT,
        on_log=lambda _level, _channel, message: print(f"[kairos {options['search']}] {message}"),
        **options,
    )
    best = None
    for plan in search.plans():
        yield (best := Found(_as_text(plan)))
    result = search.wait()
    # The lifted search of version 1.0.6 calls some solvable tasks unsolvable, so only a grounded
    # one may prove anything. That one leaves actions in the statistics, or a note on the goal.
    if best:
        is_proved = result.stop_reason == kairos.StopReason.PROVEN_OPTIMAL and result.stats.actions
        if is_proved and can_prove and _costs_only_grow(task):
            yield Found(best.plan, proved_best=True)
    elif result.status.name not in ("UNSOLVABLE", "NO_PLAN_FOUND"):
        status = result.status.name
        said = " ".join(each.message for each in result.diagnostics[-1:])
        yield GaveUp(f"{status.lower()}: {said}"[:300], is_fault=status in _FAULTS)
    elif is_exact and _blames_the_goal(result):
        yield NoPlan()
    elif not can_prove or result.status.name == "NO_PLAN_FOUND":
        limit = "tries only some schedules" if task.kind is Kind.TEMPORAL else "rounds numbers"
        yield GaveUp(f"its search ended without a plan, but it {limit}, so one may exist")
    elif result.stats.actions:
        yield NoPlan()
    elif "engine" not in options:
        yield from _search(task, options | {"engine": _GROUNDED})
    else:
        yield GaveUp("it found no plan, and gave no proof")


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


def _costs_only_grow(task: Task) -> bool:
    """Its proof prunes by the cost so far."""
    if task.kind is Kind.CLASSICAL or task.metric is None:
        return True
    total = task.metric.quantity
    if (
        not task.metric.minimize
        or not isinstance(total, Fluent)
        or total.function not in task.functions
    ):
        return False
    updates = [each.change for each in task.effects if isinstance(each.change, Update)]
    varying = {update.fluent.function for update in updates}
    negative = {name for (name, _), value in task.values.items() if value < 0}

    def is_cost(update: Update) -> bool:
        amount = update.amount
        if isinstance(amount, Fluent):
            return amount.function not in varying | negative
        return isinstance(amount, int | Fraction) and amount >= 0

    is_read = any(f.function == total.function for c in task.conditions for f in fluents_read(c))
    costs = (update for update in updates if update.fluent.function == total.function)
    return not is_read and all(each.operator == "increase" and is_cost(each) for each in costs)
