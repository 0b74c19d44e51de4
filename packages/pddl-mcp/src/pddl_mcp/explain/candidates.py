"""Changes to the initial state that are worth trying, the likeliest slips first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product, starmap, zip_longest

from mcp_shared.pddl import Replay, Task
from mcp_shared.pddl.analysis.missing_values import missing_values
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import find_unreachable_goal
from mcp_shared.pddl.formulas import (
    Condition,
    Literal,
    conjuncts,
    fluents_in,
    fluents_read,
    literals_in,
)
from pddl_mcp.explain.edits import Edit, Editor

_EFFORT = 60_000
_MOST_ROOTS = 8
_MOST_FACTS_IN_AN_EDIT = 4
_MOST_OF_A_KIND = 12
_MOST_GUESSES = 2000


def candidate_edits(task: Task, goals: Sequence[Condition], furthest: Replay) -> Iterator[Edit]:
    """`goals` are those at fault, and `furthest` is the plan that came nearest to them."""
    named = {term for goal in goals for literal in literals_in(goal) for term in literal.terms}
    editor = Editor(task)
    guesses = zip_longest(_changed_numbers(task), _ways_back(editor), _single_facts(editor, named))
    edits = chain(
        _unvalued(task),
        _missing_facts(editor, task),
        _missing_facts(editor, _starting_after(task, furthest)) if furthest.plan else (),
        chain.from_iterable(guesses),
    )
    tried = {Edit()}
    literals = (goal for goal in conjuncts(task.goal) if isinstance(goal, Literal))
    wanted = {goal.ground({}) for goal in literals if goal.predicate in task.changing}
    for edit in edits:
        # Granting a goal outright is no advice, unless it is a fact that nothing could achieve.
        if edit and edit not in tried and not edit.add & wanted:
            tried.add(edit)
            yield edit


def _missing_facts(editor: Editor, start: Task) -> Iterator[Edit]:
    """Supply what the goal's chain lacks from `start`, until nothing is out of reach."""
    with suppress(TooMuchWork):
        unreachable = find_unreachable_goal(start, _EFFORT)
        for root in unreachable.roots[:_MOST_ROOTS] if unreachable else ():
            edit = editor.supplying(root)
            for _ in range(_MOST_FACTS_IN_AN_EDIT):
                further = find_unreachable_goal(edit.applied_to(start), _EFFORT)
                if further is None:
                    yield edit
                if further is None or not further.roots:
                    break
                edit = edit.then(Editor(edit.applied_to(editor.task)).supplying(further.roots[0]))


def _starting_after(task: Task, run: Replay) -> Task:
    facts = tuple(fact for fact in run.state.facts() if fact[0] not in task.derived)
    return replace(task, facts=facts, values=run.state.values)


def _unvalued(task: Task) -> Iterator[Edit]:
    for fluent, rows in missing_values(task).items():
        for value in (1, max(task.values.values(), default=1), 0):
            yield Edit(
                values=tuple(((fluent.function, row), value) for row in rows[:_MOST_OF_A_KIND])
            )


def _ways_back(editor: Editor) -> Iterator[Edit]:
    """A connection written in one direction only: each alone, then all of a predicate."""
    task = editor.task
    for name in filter(partial(_is_connection, task), task.predicates):
        turned = ((name, row[::-1]) for predicate, row in task.facts if predicate == name)
        reverses = [fact for fact in turned if fact not in editor.facts]
        yield from (editor.setting(fact, True) for fact in reverses)
        if len(reverses) <= _MOST_OF_A_KIND:
            yield editor.adding(reverses)


def _is_connection(task: Task, predicate: str) -> bool:
    """A static relation between things of one kind: by type or, with none, by where they stand."""
    types = [each.types for each in task.predicates[predicate]]
    if len(types) != 2 or types[0] != types[1] or predicate in task.changing:
        return False
    firsts, seconds = (_seen_at(task, predicate, position) for position in (0, 1))
    return not set(firsts).isdisjoint(seconds)


def _single_facts(editor: Editor, named: set[str]) -> Iterator[Edit]:
    task = editor.task
    read = [literal for condition in task.conditions for literal in literals_in(condition)]
    wanted = {each.predicate for each in read if each.positive} - task.derived - {"="}
    unwanted = {each.predicate for each in read if not each.positive}
    changes = [(fact, False) for fact in task.facts if fact[0] in unwanted]
    for name in sorted(wanted):
        rows = product(*(_seen_at(task, name, i) for i in range(len(task.predicates[name]))))
        changes += (
            ((name, row), True) for row in islice(rows, _MOST_GUESSES) if len(set(row)) == len(row)
        )
    changes.sort(key=lambda change: (named.isdisjoint(change[0][1]), len(change[0][1])))
    yield from starmap(editor.setting, changes)


def _seen_at(task: Task, predicate: str, position: int) -> list[str]:
    """The objects that fit an argument; with no type to go by, those that stand there already."""
    types = task.predicates[predicate][position].types
    seen = [row[position] for name, row in task.facts if name == predicate]
    return list(dict.fromkeys(seen if seen and types == ("object",) else task.members(types)))


def _changed_numbers(task: Task) -> Iterator[Edit]:
    read = {fluent.function for condition in task.conditions for fluent in fluents_read(condition)}
    for update in task.updates:
        if update.fluent.function in read:
            read |= {fluent.function for fluent in fluents_in(update.amount)}
    fluents = [
        (name, row)
        for name in sorted(read, key=lambda name: (len(task.functions[name]), name))
        for row in islice(
            product(*(task.members(p.types) for p in task.functions[name])), _MOST_GUESSES
        )
        if (name, row) in task.values or len(row) < 2
    ]
    largest = max(task.values.values(), default=0) or 1
    for change in (lambda v: v + 1, lambda v: v * 2, lambda v: v // 2, lambda _: largest * 10):
        for fluent in fluents:
            value = change(task.values.get(fluent, -1))
            if value >= 0 and value != task.values.get(fluent):
                yield Edit(values=((fluent, value),))
