"""A spec as a catalogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from pydantic_core import from_json

from mcp_shared.pages.markup import clipped
from solver_mcp.expr import Element, Expression
from solver_mcp.expr.times import readings_of
from solver_mcp.expr.tree import Call, Constant, Node, Operation, OrderAccess
from solver_mcp.expr.values import text_of
from solver_mcp.inputs import SpecRequest
from solver_mcp.pictures.attributes import bare, factors, is_number, people
from solver_mcp.pictures.catalogue import Catalogue, Cell, Elements, Times
from solver_mcp.pictures.timescale import DAY, Timescale
from solver_mcp.spec import Problem

_MOST_COLUMNS, _MOST_CELLS, _MOST_ITEMS, _LONGEST_TEXT = 60, 400_000, 40, 2000
_OF = r"(?:.*\.|shift|lesson|slot|work|session)?"
_DATE = re.compile(_OF + "(?:date|day|startdate)")
_START = re.compile(_OF + "(?:(?:start|begin)s?(?:time|at|date|datetime)?|from|time|date|datetime)")
_END = re.compile(_OF + "(?:(?:end|finish)(?:s|es)?(?:time|at|date|datetime)?|to|until)")
_ZONED = re.compile(r"\d{4}-\d\d-\d\d.\d\d:[\d:.]+(?:Z|[-+]\d\d:?\d\d)")
_NO_NOUNS = {"entities", "values", "data", "input", "sheet", "book", "table", "spec"}


def catalogue(problem: Problem, request: SpecRequest | None = None) -> Catalogue:
    sources = (
        from_json(request.text.removeprefix("\ufeff")) if request and request.attachments else {}
    )
    entities = _elements(problem.data.entities, sources.get("entities"))
    values = _elements(problem.data.values, sources.get("values"))
    product = factors(problem.data.values)
    values.noun = " and ".join(_plural(each.name) for each in product) or values.noun
    moments = _moments(problem)
    has_clock = any(_is_time_of_day(each.tree) for each in moments)
    ordered = (x for rule in problem.rules if rule.is_ordered for x in rule.expressions)
    has_clock |= any(_is_deadline(node) for each in ordered for node in each.tree.walk())
    if not problem.clock and not problem.activities:
        has_clock = _read_times(entities) | _read_times(values)
        if not has_clock:
            _read_numbers(entities)
    elif has_clock and problem.clock:
        _read_times(entities, dates_only=True)
        if len(set(entities.times.values())) > 1:  # then it is not the day of the run
            entities.times, entities.time_columns = {}, []
        _read_times(values, dates_only=True)
    found = Catalogue(entities=entities, values=values, people=people(entities.columns))
    found.parts = [each.name for each in product]
    if problem.activities:
        found.are_slots = len(values.ids) == 1
    elif not problem.clock:
        found.are_slots = bool(product) or _are_slots(entities, values)
    if problem.activities and (epoch := problem.activities.epoch):
        found.timescale = Timescale(origin=float(epoch.origin), unit=float(epoch.unit))
    elif has_clock:
        constants = [x.value for y in moments for x in y.tree.walk() if isinstance(x, Constant)]
        columns = [*entities.columns.values(), *values.columns.values(), constants]
        found.timescale = Timescale(offsets=_offsets(columns))
    return found


def _are_slots(entities: Elements, values: Elements) -> bool:
    """Values have the times that entities lack, or each entity is somebody's day."""
    has_starts = [
        any(x.start is not None for x in each.times.values()) for each in (entities, values)
    ]
    if values.times and not has_starts[0] and (has_starts[1] or not entities.times):
        return True
    names = (
        people(entities.columns)[:1] + [x for x in entities.columns if _DATE.fullmatch(bare(x))][:1]
    )
    pairs = set(zip(*(entities.columns[name] for name in names), strict=True))
    return len(names) == 2 and not has_starts[0] and len(pairs) == len(entities.ids)


def _moments(problem: Problem) -> Sequence[Expression]:
    """What a SEQUENCE's times start from."""
    if not (clock := problem.clock):
        return []
    return [each for each in (clock.start, clock.earliest) if each]


def _is_time_of_day(node: Node) -> bool:
    """Whether it gives a moment that `minutes` has read, and not a length of time."""
    match node:
        case Call(name="minutes"):
            return True
        case Call(name="if" | "min" | "max") | Operation(symbol="+"):
            return any(map(_is_time_of_day, node.operands))
        case Operation(symbol="-", operands=[moment, less]):
            return _is_time_of_day(moment) and not _is_time_of_day(less)
    return False


def _is_deadline(node: Node) -> bool:
    """As in `entity.end <= minutes('10:00')`."""
    if not isinstance(node, Operation) or node.symbol not in ("<", "<=", ">", ">=", "-"):
        return False
    is_timed = any(
        isinstance(x, OrderAccess) and x.member in ("start", "end") for x in node.operands
    )
    return is_timed and any(map(_is_time_of_day, node.operands))


