"""A task's problem as PDDL text."""

from collections.abc import Container

from mcp_shared.pddl.formulas import And, Variable, conjuncts, decimal_text
from mcp_shared.pddl.printing import Printer, group
from mcp_shared.pddl.task import Task


def write_problem(task: Task, constants: Container[str], spell: Printer) -> str:
    """`constants` are the objects that the domain declares."""
    objects = [Variable(n, (kind,)) for n, kind in task.objects.items() if n not in constants]
    is_typed = bool(task.types.parents)
    declared = spell.variables(objects) if is_typed else [spell.term(each.name) for each in objects]
    lines = [
        f"(define (problem {task.problem_name}) (:domain {task.domain_name})",
        group(":objects", *declared),
        "(:init",
        *(group(spell.predicate(name), *map(spell.term, row)) for name, row in task.facts),
        *(
            group("=", group(spell.function(name), *map(spell.term, row)), decimal_text(value))
            for (name, row), value in task.values.items()
        ),
        *map(spell.timed, task.timed),
        ")",
        group(":goal", spell.condition(And(conjuncts(task.goal)))),
    ]
    demands = [*map(spell.constraint, task.constraints), *map(spell.preference, task.preferences)]
    if demands:
        lines += ["(:constraints (and", *demands, "))"]
    if task.metric:
        direction = "minimize" if task.metric.minimize else "maximize"
        lines.append(group(":metric", direction, spell.quantity(task.metric.quantity)))
    return "\n".join([*lines, ")"])
