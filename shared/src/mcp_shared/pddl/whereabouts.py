"""Facts that say where one thing is, of which an author means only one to hold at a time.

This is a guess from how actions trade one fact for another. It ranks advice, and proves nothing.
"""

from collections import defaultdict
from itertools import product

from mcp_shared.pddl.formulas import Ground, Literal
from mcp_shared.pddl.task import Task

_View = tuple[str, tuple[int, ...]]
"""A predicate, and the arguments that name the thing."""


class Whereabouts:
    def __init__(self, task: Task) -> None:
        self._families: dict[_View, set[_View]] = {}
        for action in task.actions.values():
            changes = [e.change for e in action.all_effects if isinstance(e.change, Literal)]
            for added, deleted in product(changes, changes):
                if added.positive and not deleted.positive:
                    self._link(added, deleted)
        self._rows: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for predicate, row in task.facts:
            self._rows[predicate].append(row)

    def displaced_by(self, fact: Ground) -> set[Ground]:
        """The initial facts that put the same thing elsewhere."""
        displaced = set()
        for (predicate, positions), family in self._families.items():
            if predicate == fact[0]:
                thing = [fact[1][i] for i in positions]
                rivals = [
                    (name, row)
                    for name, places in family
                    for row in self._rows[name]
                    if [row[i] for i in places] == thing
                ]
                if len(rivals) == 1 and rivals[0] != fact:
                    displaced.add(rivals[0])
        return displaced

    def _link(self, added: Literal, deleted: Literal) -> None:
        thing = [term for term in added.terms if term in deleted.terms]
        has_one_place = max(len(added.terms), len(deleted.terms)) <= len(thing) + 1
        if has_one_place and (thing or added.predicate == deleted.predicate):
            views = [(a.predicate, tuple(map(a.terms.index, thing))) for a in (added, deleted)]
            family = set(views).union(*(self._families.get(view, ()) for view in views))
            self._families.update(dict.fromkeys(family, family))
