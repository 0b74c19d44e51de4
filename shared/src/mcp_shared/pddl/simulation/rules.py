"""Deriving facts from rules."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import assert_never

from mcp_shared.pddl.formulas import (
    And,
    Binding,
    Comparison,
    Condition,
    Exists,
    Forall,
    Ground,
    Literal,
    Or,
    Variable,
    conjunction,
    literals_in,
)
from mcp_shared.pddl.simulation.state import Relation, Row, State
from mcp_shared.pddl.task import Rule, closure

_Trigger = tuple[Rule, Literal | None, dict[str, Variable]]


def derive(state: State, changed: Collection[str] | None = None) -> None:
    """Forget what was derived from the `changed` predicates, or from any. It is derived anew
    when it is next asked for, which for many predicates is only in the goal."""
    state.relations.derive = partial(_compute, state)
    task = state.task
    stale = task.derived if changed is None else closure(changed, lambda p: task.readers.get(p, ()))
    for predicate in stale & task.derived:
        state.relations.pop(predicate, None)


def _compute(state: State, predicate: str) -> None:
    definitions = state.task.definitions
    if predicate not in definitions:
        return

    def missing_sources(name: str) -> Iterator[str]:
        read = (each.predicate for _, rule in definitions[name] for each in literals_in(rule.body))
        return (each for each in read if each in definitions and each not in state.relations)

    strata = defaultdict(list)
    for name in sorted(closure([predicate], missing_sources)):
        state.relations[name] = Relation()
        for level, rule in definitions[name]:
            strata[level].append(rule)
    for level in sorted(strata):
        deque(saturate(state, strata[level]), maxlen=0)


def saturate(state: State, rules: Sequence[Rule]) -> Iterator[Ground]:
    """Add all that follows from `rules`, none of which may negate a head, and yield each fact.

    After a first pass, a rule is tried again only with a new fact in the place of an atom.
    """
    triggers: dict[str, list[_Trigger]] = defaultdict(list)
    heads = {rule.head.predicate for rule in rules}
    for rule in rules:
        outer = {each.name: each for each in rule.variables}
        for predicate, atom, variables, body in _triggers(rule.body, outer, heads):
            triggers[predicate].append((Rule(rule.head, rule.variables, body), atom, variables))
    news: deque[Ground] = deque()

    def fire(rule: Rule, seed: Binding) -> None:
        found = state.bindings(rule.variables, rule.body, seed)
        facts = dict.fromkeys(rule.head.ground(binding) for binding in found)
        news.extend([fact for fact in facts if state.set(fact, True)])

    for rule in rules:
        fire(rule, {})
    while news:
        yield (fact := news.popleft())
        for rule, atom, variables in triggers.get(fact[0], ()):
            seed = {} if atom is None else match_atom(state, atom, fact[1], variables)
            if seed is not None:
                fire(rule, seed)


def _triggers(
    condition: Condition, variables: dict[str, Variable], heads: set[str]
) -> Iterator[tuple[str, Literal | None, dict[str, Variable], Condition]]:
    """Each atom of `heads`, the variables in reach, and the condition less its alternatives."""
    match condition:
        case Literal(positive=True) if condition.predicate in heads:
            yield condition.predicate, condition, variables, condition
        case Or():
            for part in condition.parts:
                yield from _triggers(part, variables, heads)
        case And(parts=parts):
            for index, part in enumerate(parts):
                for predicate, atom, inner, narrowed in _triggers(part, variables, heads):
                    whole: Condition = condition
                    if narrowed is not part:
                        whole = conjunction(narrowed, *parts[:index], *parts[index + 1 :])
                    yield predicate, atom, inner, whole
        case Exists():
            within = variables | {each.name: each for each in condition.variables}
            for predicate, atom, inner, narrowed in _triggers(condition.body, within, heads):
                yield predicate, atom, inner, Exists(condition.variables, narrowed)
        case Forall():
            for predicate in dict.fromkeys(each.predicate for each in literals_in(condition.body)):
                yield predicate, None, variables, condition
        case Literal() | Comparison():
            pass
        case _:
            assert_never(condition)


def match_atom(
    state: State, atom: Literal, row: Row, variables: dict[str, Variable]
) -> Binding | None:
    binding: dict[str, str] = {}
    for term, value in zip(atom.terms, row, strict=True):
        if term not in variables:
            if term != value:
                return None
        elif binding.setdefault(term, value) != value or value not in state.task.members(
            variables[term].types
        ):
            return None
    return binding
