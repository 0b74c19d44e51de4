"""An untimed task without its constraints and preferences, but with the same plans and costs.

Actions record what the constraints must remember. After the last real step, made-up ones check
each constraint in turn, and pay for each preference that is broken (Keyder and Geffner, 2009).
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from itertools import product

from mcp_shared.pddl import Number, Plan, Task
from mcp_shared.pddl.constraints import Constraint
from mcp_shared.pddl.formulas import (
    FALSE,
    TOTAL_TIME,
    TRUE,
    Arithmetic,
    Comparison,
    Condition,
    Effect,
    Literal,
    Update,
    conjunction,
    conjuncts,
    fluents_read,
    negation,
    subexpressions,
    walk,
)
from mcp_shared.pddl.task import Action
from pddl_mcp.compilations.automata import CLOCK, automaton
from pddl_mcp.compilations.metrics import Pricing, violations


@dataclass(frozen=True)
class Decoder:
    """The way back from a compilation's plans and costs to the task's."""

    actions: Container[str]
    sign: int
    offset: Number
    doubt: str
    """Why a proof about the compilation is none about the task."""

    def plan(self, plan: Plan) -> Plan:
        return [step for step in plan if step.action in self.actions]

    def cost(self, cost: Number) -> Number:
        return self.sign * cost + self.offset


def compile_constraints(task: Task) -> tuple[Task, Decoder]:
    compiler = _Compiler(task)
    doubt = "" if _always_defined(task) else "a constraint reads a number that may have no value"
    pricing = compiler.pricing
    return compiler.compiled(), Decoder(set(task.actions), pricing.sign, pricing.offset, doubt)


def _flag(name: str, truth: bool = True) -> Literal:
    return Literal(name, (), truth)


def _is_plain(condition: Condition) -> bool:
    return all(isinstance(part, Literal | Comparison) for part in conjuncts(condition))


class _Compiler:
    def __init__(self, task: Task) -> None:
        self.task, self.pricing = task, Pricing(task)
        self.needs: list[Condition] = []
        self.effects: list[Effect] = []
        """These two go into every action."""
        self.goals: list[Condition] = [task.goal]
        self.checks: list[tuple[Condition, str | None]] = []
        """What the last state must meet, or else the preference that is then violated."""
        for number, constraint in enumerate(task.constraints):
            self._add_hard(constraint, f"rule {number}")
        for number, wish in enumerate(task.preferences):
            if self.pricing.counts(wish.name):
                parts = enumerate(wish.constraints)
                met = (self._add_soft(each, f"wish {number} {n}") for n, each in parts)
                self.checks.append((conjunction(*met), wish.name))
        if times := [time for each in task.all_constraints for time in each.times]:
            # It stops after the last time that matters, so that the states stay finite.
            ticks = Comparison("<=", CLOCK, max(times))
            self.effects.append(Effect(Update("increase", CLOCK, 1), ticks))

    def _add_hard(self, constraint: Constraint, name: str) -> None:
        own = automaton(constraint, name)
        safe, finished = negation(own.broken), negation(own.unfinished)
        self.effects += own.effects
        if not _is_plain(safe):  # a disjunction in every precondition would multiply out
            self.effects.append(Effect(_flag("rule broken"), own.broken))
        self.needs.append(safe if _is_plain(safe) else _flag("rule broken", truth=False))
        self.goals.append(self.needs[-1])
        if _is_plain(met := conjunction(safe, finished)):
            self.goals.append(met)
        else:
            self.checks.append((met, None))

    def _add_soft(self, constraint: Constraint, name: str) -> Condition:
        own, broken = automaton(constraint, name), _flag(f"broken {name}")
        self.effects += own.effects
        if own.broken == FALSE:
            return negation(own.unfinished)
        self.effects.append(Effect(broken, own.broken))
        return conjunction(*map(negation, (broken, own.broken, own.unfinished)))

    def compiled(self) -> Task:
        task, pricing = self.task, self.pricing
        goal = conjunction(*dict.fromkeys(self.goals))
        stages = [_flag(f"stage {n}") for n in range(len(self.checks) + 2 * bool(self.checks))]
        needs = conjunction(*dict.fromkeys(self.needs), *stages[:1])
        actions = [self._action(each, needs) for each in task.actions.values()]
        actions += self._closing(goal, stages)
        changes = [effect.change for action in actions for effect in action.effects]
        flags = {each.predicate: () for each in changes if isinstance(each, Literal)}
        updated = (each.change.fluent for each in self.effects if isinstance(each.change, Update))
        values = {each.ground({}): 0 for each in updated} | pricing.values
        return replace(
            task,
            predicates={**flags, **task.predicates},
            functions={name: () for name, _ in values} | pricing.functions | dict(task.functions),
            actions={action.name: action for action in actions},
            facts=(*task.facts, *(each.ground({}) for each in stages[:1])),
            values={**task.values, **values},
            goal=conjunction(goal, *stages[-1:]),
            metric=pricing.metric,
            constraints=(),
            preferences=(),
        )

    def _action(self, action: Action, needs: Condition) -> Action:
        charges = self.pricing.charge(TOTAL_TIME)
        for wish in action.preferences:
            unmet = negation(conjunction(*(each.conditions[0] for each in wish.constraints)))
            charges += self.pricing.charge(violations(wish.name), unmet)
        return replace(
            action,
            precondition=conjunction(action.precondition, needs),
            effects=self.pricing.priced((*action.effects, *self.effects), charges),
            preferences=(),
        )

    def _closing(self, goal: Condition, stages: list[Literal]) -> Iterator[Action]:
        for number, (met, wish) in enumerate([(goal, None), *self.checks] if stages else ()):
            now, place = stages[number], self.task.goal_place
            onward = Effect(replace(now, positive=False)), Effect(stages[number + 1])
            yield Action(f"meet {number}", (), conjunction(now, met), onward, place)
            if wish is not None and met != TRUE:
                effects = (*onward, *self.pricing.charge(violations(wish)))
                yield Action(f"forgo {number}", (), conjunction(now, negation(met)), effects, place)


def _always_defined(task: Task) -> bool:
    """A comparison that lacks a value is false, and so is its negation: neither would be seen."""
    conditions = [each for constraint in task.all_constraints for each in constraint.conditions]
    for fluent in {fluent for each in conditions for fluent in fluents_read(each)}:
        parameters = zip(fluent.terms, task.functions[fluent.function], strict=True)
        rows = product(*(task.members(p.types) if t[0] == "?" else [t] for t, p in parameters))
        if any((fluent.function, row) not in task.values for row in rows):
            return False
    compared = (p for each in conditions for p in walk(each) if isinstance(p, Comparison))
    parts = (q for p in compared for side in (p.left, p.right) for q in subexpressions(side))
    return not any(
        isinstance(each, Arithmetic) and each.operator == "/" and not _is_nonzero(each.operands[1])
        for each in parts
    )


def _is_nonzero(quantity: object) -> bool:
    return isinstance(quantity, Number) and quantity != 0
