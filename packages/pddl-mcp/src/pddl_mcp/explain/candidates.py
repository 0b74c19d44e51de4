"""Changes to the initial state that are worth trying, the likeliest slips first."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product, starmap, zip_longest

from mcp_shared.pddl import Number, Replay, Task
from mcp_shared.pddl.analysis.missing_values import missing_values
from mcp_shared.pddl.analysis.mutex_groups import MutexGroups
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import Need, find_unreachable_goal
from mcp_shared.pddl.formulas import (
    Condition,
    Ground,
    Literal,
    conjuncts,
    decimal_text,
    fluents_in,
    fluents_read,
    literals_in,
)
from mcp_shared.pddl.printing import group, show_ground
from mcp_shared.pddl.task import Action
from pddl_mcp.explain.repair import Repair


@dataclass(frozen=True)
class Edit:
    add: frozenset[Ground] = frozenset()
    remove: frozenset[Ground] = frozenset()
    values: tuple[tuple[Ground, Number], ...] = ()

    def then(self, later: "Edit") -> "Edit":
        add, remove = (self.add - later.remove) | later.add, self.remove | (later.remove - self.add)
        return Edit(add - remove, remove - add, self.values + later.values)

    def covers(self, other: "Edit") -> bool:
        """Whether this changes all that the other does, and so would be no news after it."""
        fluents = dict(self.values).keys() >= dict(other.values).keys()
        return self.add >= other.add and self.remove >= other.remove and fluents

    def moves_something(self, task: Task) -> bool:
        """It starts a thing elsewhere, as against changing what is fixed in the world."""
        return bool(self.remove) and any(name in task.changing for name, _ in self.add)

    def size(self) -> int:
        return max(len(self.add), len(self.remove)) + len(self.values)

    def applied_to(self, task: Task) -> Task:
        facts = (*(fact for fact in task.facts if fact not in self.remove), *sorted(self.add))
        return replace(task, facts=facts, values={**task.values, **dict(self.values)})

    def as_repair(self, task: Task, plan_length: int) -> Repair:
        earlier = [
            (fluent, task.values[fluent]) for fluent, _ in self.values if fluent in task.values
        ]
        return Repair(
            add=[*map(show_ground, sorted(self.add)), *(_value(*each) for each in self.values)],
            remove=[*map(show_ground, sorted(self.remove)), *(_value(*each) for each in earlier)],
            plan_length=plan_length,
        )


def _value(fluent: Ground, value: Number) -> str:
    return group("=", show_ground(fluent), decimal_text(value))


class Editor:
    """Where no sensible edit exists, a method gives the empty one."""

    def __init__(self, task: Task) -> None:
        self.task, self.facts = task, frozenset(task.facts)
        self._mutexes = MutexGroups(task)

    def supplying(self, need: Need) -> Edit:
        if need.initial_change is None:
            return Edit()
        fact, truth = need.initial_change
        return Edit() if fact[0] in self.task.derived else self.setting(fact, truth)

    def setting(self, fact: Ground, truth: bool) -> Edit:
        """A thing is moved rather than put in two places, and never related to itself."""
        if not truth:
            return Edit(remove=frozenset({fact}))
        _, row = fact
        if fact in self.facts or len(set(row)) < len(row):
            return Edit()
        return self.adding([fact], in_place_of=self._mutexes.displaced_by(fact))

    def adding(self, facts: Iterable[Ground], in_place_of: Iterable[Ground] = ()) -> Edit:
        """A new road needs a length too: that of the way back, if there is one."""
        edit, known = Edit(frozenset(facts), frozenset(in_place_of)), self.task.values
        links = {row for _, row in edit.add if len(row) > 1}
        values = tuple(
            ((fluent.function, row), known.get((fluent.function, row[::-1]), 1))
            for fluent, rows in missing_values(edit.applied_to(self.task)).items()
            for row in rows
            if row in links
        )
        return Edit(edit.add, edit.remove, values)


_EFFORT = 60_000
_MOST_ROOTS = 8
_MOST_FACTS_IN_AN_EDIT = 4
_MOST_OF_A_KIND = 12
_MOST_GUESSES = 2000
_NUMBERS_FIRST = 4


def candidate_edits(task: Task, goals: Sequence[Condition], furthest: Replay) -> Iterator[Edit]:
    """`goals` are those at fault, and `furthest` is the plan that came nearest to them."""
    named = {term for goal in goals for literal in literals_in(goal) for term in literal.terms}
    editor = Editor(task)
    numbers = _changed_numbers(task)
    guesses = zip_longest(
        numbers, _ways_back(editor), _single_facts(editor, named), fillvalue=Edit()
    )
    edits = chain(
        _unvalued(task),
        _missing_facts(editor, task),
        _missing_facts(editor, _starting_after(task, furthest)) if furthest.plan else (),
        islice(numbers, _NUMBERS_FIRST),
        chain.from_iterable(guesses),
    )
    tried = {Edit()}
    literals = (goal for goal in conjuncts(task.goal) if isinstance(goal, Literal))
    wanted = {goal.ground({}) for goal in literals if goal.predicate in task.changing}
    for edit in edits:
        # Granting a goal outright is no advice, unless it is a fact that nothing could achieve.
        is_made_up = any(" " in name for name, _ in edit.add | edit.remove)
        if edit not in tried and not edit.add & wanted and not is_made_up:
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
    """A static relation between things of one kind: by type or, with none, by how they are used."""
    types = [each.types for each in task.predicates[predicate]]
    if len(types) != 2 or types[0] != types[1] or predicate in task.changing:
        return False
    firsts, seconds = (_seen_at(task, predicate, position) for position in (0, 1))
    return not set(firsts).isdisjoint(seconds) or any(
        _moves_along(action, need.terms)
        for action in task.actions.values()
        for need in action.needs
        if need.predicate == predicate
    )


def _moves_along(action: Action, link: tuple[str, ...]) -> bool:
    changes = [each.change for each in action.all_effects if isinstance(each.change, Literal)]
    left = {each.predicate for each in changes if not each.positive and link[0] in each.terms}
    return any(
        each.positive and each.predicate in left and link[1] in each.terms for each in changes
    )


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
    written = (each for each in task.quantities if isinstance(each, Number))
    largest = max((*task.values.values(), *written), default=0) or 1
    for change in (lambda _: largest * 10, lambda v: v + 1, lambda v: v * 2, lambda v: v // 2):
        for fluent in fluents:
            value = change(task.values.get(fluent, -1))
            if value >= 0 and value != task.values.get(fluent):
                yield Edit(values=((fluent, value),))
