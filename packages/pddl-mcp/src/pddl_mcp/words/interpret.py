"""The local reader: try each template's grammar, and accept only one that reads every word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, has_errors
from pddl_mcp.templates import TEMPLATES
from pddl_mcp.templates.template import Template
from pddl_mcp.words import blocks, delivery, hanoi, jugs, logistics, river, steps
from pddl_mcp.words.grammar import Reader, stem
from pddl_mcp.words.grammar.discourse import Fault, Reading
from pddl_mcp.words.grammar.lexicon import COLOURS, NUMBERS, words
from pddl_mcp.words.grammar.parsing import has_overlong_list
from pddl_mcp.words.grammar.patterns import LONGEST_LIST
from pddl_mcp.words.grammar.tokens import Token, passages, sentences
from pddl_mcp.words.typos import similar_names

READERS: dict[str, Reader[Any]] = {
    "river": river.READER,
    "hanoi": hanoi.READER,
    "jugs": jugs.READER,
    "blocks": blocks.READER,
    "logistics": logistics.READER,
    "delivery": delivery.READER,
    "steps": steps.READER,
}

_LONGEST_QUOTE = 160
_MOST_FAULTS = 12
_WORDS_A_SIGN = _FEW_WORDS = 3
_NOUNS = {*delivery.READER.signs.split(), *logistics.READER.signs.split(), *COLOURS, *NUMBERS}


@dataclass(frozen=True)
class Interpretation:
    template: Template[Any] | None
    reading: Reading
    faults: list[Finding]
    """With any of these, the template is only the nearest."""
    warnings: Sequence[Finding] = ()
    ignored: Sequence[str] = ()
    """The sentences that became no fact."""


def interpret(text: str) -> Interpretation:
    parsed = sentences(text)
    found = _nearest(parsed, text)
    used = found.reading.used
    unused = (each for each in passages(text) if used.isdisjoint(token.start for token in each))
    found = replace(found, ignored=[_quote(text, each[0].start, each[-1].end) for each in unused])
    if found.faults or not found.template:
        return found
    names = set(_names_in(found.reading.facts)) - set(found.template.facts.model_fields)
    similar = list(islice(similar_names(names, parsed, _NOUNS), _MOST_FAULTS))
    if has_errors(similar):
        return replace(found, faults=[each for each in similar if has_errors([each])])
    return replace(found, warnings=similar)


def _names_in(facts: Any) -> Iterator[str]:
    if isinstance(facts, str):
        yield from facts.split("-")
    elif isinstance(facts, dict | list | tuple):
        for each in facts.items() if isinstance(facts, dict) else facts:
            yield from _names_in(each)


def _nearest(parsed: list[list[Token]], text: str) -> Interpretation:
    if any(map(has_overlong_list, parsed)):
        message, hint = f"A list has over {LONGEST_LIST} names.", "Split it into sentences."
        return Interpretation(
            None, Reading(), [Finding.error("too_large", message, hint, file="text")]
        )
    stems = {token.start: stem(token.word) for sentence in parsed for token in sentence}
    tries = []
    for name, reader in READERS.items():
        if not words(reader.signs).isdisjoint(stems.values()):
            tries.append(
                _best([_judged(TEMPLATES[name], r, text) for r in reader.readings(parsed)])
            )
            if not tries[-1].faults:
                return tries[-1]
    if fits := [(fit, each) for each in tries if (fit := _fit(each, stems))]:
        return max(fits, key=lambda pair: pair[0])[1]
    span = len(text) - len(text.lstrip()), len(text.rstrip())
    hint = f"Most of it fits none of the templates: {', '.join(READERS)}."
    return Interpretation(None, Reading(), [_finding(Fault("not_understood", hint, span), text)])


def _fit(attempt: Interpretation, stems: dict[int, str]) -> tuple[int, bool] | None:
    """The words that became facts, less for each fault in those, more if they name the subject."""
    assert attempt.template
    reading, signs = attempt.reading, words(READERS[attempt.template.name].sure_signs)
    faults = sum(fault.code != "not_understood" for fault in set(reading.faults))
    is_named = any(stems.get(at) in signs for at in reading.used)
    is_mentioned = not signs.isdisjoint(stems.values())
    if not is_mentioned and reading.words_unread > max(len(stems) / 3, _FEW_WORDS):
        return None  # a few words fit almost any template
    weight = 2 * is_named + is_mentioned + 2 * (not reading.words_unread) - min(faults, 3)
    return len(reading.used) + _WORDS_A_SIGN * weight, is_mentioned


def _best(tries: list[Interpretation]) -> Interpretation:
    best = min(tries, key=lambda each: (each.reading.words_unread, len(each.faults)))
    for other in tries:
        if not other.faults and other.reading.facts != best.reading.facts:
            differing = [
                k for k, v in best.reading.facts.items() if v != other.reading.facts.get(k)
            ]
            message = f"The text can be read in two ways, which differ in {', '.join(differing)}."
            hint = "End each list with a full stop."
            return replace(best, faults=[Finding.error("unclear", message, hint, file="text")])
    return best


def _judged(template: Template[Any], reading: Reading, text: str) -> Interpretation:
    found = list(dict.fromkeys(reading.faults))
    if reading.words_unread:  # what seems lacking or unclear may be settled by those words
        found = [fault for fault in found if fault.code == "not_understood"]
    faults = [_finding(fault, text) for fault in found[:_MOST_FAULTS]]
    try:
        if not faults:
            template.check(reading.facts)
    except InvalidInput as invalid:
        faults = invalid.findings[:_MOST_FAULTS]
    if faults and not faults[0].hint and (sample := READERS[template.name].sample):
        hint = f'Reword it in short sentences, such as: "{sample}"'
        faults[0] = faults[0].model_copy(update={"hint": hint})
    return Interpretation(template, reading, faults)


def _finding(fault: Fault, text: str) -> Finding:
    if fault.span is None:
        return Finding.error(fault.code, fault.message, file="text")
    start, end = fault.span
    return Finding.error(
        fault.code,
        f'Not understood: "{_quote(text, start, end)}".',
        fault.message,
        file="text",
        line=text.count("\n", 0, start) + 1,
        column=start - text.rfind("\n", 0, start),
    )


def _quote(text: str, start: int, end: int) -> str:
    quote = " ".join(text[start:end].split())
    return quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}..."
