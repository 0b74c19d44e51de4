"""Deadlines that are missed however the lists are arranged: by one entity, or by one of two."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver_mcp.model.deadlines import END, LIST_END, START, Deadlines, deadlines_of
from solver_mcp.model.formulas import MAX_CELLS, Floats, Lookup
from solver_mcp.model.grids import Grid, is_by_leg, is_by_placement
from solver_mcp.model.order import StopCosts, Timing
from solver_mcp.model.paths import soonest

Mask = NDArray[np.bool_]

_MARGIN = 1e-6
"""Floats are trusted no nearer than this."""
_PAIRS_TRIED = 5
_EVENTS = {START: "{0} starts", END: "{0} ends", LIST_END: "a list with {0} ends"}


class Lateness(NamedTuple):
    reason: str
    """With a numbered field for each of the entities."""
    entities: list[int]
    by: float = 0


def lateness_of(
    term: StopCosts, timing: Timing, grid: Grid, needed: Mask, allowed: Mask
) -> Lateness | None:
    travel, duration, earliest = timing.travel, timing.duration, timing.earliest
    if not (is_by_leg(travel) and is_by_placement(duration) and is_by_placement(earliest)):
        return None
    limits = deadlines_of(term.amount, grid)
    if not limits or len(grid.examples(travel)) * grid.entities**2 > MAX_CELLS:
        return None
    day = _Day(timing, travel, grid.by_placement(duration), grid.by_placement(earliest), limits)
    # Only what the direct legs show to be late is worth the search for detours.
    if day.alone(needed, allowed) or day.rivals(needed, allowed):
        day.allow_detours()
        # Between two stops, the way by the depot may be the quickest.
        in_a_pair = None if timing.reloading else day.in_a_pair(needed, allowed)
        return day.alone(needed, allowed) or in_a_pair
    return None


class _Day:
    """Tables are by entity and value."""

    def __init__(
        self, timing: Timing, travel: Lookup, durations: Floats, opens: Floats, limits: Deadlines
    ) -> None:
        self._grid = grid = Grid(*durations.shape)
        self._travel, self._durations, self._opens, self._limits = travel, durations, opens, limits
        self._starts = np.maximum(opens, grid.by_value(timing.start) + grid.outward(travel))
        self._way_back = grid.homeward(travel) * timing.closed

    def allow_detours(self) -> None:
        """One may be quicker than the direct leg."""
        grid, travel = self._grid, self._travel
        legs = np.min([grid.between(travel, value) for value in grid.examples(travel)], axis=0)
        np.fill_diagonal(legs, np.inf)
        stay, opens = self._durations.min(axis=1), self._opens.min(axis=1)
        start, back = self._starts.min(axis=1), self._way_back.min(axis=1)
        while True:
            via = np.maximum(opens, ((start + stay)[:, None] + legs).min(axis=0))
            back_via = (legs + stay + back).min(axis=1)
            if (via >= start).all() and (back_via >= back).all():
                break
            start, back = np.minimum(start, via), np.minimum(back, back_via)
        self._starts = np.maximum(self._opens, np.minimum(self._starts, via[:, None]))
        self._way_back = np.minimum(self._way_back, back_via[:, None])

    def alone(self, needed: Mask, allowed: Mask) -> Lateness | None:
        """The entity that is latest even so."""
        delays = np.where(allowed, self._starts - self._latest_starts(), np.inf)
        entity = int(np.where(needed, delays.min(axis=1), -np.inf).argmax())
        at = entity, int(delays[entity].argmin())
        if not needed[entity] or delays[at] <= _MARGIN:
            return None
        if delays[at] == np.inf:
            return Lateness("{0} breaks it on every value", [entity])
        times = {event: self._starts[at] + after[at] for event, after in self._lags().items()}
        event = max(times, key=lambda each: times[each] - self._limits[each][at])
        limit, by = round(self._limits[event][at], 6), round(delays[at], 6)
        reason = f"at best, {_EVENTS[event]} at {times[event]:.10g}, and the limit is {limit:.10g}"
        return Lateness(f"{reason} ({by:.10g} late)" if by else reason, [entity], delays[at])

    def rivals(self, needed: Mask, allowed: Mask) -> list[tuple[int, int, int]]:
        """Two entities and their one value, where by the direct leg either makes the other late."""
        bound, found = needed & (allowed.sum(axis=1) == 1), []
        for value in np.flatnonzero(allowed[bound].sum(axis=0) > 1).tolist():
            own = np.flatnonzero(bound & allowed[:, value])
            ends = (self._starts + self._durations)[own, value]
            arrivals = ends[:, None] + self._grid.between(self._travel, value)[np.ix_(own, own)]
            delays = arrivals - self._latest_starts()[own, value]
            least = np.triu(np.minimum(delays, delays.T), 1)
            pairs = np.argwhere(least > _MARGIN)
            worst = pairs[np.argsort(-least[tuple(pairs.T)])[:_PAIRS_TRIED]]
            found += [(one, other, value) for one, other in own[worst].tolist()]
        return found[:_PAIRS_TRIED]

    def in_a_pair(self, needed: Mask, allowed: Mask) -> Lateness | None:
        for one, other, value in self.rivals(needed, allowed):
            legs, stays = self._grid.between(self._travel, value), self._durations[:, value]
            ends, latest = self._starts[:, value] + stays, self._latest_starts()[:, value]
            delays = [
                ends[x] + soonest(legs[x], legs, stays, allowed[:, value])[y] - latest[y]
                for x, y in ((one, other), (other, one))
            ]
            if min(delays) > _MARGIN:
                first, second = (f"{round(each, 6):.10g}" for each in delays)
                reason = (
                    f"{{1}} is at least {first} late after {{0}}, and {{0}} {second} after {{1}}"
                )
                return Lateness(reason, [one, other], min(delays))
        return None

    def _lags(self) -> Deadlines:
        """How long after the start each event is, at least."""
        lasts = self._durations
        return {START: np.zeros(self._grid), END: lasts, LIST_END: lasts + self._way_back}

    def _latest_starts(self) -> Floats:
        latest = [self._limits[event] - after for event, after in self._lags().items()]
        return np.asarray(np.min(latest, axis=0))
