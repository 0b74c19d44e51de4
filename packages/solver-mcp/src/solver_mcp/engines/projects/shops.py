"""A project that is a plain or flexible job shop, for the tabu search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver_mcp.engines import shops
from solver_mcp.engines.context import Found, Report, SearchContext
from solver_mcp.engines.projects.priorities import by_start
from solver_mcp.engines.shops.network import Network as ShopNetwork
from solver_mcp.engines.shops.plans import plan_of
from solver_mcp.levels import Level
from solver_mcp.model import Costs, Integers, Model
from solver_mcp.model.order import Opaque, as_choice, as_lists
from solver_mcp.model.project import is_makespan
from solver_mcp.model.project.network import FORBIDDEN, Network
from solver_mcp.model.project.windows import Windows
from solver_mcp.model.structures import NEVER, Changeovers, Shop

_MOST_CELLS = 20_000_000


class AsShop(NamedTuple):
    """Times are steps from the first start. One more machine takes what needs none, in no time."""

    shop: Shop
    values: Integers
    """By operation and machine."""


def as_shop(model: Model) -> AsShop | None:
    network = model.derived(Network)
    machines, arcs = network.resources, network.arcs
    if not _is_plain(model, network) or network.entities * len(machines) > _MOST_CELLS:
        return None
    uses = np.zeros(network.grid, np.int64)
    machine_of = np.full(network.grid, len(machines))
    for number, (resource, *_) in enumerate(machines):
        uses[resource.entity, resource.value] += 1
        machine_of[resource.entity, resource.value] = number
    if (network.allowed & (uses != (network.duration > 0))).any():
        return None
    entity, value = np.nonzero(network.allowed)
    at, shape = (entity, machine_of[entity, value]), (network.entities, len(machines) + 1)
    if len(np.unique(np.ravel_multi_index(at, shape))) < len(entity):
        return None
    durations, (releases, values) = np.full(shape, NEVER), np.zeros((2, *shape), np.int64)
    durations[at], values[at] = network.duration[entity, value], value
    releases[at] = network.release[entity, value] - network.first
    precedences = np.column_stack([arcs["source"], arcs["target"], arcs["gap"]])
    changes_over = any(each.changeovers is not None for each in machines)
    if not (changeovers := _changeovers(network) if changes_over else None) and changes_over:
        return None
    times = [durations[at], releases, arcs["gap"], *([changeovers.times] if changeovers else [])]
    if any((each % network.step).any() for each in times) or sum(x.sum() for x in times) >= NEVER:
        return None
    durations[at] //= network.step
    precedences[:, 2] //= network.step
    changeovers = changeovers and replace(changeovers, times=changeovers.times // network.step)
    return AsShop(Shop(durations, releases // network.step, precedences, changeovers), values)


def run(model: Model, search: SearchContext) -> None:
    found, first = model.derived(as_shop), model.derived(Network).project.first_step
    assert found
    (shop, values), (count, machines) = found, found.values.shape
    network = ShopNetwork(shop)
    own: dict[tuple[int, ...], Sequence[int]] = {}

    def report(news: Report) -> None:
        if isinstance(news, Found):
            plan = plan_of(network, as_lists(news.choice, machines))
            starts = _starts(network, plan.order.tolist(), plan.machines.tolist())
            choice = [
                *values[np.arange(count), plan.machines].tolist(),
                *(x + first for x in starts),
            ]
            own[tuple(choice)], news = news.choice, replace(news, choice=choice)
        search.report(news)

    def incumbent() -> Sequence[int]:
        if (choice := tuple(search.incumbent())) not in own:
            chosen = (values == np.array(choice[:count])[:, None]) & (shop.durations < NEVER)
            order = np.array(by_start(model.derived(Network), np.array(choice[count:])))
            on = chosen.argmax(axis=1)[order]
            own[choice] = as_choice([order[on == x].tolist() for x in range(machines)], count)
        return own[choice]

    shops.run(shop, replace(search, report=report, incumbent=incumbent))


def _is_plain(model: Model, network: Network) -> bool:
    """A deadline is no obstacle if it is the same for all, as the least makespan suits it best."""
    arcs, allowed, costs = network.arcs, network.allowed, network.costs
    return bool(
        len(costs) == 1
        and is_makespan(costs[0].term)
        and not network.project.has(Opaque)
        and all(x.level is Level.HARD and isinstance(x.term, Costs) for x in model.penalties)
        and model.lawful.any(axis=1).all()
        and not (network.is_optional.any() or network.is_fixed.any())
        and (network.calendar[allowed] < 0).all()
        and np.ptp(network.latest_end[allowed]) == 0
        and (network.latest_start[allowed] >= NEVER).all()
        and all(x.is_hard and x.is_unary for x in network.resources)
        and all((x.resource.demand <= x.resource.capacity).all() for x in network.resources)
        and (arcs["from_end"] > arcs["to_end"]).all()
        and ((arcs["gap"] >= 0) & (arcs["table"] < 0)).all()
        and model.derived(Windows).is_acyclic
    )


def _changeovers(network: Network) -> Changeovers | None:
    """Operations are of one family if they are on every machine."""
    kinds = np.full((network.entities, len(network.resources)), -1)
    for number, (resource, _, times) in enumerate(network.resources):
        if times is not None and resource.families is not None:
            kinds[resource.entity, number] = resource.families
    traits, families = np.unique(kinds, axis=0, return_inverse=True)
    if (kinds.shape[1] + 1) * len(traits) ** 2 > _MOST_CELLS:
        return None
    table = np.zeros((kinds.shape[1] + 1, len(traits) + 1, len(traits) + 1), np.int64)
    for number, (_, _, times) in enumerate(network.resources):
        if times is not None:
            on = np.flatnonzero(traits[:, number] >= 0)
            table[number][np.ix_(on, on)] = times[np.ix_(traits[on, number], traits[on, number])]
    return None if (table == FORBIDDEN).any() else Changeovers(families, table)


def _starts(network: ShopNetwork, order: list[int], machines: list[int]) -> list[int]:
    shop, starts, ends = network.shop, [0] * network.size, [0] * network.size
    last: dict[int, int] = {}
    for operation in order:
        machine, times = (
            machines[operation],
            [ends[x] + gap for x, gap in network.before[operation]],
        )
        if (other := last.get(machine)) is not None:
            families = network.families[other], network.families[operation]
            times.append(ends[other] + int(network.changeovers[machine][families]))
        starts[operation] = max(int(shop.releases[operation, machine]), 0, *times)
        ends[operation] = starts[operation] + int(shop.durations[operation, machine])
        last[machine] = operation
    return starts
