"""Reading effects, flattened so that each makes one change."""

from collections.abc import Iterator
from dataclasses import replace

from mcp_shared.pddl.formulas import TOTAL_COST, Effect, Literal, Update, conjunction
from mcp_shared.pddl.reading.applications import Scope
from mcp_shared.pddl.reading.conditions import (
    COMPARISONS,
    UPDATES,
    enter_quantifier,
    formula_at,
    has_parts,
    read_condition,
    read_fluent,
    read_literal,
    read_quantity,
    time_of,
)
from mcp_shared.pddl.reading.sections import unsupported
from mcp_shared.pddl.reading.syntax import Group, quote

_CONDITIONS_ONLY = ("or", "imply", "exists", "not", "and", "forall", *COMPARISONS)


def read_effects(parent: Group, index: int, scope: Scope) -> Iterator[Effect]:
    node = formula_at(parent, index)
    if node is None:
        return
    vocabulary = scope.vocabulary
    match node.head:
        case "and":
            for each in range(1, len(node)):
                yield from read_effects(node, each, scope)
        case "forall":
            vocabulary.use(":conditional-effects", node)
            if entered := enter_quantifier(node, scope):
                for effect in read_effects(node, 2, entered[0]):
                    yield replace(effect, variables=entered[1] + effect.variables)
        case "when":
            vocabulary.use(":conditional-effects", node)
            if has_parts(node, "CONDITION", "EFFECT"):
                condition = read_condition(node, 1, scope)
                for effect in read_effects(node, 2, scope):
                    yield replace(effect, condition=conjunction(condition, effect.condition))
        case "not":
            if has_parts(node, "FACT") and (fact := formula_at(node, 1)):
                yield from map(Effect, _read_change(fact, scope, positive=False))
        case head if head in UPDATES and not _is_fact(node, scope):
            if has_parts(node, "FUNCTION", "AMOUNT"):
                fluent = read_fluent(node, 1, replace(scope, specials=frozenset()))
                is_cost = (head, fluent) == ("increase", TOTAL_COST)
                vocabulary.use(":action-costs" if is_cost else ":numeric-fluents", node)
                yield Effect(Update(head, fluent, read_quantity(node, 2, scope)))
        case _:
            yield from map(Effect, _read_change(node, scope, positive=True))


def _is_fact(node: Group, scope: Scope) -> bool:
    """Whether the domain uses a word such as `assign` as a predicate, and does so here."""
    plain = all(isinstance(each, str) for each in node)
    return plain and node.head in scope.vocabulary.predicates


def _read_change(node: Group, scope: Scope, positive: bool) -> Iterator[Literal]:
    vocabulary = scope.vocabulary
    if node.head in ("oneof", "probabilistic") and node.head not in vocabulary.predicates:
        unsupported(node, "Effects that are left to chance")
    elif time_of(node):
        message = f"{quote(node)} belongs in a durative action's :effect."
        node.error("syntax", message, "Drop the time, or use :durative-action.")
    elif node.head in _CONDITIONS_ONLY:
        hint = "An effect is a fact, (not FACT), and, when, forall, or an update such as assign."
        node.error("syntax", f"{quote(node)} cannot stand here in an effect.", hint)
    elif node.head in vocabulary.derived:
        message = f"{quote(node)}: {node.head} is derived, so no effect may change it."
        node.error("derived_in_effect", message, "Change the facts that it is derived from.")
    else:
        yield read_literal(node, scope, positive)
