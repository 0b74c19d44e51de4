"""The starts and ends of timed steps, what they read, and which may share an instant."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import assert_never

from mcp_shared.pddl.formulas import (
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
from mcp_shared.pddl.plans import Step
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.simulation.faults import PlanFault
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


def refuse_interference(task: Task, happening: list[tuple[Event, Changes]]) -> None:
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
                    f"Step {event.number}, {event.step}, and step {rival.number}, {rival.step}, "
                    f"both touch {show_ground(ground)} at time {decimal_text(event.time)}.",
                    "Start the later one slightly later, for example by 0.001.",
                )
            by_use.setdefault(use, []).append(event)


def _reads(task: Task, event: Event) -> Iterator[Ground]:
    yield from read_by(task, event.condition, event.binding)
    if event.action.timing and not event.is_end:
        yield from read_by(task, And(event.action.timing.duration), event.binding)
    for effect in event.effects:
        for binding in _all_bindings(task, effect.variables, event.binding):
            yield from read_by(task, effect.condition, binding)
            if isinstance(effect.change, Update):
                yield from (fluent.ground(binding) for fluent in fluents_in(effect.change.amount))


def read_by(task: Task, condition: Condition, binding: Binding) -> Iterator[Ground]:
    match condition:
        case Literal():
            yield condition.ground(binding)
        case And() | Or():
            for part in condition.parts:
                yield from read_by(task, part, binding)
        case Exists() | Forall():
            for inner in _all_bindings(task, condition.variables, binding):
                yield from read_by(task, condition.body, inner)
        case Comparison():
            yield from (fluent.ground(binding) for fluent in fluents_read(condition))
        case _:
            assert_never(condition)


def _all_bindings(task: Task, variables: tuple[Variable, ...], outer: Binding) -> Iterator[Binding]:
    for row in product(*(task.members(variable.types) for variable in variables)):
        yield {**outer, **{each.name: value for each, value in zip(variables, row, strict=True)}}
