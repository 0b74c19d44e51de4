"""Plans, as planners and people write them."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.pddl.formulas import Number, decimal_text, whole
from mcp_shared.pddl.printing import group
from mcp_shared.pddl.source import NOWHERE, Place, Source

_LINES_NAMED = 4
_NUMBER = r"\d{1,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,2})?"
_LEAD = re.compile(
    rf"[\s,]*+(?:[-*]\s++)?(?:(?:step\s*+)?(?:(?P<start>{_NUMBER})\s*+:|\d++\s*+[.)]))?\s*+",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"(?:`?\((?P<lisp>[^()]*+)\)|`?(?P<name>[\w-]++)\s*+\((?P<called>[^()|]*+)\)"
    r"|(?P<bare>\w[\w\s,-]*+)(?=$|\[|\(\d))`?"
    rf"\s*+(?:\[\s*+(?:d\s*+:\s*+)?(?P<duration>{_NUMBER})\s*+(?:\]|$)|\({_NUMBER}\))?[\s,.]*+",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?P<kept>\([^()]*+\))|#.*|//.*")  # in parentheses, # is part of a name
_HEADING = re.compile(r"\s*+(?!step\s*\d)[a-z][^():]*+:[^()]*+", re.IGNORECASE)  # "Plan cost: 9"
# What planners print before a plan, and how they then begin or end each of its steps.
_ANNOUNCEMENT = re.compile(
    r"(?i)(?:solution|plan) found|found (?:legal |new )?plan|plan computed|better plan \d"
    r"|problem solved"
)
_PRINTED_STEP = re.compile(
    rf"\s*+(?:(?:step\s*+)?{_NUMBER}\s*+:|\((?!G\))|[\w\s-]++\(\d++\)\s*+$)", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    arguments: tuple[str, ...] = ()
    start: Number | None = None
    """In an untimed task it only orders the steps."""
    duration: Number | None = None
    place: Place = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return group(self.action, *self.arguments)


Plan: TypeAlias = Sequence[Step]


def read_plan(text: str) -> Plan:
    """Raises InvalidInput, with a finding for each line that is not a step."""
    return read_pasted_plan(text, ())[0]


def read_pasted_plan(text: str, actions: Container[str]) -> tuple[Plan, list[Finding]]:
    """Also says which lines were passed over, and warns of any that names one of the `actions`."""
    source = Source("plan", text)
    steps, bare, skipped = [], [], []
    printed = _printed_plan(text, source)
    for line in re.finditer(r".+", source.text):
        words, at = _COMMENT.sub(r"\g<kept>", line[0].rstrip()).rstrip(), 0
        if words and (line.start() not in printed or _HEADING.fullmatch(words)):
            skipped.append(line.start())
            if any(word in actions for word in re.findall(r"[\w-]+", words.lower())):
                message = f"{words.strip()[:60]!r} names an action, but was not read as a step."
                hint = "If it is one, write it as (action argument ...) among the others."
                source.warning(line.start(), "step_skipped", message, hint)
            continue
        while at < len(words):
            lead = _LEAD.match(words, at)
            assert lead
            place = Place(source, line.start() + lead.end())
            match = _STEP.match(words, lead.end())
            named = (
                " ".join(filter(None, match.group("lisp", "name", "called", "bare")))
                if match
                else ""
            )
            if not match or not (names := named.lower().replace(",", " ").split()):
                message = f"{words[at:].strip()[:60]!r} is not a step."
                hint = "Write one (action argument ...) a line; a comment starts with a semicolon."
                source.error(place.offset, "plan_syntax", message, hint)
                break
            times = _number(lead["start"]), _number(match["duration"])
            steps.append(Step(names[0], tuple(names[1:]), *times, place))
            bare += [steps[-1]] if match["bare"] and not lead["start"] else []
            at = match.end()
    for step in bare if len(bare) < len(steps) else ():
        message = f"{str(step)[1:-1][:60]!r} is not written as the other steps are."
        hint = "Put a step in parentheses, and a semicolon before a title or a remark."
        source.error(step.place.offset, "plan_syntax", message, hint)
    if source.errors:
        raise InvalidInput(*source.findings)
    if not skipped:
        return steps, []
    numbers = [str(source.locate(offset)["line"]) for offset in skipped]
    numbers[_LINES_NAMED:-_LINES_NAMED] = ["..."] if numbers[2 * _LINES_NAMED :] else []
    message = f"Passed over as headings or a planner's log: line {', '.join(numbers)}."
    return steps, [
        *source.findings,
        Finding.note("lines_skipped", message, **source.locate(skipped[0])),
    ]


def _printed_plan(text: str, source: Source) -> range:
    """The offsets of the last plan that a planner's log announces, or else of the whole text."""
    if _ANNOUNCEMENT.search(text):
        # As it was written, since some planners announce a plan in a comment.
        written = re.split(r"\r\n?|\n", text)
        lines = zip(written, re.finditer(r"^.*", source.text, re.MULTILINE), strict=True)
        steps: list[int] = []
        for whole_line, line in reversed(list(lines)):
            if _PRINTED_STEP.match(line[0]):
                steps.append(line.start())
            elif steps and _ANNOUNCEMENT.search(whole_line):
                return range(steps[-1], steps[0] + 1)
    return range(len(source.text))


def makespan(plan: Plan) -> Number:
    return max(((step.start or 0) + (step.duration or 0) for step in plan), default=0)


def write_plan(plan: Plan) -> str:
    return "\n".join(map(_line, plan))


def _line(step: Step) -> str:
    start = "" if step.start is None else f"{decimal_text(step.start)}: "
    duration = "" if step.duration is None else f" [{decimal_text(step.duration)}]"
    return f"{start}{step}{duration}"


def _number(text: str | None) -> Number | None:
    return None if text is None else whole(Fraction(text))
