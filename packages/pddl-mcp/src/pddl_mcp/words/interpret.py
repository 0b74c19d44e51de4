"""The local reader: try each template's grammar, and accept only one that reads every word."""

from dataclasses import dataclass, replace
from typing import Any

from mcp_shared.contract import Finding, InvalidInput
from pddl_mcp.templates import TEMPLATES
from pddl_mcp.templates.template import Template
from pddl_mcp.words import blocks, delivery, hanoi, jugs, logistics, river, steps
from pddl_mcp.words.grammar.discourse import Fault, Reading
from pddl_mcp.words.grammar.names import stem
from pddl_mcp.words.grammar.parsing import has_overlong_list
from pddl_mcp.words.grammar.patterns import LONGEST_LIST
from pddl_mcp.words.grammar.reader import Reader
from pddl_mcp.words.grammar.tokens import sentences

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
_MOST_DOUBTS = 12
_WORDS_A_SIGN = 6


@dataclass(frozen=True)
class Interpretation:
    template: Template[Any] | None
    reading: Reading
    faults: list[Finding]
    """With any of these, the template is only the nearest."""


def interpret(text: str) -> Interpretation:
    parsed = sentences(text)
    if any(map(has_overlong_list, parsed)):
        message, hint = f"A list has over {LONGEST_LIST} names.", "Split it into sentences."
        return Interpretation(
            None, Reading(), [Finding.error("too_large", message, hint, file="text")]
        )
    said = {stem(token.word) for sentence in parsed for token in sentence}
    readers = [(TEMPLATES[name], reader) for name, reader in READERS.items()]
    tries = []
    for template, reader in readers:
        if reader.signs.isdisjoint(said):
            continue
        tries.append(_best([_judged(template, each, text) for each in reader.readings(parsed)]))
        if not tries[-1].faults:
            return tries[-1]
    if not tries:
        whole = Fault("not_understood", "", (len(text) - len(text.lstrip()), len(text.rstrip())))
        return Interpretation(None, Reading(), [_finding(whole, text)])
    return min(tries, key=lambda each: _distance(each, said))


def _distance(attempt: Interpretation, said: set[str]) -> tuple[bool, int, int]:
    """Where no reader has every word, the subject that the text names most is likeliest."""
    assert attempt.template
    reader = READERS[attempt.template.name]
    unread = attempt.reading.words_unread
    signs = sum(len(sign) > 2 for sign in reader.signs & said)
    is_unnamed = reader.sure_signs.isdisjoint(said)
    return is_unnamed, unread and unread + _WORDS_A_SIGN * max(0, 3 - signs), len(attempt.faults)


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
    doubts = list(dict.fromkeys(reading.faults))
    if reading.words_unread:  # what seems lacking or unclear may be settled by those words
        doubts = [doubt for doubt in doubts if doubt.code == "not_understood"]
    faults = [_finding(doubt, text) for doubt in doubts[:_MOST_DOUBTS]]
    try:
        if not faults:
            template.check(reading.facts)
    except InvalidInput as invalid:
        faults = invalid.findings[:_MOST_DOUBTS]
    if faults and not faults[0].hint and (sample := READERS[template.name].sample):
        hint = f'Reword it in short sentences, such as: "{sample}"'
        faults[0] = faults[0].model_copy(update={"hint": hint})
    return Interpretation(template, reading, faults)


def _finding(doubt: Fault, text: str) -> Finding:
    if doubt.span is None:
        return Finding.error(doubt.code, doubt.message, file="text")
    start, end = doubt.span
    quote = " ".join(text[start:end].split())
    quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}..."
    return Finding.error(
        doubt.code,
        f'Not understood: "{quote}".',
        doubt.message,
        file="text",
        line=text.count("\n", 0, start) + 1,
        column=start - text.rfind("\n", 0, start),
    )
