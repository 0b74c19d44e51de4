"""Groups of facts of which only one is meant to hold, such as the places of one truck.

They are guessed from how actions trade one fact for another. They rank advice, and prove nothing.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import combinations

from mcp_shared.pddl.formulas import Ground, Literal
from mcp_shared.pddl.task import Task

_Group = dict[str, tuple[int, ...]]
"""For each predicate, the arguments that name the thing. At most one other says where it is."""

_MOST_GUESSES = 300


class MutexGroups:
    def __init__(self, task: Task) -> None:
        self._groups = list(_groups(task))
        self._holders: dict[tuple[int, tuple[str, ...]], list[Ground]] = defaultdict(list)
        for fact in task.facts:
            for key in self._keys(fact):
                self._holders[key].append(fact)
        self._refuted = {number for (number, _), facts in self._holders.items() if len(facts) > 1}

    def displaced_by(self, fact: Ground) -> set[Ground]:
        """The initial facts that cannot hold with this one."""
        keys = (key for key in self._keys(fact) if key[0] not in self._refuted)
        return {rival for key in keys for rival in self._holders.get(key, ())} - {fact}

    def _keys(self, fact: Ground) -> Iterator[tuple[int, tuple[str, ...]]]:
        for number, group in enumerate(self._groups):
            if fact[0] in group:
                yield number, tuple(fact[1][position] for position in group[fact[0]])


def _groups(task: Task) -> Iterator[_Group]:
    """Widen each guess by what is deleted where it is added, until every add is paid for."""
    trades = [
        [each.change for each in action.all_effects if isinstance(each.change, Literal)]
        for action in task.actions.values()
    ]
    guesses: deque[_Group] = deque()
    for name in sorted(task.changing - task.derived):
        arity = len(task.predicates[name])
        for size in range(max(0, arity - 1), arity + 1):
            guesses += ({name: positions} for positions in combinations(range(arity), size))
    for _ in range(_MOST_GUESSES):
        if not guesses:
            return
        group = guesses.popleft()
        unpaid = next(_unpaid_adds(group, trades), None)
        if unpaid is None:
            yield group
            continue
        thing, deletes = unpaid
        for each in deletes:
            fits = set(thing) <= set(each.terms) and len(each.terms) <= len(thing) + 1
            if fits and each.predicate not in group:
                guesses.append(group | {each.predicate: tuple(map(each.terms.index, thing))})


def _unpaid_adds(
    group: _Group, trades: list[list[Literal]]
) -> Iterator[tuple[tuple[str, ...], list[Literal]]]:
    def things(changes: list[Literal]) -> list[tuple[str, ...]]:
        members = (each for each in changes if each.predicate in group)
        return [tuple(each.terms[i] for i in group[each.predicate]) for each in members]

    for changes in trades:
        deletes = [each for each in changes if not each.positive]
        added, deleted = things([each for each in changes if each.positive]), things(deletes)
        yield from ((t, deletes) for t in added if added.count(t) > deleted.count(t))
