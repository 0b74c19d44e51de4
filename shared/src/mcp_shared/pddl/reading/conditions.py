"""Reading conditions and quantities. A faulty part is reported, and read as a harmless one."""

import re
from fractions import Fraction

from mcp_shared.pddl.constraints import OPERATORS
from mcp_shared.pddl.formulas import (
    DURATION,
    IS_VIOLATED,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    Arithmetic,
    Comparison,
    Condition,
    Exists,
    Fluent,
    Forall,
    Literal,
    Number,
    Or,
    Quantity,
    Variable,
    conjunction,
    negation,
    whole,
)
from mcp_shared.pddl.reading.applications import Scope, read_arguments, read_terms
from mcp_shared.pddl.reading.sections import unsupported
from mcp_shared.pddl.reading.syntax import Group, Node, quote

COMPARISONS = ("<", "<=", "=", ">=", ">")
UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")
_NUMBER = re.compile(r"[+-]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})(e[+-]?\d{1,2})?", re.ASCII)


def read_number(word: Node) -> Number | None:
    if isinstance(word, Group) or not _NUMBER.fullmatch(word):
        return None
    return int(word) if word.isdigit() else whole(Fraction(word))


def formula_at(parent: Group, index: int) -> Group | None:
    """The group at `index`, or None for `()` and, with a finding, for anything else."""
    node = parent[index]
    if isinstance(node, str):
        hint = f"Write ({quote(node)} ...) in parentheses."
        parent.error("syntax", f"{quote(node)} stands where a formula must.", hint, at=index)
    elif node and not node.head:
        hint = "Join formulas with (and ...), and drop doubled parentheses."
        node.error("syntax", f"{quote(node)} starts with another parenthesis.", hint)
    elif node:
        return node
    return None


def has_parts(node: Group, *parts: str) -> bool:
    if len(node) == len(parts) + 1:
        return True
    hint = f"Write ({node.head} {' '.join(parts)}); join several formulas with (and ...)."
    message = f"{quote(node)}: {node.head} takes {len(parts)} parts, not {len(node) - 1}."
    node.error("syntax", message.replace(" 1 parts", " 1 part"), hint)
    return False


def enter_quantifier(node: Group, scope: Scope) -> tuple[Scope, tuple[Variable, ...]] | None:
    if not has_parts(node, "(?x - type)", "FORMULA"):
        return None
    if isinstance(node[1], Group):
        return scope.enter(node[1])
    node.error("syntax", f"The variables of {node.head} need parentheses.", "", at=1)
    return None


def time_of(node: Group) -> str | None:
    """ "start", "end" or "all" for a formula such as (at start ...)."""
    match node:
        case ["at", "start" | "end" as time, Group()] | ["over", "all" as time, Group()]:
            return str(time)
    return None


def read_condition(parent: Group, index: int, scope: Scope) -> Condition:
    node = formula_at(parent, index)
    if node is None:
        return TRUE
    use = scope.vocabulary.use

    def parts() -> list[Condition]:
        return [read_condition(node, each, scope) for each in range(1, len(node))]

    match node.head:
        case "and":
            return conjunction(*parts())
        case "or":
            use(":disjunctive-preconditions", node)
            return Or(tuple(parts()))
        case "not":
            if not has_parts(node, "FORMULA"):
                return TRUE
            (inner,) = parts()
            if not (isinstance(inner, Literal) and inner.predicate == "="):
                use(":negative-preconditions", node)
            return negation(inner)
        case "imply":
            use(":disjunctive-preconditions", node)
            if not has_parts(node, "IF", "THEN"):
                return TRUE
            premise, conclusion = parts()
            return Or((negation(premise), conclusion))
        case "exists" | "forall":
            use(f":{'existential' if node.head == 'exists' else 'universal'}-preconditions", node)
            if (entered := enter_quantifier(node, scope)) is None:
                return TRUE
            quantifier = Exists if node.head == "exists" else Forall
            return quantifier(entered[1], read_condition(node, 2, entered[0]))
        case head if head in COMPARISONS:
            return _read_comparison(node, scope)
    return _read_atom(node, scope)


