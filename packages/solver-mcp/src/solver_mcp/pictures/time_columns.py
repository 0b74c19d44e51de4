"""The dates and times that entities and values have as attributes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from dateutil.parser import parse

from solver_mcp.expr.times import readings_of
from solver_mcp.pictures.attributes import bare
from solver_mcp.pictures.catalogue import Cell, Elements, Times
from solver_mcp.pictures.timescale import DAY, is_dated

_OF = r"(?:.*\.|shift|lesson|slot|work|session)?"
DATE = re.compile(_OF + "(?:date|day)")
_START = re.compile(_OF + "(?:(?:start|begin)s?(?:time|at|date|datetime)?|from|(?:date)?time|date)")
_END = re.compile(_OF + "(?:(?:end|finish)(?:s|es)?(?:time|at|date|datetime)?|to|until)")
_ZONED = re.compile(r"\d{4}-\d\d-\d\d.\d\d:[\d:.]+(?:Z|[-+]\d\d:?\d\d)")
_DAY_AND_MONTH = re.compile(r"\s*(\d\d?)[./-](\d\d?)[./-]\d{4}\b")

Minutes = list[float | None]


def read_dates(elements: Elements) -> None:
    _enter(elements, _column(elements, DATE, of_dates=True), [], [])


def read_times(elements: Elements, *, spans_of_days: bool) -> None:
    """A value's first and last day are those of a contract, not of the work that it gets."""
    dates = _column(elements, DATE, of_dates=True)
    starts = _column(elements, _START, of_dates=False)
    if not dates and (starts or spans_of_days):
        dates = _column(elements, _START, of_dates=True)
    ends = _column(elements, _END, of_dates=False) if starts else []
    _enter(elements, dates, starts, ends or (_column(elements, _END) if starts or dates else []))


def read_numbers(elements: Elements) -> None:
    named = {name.lower(): cells for name, cells in elements.columns.items()}
    rows = zip(elements.ids, named.get("start", ()), named.get("end", ()), strict=False)
    for name, start, end in rows:
        if isinstance(start, int | float) and isinstance(end, int | float):
            elements.times[name] = Times(None, start, end)


def offsets_in(columns: Iterable[Sequence[object]]) -> list[tuple[float, float]]:
    """Each offset from UTC, in minutes, with the first time that has it."""
    found = set()
    for cells in columns:
        is_zoned = _ZONED.fullmatch(str(next(filter(None, cells), "")))
        for cell in set(map(str, cells)) if is_zoned else ():
            with suppress(ValueError):
                if (offset := (at := datetime.fromisoformat(cell)).utcoffset()) is not None:
                    found.add((at.timestamp() / 60, offset.total_seconds() / 60))
    known = sorted(found)
    return [each for n, each in enumerate(known) if not n or each[1] != known[n - 1][1]]


def _enter(elements: Elements, *columns: Minutes) -> None:
    rows = map(Times, *(each or [None] * len(elements.ids) for each in columns))
    found = zip(elements.ids, rows, strict=True)
    elements.times = {name: x for name, x in found if x.date or x.start is not None}


def _column(elements: Elements, title: re.Pattern[str], *, of_dates: bool | None = None) -> Minutes:
    """The first with such a title in which every cell is a time, or is empty."""
    for name in (name for name in elements.columns if title.fullmatch(bare(name))):
        cells = elements.columns[name]
        texts = [x for x in dict.fromkeys(cells) if x is not None and x != ""]
        if not texts or not all(
            isinstance(x, str) and not x.isdigit() and readings_of(x) for x in texts
        ):
            continue
        if not (minutes := _read_together(list(map(str, texts)))):
            elements.ambiguous = name
        elif of_dates in (None, all(is_dated(x) and not x % DAY for x in minutes.values())):
            elements.time_columns.append(name)
            return list(map(minutes.get, cells))
    return []


def _read_together(texts: Sequence[str]) -> dict[Cell, float]:
    """A 13/03/2027 among them says how 01/03/2027 is meant. Without one, nothing is guessed."""
    numbers = [found for each in texts if (found := _DAY_AND_MONTH.match(each))]
    is_day_first, is_month_first = (any(int(x[n]) > 12 for x in numbers) for n in (1, 2))
    minutes: dict[Cell, float] = {}
    for text in texts:
        if len(readings := readings_of(text)) == 1:
            minutes[text] = float(readings[0].minutes)
        elif is_day_first != is_month_first and _DAY_AND_MONTH.match(text):
            read = parse(text, dayfirst=is_day_first)
            minutes[text] = read.replace(tzinfo=read.tzinfo or UTC).timestamp() / 60
        else:
            return {}
    return minutes
