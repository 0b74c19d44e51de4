"""What of order and time the rules of a model can tell."""

from typing import NamedTuple, assert_never

from solver_mcp.model.formulas import Fact, Formula, Lookup, Who, leaves_of, reads_time
from solver_mcp.model.order import (
    DueBreaks,
    Latest,
    LegCosts,
    ListCosts,
    Loads,
    Meetings,
    Opaque,
    Order,
    OrderTerm,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
    formulas_of,
)
from solver_mcp.model.regularity import is_regular


class Needs(NamedTuple):
    time: bool
    exact_starts: bool
    """Otherwise a stop may start late in the model, as that is never better; or, where the order
    is not plain, so that the model admits all true schedules and its bounds hold."""
    circuits: bool
    """Otherwise stops only keep out of each other's way, and their order follows from that."""


def needs_of(order: Order) -> Needs:
    terms, timing = [penalty.term for penalty in order.penalties], order.timing
    formulas = [formula for term in terms for formula in formulas_of(term)]
    time = any(map(reads_time, formulas)) or any(_needs_of_kind(x).time for x in terms)
    exact_starts = time and order.is_plain and not is_regular(order)
    circuits = isinstance(timing, Timing) and bool(timing.reloading)
    circuits |= exact_starts or any(_needs_of_kind(x).circuits for x in terms)
    if time and isinstance(timing, Timing):
        formulas += formulas_of(timing)
        circuits |= not (isinstance(timing.travel, Lookup) and timing.travel.is_always(0))
        circuits |= any(isinstance(x, Waits) and (x.gap.numbers < 0).any() for x in terms)
    return Needs(time, exact_starts, circuits or any(map(reads_position, formulas)))


def _needs_of_kind(term: OrderTerm) -> Needs:
    """Whatever its formulas read."""
    match term:
        case Latest():
            return Needs(time=True, exact_starts=False, circuits=False)
        case Meetings() | DueBreaks():
            return Needs(time=True, exact_starts=False, circuits=True)
        case LegCosts() | Loads():
            return Needs(time=False, exact_starts=False, circuits=True)
        case StopCosts() | PairCosts() | ListCosts() | Waits() | Opaque():
            return Needs(time=False, exact_starts=False, circuits=False)
        case _:
            assert_never(term)


def reads_position(formula: Formula) -> bool:
    return any(
        max(leaf.classes, default=Who.A) > Who.B_VALUE
        if isinstance(leaf, Lookup)
        else leaf.who > Who.B_VALUE or leaf.fact in (Fact.INDEX, Fact.TRIP)
        for leaf in leaves_of(formula)
    )
