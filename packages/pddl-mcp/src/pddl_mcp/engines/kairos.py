"""Kairos: classical, numeric and temporal search."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from mcp_shared.pddl import Kind, Task, engine_copy
from mcp_shared.pddl.formulas import Fluent, Update, fluents_read
from pddl_mcp.engines.entrant import Entrant, Found, GaveUp, NoPlan, Report, Shares

with suppress(ModuleNotFoundError):  # it has builds for Linux only
    import kairos

ENGINE = "kairos"
_NO_TIMEOUT = 10**6  # the race stops it


def entrant(task: Task, preset: str, shares: Shares, threads: int = 1) -> Entrant:
    return Entrant(
        ENGINE, preset, partial(_search, task, preset, threads, bool(shares.refining)), shares
    )


def _search(task: Task, preset: str, threads: int, anytime: bool) -> Iterator[Report]:
    copy = engine_copy(task)
    problem = kairos.parse_problem(copy.problem, kairos.parse_domain(copy.domain))
    search = kairos.Planner().start(
        problem,
        search=preset,
        threads=threads,
        anytime=anytime,
        timeout=_NO_TIMEOUT,
        on_log=lambda _level, _channel, message: print(f"[kairos {preset}] {message}"),
    )
    best = None
    for plan in search.plans():
        yield (best := Found(str(plan)))
    result = search.wait()
    if best:
        if result.stop_reason == kairos.StopReason.PROVEN_OPTIMAL and _costs_only_grow(task):
            yield Found(best.plan, proved_best=True)
    elif result.status == kairos.Status.UNSOLVABLE:
        yield NoPlan()
    else:
        faults = (
            kairos.Status.INTERNAL_ERROR,
            kairos.Status.INVALID_INPUT,
            kairos.Status.UNSUPPORTED,
        )
        said = " ".join(each.message for each in result.diagnostics[-1:])
        yield GaveUp(f"{result.status.name.lower()}: {said}"[:300], result.status in faults)


def _costs_only_grow(task: Task) -> bool:
    """Its proof prunes by the cost so far, and in time it tries only some of the schedules."""
    if task.kind is Kind.TEMPORAL:
        return False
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
