"""The variables that formulas read, and a formula's result for a stop, a pair or a leg."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from ortools.sat.python.cp_model import CpModel

from solver_mcp.engines.cpsat.order.arithmetic import (
    NOTHING,
    TRUE,
    Arithmetic,
    Quantity,
    Unencodable,
    fixed,
    hull,
    total,
    truth,
)
from solver_mcp.engines.cpsat.order.calculator import Calculator, Table
from solver_mcp.engines.cpsat.order.circuits import Circuits, Leg
from solver_mcp.engines.cpsat.order.membership import Membership, Options
from solver_mcp.engines.cpsat.order.needs import needs_of
from solver_mcp.engines.cpsat.order.trips import Trips
from solver_mcp.engines.cpsat.variables import Variables
from solver_mcp.model import Integers
from solver_mcp.model.formulas import ZERO, Fact, Formula, Lookup, Reading, Who
from solver_mcp.model.order import Meetings, Order, Timing, Waits


@dataclass(frozen=True)
class Binding:
    """Whom a formula is about."""

    a: int | None
    a_owners: Options
    b: int | None = None
    b_owners: Options = field(default_factory=dict)
    count: Quantity = NOTHING
    total: Quantity = NOTHING
    departure: Quantity | None = None
    """Of a leg that may begin after a pause."""


class OrderVariables:
    def __init__(self, variables: Variables, order: Order, timing: Timing) -> None:
        self.assignment, self.timing, self.needs = variables, timing, needs_of(order)
        self.waits = [x.term for x in order.penalties if isinstance(x.term, Waits)]
        self.arithmetic, self._calculator = Arithmetic(variables.cp), Calculator()
        self.members = members = Membership(variables, self.arithmetic, order.values)
        self.circuits = (
            Circuits(variables, self.arithmetic, members) if self.needs.circuits else None
        )
        self.trips = None
        if self.circuits and timing.reloading:
            self.trips = Trips(self.arithmetic, members, self.circuits)
        self.meetings = [x.term for x in order.penalties if isinstance(x.term, Meetings)]
        self.starts: dict[int, Quantity] = {}
        self.ends: dict[int, Quantity] = {}
        """Both by node, and empty where no rule reads the time."""
        if self.needs.time:
            self.horizon = horizon = self._horizon()
            if horizon.error and (timing.latest_start or timing.breaks):
                raise Unencodable("its times would have to be rounded")
            self.starts = {x: self.arithmetic.within(horizon) for x in members.placeable}
            self.starts |= {x: self._departure(x) for x in members.lists}
            self.ends = {x: self.arithmetic.within(horizon) for x in self.starts}

    def _departure(self, owner: int) -> Quantity:
        """Any within its bounds, which admits the true one."""
        start = self.compute(self.timing.start, self.whole(owner))
        if not self.timing.latest_start:
            return start
        latest = self.compute(self.timing.latest_start, self.whole(owner))
        return self.arithmetic.within(hull((start, latest)).over(self.horizon.denominator))

    def stop(self, entity: int, owner: int | None = None) -> Binding:
        return Binding(entity, self.members.owners[entity] if owner is None else {owner: TRUE})

    def pair(self, first: int, second: int) -> Binding:
        return Binding(first, self.members.owners[first], second, self.members.owners[second])

    def leg(self, leg: Leg) -> Binding:
        return Binding(leg.origin, leg.owners, leg.target, leg.owners)

    def whole(self, owner: int, count: Quantity = NOTHING, total: Quantity = NOTHING) -> Binding:
        return Binding(None, {owner: TRUE}, count=count, total=total)

    def travelled(self) -> Sequence[Leg]:
        assert self.circuits
        entities, closed = self.members.entities, self.timing.closed
        return [
            leg for leg in (self.trips or self.circuits).legs if closed or leg.target < entities
        ]

    def extent(self, lookup: Lookup) -> Quantity:
        return self._calculator.table(lookup).extent

    def compute(self, formula: Formula, binding: Binding) -> Quantity:
        self.assignment.keep_time()
        return self._calculator.compute(formula, self.arithmetic, partial(self._leaf, binding))

    def _leaf(self, binding: Binding, leaf: Lookup | Reading) -> Quantity:
        if leaf is ZERO:
            return NOTHING
        if isinstance(leaf, Lookup):
            axes = [
                self._classes(own, self._options(x, binding)) for x, own in leaf.classes.items()
            ]
            return self._cell(self._calculator.table(leaf), axes, ())
        if leaf.fact in (Fact.COUNT, Fact.TOTAL):
            return binding.count if leaf.fact is Fact.COUNT else binding.total
        if binding.departure and leaf.who is Who.A:
            is_owner = binding.a not in range(self.members.entities)
            if leaf.fact is Fact.END or (leaf.fact is Fact.START and is_owner):
                return binding.departure
        options = self._options(leaf.who, binding).items()
        return self.arithmetic.one_of([(test, self._fact(leaf, node)) for node, test in options])

    def _options(self, who: Who, binding: Binding) -> Options:
        if who in (Who.A_VALUE, Who.B_VALUE):
            return binding.a_owners if who is Who.A_VALUE else binding.b_owners
        node = binding.a if who in (Who.A, Who.A_PREVIOUS, Who.A_NEXT) else binding.b
        assert node is not None
        if who in (Who.A, Who.B):
            return {node: TRUE}
        if node >= self.members.entities:
            return {self.members.nobody: TRUE}
        assert self.circuits
        return self.circuits.neighbours(node, ahead=who in (Who.A_NEXT, Who.B_NEXT))

    def _fact(self, reading: Reading, node: int) -> Quantity:
        """A null is never read, and so may be anything."""
        if reading.fact is Fact.INDEX:
            assert self.circuits
            return self.circuits.indices[node] if node < self.members.entities else NOTHING
        if reading.fact is Fact.TRIP:
            assert self.trips
            return self.trips.numbers.get(node, NOTHING)
        at_start = reading.fact is Fact.START
        if node >= self.members.entities and reading.who in (Who.A, Who.B):
            at_start = reading.who is Who.A  # an owner as the end of a leg takes no time
        return (self.starts if at_start else self.ends).get(node, NOTHING)

    def _classes(self, classes: Integers, options: Options) -> Options:
        tests = defaultdict(list)
        for node, test in options.items():
            tests[int(classes[node])].append(test)
        if len(tests) == 1:
            return dict.fromkeys(tests, TRUE)
        return {place: truth(total(own).steps) for place, own in tests.items()}

    def _cell(self, table: Table, axes: Sequence[Options], at: tuple[int, ...]) -> Quantity:
        if len(at) == len(axes):
            return fixed(int(table.steps[at]), table.denominator, table.error)
        options = axes[len(at)].items()
        return self.arithmetic.one_of([(x, self._cell(table, axes, (*at, y))) for y, x in options])

    def _horizon(self) -> Quantity:
        """The range, fineness and error of all times: those of the longest chain of stops."""
        timing, scratch = self.timing, Arithmetic(CpModel())
        time = beginning = self.extent(timing.start)
        gaps = [self.extent(waits.gap) for waits in self.waits]
        moments = [*(gap.ends for gap in timing.gaps), *(pause.opens for pause in timing.breaks)]
        moments += filter(
            None, [timing.latest_start, timing.reloading and timing.reloading.release]
        )
        time = hull((time, *map(self.extent, moments)))
        rests = total(hull((self.extent(pause.duration), NOTHING)) for pause in timing.breaks)

        def leaves(leaf: Lookup | Reading) -> Quantity:
            if isinstance(leaf, Lookup):
                return scratch.within(self.extent(leaf))
            places = Quantity(0, 0, self.members.entities)
            return scratch.within(
                places if leaf.fact in (Fact.INDEX, Fact.TRIP) else hull((time, NOTHING))
            )

        def extent(formula: Formula) -> Quantity:
            return self._calculator.compute(formula, scratch, leaves)

        for _ in range(len(self.members.placeable) + 1):
            self.assignment.keep_time()
            arrival = time + hull((extent(timing.travel), *gaps)) + rests
            if timing.reloading:
                arrival += extent(timing.travel) + extent(timing.reloading.duration)
            time = hull((time, arrival, extent(timing.earliest)))
            time = hull((time, time + extent(timing.duration)))
        return replace(time, low=beginning.over(time.denominator).low)
