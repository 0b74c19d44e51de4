"""A small notation for grammar rules, and a matcher that finds every way in which one fits.

    on top of       these words            put/place    either word     move~    any form of it
    [ ... ]         optional               { ... }      repeated        ( a | b c )    a choice
    <things>        another phrase         <things:x>   the same, with what it holds kept as x
    has/have:x      either word, kept as x

A phrase is matched once at each position, and repeats are bounded, so time is linear in the text.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pddl_mcp.words.grammar.lexicon import inflections
from pddl_mcp.words.grammar.tokens import HAN, Token

LONGEST_LIST = 120
_SPLITS_AT_AN_END = 4

Captures = tuple[tuple[str, Any], ...]
Ways = list[tuple[int, Captures]]


@dataclass
class Scan:
    tokens: list[Token]
    words: list[str] = field(init=False)
    """Ends in empty words, so that a matcher may look ahead freely."""
    seen: dict[tuple[str, int], Ways] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.words = [token.word for token in self.tokens] + [""] * 6


Matcher = Callable[[Scan, int], Ways]
Terminal = Callable[[Scan, int], Iterable[tuple[int, Any]]]
"""Code that yields each end and value of a phrase that begins at a position."""
Phrases = dict[str, str | Terminal | Mapping[str, Any]]
"""Each is a pattern, a terminal, or a table of words and their values."""

_PIECE = re.compile(r"\\.|<[\w:]+>|[()\[\]{}|]|[^\s()\[\]{}|]+")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Grammar:
    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases
        self._phrase = cache(self._compile_phrase)

    def compile(self, pattern: str) -> Matcher:
        return self._choice(_PIECE.findall(pattern)[::-1], closer=None)

    def _choice(self, pieces: list[str], closer: str | None) -> Matcher:
        options: list[list[Matcher]] = [[]]
        while (piece := pieces.pop() if pieces else None) != closer:
            if piece is None or piece in _CLOSERS.values():
                raise ValueError(f"Unbalanced brackets in a pattern, before {pieces[::-1]}")
            if piece == "|":
                options.append([])
            else:
                options[-1].append(self._piece(piece, pieces))
        return _either([_sequence(option) for option in options])

    def _piece(self, piece: str, rest: list[str]) -> Matcher:
        if piece in _CLOSERS:
            inner = self._choice(rest, _CLOSERS[piece])
            optional = _either([inner, lambda _, at: [(at, ())]])
            return {"(": inner, "[": optional, "{": _repeated(inner)}[piece]
        if kept := re.fullmatch(r"(.+):(\w+)(>?)", piece):
            return _labelled(self._piece(kept[1] + kept[3], rest), kept[2])
        if phrase := re.fullmatch(r"<(\w+)>", piece):
            return self._phrase(phrase[1])
        spellings = piece.removeprefix("\\").split("/")
        if re.match(f"[{HAN}]", piece):  # each character is a token
            return _either([_sequence([_word({sign}) for sign in each]) for each in spellings])
        forms = (inflections(each[:-1]) if each.endswith("~") else {each} for each in spellings)
        return _word(set().union(*forms))

    def _compile_phrase(self, name: str) -> Matcher:
        source = self._phrases[name]
        inner = self.compile(source) if isinstance(source, str) else _terminal(source)

        def match(scan: Scan, at: int) -> Ways:
            if (ways := scan.seen.get((name, at))) is None:
                ways = scan.seen[name, at] = inner(scan, at)
            return ways

        return match


def _word(forms: set[str]) -> Matcher:
    return lambda scan, at: [(at + 1, ())] if scan.words[at] in forms else []


def _terminal(read: Terminal | Mapping[str, Any]) -> Matcher:
    if isinstance(read, Mapping):
        return lambda scan, at: [(at + 1, (("", read[w]),)) for w in [scan.words[at]] if w in read]
    return lambda scan, at: [(end, (("", value),)) for end, value in read(scan, at)]


def _sequence(parts: list[Matcher]) -> Matcher:
    first, *others = parts

    def match(scan: Scan, at: int) -> Ways:
        ways = first(scan, at)
        for part in others:
            if not ways:
                break
            ways = _extend(ways, part, scan)
        return ways

    return match if others else first


def _extend(ways: Ways, part: Matcher, scan: Scan) -> Ways:
    """Of several ways to one end, the first stands: a pattern lists its preferred choice first."""
    ends: dict[int, Captures] = {}
    for middle, held in ways:
        for end, more in part(scan, middle):
            if end not in ends:
                ends[end] = held + more
    return list(ends.items())


def _either(options: list[Matcher]) -> Matcher:
    if len(options) == 1:
        return options[0]
    return lambda scan, at: [way for option in options for way in option(scan, at)]


def _repeated(inner: Matcher) -> Matcher:
    def match(scan: Scan, at: int) -> Ways:
        ways: Ways = [(at, ())]
        found: dict[int, Captures] = {at: ()}
        for _ in range(LONGEST_LIST):
            if not (ways := [way for way in _extend(ways, inner, scan) if way[0] not in found]):
                break
            found.update(ways)
        longest_first = list(found.items())[::-1]
        # A run of names is split near one of its ends, if at all. Trying every split costs dearly.
        del longest_first[_SPLITS_AT_AN_END:-_SPLITS_AT_AN_END]
        return longest_first

    return match


def _labelled(inner: Matcher, label: str) -> Matcher:
    """Keeps the phrase's unlabelled values under the label or, if it has none, its words."""

    def match(scan: Scan, at: int) -> Ways:
        return [
            (end, tuple((own or label, value) for own, value in held))
            if held
            else (end, ((label, " ".join(scan.words[at:end])),))
            for end, held in inner(scan, at)
        ]

    return match
