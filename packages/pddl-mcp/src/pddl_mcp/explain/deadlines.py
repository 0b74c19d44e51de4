"""How much later a task's deadlines would have to be."""

from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from math import ceil

from mcp_shared.pddl import Kind, Number, Plan, Task, replay
from mcp_shared.pddl.constraints import Constraint, TimedChange
from mcp_shared.pddl.formulas import TOTAL_TIME, Literal, literals_in, whole
from mcp_shared.pddl.task import Metric
from pddl_mcp.explain.oracle import Oracle

Deadline = TimedChange | Constraint

_TICKS = 1000  # to a unit of time, as planners separate events
_SECONDS_TO_SHORTEN = 0.3


def later_deadlines(task: Task, oracle: Oracle) -> tuple[list[tuple[Deadline, Deadline]], Plan]:
    """A plan that ignores them, and each deadline that it needs moved, as little as it needs."""
    deadlines = deadlines_of(task)
    moved: dict[Deadline, Deadline | None] = dict.fromkeys(deadlines)
    hurried = replace(_with(task, moved), metric=Metric(TOTAL_TIME, minimize=True))
    best = oracle.ask(hurried, improving=_SECONDS_TO_SHORTEN, share=0.6).best if moved else None
    if best is None:
        return [], ()
    plan = best.plan
    times: list[Number] = list(range(len(plan) + 1))
    if task.kind is Kind.TEMPORAL:
        events = ((s.start or 0) + lasts for s in plan for lasts in (0, s.duration or 0))
        ticks = {ceil(time * _TICKS) + later for time in events for later in (0, 1)}
        times = [whole(Fraction(each, _TICKS)) for each in sorted(ticks)]
    for deadline in deadlines:
        due = deadline.time if isinstance(deadline, TimedChange) else deadline.times[0]
        options = [deadline, *(_at(deadline, time) for time in times if time > due)]

        def suffices(option: Deadline, deadline: Deadline = deadline) -> bool:
            return replay(_with(task, {**moved, deadline: option}), plan).valid

        if (first := bisect_left(options, True, key=suffices)) == len(options):
            return [], ()
        moved[deadline] = options[first]
    changes = [(old, new) for old, new in moved.items() if new and new != old]
    return changes if replay(_with(task, moved), plan).valid else [], plan


def deadlines_of(task: Task) -> list[Deadline]:
    """Each `within`, and each timed literal that takes away for good what something needs."""
    needed = {(each.predicate, each.positive) for c in task.conditions for each in literals_in(c)}
    last = {each.target: each for each in task.timed}.values()
    closings = [
        each
        for each in last
        if isinstance(each.change, Literal)
        and (each.change.predicate, not each.change.positive) in needed
    ]
    return [*closings, *(each for each in task.constraints if each.operator == "within")]


def _at(deadline: Deadline, time: Number) -> Deadline:
    if isinstance(deadline, TimedChange):
        return replace(deadline, time=time)
    return replace(deadline, times=(time,))


def _with(task: Task, moved: dict[Deadline, Deadline | None]) -> Task:
    before: list[Deadline] = [*task.timed, *task.constraints]
    after = [moved.get(each, each) for each in before]
    timed = sorted((each for each in after if isinstance(each, TimedChange)), key=lambda t: t.time)
    constraints = tuple(each for each in after if isinstance(each, Constraint))
    return replace(task, timed=tuple(timed), constraints=constraints)
