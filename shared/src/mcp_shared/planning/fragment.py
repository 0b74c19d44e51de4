"""The tasks on which a floating-point engine's proofs count. Outside them it only finds plans.

Inside are classical tasks, and numeric ones that keep all of these rules:

- Nothing is divided, and nothing that changes is multiplied by something that changes.
- A value that is read changes only by `increase`, `decrease` or `assign`, and by an
  amount that no action changes.
- Those values are whole, once scaled by one factor, and cannot pass LARGEST within the search.
- No step updates one value twice.
- There is no constraint, preference or timed change: pddl-mcp compiles the first two away.
- A value that may be missing is read only by a plain precondition or a plain effect.

To prove a plan best, the metric must keep them too, and no step may lower it. A rule is relaxed
only once tests/planning/test_proofs.py holds every engine to the wider fragment.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import inf, prod
from typing import NamedTuple, Self

from mcp_shared.pddl import Kind, Number, Task
from mcp_shared.pddl.analysis.costs import cost_never_falls
from mcp_shared.pddl.formulas import (
    And,
    Arithmetic,
    Comparison,
    Condition,
    Effect,
    Exists,
    Fluent,
    Forall,
    Literal,
    Quantity,
    Update,
    conjuncts,
    decimal_text,
    fluents_in,
    fluents_read,
    walk,
)
from mcp_shared.pddl.task import Action
from mcp_shared.planning.scaling import in_whole_numbers

LARGEST = 10**8
"""Unless an engine is known to do better. From 2**27 on, pytyr stores whole numbers inexactly."""


class _Outside(Exception):
    """The message names the rule that the task breaks."""


class _Growth(NamedTuple):
    """After n steps, the size of a quantity is at most `start + n * step`."""

    start: Number
    step: Number = 0


@dataclass(frozen=True)
class EngineTask:
    """A task in whole numbers, and how far an engine's word on it counts."""

    task: Task
    scale: int
    _states: tuple[float, str]
    _plan_steps: tuple[float, str]
    """Each is the most that a proof may rest on, and the doubt beyond that."""

    @classmethod
    def of(cls, task: Task, largest: int = LARGEST) -> Self:
        scaled, scale = in_whole_numbers(task, largest)
        return cls(scaled, scale, *(_limit(scaled, largest, of_cost) for of_cost in (False, True)))

    def doubt(self, states: int = 0, plan_steps: int | None = None) -> str:
        """Why a search of so many states does not prove that there is no plan or, given the
        length of one, that none is cheaper. Empty if it does."""
        sizes = (states, self._states), (plan_steps, self._plan_steps)
        return next((why for size, (most, why) in sizes if size is not None and size > most), "")


