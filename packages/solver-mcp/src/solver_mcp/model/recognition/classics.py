"""Which classic problem a model is, or what keeps it from the one that it resembles."""

from typing import NamedTuple

from solver_mcp.levels import Level
from solver_mcp.model.formulas import Lookup, Who, leaves_of
from solver_mcp.model.order import Latest, LegCosts, Loads, Opaque, Order, Timing, Waits
from solver_mcp.model.recognition.fit import Unfit
from solver_mcp.model.recognition.fleets import RichFleet, fleet_of, tour_of
from solver_mcp.model.recognition.shops import RecognisedShop, shop_of
from solver_mcp.model.structures import Fleet, Tour
from solver_mcp.model.terms import Model

Classic = Tour | Fleet | RichFleet | RecognisedShop


class Recognition(NamedTuple):
    classic: Classic | None
    """With `unfit` rules, it is the problem without them, and good only to start from."""
    unfit: list[Unfit]
    resembles: type


def recognise(model: Model) -> Recognition:
    order = model.order
    assert order
    is_shop = _is_like_a_shop(order)

    def seen(classic: Classic | None, unfit: list[Unfit]) -> Recognition:
        likeliest = RecognisedShop if is_shop and not _has_places(order) else Fleet
        return Recognition(classic, unfit, type(classic) if classic else likeliest)

    if isinstance(timing := order.timing, Opaque):
        return seen(None, [Unfit("sequence", f"is interpreted, as {timing.reason}")])
    if is_shop:
        shop, unfit_for_shop = shop_of(model, order, timing)
        if shop and not unfit_for_shop and not (shop.shop.changeovers and order.values == 1):
            return seen(shop, [])
    fleet, unfit = fleet_of(model, order, timing)
    tour = fleet and tour_of(fleet)
    if is_shop and not unfit_for_shop:  # One machine's changeovers may be no more than a tour.
        return seen((None if unfit else tour) or shop, [])
    if is_shop and (unfit or isinstance(fleet, RichFleet)) and not _has_places(order):
        return seen(shop, unfit_for_shop)
    return seen(tour or fleet, unfit)


def _is_like_a_shop(order: Order) -> bool:
    """It has a makespan or waits between lists, and nothing that only vehicles have."""
    terms = [penalty.term for penalty in order.penalties]
    goals = [x.term for x in order.penalties if x.level is not Level.HARD]
    if not order.is_plain or any(isinstance(x, Loads) for x in terms):
        return False
    is_closed = isinstance(order.timing, Timing) and order.timing.closed
    if (is_closed or any(isinstance(x, LegCosts) for x in goals)) and _has_places(order):
        return False
    return any(isinstance(x, Latest) or (isinstance(x, Waits) and not x.same_value) for x in terms)


def _has_places(order: Order) -> bool:
    """Whether most entities have legs of their own, and few wait for another list."""
    if not isinstance(timing := order.timing, Timing):
        return False
    tables = [x for x in leaves_of(timing.travel) if isinstance(x, Lookup) and Who.B in x.classes]
    places = max((table.classes[Who.B].max() for table in tables), default=0)
    terms = (penalty.term for penalty in order.penalties)
    waits = sum(len(x.first) for x in terms if isinstance(x, Waits) and not x.same_value)
    return bool(4 * places > order.entities > 3 * waits)
