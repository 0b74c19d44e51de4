"""A spec as a catalogue."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from pydantic_core import from_json

from mcp_shared.contract import Finding
from mcp_shared.pages.markup import clipped
from solver_mcp.expr import Element, Expression
from solver_mcp.expr.tree import Call, Constant, Node, Operation, OrderAccess
from solver_mcp.expr.values import text_of
from solver_mcp.inputs import SpecRequest
from solver_mcp.pictures.attributes import bare, factors, is_number, people
from solver_mcp.pictures.catalogue import Catalogue, Cell, Elements
from solver_mcp.pictures.time_columns import DATE, offsets_in, read_dates, read_numbers, read_times
from solver_mcp.pictures.timescale import Timescale
from solver_mcp.spec import Problem

_MOST_COLUMNS, _MOST_CELLS, _MOST_ITEMS, _LONGEST_TEXT = 60, 400_000, 40, 2000
_CLOCK_TIME = re.compile(r"\d:\d\d|\d\s*[ap]m\b", re.IGNORECASE)
_NO_NOUNS = {"entities", "values", "data", "input", "sheet", "book", "table", "spec"}


def catalogue(problem: Problem, request: SpecRequest | None = None) -> Catalogue:
    sources = (
        from_json(request.text.removeprefix("\ufeff")) if request and request.attachments else {}
    )
    entities = _elements(problem.data.entities, sources.get("entities"))
    values = _elements(problem.data.values, sources.get("values"))
    product = factors(problem.data.values)
    values.noun = " and ".join(_plural(each.name) for each in product) or values.noun
    found = Catalogue(entities=entities, values=values, people=people(entities.columns))
    found.parts = [each.name for each in product]
    if problem.activities:
        found.are_slots = len(values.ids) == 1
        if epoch := problem.activities.epoch:
            found.timescale = Timescale(origin=float(epoch.origin), unit=float(epoch.unit))
    elif problem.clock:
        found.timescale = _sequence_times(problem, entities, values)
    else:
        found.timescale = _given_times(entities, values)
        found.are_slots = bool(product) or _are_slots(entities, values)
    return found


def unclear_dates(found: Catalogue) -> Iterator[Finding]:
    for path, elements in (("entities", found.entities), ("values", found.values)):
        if name := elements.ambiguous:
            message = f'The dates in "{name}" read in two ways, so the page and files have none.'
            hint = "Write them as 2027-03-01 or 1 Mar 2027."
            yield Finding.note("ambiguous_dates", message, hint, path=path)


def _given_times(entities: Elements, values: Elements) -> Timescale | None:
    read_times(entities, spans_of_days=True)
    read_times(values, spans_of_days=False)
    if entities.times or values.times:
        return Timescale(offsets=offsets_in([*entities.columns.values(), *values.columns.values()]))
    read_numbers(entities)
    return None


def _sequence_times(problem: Problem, entities: Elements, values: Elements) -> Timescale | None:
    clock = problem.clock
    assert clock
    moments = [x for x in (clock.start, clock.latest_start, clock.earliest, clock.release) if x]
    hours = [x for x in (clock.windows, clock.breaks) if x]
    ordered = (x for rule in problem.rules if rule.is_ordered for x in rule.expressions)
    if not (
        any(_is_time_of_day(each.tree) for each in moments)
        or any(_has_clock_times(each, entities, values) for each in hours)
        or any(_is_deadline(node) for each in ordered for node in each.tree.walk())
    ):
        return None
    read_dates(values)
    read_dates(entities)
    if len(set(entities.times.values())) > 1:  # then it is not the day of the run
        entities.times, entities.time_columns = {}, []
    written = [[x.value] for y in moments for x in y.tree.walk() if isinstance(x, Constant)]
    return Timescale(
        offsets=offsets_in([*entities.columns.values(), *values.columns.values(), *written])
    )


def _are_slots(entities: Elements, values: Elements) -> bool:
    """Values have the times that entities lack, or each entity is somebody's day."""
    has_starts = [
        any(x.start is not None for x in each.times.values()) for each in (entities, values)
    ]
    if values.times and not has_starts[0] and (has_starts[1] or not entities.times):
        return True
    names = (
        people(entities.columns)[:1] + [x for x in entities.columns if DATE.fullmatch(bare(x))][:1]
    )
    pairs = set(zip(*(entities.columns[name] for name in names), strict=True))
    return len(names) == 2 and not has_starts[0] and len(pairs) == len(entities.ids)


def _has_clock_times(hours: Expression, *sides: Elements) -> bool:
    """Whether windows or breaks are written as times, in the spec or in a column that it names."""
    nodes = list(hours.tree.walk())
    words = {x.value for x in nodes if isinstance(x, Constant) and isinstance(x.value, str)}
    columns = (cells for side in sides for name, cells in side.columns.items() if name in words)
    texts = [*words, *(str(next(filter(None, cells), "")) for cells in columns)]
    return any(map(_is_time_of_day, nodes)) or any(map(_CLOCK_TIME.search, texts))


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