def _limit(task: Task, largest: int, of_cost: bool) -> tuple[float, str]:
    try:
        if not of_cost:
            _check_structure(task)
            read = [side for each in task.comparisons for side in (each.left, each.right)]
            read += map(Fluent, sorted(task.counters))
        elif cost_never_falls(task):
            read = [task.metric.quantity] if task.metric else []
        else:
            raise _Outside("a step may improve its metric")
        sizes = list(map(_Sizes(task).of, read))
    except _Outside as reason:
        return -1, str(reason)
    if any(start + step > largest for start, step in sizes):
        return -1, f"its numbers, made whole, pass {largest:,}"
    steps = min(((largest - start) // step for start, step in sizes if step), default=inf)
    return steps, f"its values may grow past {largest:,}"


class _Sizes:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._functions: dict[str, _Growth] = {}

    def of(self, quantity: Quantity) -> _Growth:
        if isinstance(quantity, Fluent):
            if quantity.function not in self._functions:
                self._functions[quantity.function] = self._of_function(quantity.function)
            return self._functions[quantity.function]
        if not isinstance(quantity, Arithmetic):
            if quantity.denominator > 1:
                raise _Outside(f"{decimal_text(quantity)} cannot be scaled to a whole number")
            return _Growth(max(quantity, -quantity))
        starts, steps = zip(*map(self.of, quantity.operands), strict=True)
        if quantity.operator != "*":
            return _Growth(sum(starts), sum(steps))
        if sum(map(self._changes, quantity.operands)) > 1:
            raise _Outside("it multiplies values that change")
        factor = prod(max(1, start) for start, step in zip(starts, steps, strict=True) if not step)
        return _Growth(prod(max(1, start) for start in starts), factor * sum(steps))

    def _changes(self, quantity: Quantity) -> bool:
        return any(each.function in self._task.updated for each in fluents_in(quantity))

    def _of_function(self, name: str) -> _Growth:
        values = {value for (function, _), value in self._task.values.items() if function == name}
        starts = [self.of(value).start for value in values]
        steps: list[Number] = []
        for update in (each for each in self._task.updates if each.fluent.function == name):
            if update.operator.startswith("scale") or self._changes(update.amount):
                raise _Outside(f"{name} changes by an amount that is not fixed")
            (starts if update.operator == "assign" else steps).append(self.of(update.amount).start)
        return _Growth(max(starts, default=0), max(steps, default=0))


def _check_structure(task: Task) -> None:
    if task.uses_pddl3 or task.timed:
        raise _Outside("it has constraints, preferences or timed changes")
    if task.kind is Kind.CLASSICAL:
        return
    if task.kind is Kind.TEMPORAL:
        raise _Outside("it has durative actions")
    if task.operators & {"/", "scale-down"}:
        raise _Outside("it divides")
    for action in task.actions.values():
        for name in _updated_twice(task, action):
            raise _Outside(f"one step of {action.name} may update a value of {name} twice")
    for name in _lacking_values(task):
        raise _Outside(f"{name} lacks values, and more than a plain precondition reads it")


def _lacking_values(task: Task) -> Iterator[str]:
    """Where a missing value need not stop the step, and engines differ on what it means."""
    scopes = [((), _nested(task.goal)), *((rule.variables, rule.body) for rule in task.rules)]
    for action in task.actions.values():
        scopes.append((action.parameters, _nested(action.precondition)))
        for effect in (each for each in action.effects if not each.is_plain):
            change = effect.change
            read = (
                [Comparison("=", change.fluent, change.amount)]
                if isinstance(change, Update)
                else []
            )
            scopes.append((action.parameters + effect.variables, And((effect.condition, *read))))
    for outer, condition in scopes:
        inner = (v for p in walk(condition) if isinstance(p, Exists | Forall) for v in p.variables)
        members = {each.name: task.members(each.types) for each in (*outer, *inner)}
        for fluent in fluents_read(condition):
            rows = product(*(members.get(term, [term]) for term in fluent.terms))
            if any((fluent.function, row) not in task.values for row in rows):
                yield fluent.function


def _nested(condition: Condition) -> Condition:
    return And(tuple(part for part in conjuncts(condition) if not isinstance(part, Comparison)))


def _updated_twice(task: Task, action: Action) -> Iterator[str]:
    updates = [(e, e.change.fluent) for e in action.effects if isinstance(e.change, Update)]
    for effect, fluent in updates:
        if any(variable.name not in fluent.terms for variable in effect.variables):
            yield fluent.function
    for (first, one), (second, other) in combinations(updates, 2):
        if one.function == other.function and not any(
            _differ(task, action, (first, second), pair)
            for pair in zip(one.terms, other.terms, strict=True)
        ):
            yield one.function


def _differ(task: Task, action: Action, effects: Iterable[Effect], pair: tuple[str, str]) -> bool:
    """Whether two terms never name one object: by type, by `not =`, or by a static fact."""
    variables = (*action.parameters, *(each for effect in effects for each in effect.variables))
    members = {each.name: task.members(each.types).keys() for each in variables}
    first, second = (members.get(term, {term}) for term in pair)

    def separates(need: Literal) -> bool:
        if not set(pair) <= set(need.terms) or need.predicate in task.changing:
            return False
        if need.predicate == "=":
            return not need.positive
        i, j = map(need.terms.index, pair)
        rows = (row for name, row in task.facts if name == need.predicate)
        return need.positive and all(row[i] != row[j] for row in rows)

    return pair[0] != pair[1] and (first.isdisjoint(second) or any(map(separates, action.needs)))
