"""The spec's `sequence`: its keys, and what each of them gives for an entity, a leg or a list."""

import json
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, StrictBool, WithJsonSchema

from solver_mcp.expr import Bindings, Expression, Kind, Known, Scope, Slot
from solver_mcp.expr.order import reads_ahead
from solver_mcp.expr.times import read_time
from solver_mcp.expr.values import EvaluationError, Number, as_number, describe, text_of
from solver_mcp.primitives.clock.hours import BREAK_KEYS, as_breaks, as_windows
from solver_mcp.primitives.fields import Site, SpecObject, Text

_T = TypeVar("_T")

_Literal = Annotated[Any, WithJsonSchema({"type": ["string", "array", "object"]})]
"""An expression, or a list written out, whose items are numbers, times or expressions."""
_TIME = Kind.NUMERIC | Kind.NULL


def _switched(given: Any) -> Any:
    return {} if given is True else None if given is False else given


class ReloadFields(SpecObject):
    duration: Text | None = None
    max_trips: Text | None = None
    release: Text | None = None


class SequenceFields(SpecObject):
    travel: Text | None = None
    start: Text | None = None
    closed: StrictBool = False
    duration: Text | None = None
    earliest: Text | None = None
    windows: _Literal | None = None
    latest_start: Text | None = None
    reload: Annotated[dict[str, Any] | None, BeforeValidator(_switched)] = None
    breaks: _Literal | None = None


class Fields:
    def __init__(self, fields: SequenceFields, reload: ReloadFields | None, site: Site) -> None:
        def read(
            key: str,
            source: str | None,
            scope: Scope,
            known: Known = Known.DATA,
            kind: Kind = _TIME,
        ) -> Expression | None:
            return (
                None if source is None else site.knowing(known).expression(key, source, kind, scope)
            )

        self.closed, self.reloads = fields.closed, reload is not None
        self.travel = read("travel", fields.travel, Scope.LEG, Known.EARLIER_STOPS)
        self.start = read("start", fields.start, Scope.VALUE)
        self.duration = read("duration", fields.duration, Scope.PLACEMENT, Known.OWN_START)
        self.earliest = read("earliest", fields.earliest, Scope.PLACEMENT, Known.EARLIER_STOPS)
        self.latest_start = read("latestStart", fields.latest_start, Scope.VALUE)
        self.windows = read("windows", _source(fields.windows), Scope.PLACEMENT, kind=Kind.ANY)
        self.breaks = read("breaks", _break_source(fields.breaks, site), Scope.VALUE, kind=Kind.ANY)
        reload = reload or ReloadFields()
        self.reload_duration = read("reload.duration", reload.duration, Scope.VALUE)
        self.max_trips = read("reload.maxTrips", reload.max_trips, Scope.VALUE)
        self.release = read("reload.release", reload.release, Scope.ENTITY)
        if self.reloads and not self.closed:
            message = "Only a closed list can return to its value to reload."
            site.error("conflicting_fields", "reload", message, 'Add "closed": true.')
        spans = [each.tree for each in (self.travel, self.duration, self.earliest) if each]
        self.reads_time = any(each.order_members & {"start", "end"} for each in spans)
        self.has_choices = self.reloads or bool(self.breaks)
        """Whether more is to be decided than the lists."""
        self.reads_ahead = (
            any(map(reads_ahead, spans)) or self.has_choices or bool(self.latest_start)
        )
        """Whether later stops may change the times of earlier ones."""
        self.travel_of = _reader(self.travel, _span, 0)
        self.duration_of = _reader(self.duration, _span, 0)
        self.reload_duration_of = _reader(self.reload_duration, _span, 0)
        self.max_trips_of = _reader(self.max_trips, _count, None)
        self.windows_of = _reader(self.windows, as_windows, None)
        self.breaks_of = _reader(self.breaks, as_breaks, None)


def _source(given: Any) -> str | None:
    """A list that is written out, as an expression."""
    if given is None or type(given) is str:
        return given and _quoted_if_times(given)
    if type(given) is dict and given.keys() <= {"from", "to"}:
        given = [given.get("from"), given.get("to")]
    if isinstance(given, list):
        return f"[{', '.join(_source(each) or 'null' for each in given)}]"
    return text_of(given) if type(given) in (int, Fraction, bool) else json.dumps(describe(given))


def _quoted_if_times(source: str) -> str:
    is_data = read_time(source) is not None or (":" in source and not set("'\"([") & set(source))
    return json.dumps(source) if is_data and not source.strip().isdigit() else source


def _break_source(given: Any, site: Site) -> str | None:
    if not isinstance(given, dict | list):
        return _source(given)
    rows = []
    for index, each in enumerate([given] if isinstance(given, dict) else given):
        if type(each) is dict and each.keys() == set(BREAK_KEYS):
            rows.append([each[key] for key in BREAK_KEYS])
        else:
            has = (
                f"has {', '.join(each) or 'no keys'}"
                if type(each) is dict
                else f"is {describe(each)}"
            )
            message = f"A break has the keys duration, from and to, and this one {has}."
            hint = (
                'Write {"duration": 30, "from": "12:00", "to": "13:30"}; "to" is its latest start.'
            )
            site.error("invalid_type", f"breaks[{index}]", message, hint)
    return _source(rows) if rows else None


def _span(given: Any) -> Number | None:
    if given is not None and (given := as_number(given)) < 0:
        problem = f"a length of time cannot be negative, and this is {text_of(given)}"
        raise EvaluationError(problem, "Correct the data, or write max(0, ...).")
    return given  # type: ignore[no-any-return]


def _count(given: Any) -> int | None:
    if given is not None and (type(given := as_number(given)) is not int or given < 1):
        problem = f"a number of trips is whole and at least 1, and this is {text_of(given)}"
        raise EvaluationError(problem, "Null sets no limit.")
    return given


def _reader(
    expression: Expression | None, convert: Callable[[Any], _T], default: Any
) -> Callable[[Bindings], _T]:
    """It remembers what depends on the elements alone."""
    if expression is None:
        result = convert(default)
        return lambda _: result
    read, slots = expression.reading(convert), [x for x in Slot if x in expression.slots]
    known: dict[tuple[int, ...], _T] = {}

    def remembered(bound: Bindings) -> _T:
        key = tuple([id(getattr(bound[x], "element", bound[x])) for x in slots])
        if key not in known:
            known[key] = read(bound)
        return known[key]

    return read if expression.is_ordered else remembered
