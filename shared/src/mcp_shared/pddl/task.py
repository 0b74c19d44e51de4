"""A domain and a problem, read and checked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from mcp_shared.pddl.constraints import Constraint, Preference, TimedChange
from mcp_shared.pddl.formulas import (
    TOTAL_COST,
    Arithmetic,
    Comparison,
    Condition,
    Effect,
    Fluent,
    Ground,
    Literal,
    Number,
    Quantity,
    Update,
    Variable,
    conjuncts,
    fluents_in,
    fluents_read,
    literals_in,
    subexpressions,
    walk,
)
from mcp_shared.pddl.source import Place


class Kind(StrEnum):
    CLASSICAL = "classical"  # action costs included
    NUMERIC = "numeric"
    TEMPORAL = "temporal"


@dataclass(frozen=True)
class Timing:
    """What a durative action has beyond its start."""

    duration: tuple[Comparison, ...]
    over_all: Condition
    end_condition: Condition
    end_effects: tuple[Effect, ...]


@dataclass(frozen=True)
class Action:
    name: str
    parameters: tuple[Variable, ...]
    precondition: Condition
    effects: tuple[Effect, ...]
    place: Place
    timing: Timing | None = None
    preferences: tuple[Preference, ...] = ()

    @property
    def all_effects(self) -> tuple[Effect, ...]:
        return self.effects + (self.timing.end_effects if self.timing else ())

    @property
    def updates(self) -> list[Update]:
        return [each.change for each in self.all_effects if isinstance(each.change, Update)]

    @cached_property
    def needs(self) -> Mapping[Literal, None]:
        """The literals that its precondition asks for outright, as an ordered set."""
        return dict.fromkeys(p for p in conjuncts(self.precondition) if isinstance(p, Literal))

    @property
    def requirements(self) -> tuple[Condition, ...]:
        """Everything that must hold for it to run."""
        timing = self.timing
        return (self.precondition, *((timing.over_all, timing.end_condition) if timing else ()))

    def rewritten(
        self,
        effect: Callable[[Effect], Effect],
        condition: Callable[[Condition], Condition] = lambda each: each,
    ) -> "Action":
        timing = self.timing and replace(
            self.timing,
            over_all=condition(self.timing.over_all),
            end_condition=condition(self.timing.end_condition),
            end_effects=tuple(map(effect, self.timing.end_effects)),
        )
        effects = tuple(map(effect, self.effects))
        return replace(
            self,
            precondition=condition(self.precondition),
            effects=effects,
            timing=timing,
            preferences=tuple(each.rewritten(condition) for each in self.preferences),
        )


@dataclass(frozen=True)
class Rule:
    """`head` holds for all values of `variables` that satisfy `body`."""

    head: Literal
    variables: tuple[Variable, ...]
    body: Condition


@dataclass(frozen=True)
class Metric:
    quantity: Quantity
    minimize: bool


class TypeHierarchy:
    """A type may have several parents."""

    def __init__(self, parents: Mapping[str, tuple[str, ...]]) -> None:
        self.parents = parents
        self._ancestors: dict[str, frozenset[str]] = {}

    def ancestors(self, name: str) -> frozenset[str]:
        """The type itself and all above it."""
        if name not in self._ancestors:
            self._ancestors[name] = closure(
                [name, "object"], lambda each: self.parents.get(each, ())
            )
        return self._ancestors[name]

    def fits(self, name: str, wanted: Iterable[str]) -> bool:
        return not self.ancestors(name).isdisjoint(wanted)


@dataclass(frozen=True)
class Task:
    domain_name: str
    problem_name: str
    types: TypeHierarchy
    objects: Mapping[str, str]
    """Each object's type, the domain's constants included."""
    predicates: Mapping[str, tuple[Variable, ...]]
    functions: Mapping[str, tuple[Variable, ...]]
    actions: Mapping[str, Action]
    strata: tuple[tuple[Rule, ...], ...]
    """The rules of derived predicates, in the order in which they can be evaluated."""
    facts: tuple[Ground, ...]
    values: Mapping[Ground, Number]
    goal: Condition
    metric: Metric | None
    goal_place: Place
    timed: tuple[TimedChange, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    preferences: tuple[Preference, ...] = ()
    """Those of the goal and of `:constraints`. Actions hold their own."""
    _members: dict[tuple[str, ...], dict[str, None]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def members(self, types: tuple[str, ...]) -> Mapping[str, None]:
        """The objects of these types, as an ordered set."""
        if types not in self._members:
            fitting = (name for name, kind in self.objects.items() if self.types.fits(kind, types))
            self._members[types] = dict.fromkeys(fitting)
        return self._members[types]

    @property
    def rules(self) -> Iterator[Rule]:
        return (rule for stratum in self.strata for rule in stratum)

    @property
    def effects(self) -> Iterator[Effect]:
        yield from (effect for action in self.actions.values() for effect in action.all_effects)
        yield from (Effect(each.change) for each in self.timed)

    @cached_property
    def all_preferences(self) -> tuple[Preference, ...]:
        of_actions = (each for action in self.actions.values() for each in action.preferences)
        return (*self.preferences, *of_actions)

    @property
    def all_constraints(self) -> Iterator[Constraint]:
        """Hard and soft."""
        yield from self.constraints
        yield from (each for wish in self.all_preferences for each in wish.constraints)

    @property
    def uses_pddl3(self) -> bool:
        return bool(self.constraints or self.all_preferences)

    @property
    def conditions(self) -> Iterator[Condition]:
        yield self.goal
        yield from (rule.body for rule in self.rules)
        yield from (effect.condition for effect in self.effects)
        for action in self.actions.values():
            yield from action.requirements
        yield from (part for each in self.all_constraints for part in each.conditions)

    @property
    def comparisons(self) -> Iterator[Comparison]:
        parts = (part for condition in self.conditions for part in walk(condition))
        return (part for part in parts if isinstance(part, Comparison))

    @property
    def quantities(self) -> Iterator[Quantity]:
        """Every part of its comparisons, updates and metric."""
        tops = [side for each in self.comparisons for side in (each.left, each.right)]
        tops += (update.amount for update in self.updates)
        tops += [self.metric.quantity] if self.metric else []
        return (part for each in tops for part in subexpressions(each))

    @property
    def operators(self) -> set[str]:
        parts = (*self.quantities, *self.updates)
        return {each.operator for each in parts if isinstance(each, Arithmetic | Update)}

    @cached_property
    def updates(self) -> tuple[Update, ...]:
        return tuple(each.change for each in self.effects if isinstance(each.change, Update))

    @cached_property
    def updated(self) -> frozenset[str]:
        """The functions that are not static."""
        return frozenset(update.fluent.function for update in self.updates)

    @cached_property
    def counters(self) -> frozenset[str]:
        """The functions that change and are read, so that their values tell states apart."""
        read = [fluent for condition in self.conditions for fluent in fluents_read(condition)]
        read += (fluent for update in self.updates for fluent in fluents_in(update.amount))
        return self.updated & {fluent.function for fluent in read}

    @cached_property
    def derived(self) -> frozenset[str]:
        return frozenset(rule.head.predicate for rule in self.rules)

    @cached_property
    def definitions(self) -> Mapping[str, list[tuple[int, Rule]]]:
        """Each derived predicate's rules, with the number of their stratum."""
        found = defaultdict(list)
        for level, stratum in enumerate(self.strata):
            for rule in stratum:
                found[rule.head.predicate].append((level, rule))
        return dict(found)

    @cached_property
    def readers(self) -> Mapping[str, set[str]]:
        """For each predicate that a rule reads, the predicates derived straight from it."""
        found = defaultdict(set)
        for rule in self.rules:
            for literal in literals_in(rule.body):
                found[literal.predicate].add(rule.head.predicate)
        return dict(found)

    @cached_property
    def changing(self) -> frozenset[str]:
        """The predicates that are not static."""
        changes = (effect.change for effect in self.effects)
        return self.derived | {each.predicate for each in changes if isinstance(each, Literal)}

    @cached_property
    def kind(self) -> Kind:
        if self.timed or any(action.timing for action in self.actions.values()):
            return Kind.TEMPORAL
        classical = (
            not any(self.comparisons)
            and all(map(_has_one_plain_cost, self.actions.values()))
            and all(value >= 0 for value in self.values.values())
            and self.metric in (None, Metric(TOTAL_COST, minimize=True))
        )
        return Kind.CLASSICAL if classical else Kind.NUMERIC


def closure(starts: Iterable[str], links: Callable[[str], Iterable[str]]) -> frozenset[str]:
    """`starts` and all that their links lead to."""
    found = set(starts)
    pending = list(found)
    while pending:
        fresh = set(links(pending.pop())) - found
        found |= fresh
        pending += fresh
    return frozenset(found)


def _has_one_plain_cost(action: Action) -> bool:
    updates = [(e.is_plain, e.change) for e in action.effects if isinstance(e.change, Update)]
    return len(updates) <= 1 and all(plain and _is_cost(update) for plain, update in updates)


def _is_cost(update: Update) -> bool:
    amount = update.amount
    if (update.operator, update.fluent) != ("increase", TOTAL_COST):
        return False
    if isinstance(amount, Fluent | Arithmetic):
        return isinstance(amount, Fluent) and amount != TOTAL_COST
    return amount >= 0
