"""A predicate or function applied to arguments: are they declared, and of the right types?"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from itertools import combinations, count

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.formulas import Variable
from mcp_shared.pddl.printing import Printer, group
from mcp_shared.pddl.reading.syntax import Group, quote
from mcp_shared.pddl.reading.vocabulary import UNKNOWN, Vocabulary

_FOREIGN_WORDS = {
    **dict.fromkeys(("!=", "<>", "/=", "neq"), "Write (not (= A B))."),
    **dict.fromkeys(("==", "equal", "equals", "eq"), "Write (= A B)."),
    **dict.fromkeys(
        ("if", "implies", "=>"), "Write (imply IF THEN), or in an effect (when IF THEN)."
    ),
    **dict.fromkeys(("for-all", "all", "foreach"), "Write (forall (?x - type) FORMULA)."),
    **dict.fromkeys(("exist", "some"), "Write (exists (?x - type) FORMULA)."),
    **dict.fromkeys(("set", "+=", "-="), "Write assign, increase or decrease."),
}


@dataclass(frozen=True)
class Scope:
    """The variables in reach. Within one schema each gets a name of its own, even if shadowed."""

    vocabulary: Vocabulary
    variables: Mapping[str, Variable] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    specials: frozenset[str] = frozenset()
    """Which of ?duration, total-time and is-violated may be read here."""

    def enter(self, declaration: Group, first: int = 0) -> tuple["Scope", tuple[Variable, ...]]:
        inner: dict[str, Variable] = {}
        for variable in self.vocabulary.variables(declaration, first):
            if variable.name in inner:
                message = f"{variable.name} stands twice in this list."
                declaration.error("duplicate_variable", message, "Rename one of them.")
            name = variable.name
            if name in self.taken:
                numbered = (f"{name}-{number}" for number in count(len(self.taken)))
                name = next(each for each in numbered if each not in self.taken)
            self.taken.add(name)
            inner[variable.name] = Variable(name, variable.types)
        scope = Scope(self.vocabulary, {**self.variables, **inner}, self.taken, self.specials)
        return scope, tuple(inner.values())


def read_arguments(node: Group, kind: str, scope: Scope) -> tuple[str, ...]:
    """The terms of `node`, whose head must be a declared `kind`: predicate or function."""
    vocabulary = scope.vocabulary
    tables = {"predicate": vocabulary.predicates, "function": vocabulary.functions}
    parameters = tables[kind].get(node.head)
    is_misread = node.head in _FOREIGN_WORDS or any(node.head in each for each in tables.values())
    terms = () if parameters is None and is_misread else read_terms(node, scope)
    if parameters is None:
        other = "function" if kind == "predicate" else "predicate"
        hint = did_you_mean(node.head, tables[kind]) or f"Declare it in (:{kind}s ...)."
        hint = _FOREIGN_WORDS.get(node.head, hint)
        if node.head in tables[other]:
            hint = f"It is a {other}, which cannot stand here."
            if other == "function":
                hint += f" Its value is written (= ({node.head} ...) NUMBER)."
        message = f"{quote(node)}: the {kind} {quote(node.head)} is not declared."
        node.error(f"undeclared_{kind}", message, hint, at=0)
    elif len(parameters) != len(terms):
        takes = f"{len(parameters)} argument{'' if len(parameters) == 1 else 's'}"
        message = f"{quote(node)}: {node.head} takes {takes}, not {len(terms)}."
        declared = group(node.head, *Printer().variables(parameters))
        node.error("wrong_arity", message, f"It is declared as {declared}.")
    else:
        _check_types(node, parameters, scope)
    return terms


def read_terms(node: Group, scope: Scope) -> tuple[str, ...]:
    return tuple([_read_term(node, index, scope) for index in range(1, len(node))])


def _read_term(node: Group, index: int, scope: Scope) -> str:
    term, vocabulary = node[index], scope.vocabulary
    if isinstance(term, Group):
        message = f"{quote(node)}: an argument must be an object or a variable, not {quote(term)}."
        node.error(
            "syntax", message, "Is a ) missing before it, or an (and ...) around both?", at=index
        )
        return "?"
    if term in scope.variables:
        return scope.variables[term].name
    if term[0] == "?":
        hint = did_you_mean(term, scope.variables) or "Add it to :parameters, or quantify it."
        if node.source.name == "problem" and not scope.variables:
            hint = "Name an object here, without the question mark."
        hint = _glued_type(term, scope.variables, scope) or hint
        message = f"{quote(node)}: the variable {quote(term)} is not declared."
        node.error("undeclared_variable", message, hint, at=index)
    elif term not in vocabulary.objects:
        section = ":objects" if node.source.name == "problem" else ":constants"
        hint = did_you_mean(
            term, [f"?{term}"] if f"?{term}" in scope.variables else vocabulary.objects
        )
        if term == "-":
            hint = "Types are written only where variables and objects are declared."
        hint = _glued_type(term, vocabulary.objects, scope) or hint
        message = f"{quote(node)}: the object {quote(term)} is not declared."
        node.error(
            "undeclared_object", message, hint or f"Declare it in ({section} ...).", at=index
        )
    elif node.source.name == "domain" and term not in vocabulary.constants:
        vocabulary.constants.add(term)
        message = f"The domain uses {term}, which only the problem declares."
        node.warning("undeclared_constant", message, "Move it to (:constants ...).", at=index)
    return term


def _glued_type(term: str, declared: Container[str], scope: Scope) -> str:
    kinds = (kind for kind in scope.vocabulary.parents if f"{term}-{kind}" in declared)
    return next((f"{term}-{kind} is one name: write {term} - {kind}." for kind in kinds), "")


def _check_types(node: Group, parameters: tuple[Variable, ...], scope: Scope) -> None:
    def fits(argument: int, position: int) -> bool:
        return _may_be(str(node[argument + 1]), parameters[position].types, scope)

    misfits = [index for index in range(len(parameters)) if not fits(index, index)]
    if not misfits:
        return
    swaps = [
        (first, second)
        for first, second in combinations(range(len(parameters)), 2)
        if {first, second} >= set(misfits) and fits(first, second) and fits(second, first)
    ]
    for index in misfits[:1] if swaps else misfits:
        term = str(node[index + 1])
        wanted, actual = (" or ".join(t) for t in (parameters[index].types, _types_of(term, scope)))
        hint = f"It is declared as {group(node.head, *Printer().variables(parameters))}."
        if actual == "object":
            hint = f"Declare it with its type: {term} - {wanted}."
        if swaps:
            first, second = (quote(node[each + 1]) for each in swaps[0])
            hint = f"Are {first} and {second} swapped?"
        node.error(
            "swapped_arguments" if swaps else "wrong_type",
            f"{quote(node)}: argument {index + 1} of {node.head} must be of type {wanted}, "
            f"but {term} is of type {actual}.",
            hint,
            at=index + 1,
        )


def _types_of(term: str, scope: Scope) -> tuple[str, ...]:
    if term in scope.variables:
        return scope.variables[term].types
    return (scope.vocabulary.objects.get(term, UNKNOWN[0]),)


def _may_be(term: str, wanted: tuple[str, ...], scope: Scope) -> bool:
    types, actual = scope.vocabulary.types, _types_of(term, scope)
    if UNKNOWN in (wanted, actual) or any(types.fits(each, wanted) for each in actual):
        return True
    # A variable of a wider type is at fault only if none of its values could fit.
    return term in scope.variables and any(
        types.fits(each, wanted) and types.fits(each, actual) for each in types.parents
    )
