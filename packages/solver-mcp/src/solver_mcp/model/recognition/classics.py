"""Which classic problem a model is, or what keeps it from the one that it resembles."""

from typing import NamedTuple

from solver_mcp.model.order import Latest, Opaque, Waits
from solver_mcp.model.recognition.fit import Unfit
from solver_mcp.model.recognition.fleets import fleet_of, tour_of
from solver_mcp.model.recognition.shops import RecognisedShop, shop_of
from solver_mcp.model.structures import Fleet, Tour
from solver_mcp.model.terms import Model


class Recognition(NamedTuple):
    classic: Tour | Fleet | RecognisedShop | None
    """With `unfit` rules, it is the problem without them, and good only to start from."""
    unfit: list[Unfit]
    resembles: type


def recognise(model: Model) -> Recognition:
    order = model.order
    assert order
    terms = [penalty.term for penalty in order.penalties]
    is_shop = any(
        isinstance(x, Latest) or (isinstance(x, Waits) and not x.same_value) for x in terms
    )

    def seen(classic: Tour | Fleet | RecognisedShop | None, unfit: list[Unfit]) -> Recognition:
        likeliest = RecognisedShop if is_shop else Fleet
        return Recognition(classic, unfit, type(classic) if classic else likeliest)

    if isinstance(timing := order.timing, Opaque):
        return seen(None, [Unfit("sequence", f"is interpreted, as {timing.reason}")])
    shop, unfit_for_shop = shop_of(model, order, timing)
    if shop and not unfit_for_shop and not (shop.shop.changeovers and order.values == 1):
        return seen(shop, [])
    fleet, unfit = fleet_of(model, order, timing)
    if not unfit_for_shop:  # One machine's changeovers may be no more than a tour.
        return seen((tour_of(fleet) if fleet and not unfit else None) or shop, [])
    if unfit and is_shop:
        return seen(shop, unfit_for_shop)
    return seen(fleet and (tour_of(fleet) or fleet), unfit)
