"""Running a temporal plan, as PDDL 2.1 defines it."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby

from mcp_shared.pddl.formulas import (
    DURATION,
    Ground,
    Number,
    decimal_text,
)
from mcp_shared.pddl.plans import Plan
from mcp_shared.pddl.printing import show
from mcp_shared.pddl.simulation.execution import Execution
from mcp_shared.pddl.simulation.faults import PlanFault, Unmet, bind
from mcp_shared.pddl.simulation.happenings import Event, read_by, refuse_interference
from mcp_shared.pddl.simulation.transitions import Changes
from mcp_shared.pddl.task import Task

DURATION_TOLERANCE = Fraction(1, 1000)
"""Planners print durations rounded to three places."""

_DURATION = DURATION.ground({})


def run_timed(run: Execution, plan: Plan) -> Number:
    """Return the time at which the plan ends."""
    events = sorted(_events(run.state.task, plan), key=lambda event: event.time)
    running = _Running(run.state.task)
    durations: dict[int, Number] = {}
    for time, together in groupby(events, key=lambda event: event.time):
        happening = [(event, _prepare(run, event, durations)) for event in together]
        if len(happening) > 1:
            refuse_interference(run.state.task, happening)
        changed = [
            each for e, changes in happening for each in run.commit(changes, e.step, e.number)
        ]
        for event in running.at_risk([event for event, _ in happening], changed):
            when = f" while it runs, just after time {decimal_text(time)}"
            run.require(event.over_all, event.binding, event.step, event.number, when)
    return events[-1].time if events else 0


class _Running:
    """The durative steps under way, found by what their `over all` conditions read."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._watchers: dict[Ground | None, dict[int, Event]] = defaultdict(dict)

    def at_risk(self, events: list[Event], changed: list[Ground]) -> list[Event]:
        """After these events, the steps whose conditions must be looked at."""
        risky = {}
        for event in events:
            for read in set(read_by(self._task, event.over_all, event.binding)):
                watchers = self._watchers[None if read[0] in self._task.derived else read]
                if event.is_end:
                    watchers.pop(event.number, None)
                else:
                    watchers[event.number] = event
            if event.action.timing and not event.is_end:
                risky[event.number] = event
        for ground in (None, *changed):
            risky.update(self._watchers.get(ground, {}))
        return [risky[number] for number in sorted(risky)]


def _events(task: Task, plan: Plan) -> Iterator[Event]:
    for number, step in enumerate(plan, 1):
        action, binding = bind(task, step, number)
        if step.start is None or (action.timing and not step.duration):
            lacks = "a start time" if step.start is None else "a duration above zero"
            hint = "Write a step of a temporal plan as 0.0: (action arguments) [duration]."
            raise PlanFault(number, "untimed_step", f"Step {number}, {step}, lacks {lacks}.", hint)
        yield Event(step.start, False, number, step, action, binding)
        if action.timing and step.duration:
            yield Event(step.start + step.duration, True, number, step, action, binding)


def _prepare(run: Execution, event: Event, durations: dict[int, Number]) -> Changes:
    run.state.values[_DURATION] = event.step.duration or 0
    try:
        when = f" at its {'end' if event.is_end else 'start'}, time {decimal_text(event.time)}"
        run.require(event.condition, event.binding, event.step, event.number, when)
        if not event.is_end:
            durations[event.number] = _checked_duration(run, event)
        run.state.values[_DURATION] = durations[event.number]
        return run.changes(event.effects, event.binding, event.step, event.number)
    finally:
        del run.state.values[_DURATION]


def _checked_duration(run: Execution, event: Event) -> Number:
    """What ?duration means in effects: the domain's own value, which the plan may round."""
    exact = duration = event.step.duration or 0
    for constraint in event.action.timing.duration if event.action.timing else ():
        bound = run.state.value(constraint.right, event.binding)
        close = bound is not None and abs(Fraction(bound - duration)) <= DURATION_TOLERANCE
        if not close and not run.state.holds(constraint, event.binding):
            wanted = show(constraint, event.binding)
            raise PlanFault(
                event.number,
                "wrong_duration",
                f"Step {event.number}, {event.step}, lasts {decimal_text(duration)} "
                f"but needs {wanted}.",
                "That has no value." if bound is None else f"The bound is {decimal_text(bound)}.",
                (Unmet(wanted, None),),
            )
        if bound is not None and constraint.operator == "=":
            exact = bound
    return exact
