"""Trying changes to the initial state until some give a plan."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import lcm

from mcp_shared.pddl import Plan, Task
from mcp_shared.pddl.formulas import whole
from pddl_mcp.explain.candidates import Edit
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.explain.repair import Repair

MOST_REPAIRS = 3
_MOST_FAILED_EDITS = 150
_MOST_FAILED_AFTER_A_REPAIR = 12
_FAILURES_ALWAYS_ALLOWED, _SECONDS_FOR_FAILURES = 8, 0.4


def tried_repairs(task: Task, edits: Iterable[Edit], oracle: Oracle) -> Iterator[list[Repair]]:
    """Ever better lists. A change to the world comes before one that starts nearer the goal."""
    patience, facts = _MOST_FAILED_EDITS, set(task.facts)
    working: dict[Edit, int] = {}
    failed, left_before = 0, oracle.seconds_left

    def is_structural(edit: Edit) -> bool:
        return not any(name in task.changing for name, _ in edit.add | edit.remove)

    def is_way_back(edit: Edit) -> bool:
        return bool(edit.add) and all((name, row[::-1]) in facts for name, row in edit.add)

    def ranked(found: dict[Edit, int]) -> list[Repair]:
        least = min((steps for edit, steps in found.items() if is_structural(edit)), default=0)
        order = sorted(
            found,
            key=lambda e: (
                e.moves_something(task),
                found[e] < least and not is_structural(e),
                not is_way_back(e),
            ),
        )
        return [edit.as_repair(task, found[edit]) for edit in order[:MOST_REPAIRS]]

    for edit in edits:
        moves = [each for each in working if each.moves_something(task)]
        rivals = [each for each in working if each not in moves or edit.moves_something(task)]
        if any(edit.covers(each) or edit.size() > each.size() for each in rivals):
            continue
        if edit.moves_something(task) and len(working) >= MOST_REPAIRS:
            continue
        if best := oracle.ask(edit.applied_to(task)).best:
            for least, plan in _shrunk(task, edit, best.plan, oracle):
                yield ranked(found := {**working, least: len(plan)})
            working, failed, left_before = found, 0, oracle.seconds_left
            patience = _MOST_FAILED_AFTER_A_REPAIR * (3 if edit.moves_something(task) else 1)
        elif (failed := failed + 1) >= _FAILURES_ALWAYS_ALLOWED and (
            left_before - oracle.seconds_left > _SECONDS_FOR_FAILURES
        ):
            return  # the likeliest edits come first, and the caller is waiting
        patience -= 1
        if not patience or sum(not each.moves_something(task) for each in working) == MOST_REPAIRS:
            return


def _shrunk(task: Task, edit: Edit, plan: Plan, oracle: Oracle) -> Iterator[tuple[Edit, Plan]]:
    """The edit; then, if it changes one number, ever smaller changes of it that work too."""
    yield edit, plan
    if edit.add or edit.remove or len(edit.values) != 1 or edit.values[0][0] not in task.values:
        return
    [(fluent, value)] = edit.values
    numbers = (*task.values.values(), *(q for q in task.quantities if isinstance(q, Fraction)))
    scale = lcm(*(each.denominator for each in numbers))
    fails, works = int(task.values[fluent] * scale), int(value * scale)
    while abs(works - fails) > 1 and oracle.seconds_left > 0:
        middle = (works + fails) // 2
        smaller = Edit(values=((fluent, whole(Fraction(middle, scale))),))
        if best := oracle.ask(smaller.applied_to(task)).best:
            works = middle
            yield smaller, best.plan
        else:
            fails = middle
