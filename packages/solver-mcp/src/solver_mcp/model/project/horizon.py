"""A time by which some best schedule has ended.

Once all releases and closed times are past, and no cost falls any more with a delay, an idle time
longer than every gap plus a period can be cut by that period at no loss. So in some best schedule,
each entity starts within such a time of an earlier one's end.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from solver_mcp.levels import Level
from solver_mcp.model.formulas import Fact, Formula, Lookup, Reading, Who, leaves_of, reads_time
from solver_mcp.model.order import Opaque, PairCosts, StopCosts, formulas_of
from solver_mcp.model.project import ProjectPenalty
from solver_mcp.model.project.calendars import FAR
from solver_mcp.model.project.network import LONGEST, Network
from solver_mcp.model.regularity import never_falls
from solver_mcp.model.terms import Model

_DOUBT = 1e-9


class Horizon(NamedTuple):
    last: int
    """In ticks."""
    guessed: list[ProjectPenalty]
    """The terms that may gain from a later time still."""
    is_regular: bool
    """Whether no formula gains from any delay."""


def horizon_of(model: Model) -> Horizon:
    network = model.derived(Network)
    allowed, tick, longest = network.allowed, float(network.tick), network.longest()
    closings = (y for each in network.project.calendars for _, y in each.closed[-1:])
    settled = max(
        network.release[allowed].max(initial=network.first), max(closings, default=-FAR) / tick
    )
    gaps = [network.arcs["gap"], *network.gaps, *(x.changeovers for x in network.resources)]
    gap = max(each.max(initial=0) for each in gaps if each is not None)
    irregular, guessed = [x for x in network.costs if not _is_regular(x)], []
    spans = (longest * allowed).max(axis=1).astype(float)
    if network.pauses.any():  # one that has begun may have to wait out every closed time
        longest = longest + network.pauses * max(0, math.ceil(settled) - network.first)
    for penalty in irregular:
        with np.errstate(all="ignore"):
            since, apart = _thresholds(penalty, network, longest * tick)
        if not since + apart < math.inf:
            guessed.append(penalty)
            since, apart = _largest_number(penalty), 0
        settled, gap = max(settled, since / tick), max(gap, apart / tick)
    last = math.ceil(min(LONGEST, settled + spans.sum() + len(spans) * (gap + network.period())))
    deadlines = np.minimum(network.latest_end, network.latest_start + longest)
    due = int(
        np.where(network.is_fixed[:, None], network.release + longest, deadlines)[allowed].max(
            initial=network.first
        )
    )
    if due < LONGEST and (guessed or due < last):
        last, guessed = due, []
    if last >= (reach := min(LONGEST, network.calendars_reach())):
        last, guessed = reach, list(network.project.penalties)
    return Horizon(last, guessed, not irregular)


def is_faithful(model: Model, level: Level) -> bool:
    """Whether what holds of the network within its horizon, down to this level, holds of the spec.

    A hard term that is left out only admits more, so it spoils no bound and no refutation.
    """
    network, ranks = model.derived(Network), list(Level)
    opaque = (x for x in network.project.penalties if isinstance(x.term, Opaque))
    doubts = [*model.derived(horizon_of).guessed, *(x for x in opaque if x.level is not Level.HARD)]
    return network.is_exact and all(ranks.index(x.level) > ranks.index(level) for x in doubts)


def _is_regular(penalty: ProjectPenalty) -> bool:
    if isinstance(penalty.term, StopCosts | PairCosts):
        return never_falls(penalty.term.amount)
    return not any(map(reads_time, formulas_of(penalty.term)))


def _largest_number(penalty: ProjectPenalty) -> float:
    leaves = (leaf for formula in formulas_of(penalty.term) for leaf in leaves_of(formula))
    tables = [leaf.numbers for leaf in leaves if isinstance(leaf, Lookup)]
    return max((float(x.max(initial=0, where=np.isfinite(x))) for x in tables), default=0)


def _thresholds(penalty: ProjectPenalty, network: Network, lengths: Any) -> tuple[float, float]:
    """The time, and the distance between two entities, past which the term does not fall."""
    term, entity, value = penalty.term, *np.nonzero(network.allowed)
    if isinstance(term, StopCosts):
        nodes = {Who.A: entity, Who.A_VALUE: network.entities + value}
        shortest = network.duration[entity, value] * float(network.tick)
        ray = _ray(term.amount, nodes, _moving({Who.A: 1}, shortest, lengths[entity, value]))
        return ray.rises_from(), 0
    if not isinstance(term, PairCosts):
        return math.inf, 0
    nodes, longest = {Who.A: term.first, Who.B: term.second}, lengths[entity, value].max(initial=0)
    together = _ray(term.amount, nodes, lambda _: _Ray(1, -np.inf, np.inf))
    if not np.all((together.slope == 0) & (together.since == -np.inf)):
        return math.inf, 0
    ways = (_moving({Who.A: x, Who.B: 1 - x}, 0, longest) for x in (0, 1))
    return -math.inf, max(0, *(_ray(term.amount, nodes, way).rises_from() for way in ways))


class _Ray(NamedTuple):
    """From `since` on, a delay adds `slope` times itself to a result that is `slope` times the
    time, plus from `low` to `high`. A slope of NaN is unknown. Each may be an array."""

    slope: Any
    low: Any
    high: Any
    since: Any = -np.inf

    def __neg__(self) -> "_Ray":
        return _Ray(-self.slope, -self.high, -self.low, self.since)

    def rises_from(self) -> float:
        since = np.where(self.slope >= 0, self.since, np.inf)
        return float(np.where(np.isnan(since), np.inf, since).max(initial=-np.inf))

    def plus(self, other: "_Ray") -> "_Ray":
        sums = (x + y for x, y in zip(self[:3], other[:3], strict=True))
        return _Ray(*sums, np.maximum(self.since, other.since))  # type: ignore[call-arg]

    def is_positive(self) -> "_Ray":
        """As a truth. A tie may go either way."""
        crossing = -np.where(self.slope > 0, self.low, self.high) / self.slope + 1
        flat = self.slope == 0
        low = np.where(flat, self.low > _DOUBT, self.slope > 0) * 1.0
        high = np.where(flat, self.high > -_DOUBT, self.slope > 0) * 1.0
        since = np.maximum(self.since, np.where(flat, -np.inf, crossing))
        return _Ray(0 * self.slope, low, high, since)

    def chooses(self, then: "_Ray", otherwise: "_Ray") -> "_Ray":
        either = _Ray(
            np.where(then.slope == otherwise.slope, then.slope, np.nan),
            np.minimum(then.low, otherwise.low),
            np.maximum(then.high, otherwise.high),
            np.maximum(then.since, otherwise.since),
        )
        parts = zip(then, otherwise, either, strict=True)
        ray = _Ray(*(np.where(self.low > 0, x, np.where(self.high < 1, y, z)) for x, y, z in parts))
        return ray._replace(slope=ray.slope + self.slope, since=np.maximum(ray.since, self.since))

    def times(self, other: "_Ray") -> "_Ray":
        ends = [np.where((x == 0) | (y == 0), 0, x * y) for x in self[1:3] for y in other[1:3]]
        slope = np.where((self.slope == 0) & (other.slope == 0), 0, np.nan)
        for one, factor in ((self, other), (other, self)):
            is_number = (factor.slope == 0) & (factor.low == factor.high)
            slope = np.where(is_number, one.slope * factor.low, slope)
        ends = np.broadcast_arrays(*ends)  # type: ignore[assignment]
        return _Ray(slope, np.min(ends, 0), np.max(ends, 0), np.maximum(self.since, other.since))


def _moving(slopes: Mapping[Who, int], shortest: Any, longest: Any) -> Callable[[Reading], _Ray]:
    def ray(reading: Reading) -> _Ray:
        span = (shortest, longest) if reading.fact is Fact.END else (0, 0)
        return _Ray(np.float64(slopes[reading.who]), *span)

    return ray


def _ray(formula: Formula, nodes: Mapping[Who, Any], read: Callable[[Reading], _Ray]) -> _Ray:
    flat = np.float64(0)
    if isinstance(formula, Reading):
        return read(formula)
    if isinstance(formula, Lookup):
        if formula.classes.keys() <= nodes.keys():
            return _Ray(flat, formula.at(nodes), formula.at(nodes))
        numbers, sound = formula.numbers, np.isfinite(formula.numbers)
        return _Ray(
            flat, numbers.min(initial=FAR, where=sound), numbers.max(initial=-FAR, where=sound)
        )
    one, *others = parts = [_ray(operand, nodes, read) for operand in formula.operands]
    other, true, false = parts[-1], _Ray(flat, 1, 1), _Ray(flat, 0, 0)
    match formula.symbol:
        case "+":
            return one.plus(other)
        case "-":
            return one.plus(-other)
        case "!":
            return true.plus(-one)
        case "*":
            return one.times(other)
        case "/" if isinstance(formula.operands[1], Lookup) and np.all(other.low == other.high):
            return one.times(_Ray(flat, 1 / other.low, 1 / other.low))
        case "if":
            return one.chooses(*others)
        case "<" | "<=":
            return other.plus(-one).is_positive()
        case "==":
            at_least, at_most = one.plus(-other).is_positive(), other.plus(-one).is_positive()
            return at_least.chooses(at_most, false).chooses(true._replace(low=0), false)
        case "max" | "abs":
            other = -one if formula.symbol == "abs" else other
            return one.plus(-other).is_positive().chooses(one, other)
        case "min":
            return one.plus(-other).is_positive().chooses(other, one)
    slope = np.where((one.slope == 0) & (other.slope == 0), 0, np.nan)
    return _Ray(slope, -np.inf, np.inf, np.maximum(one.since, other.since))
