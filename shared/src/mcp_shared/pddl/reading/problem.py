"""Reading a problem's initial state, goal and metric."""

from dataclasses import dataclass, field
from typing import TypeGuard

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.formulas import TOTAL_COST, TOTAL_TIME, TRUE, Condition, Ground, Number
from mcp_shared.pddl.printing import show_ground
from mcp_shared.pddl.reading.applications import Scope, read_arguments
from mcp_shared.pddl.reading.conditions import (
    formula_at,
    has_parts,
    read_condition,
    read_fluent,
    read_number,
    read_quantity,
)
from mcp_shared.pddl.reading.sections import Sections, unsupported
from mcp_shared.pddl.reading.syntax import Group, quote
from mcp_shared.pddl.reading.vocabulary import Vocabulary
from mcp_shared.pddl.task import Metric


@dataclass
class InitialState:
    scope: Scope
    facts: dict[Ground, None] = field(default_factory=dict)
    values: dict[Ground, Number] = field(default_factory=dict)
    _denied: list[tuple[Ground, Group]] = field(default_factory=list)
    _well_typed: set[tuple[str | None, ...]] = field(default_factory=set)

    def read(self, sections: list[Group]) -> None:
        for section in sections:
            self._read_entries(section)
        for fact, node in self._denied:
            if fact in self.facts:
                message = f"{show_ground(fact)} is both true and false in :init."
                node.error("contradiction", message, "Remove one of them.")

    def _read_entries(self, parent: Group) -> None:
        for index in range(1, len(parent)):
            if (node := formula_at(parent, index)) is None:
                continue
            match node.head:
                case "=":
                    self._read_value(node)
                case "and":
                    self._read_entries(node)
                case "not":
                    if has_parts(node, "FACT") and (fact := formula_at(node, 1)):
                        self._denied.append((self._ground(fact, "predicate"), node))
                case "at" if len(node) == 3 and isinstance(node[2], Group):
                    unsupported(node, "Timed initial literals (PDDL 2.2)")
                case "or" | "forall" | "exists" | "imply" | "when":
                    hint = "List each true fact; all others are false."
                    node.error("syntax", f"{quote(node)} cannot stand in :init.", hint)
                case head if head in self.scope.vocabulary.derived:
                    message = f"{quote(node)}: {head} is derived, so :init may not state it."
                    node.error("derived_in_init", message, "State what it is derived from.")
                case _:
                    self.facts[self._ground(node, "predicate")] = None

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


def read_goal(problem: Sections, vocabulary: Vocabulary) -> Condition:
    section = _only(problem, ":goal")
    if section is None and not problem.damaged:
        problem.define.error("missing_goal", "The problem has no goal.", "Add (:goal ...).")
    if section is None or not has_parts(section, "FORMULA"):
        return TRUE
    return read_condition(section, 1, Scope(vocabulary))


def read_metric(problem: Sections, vocabulary: Vocabulary) -> Metric | None:
    section = _only(problem, ":metric")
    if section is None or not has_parts(section, "minimize", "QUANTITY"):
        return None
    if section[1] not in ("minimize", "maximize"):
        message = f"{quote(section[1])} is not a direction."
        section.error("syntax", message, "Write minimize or maximize.", at=1)
    scope = Scope(vocabulary, specials=frozenset({TOTAL_TIME.function}))
    return Metric(read_quantity(section, 2, scope), section[1] == "minimize")


def _only(problem: Sections, keyword: str) -> Group | None:
    for extra in problem[keyword][1:]:
        extra.error("syntax", f"The problem has a second {keyword}.", "Merge or remove it.")
    return next(iter(problem[keyword]), None)
