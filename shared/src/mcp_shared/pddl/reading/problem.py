"""Reading a problem's initial state, goal and metric."""

from dataclasses import dataclass, field
from typing import TypeGuard

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.constraints import Preference, TimedChange
from mcp_shared.pddl.formulas import (
    IS_VIOLATED,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    Condition,
    Fluent,
    Ground,
    Literal,
    Number,
    Update,
)
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.reading.applications import Scope, read_arguments
from mcp_shared.pddl.reading.conditions import (
    formula_at,
    has_parts,
    read_fluent,
    read_number,
    read_quantity,
)
from mcp_shared.pddl.reading.constraints import read_time, read_with_preferences
from mcp_shared.pddl.reading.sections import Sections
from mcp_shared.pddl.reading.syntax import Group, quote
from mcp_shared.pddl.reading.vocabulary import Vocabulary
from mcp_shared.pddl.task import Metric


@dataclass
class InitialState:
    scope: Scope
    facts: dict[Ground, None] = field(default_factory=dict)
    values: dict[Ground, Number] = field(default_factory=dict)
    timed: dict[tuple[Number, Ground], TimedChange] = field(default_factory=dict)
    _denied: list[tuple[Ground, Group]] = field(default_factory=list)
    _well_typed: set[tuple[str | None, ...]] = field(default_factory=set)

    def read(self, sections: list[Group]) -> None:
        for section in sections:
            self._read_entries(section, 1)
        for fact, node in self._denied:
            if fact in self.facts:
                message = f"{show_ground(fact)} is both true and false in :init."
                node.error("contradiction", message, "Remove one of them.")

    def _read_entries(self, parent: Group, first: int) -> None:
        for index in range(first, len(parent)):
            if (node := formula_at(parent, index)) is None:
                continue
            match node.head:
                case "=":
                    self._read_value(node)
                case "and":
                    self._read_entries(node, 1)
                case "not":
                    if has_parts(node, "FACT") and (fact := formula_at(node, 1)):
                        self._denied.append((self._ground(fact, "predicate"), node))
                case "at" if len(node) == 3 and isinstance(node[2], Group):
                    self._read_timed(node)
                case "increase" | "decrease" | "assign" if any(isinstance(p, Group) for p in node):
                    hint = "Give the value itself: (= (function arguments) NUMBER)."
                    node.error("syntax", f"{quote(node)} cannot stand in :init.", hint)
                case "or" | "forall" | "exists" | "imply" | "when":
                    hint = "List each true fact; all others are false."
                    node.error("syntax", f"{quote(node)} cannot stand in :init.", hint)
                case head if head in self.scope.vocabulary.derived:
                    message = f"{quote(node)}: {head} is derived, so :init may not state it."
                    node.error("derived_in_init", message, "State what it is derived from.")
                case _:
                    self.facts[self._ground(node, "predicate")] = None

    def _read_timed(self, node: Group) -> None:
        self.scope.vocabulary.use(":timed-initial-literals", node)
        time, then = read_time(node, 1), InitialState(self.scope)
        then._read_entries(node, 2)
        changes: list[Literal | Update] = [Literal(*fact, True, node.place) for fact in then.facts]
        changes += (Literal(*fact, False, node.place) for fact, _ in then._denied)
        changes += (Update("assign", Fluent(*each), value) for each, value in then.values.items())
        if then.timed:
            node.error("syntax", f"{quote(node)} has a time inside a time.", "Keep one of them.")
        if time is None:
            return
        for timed in (TimedChange(time, change, node.place) for change in changes):
            name = show_ground(timed.target)
            if timed.target[0] in self.scope.vocabulary.derived:
                message = f"{name} is derived, so :init may not change it."
                node.error("derived_in_init", message, "Change what it is derived from.")
            elif self.timed.setdefault((time, timed.target), timed) != timed:
                message = f"{name} is set in two ways at time {quote(node[1])}."
                node.error("contradiction", message, "Remove one of them, or move it.")

    def _read_value(self, node: Group) -> None:
        if not has_parts(node, "(function arguments)", "NUMBER"):
            return
        target, value = node[1], read_number(node[2])
        if self._is_leftover(target) and value is not None:
            hint = did_you_mean(target.head, self.scope.vocabulary.functions)
            message = f"{quote(node)}: the function {quote(target.head)} is not declared."
            target.warning(
                "undeclared_function", message, hint or "Nothing reads it, so remove it.", at=0
            )
            return
        if isinstance(target, Group) and len(target) > 1 and target.head:
            fluent = self._ground(target, "function")
        else:
            fluent = read_fluent(node, 1, self.scope).ground({})
        if value is None:
            hint = "Write a number such as 2.5."
            node.error("syntax", f"{quote(node[2])} is not a number.", hint, at=2)
        elif self.values.setdefault(fluent, value) != value:
            message = f"{show_ground(fluent)} is given two values."
            node.error("contradiction", message, "Remove one of them.")

    def _is_leftover(self, target: Group | str) -> TypeGuard[Group]:
        """Of an undeclared function. Wherever something reads that, it is an error there."""
        known = self.scope.vocabulary
        if not isinstance(target, Group) or target.head in ("", TOTAL_COST.function):
            return False
        return target.head not in known.functions and target.head not in known.predicates

    def _ground(self, node: Group, kind: str) -> Ground:
        """A long :init repeats a few patterns of types, and each is checked once."""
        name, objects = node.head, self.scope.vocabulary.objects
        terms = tuple([term for term in node[1:] if isinstance(term, str)])
        pattern = (kind, name, *map(objects.get, terms))
        if pattern not in self._well_typed or len(terms) < len(node) - 1:
            errors = node.source.errors
            terms = read_arguments(node, kind, self.scope)
            if node.source.errors == errors:
                self._well_typed.add(pattern)
        return name, terms


def read_goal(problem: Sections, vocabulary: Vocabulary) -> tuple[Condition, list[Preference]]:
    section = _only(problem, ":goal")
    if section is None and not problem.damaged:
        problem.define.error("missing_goal", "The problem has no goal.", "Add (:goal ...).")
    if section is None or not has_parts(section, "FORMULA"):
        return TRUE, []
    return read_with_preferences(section, 1, Scope(vocabulary), "at end")


def read_metric(problem: Sections, vocabulary: Vocabulary) -> Metric | None:
    section = _only(problem, ":metric")
    if section is None or not has_parts(section, "minimize", "QUANTITY"):
        return None
    if section[1] not in ("minimize", "maximize"):
        message = f"{quote(section[1])} is not a direction."
        section.error("syntax", message, "Write minimize or maximize.", at=1)
    scope = Scope(vocabulary, specials=frozenset({TOTAL_TIME.function, IS_VIOLATED}))
    return Metric(read_quantity(section, 2, scope), section[1] == "minimize")


def _only(problem: Sections, keyword: str) -> Group | None:
    for extra in problem[keyword][1:]:
        extra.error("syntax", f"The problem has a second {keyword}.", "Merge or remove it.")
    return next(iter(problem[keyword]), None)
