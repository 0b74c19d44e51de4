"""The numbers that actions read, and those of them that the initial state leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from mcp_shared.pddl.formulas import DURATION, Fluent, fluents_in, fluents_read
from mcp_shared.pddl.task import Action, Task


def missing_values(task: Task) -> dict[Fluent, list[tuple[str, ...]]]:
    """Such as a truck with no fuel level, or a road with no length."""
    rows_of = defaultdict(list)
    for predicate, row in task.facts if task.functions else ():
        rows_of[predicate].append(row)
    given = {*task.values, *(each.target for each in task.timed)} if task.timed else task.values
    missing: dict[str, tuple[Fluent, list[tuple[str, ...]]]] = {}
    for action in task.actions.values() if task.functions else ():
        static = [n for n in action.needs if n.positive and n.predicate not in task.changing]
        expected = {literal.terms: rows_of[literal.predicate] for literal in static}
        expected[()] = [()]
        for each in action.parameters:
            if each.types != ("object",) and (each.name,) not in expected:
                expected[each.name,] = [(member,) for member in task.members(each.types)]
        for fluent in fluents_needed(action):
            # Where other static facts narrow the arguments down, gaps are to be expected.
            narrowing = [n for n in static if len(n.terms) > 1 and n.free & set(fluent.terms)]
            if fluent.function in missing or any(
                n.terms != fluent.terms for n in narrowing if len(fluent.terms) > 1
            ):
                continue
            rows = expected.get(fluent.terms, [])
            if gaps := [row for row in rows if (fluent.function, row) not in given]:
                missing[fluent.function] = fluent, gaps
    return dict(missing.values())


def fluents_needed(action: Action) -> Iterator[Fluent]:
    conditions = (*action.requirements, *(action.timing.duration if action.timing else ()))
    read = [fluent for condition in conditions for fluent in fluents_read(condition)]
    for update in action.updates:
        read += (
            *fluents_in(update.amount),
            *([] if update.operator == "assign" else [update.fluent]),
        )
    return (fluent for fluent in read if fluent != DURATION)
