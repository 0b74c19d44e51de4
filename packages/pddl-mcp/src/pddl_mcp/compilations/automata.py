"""A trajectory constraint of an untimed task, as conditions and effects."""

from dataclasses import dataclass

from mcp_shared.pddl.constraints import Constraint
from mcp_shared.pddl.formulas import (
    FALSE,
    Comparison,
    Condition,
    Effect,
    Fluent,
    Literal,
    Or,
    Update,
    conjunction,
    negation,
)

CLOCK = Fluent("steps taken")


@dataclass(frozen=True)
class Automaton:
    """Each action looks at the state that it leaves, and the goal at the last one."""

    broken: Condition = FALSE
    """In any state."""
    unfinished: Condition = FALSE
    """In the last state."""
    effects: tuple[Effect, ...] = ()


def automaton(constraint: Constraint, name: str) -> Automaton:
    first, second = constraint.conditions[0], constraint.conditions[-1]
    seen, ended = Literal(f"seen {name}", ()), Literal(f"ended {name}", ())
    fails, unseen, times = negation(first), negation(seen), constraint.times
    match constraint.operator:
        case "at end":
            return Automaton(unfinished=fails)
        case "always":
            return Automaton(broken=fails)
        case "sometime":
            return Automaton(FALSE, conjunction(unseen, fails), (Effect(seen, first),))
        case "within":
            late = conjunction(unseen, Comparison(">", CLOCK, times[0]))
            in_time = conjunction(first, Comparison("<=", CLOCK, times[0]))
            return Automaton(late, conjunction(unseen, fails), (Effect(seen, in_time),))
        case "at-most-once":
            effects = Effect(seen, first), Effect(ended, conjunction(seen, fails))
            return Automaton(conjunction(ended, first), FALSE, effects)
        case "sometime-before":
            return Automaton(conjunction(first, unseen), FALSE, (Effect(seen, second),))
        case "sometime-after":
            waits = conjunction(Or((seen, first)), negation(second))
            answered = Effect(Literal(seen.predicate, (), positive=False), second)
            return Automaton(FALSE, waits, (Effect(seen, waits), answered))
        case "always-within":
            age = Fluent(f"waited {name}")
            waits = conjunction(Or((Comparison(">", age, 0), first)), negation(second))
            in_time = conjunction(waits, Comparison("<=", age, times[0]))
            older, reset = Update("increase", age, 1), Update("assign", age, 0)
            effects = Effect(older, in_time), Effect(reset, second)
            return Automaton(Comparison(">", age, times[0]), waits, effects)
        case "hold-during":
            early = conjunction(Comparison("<", CLOCK, times[1]), fails)
            return Automaton(conjunction(Comparison(">=", CLOCK, times[0]), early), early)
        case "hold-after":
            return Automaton(conjunction(Comparison(">", CLOCK, times[0]), fails), fails)
    raise AssertionError(constraint.operator)
