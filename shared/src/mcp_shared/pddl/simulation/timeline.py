"""Running a temporal plan, as PDDL 2.1 defines it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, product
from math import inf
from typing import assert_never

from mcp_shared.pddl.formulas import (
    DURATION,
    TRUE,
    And,
    Binding,
    Comparison,
    Condition,
    Effect,
    Exists,
    Forall,
    Ground,
    Literal,
    Number,
    Or,
    Update,
    Variable,
    decimal_text,
    fluents_in,
    fluents_read,
)
from mcp_shared.pddl.plans import Plan, Step
from mcp_shared.pddl.printing import Printer, show, show_ground
from mcp_shared.pddl.simulation.execution import NO_STEP, Execution, PlanFault, Unmet, bind
from mcp_shared.pddl.simulation.transitions import ADDITIVE, Changes
from mcp_shared.pddl.task import Action, Task


@dataclass(frozen=True)
class Event:
    time: Number
    is_end: bool
    number: int
    step: Step
    action: Action
    binding: Binding

    def __str__(self) -> str:
        return (
            f"{self.action.name} in :init"
            if self.number == NO_STEP
            else f"step {self.number}, {self.step},"
        )

    @property
    def condition(self) -> Condition:
        timing = self.action.timing
        return timing.end_condition if timing and self.is_end else self.action.precondition

    @property
    def over_all(self) -> Condition:
        return self.action.timing.over_all if self.action.timing else TRUE

    @property
    def effects(self) -> tuple[Effect, ...]:
        timing = self.action.timing
        return timing.end_effects if timing and self.is_end else self.action.effects


def _refuse_interference(task: Task, happening: list[tuple[Event, Changes]]) -> None:
    """Events at one instant may share a fact or function only if they all use it the same way."""
    users: dict[Ground, dict[str, list[Event]]] = {}
    for event, changes in happening:
        uses = [
            *((read, "read") for read in _reads(task, event)),
            *((fact, "add") for fact in changes.adds),
            *((fact, "delete") for fact in changes.deletes),
            *(
                (f, "sum" if op in ADDITIVE else f"set {event.number}")
                for f, op, _ in changes.updates
            ),
        ]
        for ground, use in uses:
            by_use = users.setdefault(ground, {})
            rivals = (
                e for other, es in by_use.items() if other != use for e in es if e is not event
            )
            if rival := next(rivals, None):
                raise PlanFault(
                    event.number,
                    "interference",
                    f"Step {event.number}, {event.step}, and {rival} "
                    f"both touch {show_ground(ground)} at time {decimal_text(event.time)}.",
                    "Start the later one slightly later, for example by 0.001.",
                )
            by_use.setdefault(use, []).append(event)


def _reads(task: Task, event: Event) -> Iterator[Ground]:
    yield from _read_by(task, event.condition, event.binding)
    if event.action.timing and not event.is_end:
        yield from _read_by(task, And(event.action.timing.duration), event.binding)
    for effect in event.effects:
        for binding in _all_bindings(task, effect.variables, event.binding):
            yield from _read_by(task, effect.condition, binding)
            if isinstance(effect.change, Update):
                yield from (fluent.ground(binding) for fluent in fluents_in(effect.change.amount))


def _read_by(task: Task, condition: Condition, binding: Binding) -> Iterator[Ground]:
    match condition:
        case Literal():
            yield condition.ground(binding)
        case And() | Or():
            for part in condition.parts:
                yield from _read_by(task, part, binding)
        case Exists() | Forall():
            for inner in _all_bindings(task, condition.variables, binding):
                yield from _read_by(task, condition.body, inner)
        case Comparison():
            yield from (fluent.ground(binding) for fluent in fluents_read(condition))
        case _:
            assert_never(condition)


def _all_bindings(task: Task, variables: tuple[Variable, ...], outer: Binding) -> Iterator[Binding]:
    for row in product(*(task.members(variable.types) for variable in variables)):
        yield {**outer, **{each.name: value for each, value in zip(variables, row, strict=True)}}


DURATION_TOLERANCE = Fraction(1, 1000)
"""Planners print durations rounded to three places."""

_DURATION = DURATION.ground({})


def run_timed(run: Execution, plan: Plan, until: Number | float = inf) -> None:
    """All that happens up to `until`, with the timed changes that come after the last step."""
    events = sorted(_events(run.state.task, plan), key=lambda event: event.time)
    wishes = _Wishes(run)
    running = _Running(run.state.task)
    durations: dict[int, Number] = {}
    for time, together in groupby(events, key=lambda event: event.time):
        if time > until:
            break
        run.wait(time)
        happening = [(event, _prepare(run, event, durations)) for event in together]
        wishes.before([event for event, _ in happening])
        if len(happening) > 1:
            _refuse_interference(run.state.task, happening)
        changed = [
            each for e, changes in happening for each in run.commit(changes, e.step, e.number)
        ]
        run.time = time
        wishes.after()
        for event in running.at_risk([event for event, _ in happening], changed):
            when = f" while it runs, just after time {decimal_text(time)}"
            run.require(event.over_all, event.binding, event.step, event.number, when)


class _Wishes:
    """The preferences of the steps under way. A step violates each at most once."""

    def __init__(self, run: Execution) -> None:
        self._run = run
        self._running: dict[int, Event] = {}
        self._unmet: dict[int, set[int]] = defaultdict(set)

    def before(self, events: list[Event]) -> None:
        for event in (each for each in events if each.action.preferences):
            self._check(event, "at end" if event.is_end else "at start")
            if event.is_end:
                del self._running[event.number]
            elif event.action.timing:
                self._running[event.number] = event

    def after(self) -> None:
        for event in self._running.values():
            self._check(event, "over all")

    def _check(self, event: Event, when: str) -> None:
        action, known = event.action, self._unmet[event.number]
        fresh = self._run.unmet_wishes(action, event.binding, when) - known
        self._run.violated_by_steps.update(action.preferences[each].name for each in fresh)
        known |= fresh


class _Running:
    """The durative steps under way, found by what their `over all` conditions read."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._watchers: dict[Ground | None, dict[int, Event]] = defaultdict(dict)

    def at_risk(self, events: list[Event], changed: list[Ground]) -> list[Event]:
        """After these events, the steps whose conditions must be looked at."""
        risky = {}
        for event in events:
            for read in set(_read_by(self._task, event.over_all, event.binding)):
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
    for timed in task.timed:  # first, so that a step is blamed for a clash with one
        action = Action(Printer().timed(timed), (), TRUE, (Effect(timed.change),), timed.place)
        yield Event(timed.time, False, NO_STEP, Step(action.name), action, {})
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
