"""What an action does to a state."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from mcp_shared.pddl.formulas import Binding, Effect, Ground, Literal, Number, whole
from mcp_shared.pddl.printing import printer_for, show_ground
from mcp_shared.pddl.simulation.rules import derive
from mcp_shared.pddl.simulation.state import ARITHMETIC, State

_OPERATORS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}
ADDITIVE = frozenset({"increase", "decrease"})

# Exact numbers can double in length at every step; no engine computes beyond these.
_LARGEST = 10**300
_FINEST = 10**100


class NoSuccessor(Exception):
    """An effect has no meaning in this state. The message says why."""


@dataclass
class Changes:
    """The effects of one action, all evaluated in the state before it."""

    deletes: list[Ground] = field(default_factory=list)
    adds: list[Ground] = field(default_factory=list)
    updates: list[tuple[Ground, str, Number]] = field(default_factory=list)


def changes_of(effects: Iterable[Effect], binding: Binding, state: State) -> Changes:
    changes = Changes()
    for effect in effects:
        change = effect.change
        for full in (binding,) if effect.is_plain else _triggered(effect, binding, state):
            if isinstance(change, Literal):
                (changes.adds if change.positive else changes.deletes).append(change.ground(full))
                continue
            target, amount = change.fluent.ground(full), state.value(change.amount, full)
            if amount is None:
                raise NoSuccessor(f"{printer_for(full).quantity(change.amount)} has no value")
            if change.operator != "assign" and target not in state.values:
                raise NoSuccessor(f"{show_ground(target)} has no value")
            if change.operator == "scale-down" and amount == 0:
                raise NoSuccessor(f"it divides {show_ground(target)} by zero")
            changes.updates.append((target, change.operator, amount))
    if len(changes.updates) > 1:
        _refuse_rival_updates(changes)
    return changes


def _triggered(effect: Effect, binding: Binding, state: State) -> Iterator[Binding]:
    found = state.bindings(effect.variables, effect.condition, binding)
    return iter({tuple(b[v.name] for v in effect.variables): b for b in found}.values())


def apply(changes: Changes, state: State) -> list[Ground]:
    """Return the facts and functions that changed. A fact both added and deleted ends up true."""
    adds = changes.adds
    kept = set(adds) if len(adds) > 8 else adds
    changed = [fact for fact in changes.deletes if fact not in kept and state.set(fact, False)]
    changed += [fact for fact in adds if state.set(fact, True)]
    for target, operator, amount in changes.updates:
        value = amount
        if operator != "assign":
            value = ARITHMETIC[_OPERATORS[operator]](state.values[target], amount)
        if not -_LARGEST <= value <= _LARGEST:
            raise NoSuccessor(f"{show_ground(target)} overflows")
        if value.denominator > _FINEST:
            value, state.is_rounded = Fraction(round(value * _FINEST), _FINEST), True
        if state.values.get(target) != value:
            state.values[target] = whole(value)
            changed.append(target)
    if state.task.strata:
        derive(state, None if changes.updates else {name for name, _ in changed})
    return changed


def _refuse_rival_updates(changes: Changes) -> None:
    first: dict[Ground, tuple[str, Number]] = {}
    for target, operator, amount in changes.updates:
        if target in first:
            agree = operator == "assign" and first[target] == (operator, amount)
            if not agree and not {operator, first[target][0]} <= ADDITIVE:
                raise NoSuccessor(f"it gives {show_ground(target)} two values at once")
        first[target] = operator, amount
