"""Two names that are one typo apart may be one name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, groupby

from mcp_shared.contract import Finding
from pddl_mcp.words.grammar import stem
from pddl_mcp.words.grammar.lexicon import NEVER_NAMES
from pddl_mcp.words.grammar.tokens import Token

_ENDS_A_LIST = NEVER_NAMES - {"and", "a", "an", "the", "some"}
_HINT = "If they are one, spell it one way. If not, name both in one list."


def similar_names(
    names: set[str], sentences: list[list[Token]], nouns: set[str]
) -> Iterator[Finding]:
    """An error where one of the two is used only once, else a warning."""
    said = [stem(token.word) for sentence in sentences for token in sentence]
    lists: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for n, sentence in enumerate(sentences):
        for m, (_, run) in enumerate(groupby(sentence, lambda token: token.word in _ENDS_A_LIST)):
            for token in run:
                lists[stem(token.word)].add((n, m))
    # A letter more, less, changed or swapped: without one letter or none, the two are equal.
    alike: dict[str, set[str]] = defaultdict(set)
    for name in {word for word in map(stem, names) if 2 < len(word) < 40 and word in lists}:
        for n in range(len(name) < 6, len(name) + 1):
            alike[name[:n] + name[n + 1 :]].add(name)
    pairs = {pair for group in alike.values() for pair in combinations(sorted(group)[:9], 2)}
    uses = Counter(said)
    for a, b in sorted(pairs):
        is_close = len(a + b) > 6 or sorted(a) == sorted(b)
        if is_close and lists[a].isdisjoint(lists[b]) and not {a, b} <= nouns:
            report = Finding.error if min(uses[a], uses[b]) == 1 else Finding.warning
            yield report("similar_names", f"Are {a} and {b} the same?", _HINT, file="text")
