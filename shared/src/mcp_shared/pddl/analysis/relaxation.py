"""What could ever become true if no action undid another. What cannot, no plan achieves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from mcp_shared.contract import Finding
from mcp_shared.pddl.formulas import (
    DURATION,
    TRUE,
    Binding,
    Comparison,
    Condition,
    Effect,
    Fluent,
    Ground,
    Literal,
    Or,
    Update,
    conjunction,
    fluents_in,
    fluents_read,
    rewrite,
)
from mcp_shared.pddl.simulation.rules import saturate
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.task import Action, Rule, Task

# Made-up predicates. No real one has a space in its name.
DELETED = "not "
INITIALLY = "initially "
_RUNS = "runs "


class TooMuchWork(Exception):
    """The analysis used up its effort, as it will on a task that is hard to ground."""


@dataclass(frozen=True)
class Achiever:
    rule: Rule
    action: Action | None
    """None for the rule of a derived predicate."""
    needs: Condition = TRUE
    """What the action needs, beside the body of the rule."""


class _MeteredState(State):
    """Counts steps rather than seconds, so that an analysis ends the same way on any machine."""

    effort: float

    def _join(
        self, unbound: dict[str, tuple[str, ...]], parts: Sequence[Condition], binding: Binding
    ) -> Iterator[Binding]:
        self.spend()
        for found in super()._join(unbound, parts, binding):
            self.spend()
            yield found

    def spend(self) -> None:
        self.effort -= 1
        if self.effort < 0:
            raise TooMuchWork


class Relaxation:
    def __init__(self, task: Task, effort: float) -> None:
        self.task = task
        self.state = _MeteredState(task)
        self.state.effort = effort
        for predicate, row in task.facts:
            self.state.set((INITIALLY + predicate, row), True)
        for timed in task.timed:
            if isinstance(timed.change, Literal):
                self.state.set(_achieved(timed.change).ground({}), True)
        self._assigned = {u.fluent.function for u in task.updates if u.operator == "assign"}
        self.achievers = [
            Achiever(replace(rule, body=self.relax(rule.body)), None) for rule in task.rules
        ]
        self._rules = [achiever.rule for achiever in self.achievers]
        for action in task.actions.values():
            bounds = (each.right for each in action.timing.duration) if action.timing else ()
            is_timed = self._have_values(fluent for each in bounds for fluent in fluents_in(each))
            self._add(action, "", conjunction(action.precondition, is_timed), action.effects)
            if action.timing:
                whole = conjunction(*action.requirements, is_timed)
                self._add(action, " to its end", whole, action.timing.end_effects)

    def explore(self) -> Iterator[Ground]:
        """Fill `state` with every reachable fact, yielding each."""
        return saturate(self.state, self._rules)

    def steps(self, action: Action) -> Iterator[Binding]:
        """Once explored, the values of its parameters with which it can start."""
        names = [each.name for each in action.parameters]
        for row in self.state.relations[_RUNS + action.name].rows:
            yield dict(zip(names, row, strict=True))

    def relax(self, condition: Condition) -> Condition:
        return rewrite(condition, self._relax_part)

    def _relax_part(self, part: Condition) -> Condition:
        if isinstance(part, Comparison):
            varies = any(fluent.function in self.task.updated for fluent in fluents_read(part))
            return self._have_values(fluents_read(part)) if varies else part
        if not isinstance(part, Literal) or part.positive or part.predicate == "=":
            return part
        if part.predicate in self.task.derived:
            return TRUE
        return Or((replace(part, predicate=INITIALLY + part.predicate), _achieved(part)))

    def _have_values(self, fluents: Iterable[Fluent]) -> Condition:
        """A function that nothing assigns has a value from the start, or never."""
        lasting = (f for f in fluents if f.function not in self._assigned and f != DURATION)
        return conjunction(*(Comparison("=", each, each) for each in dict.fromkeys(lasting)))

    def _add(self, action: Action, stage: str, needs: Condition, effects: Sequence[Effect]) -> None:
        updates = (e.change for e in effects if e.is_plain and isinstance(e.change, Update))
        read = (fluent for each in updates for fluent in (each.fluent, *fluents_in(each.amount)))
        needs = conjunction(self.relax(needs), self._have_values(read))
        runs = Literal(_RUNS + action.name + stage, tuple(each.name for each in action.parameters))
        self._rules.append(Rule(runs, action.parameters, needs))
        for effect in effects:
            if isinstance(effect.change, Literal):
                head, when = _achieved(effect.change), self.relax(effect.condition)
                variables = action.parameters + effect.variables
                self._rules.append(Rule(head, variables, conjunction(runs, when)))
                self.achievers.append(Achiever(Rule(head, variables, when), action, needs))


def _achieved(literal: Literal) -> Literal:
    if literal.positive:
        return literal
    return replace(literal, predicate=DELETED + literal.predicate, positive=True)


def idle_actions(task: Task, effort: int) -> list[Finding]:
    """Warnings for the actions that no reachable state allows; none if `effort` cannot tell."""
    if len(task.facts) > effort:
        return []
    idle = {
        f"{_RUNS}{name}{' to its end' if action.timing else ''}": action
        for name, action in task.actions.items()
        if all(task.members(parameter.types) for parameter in action.parameters)
    }
    try:
        for predicate, _ in Relaxation(task, effort).explore():
            idle.pop(predicate, None)
            if not idle:
                break
    except TooMuchWork:
        return []
    return [
        Finding.warning(
            "action_never_applies",
            f"The action {action.name} can never apply: no reachable state meets its conditions.",
            "If it is meant to, look for a fact missing from :init.",
            **action.place.locate(),
        )
        for action in idle.values()
    ]
