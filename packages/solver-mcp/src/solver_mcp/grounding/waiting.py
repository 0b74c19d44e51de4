"""Every entity starts as early as it can. That loses nothing only if no delay lowers a cost."""

from collections.abc import Iterable, Iterator, Mapping
from typing import assert_never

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
    Formula,
    Lookup,
    Reading,
    reads_time,
)
from solver_mcp.model.order import (
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Opaque,
    OrderTerm,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
    formulas_of,
)
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.schedule import Clock

_HINT = (
    "Only sequence.earliest, sequence.start and a HARD precedence make an entity wait. State the "
    "wait with those. For a shared resource, downtime or earliness, write a SCHEDULE, whose starts "
    "the solver chooses: see the modeling_guide topic projects."
)


def waiting_findings(
    terms: Mapping[Rule, OrderTerm], clock: Clock, timing: Timing | Opaque
) -> Iterator[Finding]:
    known = timing if isinstance(timing, Timing) else None
    may_idle = clock.earliest or any(isinstance(term, Waits) for term in terms.values())
    is_timed = False
    for rule, term in terms.items():
        times = _times_read(rule.expressions)
        is_timed |= isinstance(term, Latest) or bool(times - {"departure"})
        # A later departure takes up idle time, and so shortens what is measured from it.
        from_departure = may_idle and "departure" in times and len(times) > 1
        if from_departure or _may_gain(term, known, reads_a_time=bool(times - {"departure"})):
            yield _warning(f'Rule "{rule.id}" might be met, or cost less,', rule.path)
    for key in ("travel", "duration", "earliest") if is_timed else ():
        reads_a_time = _times_read([getattr(clock, key)]) - {"departure"}
        if reads_a_time and (not known or Monotonicity(known).may_fall(getattr(known, key))):
            yield _warning(f"sequence.{key} might be less", f"sequence.{key}")


def _warning(claim: str, path: str) -> Finding:
    message = f"{claim} if an entity waited, but each starts as early as it can."
    return Finding.warning("waiting_not_tried", message, _HINT, path=path)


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
            return Monotonicity(timing).may_fall(_substituted(term.amount, sums))
        case Latest():
            return Monotonicity(timing).may_fall(term.selected)
        case Loads():
            return any(map(reads_time, formulas_of(term)))
        case Waits():
            return False
        case Opaque():
            return reads_a_time
        case _:
            assert_never(term)


def _substituted(formula: Formula, parts: Mapping[Reading, Applied]) -> Formula:
    if isinstance(formula, Applied):
        return Applied(formula.symbol, tuple(_substituted(x, parts) for x in formula.operands))
    return formula if isinstance(formula, Lookup) else parts.get(formula, formula)
