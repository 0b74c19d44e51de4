"""Edits that keep an initial state sensible."""

from collections.abc import Iterable

from mcp_shared.pddl import Task
from mcp_shared.pddl.blame import Need
from mcp_shared.pddl.formulas import Ground
from mcp_shared.pddl.valuation import missing_values
from mcp_shared.pddl.whereabouts import Whereabouts
from pddl_mcp.explain.edits import Edit


class Editor:
    """Where no sensible edit exists, a method gives the empty one."""

    def __init__(self, task: Task) -> None:
        self.task, self.facts = task, frozenset(task.facts)
        self._whereabouts = Whereabouts(task)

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
        return self.adding([fact], in_place_of=self._whereabouts.displaced_by(fact))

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
