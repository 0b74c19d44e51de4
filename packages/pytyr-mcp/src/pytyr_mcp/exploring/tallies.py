"""Functions such as total-cost, which nothing reads: they price steps and tell no states apart."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from mcp_shared.pddl import Kind, Number, Task, read_plan
from mcp_shared.pddl.costs import cost_never_falls
from mcp_shared.pddl.faults import bind
from mcp_shared.pddl.formulas import Arithmetic, Effect, Update, fluents_in
from mcp_shared.pddl.state import State
from mcp_shared.pddl.transitions import apply, changes_of


def without_tallies(task: Task) -> Task:
    """They are held at 0, not removed: a step whose amount has no value must still not apply."""
    if task.kind is Kind.CLASSICAL:
        return replace(task, metric=None)
    tallies = task.updated - task.counters

    def held(effect: Effect) -> Effect:
        change = effect.change
        if not isinstance(change, Update) or change.fluent.function not in tallies:
            return effect
        if change.operator == "scale-down":
            return effect
        return replace(effect, change=replace(change, amount=Arithmetic("*", (0, change.amount))))

    actions = {n: replace(a, effects=tuple(map(held, a.effects))) for n, a in task.actions.items()}
    values = {key: 0 if key[0] in tallies else value for key, value in task.values.items()}
    return replace(task, actions=actions, values=values, metric=None)


def step_prices(task: Task) -> Callable[[str], Number] | None:
    """What each step adds to the metric, unless that can be negative or depends on the state."""
    if task.metric is None or not cost_never_falls(task):
        return None
    quantity, state = task.metric.quantity, State(task)
    priced, start = {each.function for each in fluents_in(quantity)}, state.value(quantity, {})

    def is_priced(effect: Effect) -> bool:
        return isinstance(effect.change, Update) and effect.change.fluent.function in priced

    if start is None or not all(each.is_plain for each in filter(is_priced, task.effects)):
        return None

    @cache
    def price(step: str) -> Number:
        action, binding = bind(task, read_plan(step)[0], 1)
        changes = changes_of(filter(is_priced, action.effects), binding, state)
        changed = apply(changes, state)
        after = state.value(quantity, {})
        state.values.update((fluent, task.values[fluent]) for fluent in changed)
        assert after is not None
        return after - start

    return price
