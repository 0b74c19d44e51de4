"""Steps that a plan must have, must not have, or may have only so often.

The actions keep their names and parameters, so a plan needs no decoding.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from mcp_shared.pddl import Plan, Step, Task
from mcp_shared.pddl.formulas import TRUE, Condition, Effect, Literal, Or, conjunction, negation
from mcp_shared.pddl.task import Action

WILDCARDS = frozenset({"?any", "?", "?_", "_", "*"})
"""Unlike other variables, one of these may stand for two objects in one pattern."""

_NEVER = Literal("never true", ())


@dataclass(frozen=True)
class StepRule:
    pattern: Step
    """Its arguments are objects, variables and wildcards. With none, it matches any."""
    is_required: bool

    def __str__(self) -> str:
        shown = self.pattern if self.pattern.arguments else self.pattern.action
        return f"{'require' if self.is_required else 'forbid'} {shown}"

    def is_kept_by(self, plan: Plan) -> bool:
        return any(map(self._matches, plan)) == self.is_required

    def _matches(self, step: Step) -> bool:
        values: dict[str, str] = {}
        return step.action == self.pattern.action and all(
            term in WILDCARDS or name == (values.setdefault(term, name) if term[0] == "?" else term)
            for term, name in zip(self.pattern.arguments, step.arguments, strict=False)
        )


def with_rules(task: Task, rules: Iterable[StepRule]) -> Task:
    for rule in rules:
        action = task.actions[rule.pattern.action]
        matches = _matching(action, rule.pattern)
        if rule.is_required:
            met = Literal(f"met {rule}", ())
            task = _changed(task, action, TRUE, [Effect(met, matches)])
            task = replace(task, goal=conjunction(task.goal, met))
        else:
            task = _changed(task, action, _NEVER if matches == TRUE else negation(matches), [])
    return task


def with_limits(task: Task, limits: Mapping[Step, int]) -> Task:
    """Each of these steps may be taken at most so often."""
    for step, most in limits.items():
        if most == 0:
            task = with_rules(task, [StepRule(step, is_required=False)])
            continue
        action = task.actions[step.action]
        matches = _matching(action, step)
        taken = [Literal(f"taken {n + 1} {step}", ()) for n in range(most)]
        counting = [
            Effect(fact, conjunction(matches, *taken[max(0, n - 1) : n]))
            for n, fact in enumerate(taken)
        ]
        spent = negation(taken[-1])
        allowed = spent if matches == TRUE else Or((negation(matches), spent))
        task = _changed(task, action, allowed, counting)
    return task


def _matching(action: Action, pattern: Step) -> Condition:
    def equalities() -> Iterator[Literal]:
        first: dict[str, str] = {}
        for term, parameter in zip(pattern.arguments, action.parameters, strict=False):
            other = first.setdefault(term, parameter.name) if term[0] == "?" else term
            if term not in WILDCARDS and other != parameter.name:
                yield Literal("=", (parameter.name, other))

    return conjunction(*equalities())


def _changed(task: Task, action: Action, needs: Condition, effects: list[Effect]) -> Task:
    facts = (each for each in (needs, *(e.change for e in effects)) if isinstance(each, Literal))
    made_up = {each.predicate: () for each in facts if " " in each.predicate}
    precondition = conjunction(action.precondition, needs)
    action = replace(action, precondition=precondition, effects=(*action.effects, *effects))
    return replace(
        task,
        predicates={**task.predicates, **made_up},
        actions={**task.actions, action.name: action},
    )
