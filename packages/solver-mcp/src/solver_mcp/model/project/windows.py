"""What the lags alone say of when each entity can be under way. Only those that must be placed
take part. Nodes are their starts and ends: twice the entity's number, and one more."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver_mcp.model.order import Opaque
from solver_mcp.model.project.calendars import FAR, OpenTimes, rounded_up
from solver_mcp.model.project.horizon import horizon_of
from solver_mcp.model.project.network import Network, Shared
from solver_mcp.model.terms import Integers, Model

_ROUNDS = 30
_MOST_BEGINNINGS = 200

Arcs = list[list[tuple[int, int]]]
"""By node: other nodes, each with the gap to it."""


class Paths(NamedTuple):
    times: list[int]
    parents: list[int]
    """The node that sets each one's time, or -1."""

    def chain(self, node: int) -> list[int]:
        """The entities that lead up to it, itself first."""
        nodes = {node: None}
        while (node := self.parents[node]) >= 0 and node not in nodes:
            nodes[node] = None
        return list(dict.fromkeys(each // 2 for each in nodes))


class Overload(NamedTuple):
    """These entities need `work`, in demand times ticks, within a window that has room for less."""

    entities: list[int]
    work: int
    room: int
    begins: int
    ends: int


class Windows:
    def __init__(self, model: Model) -> None:
        self.network = network = model.derived(Network)
        self.horizon = model.derived(horizon_of)
        allowed = network.allowed
        self.needed = ~network.is_optional & allowed.any(axis=1)
        self.shortest = np.where(allowed, network.duration, FAR).min(axis=1)
        longest = np.where(network.pauses, FAR, network.duration * allowed).max(axis=1)
        arcs = network.arcs
        arcs = arcs[
            self.needed[arcs["source"]] & self.needed[arcs["target"]] & (arcs["gap"] > -FAR)
        ]
        self._before: Arcs = [[] for _ in range(2 * network.entities)]
        self._after: Arcs = [[] for _ in self._before]
        sources, targets = (
            2 * arcs["source"] + arcs["from_end"],
            2 * arcs["target"] + arcs["to_end"],
        )
        links = np.column_stack([sources, targets, arcs["gap"]]).tolist()
        for x in np.flatnonzero(self.needed).tolist():
            links += [
                [2 * x, 2 * x + 1, int(self.shortest[x])],
                [2 * x + 1, 2 * x, -int(longest[x])],
            ]
        for source, target, gap in links:
            self._before[target].append((source, gap))
            self._after[source].append((target, gap))
        self._order = [2 * x + y for x in lag_order(network) for y in (0, 1, 0)]

    @cached_property
    def open_times(self) -> list[OpenTimes]:
        return self.network.open_times(self.horizon.last + self.network.period())

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether some order has the source of every arc before its target."""
        ranks, arcs = np.argsort(lag_order(self.network)), self.network.arcs
        return bool((ranks[arcs["source"]] < ranks[arcs["target"]]).all())

    @property
    def is_regular(self) -> bool:
        """Whether no cost falls with a delay."""
        is_plain = all(each.is_hard for each in self.network.resources)
        is_known = self.horizon.is_regular and not self.network.project.has(Opaque)
        return is_plain and is_known and self.is_acyclic

    def cycle(self) -> list[int] | None:
        """Entities that must each come after the one before, and the first after the last."""
        paths = _longest_paths(self._before, self._order, [0] * len(self._before))
        seen = [-1] * len(self._before)
        for origin in range(len(seen)):
            node = origin
            while node >= 0 and seen[node] < 0:
                seen[node], node = origin, paths.parents[node]
            if node >= 0 and seen[node] == origin:
                return paths.chain(node)[::-1]
        return None

    def first_fit(self, entity: int, start: int) -> tuple[int, int]:
        """The least start and the least end, on any value."""
        network = self.network
        fits = []
        for release, work, calendar, pauses in self._kinds[entity]:
            begins = max(start, release)
            if network.is_fixed[entity]:
                fits.append((begins, begins + work))
            elif calendar < 0:
                fits.append((begins := rounded_up(begins, network.step), begins + work))
            else:
                fits.append(
                    self.open_times[calendar].fit(begins, work, network.step, pauses=pauses > 0)
                )
        return min(x for x, _ in fits), min(y for _, y in fits)

    @cached_property
    def heads(self) -> Paths:
        """No start or end is earlier."""
        times = [-FAR] * len(self._before)
        for entity in np.flatnonzero(self.needed).tolist():
            times[2 * entity : 2 * entity + 2] = self.first_fit(entity, -FAR)
        return _longest_paths(self._before, self._order, times, self.first_fit)

    @cached_property
    def limits(self) -> Paths:
        """The latest starts and ends that the deadlines allow, negated."""
        network = self.network
        latest = [
            np.where(network.allowed, x, -FAR).max(axis=1)
            for x in (network.latest_start, network.latest_end)
        ]
        return _longest_paths(
            self._after, self._order[::-1], (-np.column_stack(latest)).ravel().tolist()
        )

    @cached_property
    def tails(self) -> Paths:
        """The least time from each node to the end of all."""
        ends = [x for needed in self.needed.tolist() for x in (-FAR, 0 if needed else -FAR)]
        return _longest_paths(self._after, self._order[::-1], ends)

    def least_makespan(self) -> int:
        """Of all entities."""
        heads, tails = np.array(self.heads.times), np.array(self.tails.times[1::2])
        bound = int(heads[1::2].max(initial=0))
        for shared in self.network.resources:
            times = self._common_times(shared)
            for entities, work, begins in self._demands(shared, heads[::2], tails):
                lengths = -(-work // max(1, shared.resource.capacity))
                ends = times.ends_of(begins, lengths) if times else begins + lengths
                bound = max(bound, int((ends + tails[entities]).max()))
        return bound

    def overload(self, shared: Shared) -> Overload | None:
        """The one with the fewest entities."""
        found = []
        heads, limits = np.array(self.heads.times[::2]), np.array(self.limits.times[1::2])
        worked = times.worked if (times := self._common_times(shared)) else int
        due = np.array([worked(min(-x, FAR // 2)) for x in limits.tolist()], float)
        for entities, work, begins in self._demands(shared, heads, limits):
            room = (due[entities] - worked(begins)).clip(0) * shared.resource.capacity
            for last in np.flatnonzero(work > room + 1e-9 * room)[:1].tolist():
                window = begins, -int(limits[entities[last]])
                found.append(
                    Overload(
                        entities[: last + 1].tolist(), int(work[last]), int(room[last]), *window
                    )
                )
        return min(found, key=lambda each: len(each.entities), default=None)

    def least_of(self, shared: Shared, amounts: Integers) -> Integers:
        """By entity, the least of its members' amounts; 0 if it can do without the resource."""
        members, least = shared.resource.entity, np.full(self.network.entities, amounts.max())
        np.minimum.at(least, members, amounts)
        options = np.bincount(members, minlength=len(least))
        return np.where(self.needed & (options == self.network.allowed.sum(axis=1)), least, 0)

    def _common_times(self, shared: Shared) -> OpenTimes | None:
        """The calendar that all its members have."""
        calendars = np.unique(self.network.calendar[shared.resource.entity, shared.resource.value])
        return self.open_times[calendars[0]] if len(calendars) == 1 and calendars[0] >= 0 else None

    def _demands(
        self, shared: Shared, heads: Integers, tails: Integers
    ) -> Iterator[tuple[Integers, Integers, int]]:
        """For each time: those that start no sooner, by falling tails, and their running work."""
        resource = shared.resource
        lengths = self.network.duration[resource.entity, resource.value]
        if not shared.is_hard or (lengths * resource.demand.astype(float)).sum() > FAR:
            return
        work = self.least_of(shared, lengths * resource.demand)
        members = np.flatnonzero(work)
        members = members[np.argsort(-tails[members], kind="stable")]
        times = np.unique(heads[members])
        for begins in times[:: 1 + len(times) // _MOST_BEGINNINGS].tolist():
            later = members[heads[members] >= begins]
            yield later, np.cumsum(work[later]), begins

    @cached_property
    def _kinds(self) -> list[set[tuple[int, ...]]]:
        network = self.network
        traits = np.dstack([network.release, network.duration, network.calendar, network.pauses])
        rows = zip(traits, network.allowed, strict=True)
        return [set(map(tuple, row[allowed].tolist())) for row, allowed in rows]


def lag_order(network: Network) -> list[int]:
    """Each entity after those that it lags behind, as far as cycles allow."""
    before: list[list[int]] = [[] for _ in range(network.entities)]
    lags = network.arcs[network.arcs["is_lag"] == 1]
    for source, target in zip(lags["source"].tolist(), lags["target"].tolist(), strict=True):
        before[target].append(source)
    order: list[int] = []
    seen, pending = set(), [(-1, iter(range(network.entities)))]
    while pending:
        if (entity := next((x for x in pending[-1][1] if x not in seen), None)) is None:
            order.append(pending.pop()[0])
        else:
            seen.add(entity)
            pending.append((entity, iter(before[entity])))
    return order[:-1]


def _longest_paths(
    arcs: Arcs,
    order: Sequence[int],
    times: list[int],
    fit: Callable[[int, int], tuple[int, int]] | None = None,
) -> Paths:
    """Bellman and Ford's, for a few rounds: every time is a bound, settled or not."""
    parents = [-1] * len(times)
    for _ in range(_ROUNDS):
        earlier = times.copy()
        for node in order:
            old = times[node]
            for other, gap in arcs[node]:
                if times[other] > -FAR and times[other] + gap > times[node]:
                    times[node], parents[node] = min(times[other] + gap, FAR // 2), other
            if fit and times[node] > old and not node % 2:
                times[node], end = fit(node // 2, times[node])
                if end > times[node + 1]:
                    times[node + 1], parents[node + 1] = end, node
        if times == earlier:
            break
    return Paths(times, parents)
