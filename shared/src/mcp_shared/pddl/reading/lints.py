"""Warnings about a task that runs, but is probably not what its author meant."""

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.analysis.missing_values import fluents_needed, missing_values
from mcp_shared.pddl.formulas import (
    DURATION,
    IS_VIOLATED,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    Literal,
    conjuncts,
    fluents_in,
    fluents_read,
    negation,
)
from mcp_shared.pddl.printing import show, show_ground
from mcp_shared.pddl.task import Action, Task


def lint_domain(task: Task) -> None:
    for action in task.actions.values():
        if not action.all_effects:
            action.place.warn(
                "no_effect", f"The action {action.name} changes nothing.", "Give it an :effect."
            )
        needs = action.needs
        for literal in needs:
            if literal.positive and negation(literal) in needs:
                _never_applies(
                    action, f"it needs {show(literal)} both true and false", "Remove one of them."
                )


def lint_task(task: Task) -> None:
    if task.goal == TRUE and not task.uses_pddl3:
        message = "The goal is empty, so the empty plan reaches it."
        task.goal_place.warn("empty_goal", message, "List the facts to be achieved.")
    _lint_costs(task)
    _lint_preferences(task)
    _lint_values(task)
    _lint_unachieved(task)
    for action in task.actions.values():
        for parameter in action.parameters:
            if not task.members(parameter.types):
                kind = " or ".join(parameter.types)
                _never_applies(action, f"no object is of type {kind}", "Declare one in :objects.")


def _lint_costs(task: Task) -> None:
    updated = {update.fluent for update in task.updates}
    if task.metric is None and TOTAL_COST in updated:
        message = "Actions have costs but the problem has no :metric, so only steps are counted."
        hint = "Add (:metric minimize (total-cost))."
        task.goal_place.warn("costs_without_metric", message, hint)
    if task.metric and task.metric.quantity == TOTAL_COST and TOTAL_COST not in updated:
        message = "The metric is total-cost, which no action changes, so all plans cost the same."
        hint = "Add (increase (total-cost) 1) to the effects, or remove the :metric."
        task.goal_place.warn("metric_without_costs", message, hint)


def _lint_preferences(task: Task) -> None:
    places = {each.name: each.place for each in reversed(task.all_preferences)}
    read = fluents_in(task.metric.quantity) if task.metric else ()
    priced = {each.terms[0]: each.place for each in read if each.function == IS_VIOLATED}
    for name, place in priced.items():
        if name not in places:
            hint = did_you_mean(name, places) or f"Write (preference {name} ...) in the goal."
            message = f"No preference is named {name}."
            place.source.error(place.offset, "undeclared_preference", message, hint)
    for name, place in places.items():
        if name not in priced:
            message = f"The metric leaves out the preference {name}, so breaking it costs nothing."
            hint = f"Add (* WEIGHT (is-violated {name})) to the sum in (:metric minimize ...)."
            place.warn("preference_without_cost", message, hint)


def _lint_values(task: Task) -> None:
    valued = {name for name, _ in task.values} | {DURATION.function, TOTAL_TIME.function}
    assigned = {update.fluent.function for update in task.updates if update.operator == "assign"}
    for fluent in fluents_in(task.metric.quantity) if task.metric else ():
        is_built_in = fluent == TOTAL_TIME or fluent.function == IS_VIOLATED
        has_value = is_built_in or fluent.ground({}) in task.values
        if not has_value and fluent.function not in assigned:
            name = show_ground(fluent.ground({}))
            message, hint = f"{name} in the metric has no value.", f"Add (= {name} 0) to :init."
            fluent.place.source.error(fluent.place.offset, "missing_value", message, hint)
    for fluent, rows in missing_values(task).items():
        valued.add(fluent.function)
        first = show_ground((fluent.function, rows[0]))
        more = f" (nor have {len(rows) - 1} more like it)" if rows[1:] else ""
        message = f"{first} has no value at the start{more}. A step that reads it cannot apply."
        fluent.place.warn("missing_value", message, f"Add (= {first} NUMBER) to :init.")
    read = [fluent for action in task.actions.values() for fluent in fluents_needed(action)]
    for fluent in (*read, *fluents_read(task.goal)):
        if fluent.function not in valued and fluent.function not in assigned:
            valued.add(fluent.function)
            message = f"{fluent.function} never has a value, so nothing that reads it can apply."
            hint = f"Add (= ({fluent.function} ...) NUMBER) to :init."
            fluent.place.warn("missing_value", message, hint)


def _lint_unachieved(task: Task) -> None:
    changes = (effect.change for effect in task.effects)
    achieved = {each.predicate for each in changes if isinstance(each, Literal) and each.positive}
    achieved |= {name for name, _ in task.facts} | task.derived | {"="}
    needers = [(f"The action {action.name}", action.needs) for action in task.actions.values()]
    goals = dict.fromkeys(part for part in conjuncts(task.goal) if isinstance(part, Literal))
    for needer, needs in [("The goal", goals), *needers]:
        for literal in needs:
            if literal.positive and literal.predicate not in achieved:
                achieved.add(literal.predicate)
                message = (
                    f"{needer} needs {show(literal)}, but no {literal.predicate} fact is ever true."
                )
                hint = "Add one to :init, or to an action's effect."
                literal.place.warn("never_true", message, hint)


def _never_applies(action: Action, reason: str, hint: str) -> None:
    message = f"The action {action.name} can never apply: {reason}."
    action.place.warn("action_never_applies", message, hint)
