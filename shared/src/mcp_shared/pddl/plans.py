"""Plans, as planners and people write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from mcp_shared.contract import InvalidInput
from mcp_shared.pddl.formulas import Number, decimal_text, whole
from mcp_shared.pddl.printing import group
from mcp_shared.pddl.source import NOWHERE, Place, Source

_NUMBER = r"\d{1,30}(?:\.\d{1,30})?(?:e[+-]?\d{1,2})?"
_LEAD = re.compile(
    rf"[\s,]*+(?:[-*]\s++)?(?:(?:step\s*+)?(?:(?P<start>{_NUMBER})\s*+:|\d++\s*+[.)]))?\s*+",
    re.IGNORECASE,
)
_STEP = re.compile(
    r"(?:`?\((?P<lisp>[^()]*+)\)|`?(?P<name>[\w-]++)\s*+\((?P<called>[^()]*+)\)"
    r"|(?P<bare>\w[\w\s,-]*+)(?=$|\[|\(\d))`?"
    rf"\s*+(?:\[\s*+(?:d\s*+:\s*+)?(?P<duration>{_NUMBER})\s*+(?:\]|$)|\({_NUMBER}\))?[\s,.]*+",
    re.IGNORECASE,
)
# Comments, and such lines as "Plan:" and "Plan cost: 9". In parentheses, # is part of a name.
_REMARK = re.compile(
    r"(?P<kept>\([^()]*+\))|#.*|//.*|^\s*+(?!step\s*\d)[a-z][^():]*+:[^()]*+$", re.IGNORECASE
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
    source = Source("plan", text)
    steps, bare = [], []
    for line in re.finditer(r".+", source.text):
        words, at = _REMARK.sub(r"\g<kept>", line[0].rstrip()).rstrip(), 0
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
    return steps


def write_plan(plan: Plan) -> str:
    return "\n".join(map(_line, plan))


def _line(step: Step) -> str:
    start = "" if step.start is None else f"{decimal_text(step.start)}: "
    duration = "" if step.duration is None else f" [{decimal_text(step.duration)}]"
    return f"{start}{step}{duration}"


def _number(text: str | None) -> Number | None:
    return None if text is None else whole(Fraction(text))
