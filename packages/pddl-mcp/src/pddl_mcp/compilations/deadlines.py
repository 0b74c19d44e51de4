"""A temporal task's `within` constraints as timed literals, which guide a search far better."""

from dataclasses import replace
from fractions import Fraction

from mcp_shared.pddl import Task
from mcp_shared.pddl.constraints import TimedChange
from mcp_shared.pddl.formulas import Effect, Literal, conjunction
from mcp_shared.pddl.task import Action

CHECK = "check "
"""How the names of the made-up steps start."""

# The made-up step comes 0.001 after the condition holds, and as long before its window closes.
_GRACE = Fraction(2, 1000)


def compile_deadlines(task: Task) -> Task:
    """For each, the goal needs a made-up step that needs the condition, and an open window."""
    for number, deadline in enumerate(
        each for each in task.constraints if each.operator == "within"
    ):
        is_open, met = Literal(f"in time {number}", ()), Literal(f"met in time {number}", ())
        needs = conjunction(is_open, *deadline.conditions)
        check = Action(f"{CHECK}{number}", (), needs, (Effect(met),), deadline.place)
        closing = TimedChange(deadline.times[0] + _GRACE, replace(is_open, positive=False))
        task = replace(
            task,
            predicates={**task.predicates, is_open.predicate: (), met.predicate: ()},
            actions={**task.actions, check.name: check},
            facts=(*task.facts, is_open.ground({})),
            goal=conjunction(task.goal, met),
            timed=(*task.timed, closing),
            constraints=tuple(each for each in task.constraints if each != deadline),
        )
    return task
