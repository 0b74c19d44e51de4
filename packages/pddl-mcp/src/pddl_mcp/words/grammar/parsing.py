"""Cover a sentence with clauses, leaving no word out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from itertools import groupby, product
from typing import Any, TypeVar

from pddl_mcp.words.grammar.lexicon import NEVER_NAMES, Cue
from pddl_mcp.words.grammar.patterns import LONGEST_LIST, Captures, Matcher, Phrases, Scan
from pddl_mcp.words.grammar.tokens import Token

_COST_OF_SKIPPING = 5
_HOPELESS = 12
"""A cover this much dearer than one that got further is dropped: long lists have very many."""
_BREAKS = {",", ";", ":", "and", "but", ""}


class Role(Enum):
    CLAUSE = auto()
    """Begins a sentence, or follows a joint or a lead."""
    TAIL = auto()
    """A clause that may also follow another directly: "... without entering the hall"."""
    LEAD = auto()
    """Opens the way for a clause: "the goal is to"."""
    JOINT = auto()
    """A lead that may follow a clause: "and", "so that"."""


_OPENERS = (Role.LEAD, Role.JOINT)
_FOLLOWERS = (Role.TAIL, Role.JOINT)


@dataclass(frozen=True)
class Rule:
    role: Role
    matcher: Matcher
    meaning: Callable[..., None]
    cost: float


@dataclass(frozen=True)
class Clause:
    rule: Rule | None
    """None for words that no rule covers."""
    tokens: list[Token]
    captures: Captures

    def all(self, label: str) -> list[Any]:
        return [value for own, value in self.captures if own == label]

    def get(self, label: str, default: Any = None) -> Any:
        return next(iter(self.all(label)), default)

    def __contains__(self, label: str) -> bool:
        return any(own == label for own, _ in self.captures)

    def adding(self, label: str) -> "Clause":
        return Clause(self.rule, self.tokens, (*self.captures, (label, "")))

    def says(self, *words: str) -> bool:
        return any(token.word in words for token in self.tokens)

    def has_role(self, *roles: Role) -> bool:
        return bool(self.rule and self.rule.role in roles)

    @property
    def first(self) -> str:
        return self.tokens[0].word

    @property
    def cues(self) -> set[Cue]:
        return {cue for token in self.tokens for cue in token.cues}


_State = tuple[int, bool]  # a position, and whether a clause may begin there
_Move = tuple[_State, int, Rule | None, Captures]
_Arrival = tuple[_State, Rule | None, Captures]
Surcharge = Callable[[Captures], float]
_Meaning = TypeVar("_Meaning", bound=Callable[[Any, Clause], None])


@dataclass
class RuleSet:
    """Rules on one topic. Its phrases serve every set of a reader; a later set's replace them."""

    phrases: Phrases = field(default_factory=dict)
    surcharge: Surcharge = lambda _: 0
    """What makes a clause less likely than its rule's cost says."""
    meanings: dict[Callable[..., None], list[tuple[Role, str, float]]] = field(default_factory=dict)

    def rule(
        self, *patterns: str, role: Role = Role.CLAUSE, cost: float = 1
    ) -> Callable[[_Meaning], _Meaning]:
        """Call the function for each clause that fits. Of two readings the cheaper stands."""

        def add(meaning: _Meaning) -> _Meaning:
            self.meanings.setdefault(meaning, []).extend((role, each, cost) for each in patterns)
            return meaning

        return add

    def tail(self, *patterns: str, cost: float = 1) -> Callable[[_Meaning], _Meaning]:
        return self.rule(*patterns, role=Role.TAIL, cost=cost)

    def lead(self, *patterns: str, cost: float = 1) -> Callable[[_Meaning], _Meaning]:
        return self.rule(*patterns, role=Role.LEAD, cost=cost)

    def joint(self, *patterns: str, cost: float = 1) -> Callable[[_Meaning], _Meaning]:
        return self.rule(*patterns, role=Role.JOINT, cost=cost)


def has_overlong_list(tokens: list[Token]) -> bool:
    runs = groupby(tokens, lambda t: t.word in (",", "a", "the") or t.word not in NEVER_NAMES)
    return any(sum(token.word == "," for token in run) > LONGEST_LIST for _, run in runs)


def parse(
    tokens: list[Token], rules: Sequence[Rule], surcharge: Surcharge
) -> tuple[list[Clause], list[Clause]]:
    """The cheapest covers that break earliest and latest: the same, unless there is a tie.

    Where no cover exists, they are those that skip the fewest words.
    """
    scan = Scan(tokens)

    @cache
    def moves(at: int, is_open: bool) -> list[_Move]:
        return [
            ((end, rule.role in _OPENERS), _points(rule.cost + surcharge(held)), rule, held)
            for rule in rules
            if is_open or rule.role in _FOLLOWERS
            for end, held in rule.matcher(scan, at)
            if end > at
        ]

    arrivals = _cheapest(tokens, moves) or _cheapest(
        tokens, lambda at, is_open: [*moves(at, is_open), _skip(scan, at)]
    )
    return _trace(tokens, arrivals, min), _trace(tokens, arrivals, max)


def _cheapest(
    tokens: list[Token], moves: Callable[[int, bool], list[_Move]]
) -> dict[_State, list[_Arrival]]:
    """The cheapest ways into each state, or nothing if the end is not reached."""
    costs = {(0, True): 0}
    arrivals: dict[_State, list[_Arrival]] = {}
    farthest = (0, True)
    for state in product(range(len(tokens)), (True, False)):
        at, is_open = state
        if state not in costs:
            continue
        if at < farthest[0] and costs[state] > costs[farthest] + _points(_HOPELESS):
            continue
        for after, cost, rule, captures in moves(at, is_open or tokens[at].begins_line):
            after = (after[0], after[1] and after[0] < len(tokens))
            total = costs[state] + cost
            if total < costs.get(after, total + 1):
                costs[after], arrivals[after] = total, []
            if total == costs[after]:
                arrivals[after].append((state, rule, captures))
            farthest = max(farthest, after)
    return arrivals if (len(tokens), False) in arrivals else {}


def _trace(
    tokens: list[Token], arrivals: dict[_State, list[_Arrival]], pick: Callable[..., _Arrival]
) -> list[Clause]:
    state, clauses = (len(tokens), False), []
    while state[0]:
        before, rule, captures = pick(arrivals[state], key=lambda arrival: arrival[0][0])
        clauses.append(Clause(rule, tokens[before[0] : state[0]], captures))
        state = before
    return clauses[::-1]


def _points(cost: float) -> int:
    """Whole numbers, so that ties are exact."""
    return round(cost * 100)


def _skip(scan: Scan, at: int) -> _Move:
    end = at + 1
    while scan.words[end] not in _BREAKS and not scan.tokens[end].begins_line:
        end += 1
    return (end, False), _points(_COST_OF_SKIPPING + 5 * (end - at)), None, ()
