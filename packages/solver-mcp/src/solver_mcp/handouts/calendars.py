"""An iCalendar file for each van or person whose list has dates."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from hashlib import blake2b

from icalendar import vText
from icalendar.parser import Contentline

from mcp_shared.files.names import file_names
from solver_mcp.pictures.lists import Handout, Line, Lists
from solver_mcp.pictures.sketch import Activity
from solver_mcp.pictures.timescale import DAY, When, moment

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_PLACES = ("address", "location", "site", "room", "place")


def calendars(lists: Lists) -> Iterator[tuple[str, bytes]]:
    """By file name.

    The library escapes and folds the lines. Its `Event` objects would take four times as long.
    """
    dated = [each for each in lists.handouts if any(line.is_dated for line in each.lines)]
    writer, folded = _Writer(lists), cache(lambda line: Contentline(line).to_ical() + b"\r\n")
    for name, each in zip(file_names(each.name for each in dated), dated, strict=True):
        yield f"{name}.ics", b"".join(map(folded, writer.lines(each)))


class _Writer:
    def __init__(self, lists: Lists) -> None:
        self._answer = answer = lists.answer
        self._title = answer.result.name or "Answer"
        self._stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        self._places = next(filter(None, map(answer.column, _PLACES)), {})
        self._scale = answer.catalogue.timescale
        self._spelt = cache(self._spell)

    def lines(self, handout: Handout) -> Iterator[str]:
        yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//solver-mcp//EN")
        yield f"X-WR-CALNAME:{_text(f'{handout.name}: {self._title}')}"
        for number, line in enumerate(handout.lines):
            if line.when and line.is_dated:
                yield from self._event(handout, line, line.when, number)
        yield "END:VCALENDAR"

    def _event(self, handout: Handout, line: Line, when: When, number: int) -> Iterator[str]:
        """Its UID outlasts a re-plan that keeps its day, so that importing again replaces it."""
        result, is_work = self._answer.result, line.activity is Activity.WORK
        key = self._title, handout.name, line.name if is_work else number, when.start // DAY
        yield "BEGIN:VEVENT"
        yield f"UID:{blake2b(repr(key).encode(), digest_size=10).hexdigest()}@solver-mcp"
        yield f"DTSTAMP:{self._stamp}"
        yield f"DTSTART{self._spelt(when.start, when.is_whole_days)}"
        if when.end > when.start:
            yield f"DTEND{self._spelt(when.end, when.is_whole_days)}"
        value = (
            ""
            if handout.is_value or self._answer.is_project
            else self._answer.value_name(result.assignments[line.name])
        )
        yield f"SUMMARY:{_text(f'{line.name}: {value}' if value else line.name)}"
        if is_work and (place := self._places.get(line.name)):
            yield f"LOCATION:{_text(str(place))}"
        if is_work and (remark := self._answer.remark(line.name)):
            yield f"DESCRIPTION:{_text(remark)}"
        if not result.outcome.is_answer:
            yield "STATUS:TENTATIVE"
        yield "END:VEVENT"

    def _spell(self, minutes: float, as_date: bool) -> str:
        """Without a time zone in the spec, it is that time on whatever clock the reader has."""
        if as_date:
            return f";VALUE=DATE:{moment(minutes):%Y%m%d}"
        return f":{moment(minutes):%Y%m%dT%H%M%S}" + "Z" * bool(self._scale and self._scale.offsets)


def _text(words: str) -> str:
    r"""Piece by piece, since the library would read a user's \N as a new line."""
    pieces = _CONTROLS.sub(" ", words).split("\\")
    return "\\\\".join([vText(each).to_ical().decode() for each in pieces])
