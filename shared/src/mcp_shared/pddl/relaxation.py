"""What could ever become true if no action undid another. What cannot, no plan achieves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mcp_shared.contract import Finding
from mcp_shared.pddl.formulas import (
    DURATION,
    TRUE,
    Binding,
    Comparison,
    Condition,
    Effect,
    Ground,
    Literal,
    Or,
    Update,
    conjunction,
    fluents_in,
    fluents_read,
    rewrite,
)
from mcp_shared.pddl.rules import saturate
from mcp_shared.pddl.state import State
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


class _MeteredState(State):
    """Counts steps rather than seconds, so that an analysis ends the same way on any machine."""

    effort: float

    def _join(
        self, unbound: dict[str, tuple[str, ...]], parts: Sequence[Condition], binding: Binding
    ) -> Iterator[Binding]:
        self._spend()
        for found in super()._join(unbound, parts, binding):
            self._spend()
            yield found

    def _spend(self) -> None:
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
        updates = (each.change for each in task.effects if isinstance(each.change, Update))
        self._varying = {update.fluent.function for update in updates}
        self.achievers = [
            Achiever(replace(rule, body=self.relax(rule.body)), None) for rule in task.rules
        ]
        self._rules = [achiever.rule for achiever in self.achievers]
        for action in task.actions.values():
            self._add(action, "", action.precondition, action.effects)
            if action.timing:
                whole = conjunction(*action.requirements)
                self._add(action, " to its end", whole, action.timing.end_effects)

    def explore(self) -> Iterator[Ground]:
        """Fill `state` with every reachable fact, yielding each."""
        return saturate(self.state, self._rules)

    def relax(self, condition: Condition) -> Condition:
        return rewrite(condition, self._relax_part)

    def _relax_part(self, part: Condition) -> Condition:
        if isinstance(part, Comparison):
            varies = any(fluent.function in self._varying for fluent in fluents_read(part))
            return TRUE if varies else part
        if not isinstance(part, Literal) or part.positive or part.predicate == "=":
            return part
        if part.predicate in self.task.derived:
            return TRUE
        return Or((replace(part, predicate=INITIALLY + part.predicate), _achieved(part)))

    def _add(self, action: Action, stage: str, needs: Condition, effects: Sequence[Effect]) -> None:
        amounts = (e.change.amount for e in effects if e.is_plain and isinstance(e.change, Update))
        read = (fluent for amount in amounts for fluent in fluents_in(amount) if fluent != DURATION)
        needs = self.relax(conjunction(needs, *(Comparison("=", each, each) for each in read)))
        runs = Literal(_RUNS + action.name + stage, tuple(each.name for each in action.parameters))
        self._rules.append(Rule(runs, action.parameters, needs))
        for effect in effects:
            if isinstance(effect.change, Literal):
                head, when = _achieved(effect.change), self.relax(effect.condition)
                variables = action.parameters + effect.variables
                self._rules.append(Rule(head, variables, conjunction(runs, when)))
                flat = Rule(head, variables, conjunction(needs, when))
                self.achievers.append(Achiever(flat, action))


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
