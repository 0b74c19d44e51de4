"""From text to sentences of tokens, each with its place in the text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from pddl_mcp.words.grammar import lexicon
from pddl_mcp.words.grammar.lexicon import Cue


@dataclass(slots=True)
class Token:
    word: str
    start: int
    end: int
    is_capital: bool = False
    begins_line: bool = False
    cues: set[Cue] = field(default_factory=set)


HAN = "\u4e00-\u9fff"
_LETTER = rf"[^\W_{HAN}]"
_TOKEN = re.compile(
    rf"""(?P<bullet> ^[^\S\n]* (?: [-+*•◦\u2013\#>]+ | \d+[.)] | [a-z]\) ) [^\S\n]+ )
    | i\.e\. | \bw/(?=\s) | \d\d?,\d{{3}}\b | \d+ (?:\.\d+)? (?:-(?=[^\W\d]))?
    | {_LETTER}+ (?:[_-]{_LETTER}+)* (?:['\u2019](?:s|t|re|ll|d|ve|m)\b)?
    | <-+> | -+> | -- | \.\.\. | [^\s"'`*\u2018\u2019\u201c\u201d\ufeff\u200b]""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_SPELLINGS = {
    "。": ".", "、": ",", "—": ",", "--": ",", "\u2013": "-", "&": "and", "→": "->", "↔": "<->",
    "cannot": "can not", "can't": "can not", "won't": "will not", "let's": "let us",
    "i.e.": ",", "w/": "with",
}  # fmt: skip
_ENDINGS = {"n't": "not", "'s": "'s", "'re": "are", "'ll": "will", "'d": "would", "'ve": "have"}
_ENDINGS["'m"] = "am"
_NEVER_OWNERS = lexicon.words("it there here what that he she who nothing everything")
_NEVER_OWNED = lexicon.words("in at on not next empty currently already holding connected locked")
_STOPS = {".", "!", "?"}
_JOINTS = {",", ";", ":", "(", ")", "and", "but", "while"}
_ASIDES = {tuple(each.split()): cue for cue in Cue for each in cue.value.split(",") if each}
_ASIDE_STARTS = {aside[0] for aside in _ASIDES}
_LONGEST_ASIDE = max(map(len, _ASIDES))


def sentences(text: str) -> list[list[Token]]:
    found: list[list[Token]] = [[]]
    for token in _with_lists_joined(_tokens(text)):
        if token.word in _STOPS:
            found.append([])
        else:
            if token.word in _NEVER_OWNED and found[-1] and found[-1][-1].word == "'s":
                found[-1][-1].word = "is"
            found[-1].append(token)
    return [kept for sentence in found if (kept := _without_asides(sentence))]


def passages(text: str) -> list[list[Token]]:
    """The sentences as a person counts them: an item of a list needs no full stop."""
    found: list[list[Token]] = [[]]
    for token in _tokens(text):
        if not found[-1] or found[-1][-1].word not in _STOPS:
            gap = text[found[-1][-1].end : token.start] if found[-1] else ""
            if not (token.begins_line and (token.is_capital or gap.strip())):
                found[-1].append(token)
                continue
        found.append([token])
    return [each for each in found if any(token.word[0].isalnum() for token in each)]


def _with_lists_joined(tokens: Iterator[Token]) -> Iterator[Token]:
    """After "Steps:", lines of a word or two are one list, and the sentence ends with it."""
    lines: list[list[Token]] = [[]]
    for token in tokens:
        lines += [[]] * token.begins_line
        lines[-1].append(token)
    last = ""
    for are_items, group in groupby(filter(None, lines), _is_item):
        run = list(group)
        is_list = are_items and last == ":" and len(run) > 1
        for line in run:
            line[0].begins_line &= not is_list
            yield from line
            if is_list:
                joint = "." if line is run[-1] else "and" if line is run[-2] else ","
                yield Token(joint, line[-1].end, line[-1].end)
        last = run[-1][-1].word


def _is_item(line: list[Token]) -> bool:
    said = [token.word for token in line if token.word not in ("a", "an", "the")]
    return len(said) < 3 and all(w[0].isalnum() and w not in lexicon.NEVER_NAMES for w in said)


def _tokens(text: str) -> Iterator[Token]:
    end, cues = 0, set[Cue]()
    for match in _TOKEN.finditer(text):
        if bullet := match["bullet"]:
            cues = {Cue.NUMBERED} if bullet.strip()[0].isdigit() else cues
            continue
        begins_line, end = "\n" in text[end : match.start()], match.end()
        for word in _words(match[0]):
            yield Token(word, match.start(), end, match[0][0].isupper(), begins_line, cues)
            begins_line, cues = False, set()


def _words(raw: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", raw.lower().replace("\u2019", "'"))
    word = "".join(each for each in letters if not unicodedata.combining(each))
    word = _SPELLINGS.get(word, word.rstrip("-") if word[:1].isdigit() else word)
    for ending, meaning in _ENDINGS.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            is_verb = ending == "'s" and stem in _NEVER_OWNERS
            return [stem, "is" if is_verb else meaning]
    if re.fullmatch(r"([a-z]\d*)(-[a-z]\d*)+", word):  # "A-B-C"
        return word.replace("-", " - ").split()
    number, _, measure = word.partition("-")
    if number in lexicon.NUMBERS and measure.isalpha() and word not in lexicon.NEVER_NAMES:
        return [word] if measure == "way" else [number, measure]  # "three-disk"
    return word.split()


def _without_asides(tokens: list[Token]) -> list[Token]:
    """Adverbs may stand almost anywhere, so they leave the sentence and only their cues stay."""
    words = [token.word for token in tokens]
    kept: list[Token] = []
    waiting: set[Cue] = set()
    at, begins_line = 0, False
    while at < len(tokens):
        token = tokens[at]
        begins_line |= token.begins_line
        if not (aside := _aside_at(words, at)):
            token.cues |= waiting
            token.begins_line, waiting, begins_line = begins_line, set(), False
            kept.append(token)
            at += 1
            continue
        at += len(aside)
        leads = not kept or begins_line or kept[-1].word in _JOINTS
        ends = at == len(words) or words[at] in _JOINTS or tokens[at].begins_line
        cues = {Cue.FIRST, Cue.ORDER} if (cue := _ASIDES[aside]) is Cue.FIRST else {cue}
        (kept[-1].cues if ends and not leads else waiting).update(cues - {Cue.IDLE})
        if leads and words[at : at + 1] == [","]:
            at += 1
    if waiting:
        start, end = (kept[-1].end, kept[-1].end) if kept else (tokens[0].start, tokens[-1].end)
        kept.append(Token(",", start, end, cues=waiting))
    return kept


def _aside_at(words: list[str], at: int) -> tuple[str, ...]:
    if words[at] not in _ASIDE_STARTS:
        return ()
    lengths = range(min(_LONGEST_ASIDE, len(words) - at), 0, -1)
    aside = next((each for n in lengths if (each := tuple(words[at : at + n])) in _ASIDES), ())
    before, after = words[at - 1] if at else "", "".join(words[at + len(aside) :][:1])
    is_adjective = len(aside) == 1 and aside[0] in lexicon.ALSO_ADJECTIVES and before == "the"
    goes_on = after in lexicon.NOT_AFTER.get(" ".join(aside), "").split()
    return () if is_adjective or goes_on else aside
