"""Proofs that a SCHEDULE's hard rules cannot be met, found without a search."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from solver_mcp.expr.values import simplest, text_of
from solver_mcp.levels import Level
from solver_mcp.model import Model
from solver_mcp.model.deadlines import deadlines_of
from solver_mcp.model.order import StopCosts
from solver_mcp.model.project import Closures, Usage
from solver_mcp.model.project.calendars import FAR
from solver_mcp.model.project.network import Shared
from solver_mcp.model.project.windows import Windows
from solver_mcp.primitives.activities import Activities
from solver_mcp.primitives.activities.limits import Starts

_NAMED = 8


class Proof(NamedTuple):
    rule: str
    """The one that it comes down to. The others of the model may have a part."""
    reason: str
    entities: list[int]


def find_proof(model: Model, activities: Activities) -> Proof | None:
    windows = model.derived(Windows)
    if not windows.network.is_exact or model.error(Level.HARD):
        return None
    return next(_Prover(windows, activities).proofs(), None)


class _Prover:
    def __init__(self, windows: Windows, activities: Activities) -> None:
        self._windows, self._network, self._activities = windows, windows.network, activities
        self._names = [f'"{entity["id"]}"' for entity in activities.data.entities]

    def proofs(self) -> Iterator[Proof]:
        """Each kind supposes that those before it have found nothing."""
        resources = [each for each in self._network.resources if each.is_hard]
        yield from filter(None, map(self._too_large, resources))
        yield from self._cycles()
        yield from self._without_open_time()
        if self._network.deadlines:
            yield from self._too_late()
            yield from filter(None, map(self._overloaded, resources))

    def _too_large(self, shared: Shared) -> Proof | None:
        least, capacity = (
            self._windows.least_of(shared, shared.resource.demand),
            shared.resource.capacity,
        )
        if least[entity := int(least.argmax())] <= capacity:
            return None
        needs, has = (self._amount(shared, x) for x in (least[entity], capacity))
        reason = f'{self._names[entity]} needs {needs} of "{shared.resource.name}", which has {has}'
        return Proof(shared.penalty.rule, reason, [entity])

    def _cycles(self) -> Iterator[Proof]:
        if cycle := self._windows.cycle():
            arcs, pairs = self._network.arcs, list(pairwise([*cycle, cycle[0]]))
            own = [
                x
                for a, b in pairs
                for x in np.flatnonzero((arcs["source"] == a) & (arcs["target"] == b))
            ]
            names = [self._names[entity] for entity in cycle]
            reason = f"it asks for a cycle, {' before '.join([*names, names[0]])}"
            if loose := [x for x in own if not arcs["is_lag"][x]]:
                reason = f"the gaps and durations of {_listed(names)} add up to more than it allows"
            yield Proof(self._network.arc_rules[(loose or own)[0]], reason, cycle)

    def _without_open_time(self) -> Iterator[Proof]:
        windows, network = self._windows, self._network
        closures = [x.rule for x in network.project.penalties if isinstance(x.term, Closures)]
        closings = (y for each in network.project.calendars for _, y in each.closed)
        settled = max(network.release.max(), max(closings, default=0) / network.tick)
        if settled + network.period() > min(
            windows.horizon.last + network.period(), network.calendars_reach()
        ):
            return
        for entity in np.flatnonzero(windows.needed).tolist() if network.project.calendars else ():
            if windows.first_fit(entity, -FAR)[0] > settled + network.period():
                name, length = self._names[entity], self._length(windows.shortest[entity])
                if network.pauses[entity, network.allowed[entity]].any():
                    reason = f"no start for {name} is both open and a multiple of step"
                    yield Proof(Starts.name, reason, [entity])
                else:
                    reason = f"{name} takes {length} and cannot pause, and no open time holds that"
                    yield Proof(closures[0], reason, [entity])

    def _too_late(self) -> Iterator[Proof]:
        network, heads = self._network, self._windows.heads
        limits = np.dstack([network.latest_start, network.latest_end])
        limits = np.where(network.allowed[:, :, None], limits, -FAR).max(axis=1).ravel()
        late = np.flatnonzero((heads.times > limits) & np.repeat(self._windows.needed, 2)).tolist()
        for node in sorted(late, key=lambda each: limits[each] - heads.times[each])[:1]:
            entity, *earlier = heads.chain(node)
            after = (
                f", after {_listed([self._names[x] for x in earlier[::-1]])}," if earlier else ""
            )
            verb, limit = ("start", "end")[node % 2], self._moment(limits[node])
            name, time = self._names[entity], self._moment(heads.times[node])
            reason = f"{name}{after} cannot {verb} before {time}, and must by {limit}"
            if limits[node] <= -FAR:
                reason = f"{self._names[entity]} breaks it at any time"
            yield Proof(self._deadline_of(entity), reason, [entity, *earlier])

    def _overloaded(self, shared: Shared) -> Proof | None:
        windows, resource = self._windows, shared.resource
        if not (found := windows.overload(shared)):
            return None
        names = _listed([self._names[entity] for entity in found.entities])
        needed, room = (
            self._length(Fraction(x, resource.capacity)) for x in (found.work, found.room)
        )
        is_whole = (resource.demand == resource.capacity).all()
        full = "" if is_whole else f" at its max of {self._amount(shared, resource.capacity)}"
        reason = (
            f'{names} need "{resource.name}" for {needed}{full}, and it has {room} from '
            f"{self._moment(found.begins)} to a deadline at {self._moment(found.ends)}"
        )
        chains = (
            windows.heads.chain(2 * x) + windows.limits.chain(2 * x + 1) for x in found.entities
        )
        return Proof(shared.penalty.rule, reason, sorted(set().union(*chains)))

    def _deadline_of(self, entity: int) -> str:
        def limit(term: object) -> float:
            assert isinstance(term, StopCosts)
            limits = (deadlines_of(term.amount, self._network.grid) or {}).values()
            return min(float(each[entity].max()) for each in limits)

        return min(self._network.deadlines, key=lambda penalty: limit(penalty.term)).rule

    def _amount(self, shared: Shared, steps: int) -> str:
        assert isinstance(shared.penalty.term, Usage)
        return text_of(simplest(int(steps) * shared.penalty.term.unit))

    def _moment(self, ticks: int) -> str:
        return self._activities.spell(self._network.time(ticks))

    def _length(self, ticks: int | Fraction) -> str:
        length = Fraction(ticks if isinstance(ticks, Fraction) else int(ticks)) * self._network.tick
        number, epoch = text_of(simplest(round(length, 3))), self._activities.epoch
        return f"{number} {epoch.unit_name}{'s' * (length != 1)}" if epoch else number


def _listed(names: Sequence[str]) -> str:
    *others, last = [*names[:_NAMED], f"{len(names) - _NAMED} more"] if names[_NAMED:] else names
    return f"{', '.join(others)} and {last}" if others else last
