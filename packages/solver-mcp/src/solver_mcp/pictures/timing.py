"""When each entity takes place, and how that is spelt."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from mcp_shared.pages.markup import number
from solver_mcp.pictures.catalogue import Catalogue, Times
from solver_mcp.pictures.timescale import DAY, When, clock_text, date_text, is_dated, is_readable
from solver_mcp.results import AnswerResult

_NO_TIMES = Times(None, None, None)


@dataclass(frozen=True)
class Timing:
    result: AnswerResult
    catalogue: Catalogue

    @cached_property
    def times(self) -> Mapping[str, When]:
        """Those that were solved for, or else that the entity or its value has as attributes."""
        if (schedule := self.result.schedule) is not None:
            return {name: self.when(span.start, span.end) for name, span in schedule.items()}
        own, theirs = self.catalogue.entities.times, self.catalogue.values.times
        pairs = self.result.assignments.items() if own or theirs else ()
        found = (
            (x, self._given(own.get(x, _NO_TIMES), theirs.get(value or "", _NO_TIMES)))
            for x, value in pairs
        )
        return {name: when for name, when in found if when}

    def when(self, start: float, end: float) -> When:
        """Of times as the result has them."""
        if not (scale := self.catalogue.timescale):
            return When(start, end)
        start, end = scale.minutes(start), scale.minutes(end)
        return When(start, end, scale.unit == DAY and not (start % DAY or end % DAY))

    def dated(self, when: When, value: str | None) -> When:
        """A SEQUENCE's clock times, on the `date` of the value or of all the entities."""
        if self.result.sequences is None or is_dated(when.start):
            return when
        of_all = next(iter(self.catalogue.entities.times.values()), _NO_TIMES)
        date = self.catalogue.values.times.get(value or "", of_all).date
        return When(date + when.start, date + when.end) if date else when

    def _given(self, own: Times, theirs: Times) -> When | None:
        date = own.date or theirs.date
        _, start, end = theirs if own.start is None and theirs.start is not None else own
        if start is None:
            last = max(date or 0, (own if own.date else theirs).end or 0)
            return When(date, last - last % DAY + DAY, True) if date else None
        end = start if end is None else end
        if not self.catalogue.timescale:
            return When(start, end)
        start += 0 if is_dated(start) else date or 0
        if not is_dated(end):
            end += start - start % DAY
            end += DAY * (end < start)
        return When(start, max(start, end))

    def spell_time(self, time: float) -> str:
        if not (scale := self.catalogue.timescale) or not is_readable(time):
            return number(time)
        if not is_dated(time := scale.local(time)):
            return clock_text(time)
        is_date = scale.unit == DAY and not time % DAY
        return date_text(time) if is_date else f"{date_text(time)} {clock_text(time)}"

    def spell(self, when: When) -> str:
        if when.is_whole_days:
            ends = date_text(when.start), date_text(max(when.start, when.end - DAY))
        else:
            ends = self.spell_time(when.start), self.spell_time(when.end)
        return " to ".join(dict.fromkeys(ends))
