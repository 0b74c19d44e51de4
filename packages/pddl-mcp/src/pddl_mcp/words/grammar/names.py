"""Noun phrases that name things, and what each refers to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pddl_mcp.words.grammar.discourse import Unclear
from pddl_mcp.words.grammar.lexicon import COLOURS, plural, words
from pddl_mcp.words.grammar.patterns import Scan
from pddl_mcp.words.grammar.phrases import as_number, is_open
from pddl_mcp.words.grammar.tokens import Token

_LONGEST_RANGE = 200
_DETERMINERS = words("the a an your our my this these those")
CALL_SIGNS = COLOURS | words("alpha beta gamma delta bravo charlie echo omega")
_PLAIN = words("assembly supply family forest harvest northwest southwest")
_VAGUE = words("room place location area zone position point")
_WHICH = words("first second third fourth fifth last final other remaining only sole lone single")
_NUMBERED = re.compile(r"(.*?)(\d{1,9})")
_WARNING = re.compile(r"(un|in|im|non)[a-z-]+(ble|ive)|non-.+|no-.+|.{3,}less")
TRADES = words("delivery service mobile cleaning cargo transport autonomous small little")
_NO_WORD = re.compile(r"[a-z]{2}|[b-df-hj-np-tv-xz]+")


@dataclass(frozen=True)
class Mention:
    """ "Room A" has a noun and a label, "the red box" a noun and a modifier, "r1" only a label."""

    noun: str = ""
    label: str = ""
    modifier: str = ""
    is_plural: bool = False
    last: str = ""
    """The label at which a range ends."""
    alias: str = ""
    is_definite: bool = False
    is_bare: bool = False
    """A word with no article, capital or digit to show that it is a name."""


class Nouns:
    """The nouns of one template, by kind, and the terminals that read phrases made with them."""

    def __init__(self, verbs: str = "", **kinds: str) -> None:
        self.kind = {noun: kind for kind, nouns in kinds.items() for noun in nouns.split()}
        self.singular = {plural(noun): noun for noun in self.kind}
        self.forms = {noun: noun for noun in self.kind} | self.singular
        self._verbs = words(verbs)

    def kind_of(self, word: str) -> str | None:
        return self.kind.get(self.forms.get(word, word))

    def mentions(self, scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
        starts = [at + 1, at] if scan.words[at] in _DETERMINERS else [at]
        yield from self._singled_out(scan, at)
        for start in starts:
            for end, mention in self._after_article(scan, start, start > at):
                yield end, mention
                opening, alias, closing = scan.words[end : end + 3]
                if (opening, closing) == ("(", ")") and is_code(alias) and not mention.is_plural:
                    yield end + 3, replace(mention, label=alias, alias=mention.label)

    def unlabelled(self, scan: Scan, at: int) -> Iterator[tuple[int, str]]:
        """A noun that stands for its kind, as that of "block 12" does not."""
        names = (m for _, m in self.mentions(scan, at) if m.label and not m.is_bare)
        if scan.words[at] in self.forms and all(each.is_plural for each in names):
            yield at + 1, self.forms[scan.words[at]]

    def first_of_several(self, scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
        """ "Packages p1", as in "packages p1 and p2"."""
        return ((end, mention) for end, mention in self.mentions(scan, at) if mention.is_plural)

    def ranges(self, scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
        """Those that can be nothing else: "room1 to room3" may be a route."""
        for end, span in self.spans(scan, at):
            says_through = {"through", "thru"}.intersection(scan.words[at:end])
            if span.is_plural or (says_through and self.kind.get(stem(span.label)) != "place"):
                yield end, span

    def spans(self, scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
        for middle, first in self.mentions(scan, at):
            if scan.words[middle] in ("through", "thru", "to", "-"):
                for end, last in self.mentions(scan, middle + 1):
                    if last.noun in ("", first.noun) and _between(first.label, last.label):
                        yield end, replace(first, last=last.label)

    def _after_article(self, scan: Scan, at: int, article: bool) -> Iterator[tuple[int, Mention]]:
        word, second, third = scan.words[at : at + 3]
        if not word:
            return
        tokens, noun = scan.tokens, self.forms.get(word, word)
        if noun in self.kind:
            skip = second in ("named", "called", "number", "#")
            label = scan.words[at + 1 + skip] and self._label(tokens[at + 1 + skip], True)
            if label := label or (third if skip and is_open(third) else ""):
                yield at + 2 + skip, Mention(noun, label, is_plural=noun != word)
            elif noun == word and self._is_modifier(second) and second not in self.kind:
                yield at + 2, Mention(noun, second, is_bare=True)
            if noun == word and article and self._has_apposition(scan, at):
                yield at + 3, Mention(noun, third)
                if scan.words[at + 3] == ",":
                    yield at + 4, Mention(noun, third)
            elif (
                noun in _VAGUE and scan.words[at - 1] in ("a", "an") and scan.words[at - 2] == "to"
            ):
                return
            elif noun == word and not (label and (is_code(label) or label.isdigit())):
                yield at + 1, Mention(noun, is_definite=article and scan.words[at - 1] == "the")
        if self._is_modifier(word) and second in self.kind and not tokens[at + 1].begins_line:
            if not (is_code(third) or third.isdigit()) or tokens[at + 2].begins_line:
                yield at + 2, Mention(second, modifier=word, is_definite=True)
            label = third and self._label(tokens[at + 2], False)
            if label and self.kind[second] == "place":
                yield at + 3, Mention(second, label, word)
            elif is_code(third) and (word in TRADES | COLOURS or self.kind.get(word) == "place"):
                yield at + 3, Mention(second, third)
        if noun in self.kind:
            return
        if article and word in COLOURS and second == "one":
            yield at + 2, Mention(modifier=word, is_definite=True)
        is_article = word == "a" and not tokens[at].is_capital and self._is_modifier(second)
        if not (article or is_article) and (label := self._label(tokens[at], False)):
            yield at + 1, Mention(label=label)
        elif self._is_modifier(word):
            is_proper = tokens[at].is_capital and at > 0
            yield (
                at + 1,
                Mention(modifier=word, is_definite=is_proper, is_bare=not (article or is_proper)),
            )
            if is_proper and self._is_modifier(second) and tokens[at + 1].is_capital:
                yield at + 2, Mention(modifier=f"{word}-{second}", is_definite=True)

    def _singled_out(self, scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
        """ "The last block, block 4," says no more than "block 4"."""
        article, which, noun, comma = scan.words[at : at + 4]
        if article in _DETERMINERS and which in _WHICH and noun in self.kind and comma == ",":
            for end, mention in self._after_article(scan, at + 4, False):
                if mention.label and mention.noun in ("", noun):
                    yield end, replace(mention, noun=noun)
                    if scan.words[end] == ",":
                        yield end + 1, replace(mention, noun=noun)

    def _has_apposition(self, scan: Scan, at: int) -> bool:
        """ "A robot, r1," is one thing, while "the hall, room1" begins a list."""
        article, noun, comma, name, after = scan.words[at - 1 : at + 4]
        is_enclosed = after == "," and self.kind[noun] != "place" and stem(name) == noun[0]
        return comma == "," and is_code(name) and (article in ("a", "an") or is_enclosed)

    def _is_modifier(self, word: str) -> bool:
        is_inflected = len(word) > 5 and word.endswith(("ed", "ly", "est")) and word not in _PLAIN
        is_a_warning = _WARNING.fullmatch(word)
        return is_open(word) and not (is_inflected or is_a_warning) and word not in self._verbs

    def _label(self, token: Token, follows_noun: bool) -> str:
        word = token.word
        if follows_noun and token.begins_line:
            return ""
        if (number := as_number(word)) is not None and (follows_noun or word.isdigit()):
            return str(number)
        is_letter = len(word) == 1 and "a" <= word <= "z"
        is_odd = token.is_capital or word in CALL_SIGNS or _NO_WORD.fullmatch(word)
        is_name = follows_noun and is_odd and is_open(word)
        return word if is_letter or is_code(word) or is_name else ""


def is_code(word: str) -> bool:
    return is_open(word) and bool(re.search(r"\d|_|-[a-z]$", word))


def _between(first: str, last: str) -> list[str]:
    if len(first) == len(last) == 1 and first.isalpha() and last.isalpha():
        return [chr(code) for code in range(ord(first), ord(last) + 1)]
    one, other = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(last)
    if not (one and other and one[1] == other[1]):
        return []
    step = 1 if int(one[2]) <= int(other[2]) else -1
    numbers = range(int(one[2]), int(other[2]) + step, step)
    width = len(one[2]) if one[2].startswith("0") else 0
    return [f"{one[1]}{n:0{width}}" for n in numbers] if len(numbers) <= _LONGEST_RANGE else []


def spelled_out(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Ranges in full, and the noun of "rooms A and B" given to each."""
    shared = ""
    for mention in mentions:
        if mention.noun or not mention.label:
            shared = mention.noun if mention.is_plural else ""
        noun = mention.noun or shared
        for label in _between(mention.label, mention.last) or [mention.label]:
            yield replace(mention, noun=noun, label=label, last="", is_plural=False)


def stem(name: str) -> str:
    return re.split(r"[\d_-]", name)[0]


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
