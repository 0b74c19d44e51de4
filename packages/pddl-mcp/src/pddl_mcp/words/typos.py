"""Two names that are one typo apart may be one name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from mcp_shared.contract import Finding
from pddl_mcp.words.grammar import Token

_HINT = "If they are one, spell it one way. If not, name both in one sentence."


def similar_names(
    names: set[str], sentences: list[list[Token]], nouns: set[str]
) -> Iterator[Finding]:
    """An error where one of the two is used only once, else a warning."""
    where: dict[str, set[int]] = defaultdict(set)
    for n, sentence in enumerate(sentences):
        for token in sentence:
            where[token.word].add(n)
    uses = Counter(token.word for sentence in sentences for token in sentence)
    # A letter more, less, changed or swapped: without one letter or none, the two are equal.
    alike: dict[str, set[str]] = defaultdict(set)
    for name in {word for word in names & uses.keys() if word.isalpha() and 2 < len(word) < 40}:
        for n in range(len(name) < 6, len(name) + 1):
            alike[name[:n] + name[n + 1 :]].add(name)
    pairs = {pair for names in alike.values() for pair in combinations(sorted(names)[:9], 2)}
    for a, b in sorted(pairs):
        if len(a + b) > 6 and where[a].isdisjoint(where[b]) and not {a, b} <= nouns:
            report = Finding.error if min(uses[a], uses[b]) == 1 else Finding.warning
            yield report("similar_names", f"Are {a} and {b} the same?", _HINT, file="text")