def _elements(elements: Sequence[Element], source: Any) -> Elements:
    ids = [each["id"] for each in elements]
    rows = [each["attrs"] for each in elements]
    if any(isinstance(each, dict) and "id" in each for each in rows[0].values()):
        rows = [dict(_flattened(each)) for each in rows]
    names = dict.fromkeys(chain.from_iterable(rows))
    kept = islice(names, min(_MOST_COLUMNS, _MOST_CELLS // len(rows)))
    columns = {name: [_cell(row.get(name)) for row in rows] for name in kept}
    texts = [name for name in columns if isinstance(rows[0].get(name), str)]
    noun = _noun(ids, source)
    return Elements.model_construct(noun=noun, ids=ids, columns=columns, text_columns=texts)


def _flattened(attrs: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The parts of a product give `slot` and `slot.day`."""
    for name, found in attrs.items():
        if isinstance(found, dict) and "id" in found:
            yield from ((name if x == "id" else f"{name}.{x}", y) for x, y in found.items())
        else:
            yield name, found


def _cell(found: Any) -> Cell:
    if type(found) is str:
        return found[:_LONGEST_TEXT]
    if found is None or type(found) is bool:
        return found
    if type(found) in (int, Fraction):
        if not is_number(found):  # a spreadsheet would lose its last digits
            return clipped(text_of(found), _LONGEST_TEXT)
        return found if type(found) is int else float(found)
    items = (f"{x}: {_cell(y)}" for x, y in found.items()) if isinstance(found, dict) else found
    shown = [x if isinstance(x, str) else str(_cell(x)) for x in islice(items, _MOST_ITEMS)]
    return clipped("; ".join(shown) + "; …" * (len(found) > len(shown)), _LONGEST_TEXT)


def _noun(ids: Sequence[str], source: Any) -> str:
    """The name of their sheet or file, or else the word with which all their ids begin."""
    if isinstance(source, dict) and isinstance(source.get("file"), str):
        name = str(source.get("sheet") or PurePath(source["file"]).stem)
        if (word := re.match(r"[^\W\d_]{3,20}", name)) and word[0].lower() not in _NO_NOUNS:
            return word[0].lower()
    if word := re.match(r"([A-Za-z]{3,20})[\s_#-]*\d", ids[0]):
        return _plural(word[1].lower()) * all(each.startswith(word[1]) for each in ids)
    return ""


def _plural(word: str) -> str:
    if re.search("(ss|x|ch|sh|us)$", word):
        return f"{word}es"
    return word if word.endswith(("s", "staff")) else re.sub("(?<![aeiou])y$", "ie", word) + "s"


def _read_times(elements: Elements, *, dates_only: bool = False) -> bool:
    """Whether they have any. A column counts only if all that is in it reads as one time."""

    def column(pattern: re.Pattern[str], *, of_dates: bool | None = None) -> list[float | None]:
        for name, cells in elements.columns.items():
            texts = set(cells) - {None, ""} if pattern.fullmatch(bare(name)) else set()
            read = {x: readings_of(x) for x in texts if isinstance(x, str) and not x.isdigit()}
            if not read or len(read) < len(texts) or any(len(x) != 1 for x in read.values()):
                continue
            if of_dates in (
                None,
                all(x.has_date and not x.minutes % DAY for (x,) in read.values()),
            ):
                elements.time_columns.append(name)
                minutes: dict[Cell, float] = {x: float(y[0].minutes) for x, y in read.items()}
                return list(map(minutes.get, cells))
        return []

    dates = column(_DATE, of_dates=True) or ([] if dates_only else column(_START, of_dates=True))
    starts = [] if dates_only else column(_START, of_dates=False)
    ends = column(_END) if (starts or dates) and not dates_only else []
    nothing: list[float | None] = [None] * len(elements.ids)
    found = map(Times, dates or nothing, starts or nothing, ends or nothing)
    elements.times = {
        x: y for x, y in zip(elements.ids, found, strict=True) if y[:2] != (None, None)
    }
    return bool(elements.times)


def _read_numbers(elements: Elements) -> None:
    named = {name.lower(): cells for name, cells in elements.columns.items()}
    for name, start, end in zip(
        elements.ids, named.get("start", ()), named.get("end", ()), strict=False
    ):
        if isinstance(start, int | float) and isinstance(end, int | float):
            elements.times[name] = Times(None, start, end)


def _offsets(columns: Iterable[Sequence[object]]) -> list[tuple[float, float]]:
    found = set()
    for cells in columns:
        first = next((cell for cell in cells if cell is not None), None)
        is_zoned = len(cells) < _MOST_ITEMS or _ZONED.fullmatch(str(first))
        for cell in set(map(str, cells)) if is_zoned else ():
            with suppress(ValueError):
                if (
                    _ZONED.fullmatch(cell)
                    and (offset := (at := datetime.fromisoformat(cell)).utcoffset()) is not None
                ):
                    found.add((at.timestamp() / 60, offset.total_seconds() / 60))
    known = sorted(found)
    return [each for n, each in enumerate(known) if not n or each[1] != known[n - 1][1]]
