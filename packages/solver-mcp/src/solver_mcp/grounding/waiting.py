"""Every entity starts as early as it can. That loses nothing only if no delay lowers a cost."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, assert_never

from mcp_shared.contract import Finding
from solver_mcp.expr import VALUES, Expression
from solver_mcp.expr.order import origin
from solver_mcp.expr.tree import OrderAccess
from solver_mcp.grounding.monotonicity import Monotonicity
from solver_mcp.model.formulas import (
    COUNT,
    TOTAL,
    ZERO,
    Applied,
    Fact,
    Formula,
    Reading,
    Who,
    reads_time,
    substituted,
)
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    OrderTerm,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
    formulas_of,
)
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.clock import Clock
from solver_mcp.primitives.routes.implicit import MissedWindows

_START_LATER = "Give sequence.latestStart, so that a list leaves when it suits."
_TOGETHER = "A synchronize rule makes entities start together."
_IN_TURN = (
    "A HARD precedence makes one entity wait for another, and synchronize makes them start "
    "together. For a shared resource, write a SCHEDULE: see the modeling_guide topic projects."
)
_OPENING_HOURS = (
    "State opening hours or downtime in sequence.windows, and rests in sequence.breaks: entities "
    "wait for those. To choose starts freely, write a SCHEDULE: see the topic projects."
)
_DEPARTURES = [Reading(who, Fact.START) for who in (Who.A_VALUE, Who.B_VALUE)]
_LIST_TIMES = [*_DEPARTURES, *(Reading(who, Fact.END) for who in (Who.A_VALUE, Who.B_VALUE))]


def waiting_findings(
    terms: Mapping[Rule, OrderTerm], clock: Clock, timing: Timing | Opaque
) -> Iterator[Finding]:
    known = timing if isinstance(timing, Timing) else None
    may_idle = clock.earliest or clock.windows or clock.release or clock.breaks
    is_timed, is_tied = False, any(isinstance(x, Waits | Meetings) for x in terms.values())
    for rule, term in terms.items():
        times = _times_read(rule.expressions)
        is_timed |= isinstance(term, Latest | DueBreaks) or bool(times - {"departure"})
        is_timed |= isinstance(rule, MissedWindows)
        if rule.is_implicit:
            continue
        claim = f'Rule "{rule.id}" might be met, or cost less,'
        # A later departure takes up idle time, and so shortens what is measured from it.
        if (
            (may_idle or is_tied)
            and not clock.latest_start
            and "departure" in times
            and len(times) > 1
        ):
            yield _warning(claim, _START_LATER, rule.path)
        elif _may_gain(
            _without(_DEPARTURES, term), known, reads_a_time=bool(times - {"departure"})
        ):
            yield _warning(claim, _feature_for(term), rule.path)
        elif known and known.latest_start and _may_lose(_without(_LIST_TIMES, term), known):
            message = (
                f"{claim} if its list left earlier, but sequence.latestStart does not heed it."
            )
            hint = "State the latest start of an entity in sequence.windows, which it does heed."
            yield Finding.warning("waiting_not_tried", message, hint, path=rule.path)
    for key in ("travel", "duration", "earliest") if is_timed else ():
        reads_a_time = _times_read([getattr(clock, key)]) - {"departure"}
        if reads_a_time and (not known or Monotonicity(known).may_fall(getattr(known, key))):
            yield _warning(f"sequence.{key} might be less", _OPENING_HOURS, f"sequence.{key}")


def _warning(claim: str, hint: str, path: str) -> Finding:
    message = f"{claim} if an entity waited, but each starts as early as it can."
    return Finding.warning("waiting_not_tried", message, hint, path=path)


def _feature_for(term: OrderTerm) -> str:
    if not isinstance(term, PairCosts):
        return _OPENING_HOURS
    return _TOGETHER if _equates_starts(term.amount) else _IN_TURN


def _equates_starts(formula: Formula) -> bool:
    if not isinstance(formula, Applied):
        return False
    starts = {Reading(Who.A, Fact.START), Reading(Who.B, Fact.START)}
    is_equation = formula.symbol == "==" and set(formula.operands) == starts
    return is_equation or any(map(_equates_starts, formula.operands))


def _without(readings: Iterable[Reading], term: OrderTerm) -> OrderTerm:
    """With these as constants of which nothing is known."""
    unknown = dict.fromkeys(readings, Applied("-", (COUNT, TOTAL)))
    names = [name for name, held in vars(term).items() if isinstance(held, Applied | Reading)]
    changes: dict[str, Any] = {name: substituted(getattr(term, name), unknown) for name in names}
    return replace(term, **changes)


def _may_lose(term: OrderTerm, timing: Timing) -> bool:
    if not isinstance(term, StopCosts | PairCosts):
        return isinstance(term, Latest) and term.of_stops and timing.closed
    return Monotonicity(timing).may_fall(Applied("-", (ZERO, term.amount)))


def _times_read(expressions: Iterable[Expression | None]) -> set[str]:
    """Of "start", "end" and "departure", which is a value's start."""
    return {
        "departure" if x.member == "start" and origin(x.operands[0])[0] in VALUES else x.member
        for each in filter(None, expressions)
        for x in each.tree.walk()
        if isinstance(x, OrderAccess) and x.member in ("start", "end")
    }


def _may_gain(term: OrderTerm, timing: Timing | None, *, reads_a_time: bool) -> bool:
    match term:
        case StopCosts():
            return Monotonicity(timing, of_stop=True).may_fall(term.amount)
        case LegCosts() | PairCosts():
            return Monotonicity(timing).may_fall(term.amount)
        case ListCosts():
            summand = Applied("if", (term.selected, term.summand, ZERO))
            sums = {COUNT: Applied("sum", (term.selected,)), TOTAL: Applied("sum", (summand,))}
            return Monotonicity(timing).may_fall(substituted(term.amount, sums))
        case Latest():
            return Monotonicity(timing).may_fall(term.selected)
        case Loads():
            return any(map(reads_time, formulas_of(term)))
        case Waits() | Meetings() | DueBreaks():
            return False
        case Opaque():
            return reads_a_time
        case _:
            assert_never(term)