def read_literal(node: Group, scope: Scope, positive: bool = True) -> Literal:
    return Literal(node.head, read_arguments(node, "predicate", scope), positive, node.place)


def _read_atom(node: Group, scope: Scope) -> Condition:
    declared = node.head in scope.vocabulary.predicates
    if time_of(node):
        message = f"{quote(node)} belongs at the top of a durative action's :condition."
        node.error("syntax", message, "Drop the time, or use :durative-action.")
    elif node.head == "preference" and not declared:
        hint = "Put it at the top of a goal, precondition or :constraints, under and or forall."
        node.error("misplaced_preference", f"{quote(node)} cannot stand inside a formula.", hint)
    elif node.head in OPERATORS and not declared:
        message = f"{quote(node)} speaks of the whole plan, but this must speak of one state."
        hint = "Put it in (:constraints ...), outside any other such operator."
        node.error("misplaced_constraint", message, hint)
    elif node.head in ("when", *UPDATES) and not declared:
        hint = "Use (imply IF THEN)." if node.head == "when" else "Move it to :effect."
        node.error("syntax", f"{quote(node)} is an effect, but a condition must stand here.", hint)
    else:
        return read_literal(node, scope)
    return TRUE


def _read_comparison(node: Group, scope: Scope) -> Condition:
    if not has_parts(node, "LEFT", "RIGHT"):
        return TRUE
    if node.head == "=" and all(_is_term(side, scope) for side in node[1:]):
        scope.vocabulary.use(":equality", node)
        return Literal("=", read_terms(node, scope), True, node.place)
    scope.vocabulary.use(":numeric-fluents", node)
    left, right = read_quantity(node, 1, scope), read_quantity(node, 2, scope)
    return Comparison(node.head, left, right, node.place)


def _is_term(node: Node, scope: Scope) -> bool:
    if isinstance(node, Group) or node in scope.specials:
        return False
    vocabulary = scope.vocabulary
    return node in vocabulary.objects or (
        node not in vocabulary.functions and read_number(node) is None
    )


def read_quantity(parent: Group, index: int, scope: Scope) -> Quantity:
    node = parent[index]
    if (number := read_number(node)) is not None:
        return number
    if isinstance(node, str) or node.head not in ("+", "-", "*", "/"):
        return read_fluent(parent, index, scope)
    operands = tuple(read_quantity(node, each, scope) for each in range(1, len(node)))
    if node.head == "-" and len(operands) == 1:
        return Arithmetic("-", (0, *operands))
    if (node.head in "+*" and len(operands) > 2) or has_parts(node, "LEFT", "RIGHT"):
        return Arithmetic(node.head, operands)
    return 0


def read_fluent(parent: Group, index: int, scope: Scope) -> Fluent:
    node, functions = parent[index], scope.vocabulary.functions
    name = node if isinstance(node, str) else node.head
    is_bare = isinstance(node, str) or len(node) == 1
    if name == IS_VIOLATED:
        return _read_violations(parent, index, scope)
    if is_bare and name in scope.specials:
        return DURATION if name == DURATION.function else TOTAL_TIME
    if is_bare and name == TOTAL_COST.function and name not in functions:
        functions[name] = ()
        hint = "Add (:functions (total-cost)) to the domain."
        parent.warning("undeclared_function", "total-cost is not declared.", hint, at=index)
    if name == "#t":
        unsupported(parent, "Continuous effects (#t)")
    elif isinstance(node, Group) and name:
        return Fluent(name, read_arguments(node, "function", scope), node.place)
    elif functions.get(name) == ():
        return Fluent(name, (), parent.place)
    else:
        hint = "Write a number such as 2.5, or (function arguments)."
        parent.error("syntax", f"{quote(node)} is not a number or a function.", hint, at=index)
    return TOTAL_COST


def _read_violations(parent: Group, index: int, scope: Scope) -> Fluent:
    match parent[index]:
        case [_, str(name)] if IS_VIOLATED in scope.specials:
            return Fluent(IS_VIOLATED, (name,), parent.place_of(index))
    hint = "Write (is-violated NAME) in the :metric, with the name of a preference."
    parent.error("syntax", f"{quote(parent[index])} cannot be read here.", hint, at=index)
    return TOTAL_COST
