"""A reader is a list of rule sets, the state that they work on, and a way to get its facts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pddl_mcp.words.grammar import connectives
from pddl_mcp.words.grammar.discourse import Discourse, Reading
from pddl_mcp.words.grammar.parsing import Clause, Rule, RuleSet, Surcharge, parse
from pddl_mcp.words.grammar.patterns import Grammar
from pddl_mcp.words.grammar.phrases import PHRASES
from pddl_mcp.words.grammar.tokens import Token

StateT = TypeVar("StateT", bound=Discourse)


@dataclass
class Reader(Generic[StateT]):
    state: type[StateT]
    rule_sets: list[RuleSet]
    facts: Callable[[StateT], dict[str, Any]]
    sample: str
    """A request that is read, shown beside a refusal."""
    signs: str
    """Words of which a text must hold one, for this reader to be tried."""
    sure_signs: str = ""
    """Signs that leave no doubt which template a refused text is nearest to."""

    def __post_init__(self) -> None:
        sets = [connectives.RULES, *self.rule_sets]
        grammar = Grammar(PHRASES | {k: v for each in sets for k, v in each.phrases.items()})
        self._surcharge: Surcharge = lambda held: sum(each.surcharge(held) for each in sets)
        self._rules = [
            Rule(role, grammar.compile(pattern), meaning, cost)
            for rule_set in reversed(sets)
            for meaning, patterns in reversed(rule_set.meanings.items())
            for role, pattern, cost in patterns
        ]

    def readings(self, sentences: list[list[Token]]) -> list[Reading]:
        """One, or two where the text can be split into clauses in two ways."""
        covers = [parse(sentence, self._rules, self._surcharge) for sentence in sentences]
        early, late = ([cover[n] for cover in covers] for n in (0, 1))
        return [self._read(parsed) for parsed in ([early] if early == late else [early, late])]

    def _read(self, parsed: list[list[Clause]]) -> Reading:
        state = self.state()
        state.read(parsed)
        state.reading.facts = self.facts(state)
        return state.reading
