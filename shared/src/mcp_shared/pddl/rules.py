"""Deriving facts from rules."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence

from mcp_shared.pddl.formulas import (
    And,
    Binding,
    Condition,
    Exists,
    Forall,
    Ground,
    Literal,
    Or,
    Variable,
    literals_in,
)
from mcp_shared.pddl.state import Relation, Row, State
from mcp_shared.pddl.task import Rule

_Trigger = tuple[Rule, Literal | None, dict[str, Variable]]


def derive(state: State, changed: Collection[str] | None = None) -> None:
    """Bring derived facts up to date after the `changed` predicates changed, or from nothing."""
    stale = set(changed or ())
    for stratum in state.task.strata:
        read = (literal.predicate for rule in stratum for literal in literals_in(rule.body))
        if changed is None or not stale.isdisjoint(read):
            heads = {rule.head.predicate for rule in stratum}
            state.relations.update({head: Relation() for head in heads})
            deque(saturate(state, stratum), maxlen=0)
            stale |= heads


def saturate(state: State, rules: Sequence[Rule]) -> Iterator[Ground]:
    """Add all that follows from `rules`, none of which may negate a head, and yield each fact.

    After a first pass, a rule is tried again only with a new fact in the place of an atom.
    """
    triggers: dict[str, list[_Trigger]] = defaultdict(list)
    for rule in rules:
        for predicate, trigger in _triggers(rule, rule.body, {v.name: v for v in rule.variables}):
            triggers[predicate].append(trigger)
    news: deque[Ground] = deque()

    def fire(rule: Rule, seed: Binding) -> None:
        found = state.bindings(rule.variables, rule.body, seed)
        heads = dict.fromkeys(rule.head.ground(binding) for binding in found)
        news.extend([head for head in heads if state.set(head, True)])

    for rule in rules:
        fire(rule, {})
    while news:
        yield (fact := news.popleft())
        for rule, atom, variables in triggers.get(fact[0], ()):
            seed = {} if atom is None else match_atom(state, atom, fact[1], variables)
            if seed is not None:
                fire(rule, seed)


def _triggers(
    rule: Rule, condition: Condition, variables: dict[str, Variable]
) -> Iterator[tuple[str, _Trigger]]:
    match condition:
        case Literal(positive=True):
            yield condition.predicate, (rule, condition, variables)
        case And() | Or():
            for part in condition.parts:
                yield from _triggers(rule, part, variables)
        case Exists():
            inner = variables | {each.name: each for each in condition.variables}
            yield from _triggers(rule, condition.body, inner)
        case Forall():
            for predicate in {literal.predicate for literal in literals_in(condition.body)}:
                yield predicate, (rule, None, variables)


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
