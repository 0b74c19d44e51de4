"""The same task in the subset of PDDL that every engine reads, and reads the same way."""

from dataclasses import replace

from mcp_shared.pddl.formulas import (
    TRUE,
    Condition,
    Effect,
    Exists,
    Fluent,
    Forall,
    Ground,
    Literal,
    Or,
    Variable,
    conjunction,
    negation,
    rewrite,
)
from mcp_shared.pddl.task import Action, Kind, Rule, Task, TypeHierarchy


def normalise(task: Task) -> Task:
    """Replace by static facts what engines disagree on: `either`, second parents, missing costs."""
    return _Normaliser(task).normalised()


class _Normaliser:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.tree = TypeHierarchy(
            {name: parents[:1] for name, parents in task.types.parents.items()}
        )
        self.predicates = dict(task.predicates)
        self.facts: list[Ground] = []
        self._guards: dict[object, str | None] = {}

    def normalised(self) -> Task:
        task = self.task
        actions = {name: self._action(action) for name, action in task.actions.items()}
        strata = tuple(tuple(map(self._rule, stratum)) for stratum in task.strata)
        goal = self._condition(task.goal)
        constraints = tuple(each.rewritten(self._condition) for each in task.constraints)
        preferences = tuple(each.rewritten(self._condition) for each in task.preferences)
        return replace(
            task,
            types=self.tree,
            predicates=self.predicates,
            actions=actions,
            strata=strata,
            facts=(*task.facts, *self.facts),
            goal=goal,
            constraints=constraints,
            preferences=preferences,
        )

    def _action(self, action: Action) -> Action:
        parameters, guard = self._variables(action.parameters)
        is_priced = self._cost_is_known(action)
        if self.task.kind is Kind.CLASSICAL and self.task.metric is None:
            effects = tuple(each for each in action.effects if isinstance(each.change, Literal))
            action = replace(action, effects=effects)
        action = action.rewritten(self._effect, self._condition)
        precondition = conjunction(guard, is_priced, action.precondition)
        return replace(action, parameters=parameters, precondition=precondition)

    def _rule(self, rule: Rule) -> Rule:
        variables, guard = self._variables(rule.variables)
        return Rule(rule.head, variables, conjunction(guard, self._condition(rule.body)))

    def _effect(self, effect: Effect) -> Effect:
        variables, guard = self._variables(effect.variables)
        return Effect(
            effect.change, conjunction(guard, self._condition(effect.condition)), variables
        )

    def _condition(self, condition: Condition) -> Condition:
        def retype(part: Condition) -> Condition:
            if not isinstance(part, Exists | Forall):
                return part
            variables, guard = self._variables(part.variables)
            if guard == TRUE:
                return part
            if isinstance(part, Exists):
                return Exists(variables, conjunction(guard, part.body))
            return Forall(variables, Or((negation(guard), part.body)))

        return rewrite(condition, retype)

    def _variables(self, variables: tuple[Variable, ...]) -> tuple[tuple[Variable, ...], Condition]:
        guards = {each.name: self._type_guard(each.types) for each in variables}
        plain = tuple(Variable(v.name, ("object",)) if guards[v.name] else v for v in variables)
        return plain, conjunction(*(Literal(p, (name,)) for name, p in guards.items() if p))

    def _type_guard(self, types: tuple[str, ...]) -> str | None:
        if types not in self._guards:
            members = self.task.members(types)
            kinds = {self.task.objects[name] for name in members}
            expressible = len(types) == 1 and all(self.tree.fits(kind, types) for kind in kinds)
            rows: list[tuple[str, ...]] = [(name,) for name in members]
            self._guards[types] = (
                None if expressible else self._static(f"is-{'-or-'.join(types)}", 1, rows)
            )
        return self._guards[types]

    def _cost_is_known(self, action: Action) -> Condition:
        """An action whose cost has no value does not apply, even where costs are then dropped."""
        amount = next((update.amount for update in action.updates), None)
        if self.task.kind is not Kind.CLASSICAL or not isinstance(amount, Fluent):
            return TRUE
        function, terms = amount.function, amount.terms
        if function not in self._guards:
            rows = [row for name, row in self.task.values if name == function]
            self._guards[function] = self._static(f"has-{function}", len(terms), rows)
        return Literal(str(self._guards[function]), terms)

    def _static(self, name: str, arity: int, rows: list[tuple[str, ...]]) -> str:
        while name in self.predicates:
            name += "-x"
        self.predicates[name] = tuple(Variable(f"?x{i}", ("object",)) for i in range(arity))
        self.facts += ((name, row) for row in rows)
        return name
