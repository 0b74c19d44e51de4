"""What each mention refers to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from pddl_mcp.words.grammar import Mention, Nouns, Unclear, stem
from pddl_mcp.words.grammar.names import CALL_SIGNS, is_code


class SymbolTable:
    """One name for each thing, however it is mentioned: "room 1", "room1", "Room one"."""

    def __init__(self, nouns: Nouns, mentions: Iterable[Mention], implied: str = "") -> None:
        """`implied` is the kind whose noun is left out of names: "block A" is `a`."""
        self._nouns, self._implied = nouns, implied
        self._spellings: dict[str, str] = {}
        self._by_part: Mapping[str, dict[str, None]] = defaultdict(dict)
        self.nouns: dict[str, str] = {}
        for mention in mentions:
            if mention.noun and (mention.label or mention.modifier):
                name = self._full_name(mention)
                self.nouns.setdefault(name, mention.noun)
                self._by_part[mention.label or mention.modifier][name] = None
                if mention.alias:
                    self._spellings[_key(f"{mention.noun}-{mention.alias}")] = name

    def name(self, mention: Mention) -> str:
        if mention.noun:
            name = self._full_name(mention)
            self.nouns.setdefault(name, mention.noun)
            return name
        word = mention.label or mention.modifier
        is_short = not is_code(word) and (mention.label or word in CALL_SIGNS)
        if is_short and len(meant := list(self._by_part.get(word, ()))) > 1:
            raise Unclear(f"{word} could be {meant[0]} or {meant[1]}.")
        if is_short and meant:
            return meant[0]
        if word.isdigit() and not self._implied:
            raise Unclear(f"Nothing is numbered {word}.")
        return self._spelled(f"{self._implied}-{word}" if word.isdigit() else word)

    def kind(self, name: str) -> str | None:
        """By the noun that it was mentioned with, or that its name begins with."""
        return self._nouns.kind.get(self.nouns.get(name) or stem(name))

    def _full_name(self, mention: Mention) -> str:
        label, is_implied = mention.label, self._nouns.kind[mention.noun] == self._implied
        stands_alone = is_code(label) or (len(label) > 1 and label.isalpha())
        if stands_alone or (is_implied and not label.isdigit() and (label or mention.modifier)):
            return self._spelled(label or mention.modifier)
        noun = self._implied if is_implied else mention.noun
        return self._spelled("-".join(filter(None, (mention.modifier, noun, label))))

    def _spelled(self, name: str) -> str:
        return self._spellings.setdefault(_key(name), name)


def _key(name: str) -> str:
    return re.sub(r"(?<=[a-z])-?_?(?=\d)", "", name).replace("_", "-")
