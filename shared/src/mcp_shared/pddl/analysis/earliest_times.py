"""When each fact could first hold if no action undid another or had to wait for one.

No plan is faster, so a deadline that this relaxed schedule misses, every plan misses.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import inf
from typing import TypeAlias, assert_never

from mcp_shared.pddl.analysis.relaxation import Relaxation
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
    fluents_in,
    fluents_read,
)
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.task import Action

Time: TypeAlias = Number | float  # the only float is inf
Windows: TypeAlias = list[tuple[Time, Time]]
"""Closed intervals, in order and apart."""

_ALWAYS: Windows = [(0, inf)]
_MOST_ROUNDS = 3


@dataclass(eq=False)
class GroundStep:
    action: Action
    binding: Binding
    not_before: Time = 0
    """It is inf once the step is known never to fit."""


class RelaxedSchedule:
    def __init__(self, relaxation: Relaxation, *, windows_close: bool = True) -> None:
        """`relaxation` is explored, and bounds the work. Raises TooMuchWork."""
        self.task, self._spend = relaxation.task, relaxation.state.spend
        self._windows_close, self._start = windows_close, State(self.task)
        updates = (each for action in self.task.actions.values() for each in action.updates)
        self._varying = {DURATION.function, *(each.fluent.function for each in updates)}
        self._timetable: dict[Ground, list[tuple[Time, bool]]] = defaultdict(list)
        for timed in self.task.timed:
            if isinstance(timed.change, Literal):
                self._timetable[timed.target].append((timed.time, timed.change.positive))
        self.first: dict[tuple[Ground, bool], tuple[Time, GroundStep]] = {}
        """When a step can first make a fact true or false, and which."""
        actions = self.task.actions.values()
        steps = [GroundStep(each, row) for each in actions for row in relaxation.steps(each)]
        # A step must be able to end, which delays its start, and so what that start achieves.
        for _ in range(_MOST_ROUNDS):
            self.first = {}
            while sum(map(self._apply, steps)):
                pass
            starts = [self.span(each)[0] for each in steps]
            if starts == [each.not_before for each in steps]:
                break
            for step, start in zip(steps, starts, strict=True):
                step.not_before = start

    def earliest(self, condition: Condition, binding: Binding) -> Time:
        return next((start for start, _ in self.windows(condition, binding)), inf)

    def span(self, step: GroundStep) -> tuple[Time, Time]:
        """Its earliest start and end."""
        timing, binding = step.action.timing, step.binding
        starts = _both(self.windows(step.action.precondition, binding), [(step.not_before, inf)])
        if timing is None or not starts:
            return (starts[0][0],) * 2 if starts else (inf, inf)
        shortest, longest = self._duration(step)
        ends = self.windows(timing.end_condition, binding)
        for opens, closes in self.windows(timing.over_all, binding):
            for first, last in _both(starts, [(opens, closes)]):
                for end, _ in _both(ends, [(first + shortest, min(closes, last + longest))]):
                    return max(first, end - longest), end
        return inf, inf

    def windows(self, condition: Condition, binding: Binding) -> Windows:
        """The times at which it may hold."""
        self._spend()
        match condition:
            case Literal():
                found = self._of_literal(condition, binding)
            case Comparison():
                found = self._of_comparison(condition, binding)
            case And():
                return reduce(_both, (self.windows(p, binding) for p in condition.parts), _ALWAYS)
            case Or():
                return _merged(w for part in condition.parts for w in self.windows(part, binding))
            case Exists() | Forall():
                cases = self._start.bindings(condition.variables, TRUE, binding)
                each = [self.windows(condition.body, inner) for inner in cases]
                if isinstance(condition, Forall):
                    return reduce(_both, each, _ALWAYS)
                return _merged(window for windows in each for window in windows)
            case _:
                assert_never(condition)
        return found if self._windows_close else [(start, inf) for start, _ in found[:1]]

    def _of_literal(self, literal: Literal, binding: Binding) -> Windows:
        if literal.predicate in self.task.derived:
            return _ALWAYS
        fact = literal.ground(binding)
        later = ((time, truth == literal.positive) for time, truth in self._timetable.get(fact, ()))
        given = _while_true([(0, self._start.holds(literal, binding)), *later])
        achieved = self.first.get((fact, literal.positive))
        return _merged([*given, (achieved[0], inf)]) if achieved else given

    def _of_comparison(self, comparison: Comparison, binding: Binding) -> Windows:
        read = {each.ground(binding) for each in fluents_read(comparison)}
        if any(name in self._varying for name, _ in read):
            return _ALWAYS
        state, initial = self._start, self._start.values
        state.values = {each: initial[each] for each in read if each in initial}
        truths: list[tuple[Time, bool]] = [(0, state.holds(comparison, binding))]
        for timed in self.task.timed:
            if isinstance(timed.change, Update) and timed.target in read:
                state.values[timed.target] = state.value(timed.change.amount, {}) or 0
                truths.append((timed.time, state.holds(comparison, binding)))
        state.values = initial
        return _while_true(truths)

    def _duration(self, step: GroundStep) -> tuple[Time, Time]:
        shortest: Time = 0
        longest: Time = inf
        for bound in step.action.timing.duration if step.action.timing else ():
            value = self._start.value(bound.right, step.binding)
            varies = any(each.function in self.task.updated for each in fluents_in(bound.right))
            if value is not None and not varies:
                shortest = shortest if bound.operator == "<=" else max(shortest, value)
                longest = longest if bound.operator == ">=" else min(longest, value)
        return shortest, longest

    def _apply(self, step: GroundStep) -> bool:
        """Whether it brought anything forward."""
        action, is_news = step.action, False
        starts = _both(self.windows(action.precondition, step.binding), [(step.not_before, inf)])
        happenings = [(starts[0][0], action.effects)] if starts else []
        if starts and action.timing:
            happenings.append((self.span(step)[1], action.timing.end_effects))
        for time, effects in happenings:
            for change in self._changes(effects, step.binding):
                if time < self.first.get(change, (inf,))[0]:
                    self.first[change], is_news = (time, step), True
        return is_news

    def _changes(self, effects: Iterable[Effect], outer: Binding) -> Iterator[tuple[Ground, bool]]:
        for effect in effects:
            if isinstance(effect.change, Literal):
                for binding in self._start.bindings(effect.variables, TRUE, outer):
                    self._spend()
                    yield effect.change.ground(binding), effect.change.positive


def _while_true(truths: list[tuple[Time, bool]]) -> Windows:
    spells = pairwise([*truths, (inf, False)])
    return _merged((start, end) for (start, is_true), (end, _) in spells if is_true)


def _both(some: Windows, others: Windows) -> Windows:
    overlaps = ((max(a, c), min(b, d)) for a, b in some for c, d in others)
    return [(start, end) for start, end in overlaps if start <= end and start != inf]


def _merged(windows: Iterable[tuple[Time, Time]]) -> Windows:
    merged: Windows = []
    for start, end in sorted(windows):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
