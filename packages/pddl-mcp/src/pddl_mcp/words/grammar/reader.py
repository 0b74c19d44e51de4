"""A reader is a list of rule sets, the state that they work on, and a way to get its facts."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pddl_mcp.words.grammar.discourse import Discourse, Reading
from pddl_mcp.words.grammar.parsing import Clause, Role, Rule, Surcharge, parse
from pddl_mcp.words.grammar.patterns import Captures, Grammar, Terminal
from pddl_mcp.words.grammar.phrases import PHRASES
from pddl_mcp.words.grammar.tokens import Token

StateT = TypeVar("StateT", bound=Discourse)
_Meaning = TypeVar("_Meaning", bound=Callable[[Any, Clause], None])


@dataclass
class RuleSet:
    """Rules on one topic. Its phrases serve every set of a reader; a later set's replace them."""

    phrases: dict[str, str | Terminal] = field(default_factory=dict)
    surcharge: Surcharge | None = None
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


@dataclass
class Reader(Generic[StateT]):
    state: type[StateT]
    rule_sets: list[RuleSet]
    facts: Callable[[StateT], dict[str, Any]]
    signs: frozenset[str]
    """Words of which a text must hold one, for this reader to be tried."""
    sample: str
    """A request that is read, shown beside a refusal."""
    sure_signs: frozenset[str] = frozenset()
    """Signs that leave no doubt which template a refused text is nearest to."""

    def __post_init__(self) -> None:
        grammar = Grammar(ChainMap(*(each.phrases for each in self.rule_sets[::-1]), PHRASES))
        self._surcharges = [each.surcharge for each in self.rule_sets if each.surcharge]
        self._rules = [
            Rule(role, grammar.compile(pattern), meaning, cost)
            for rule_set in reversed(self.rule_sets)
            for meaning, patterns in reversed(rule_set.meanings.items())
            for role, pattern, cost in patterns
        ]

    def readings(self, sentences: list[list[Token]]) -> list[Reading]:
        """One, or two where the text can be split into clauses in two ways."""
        covers = [parse(sentence, self._rules, self._surcharge) for sentence in sentences]
        early, late = ([cover[n] for cover in covers] for n in (0, 1))
        return [self._read(parsed) for parsed in ([early] if early == late else [early, late])]

    def _surcharge(self, captures: Captures) -> float:
        return sum(surcharge(captures) for surcharge in self._surcharges)

    def _read(self, parsed: list[list[Clause]]) -> Reading:
        state = self.state()
        state.read(parsed)
        state.reading.facts = self.facts(state)
        return state.reading
