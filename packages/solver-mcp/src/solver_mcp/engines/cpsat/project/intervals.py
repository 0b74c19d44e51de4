"""Each entity's start, length and end, within its calendar and its deadlines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ortools.sat.python.cp_model import Domain, IntervalVar, LinearExpr

from solver_mcp.engines.cpsat.order.arithmetic import Arithmetic, Quantity
from solver_mcp.engines.cpsat.order.calculator import Calculator
from solver_mcp.engines.cpsat.order.membership import Membership
from solver_mcp.engines.cpsat.order.variables import OrderVariables
from solver_mcp.engines.cpsat.variables import Variables
from solver_mcp.model.project.network import Network


class Task(NamedTuple):
    """In ticks, but for `steps`."""

    steps: Any
    start: Any
    length: Any
    end: Any
    lengths: dict[int, list[int]]
    """Those that it may have, by value."""


class Intervals(OrderVariables):
    """Formulas read its `starts` and `ends` as they read those of a SEQUENCE."""

    def __init__(self, variables: Variables, network: Network, last: int) -> None:
        self.assignment, self.network, self.cp = variables, network, variables.cp
        self.arithmetic, self._calculator = Arithmetic(variables.cp), Calculator()
        self.members = Membership(variables, self.arithmetic, network.values)
        self.circuits, self.starts, self.ends = None, {}, {}
        self._last, self._open_times = last, network.open_times(last)
        self._domains: dict[tuple[int, ...], dict[int, Domain]] = {}
        self._intervals: dict[tuple[int, ...], IntervalVar] = {}
        self.tasks = {entity: self._task(entity) for entity in self.members.placeable}

    def on_any(self, entity: int, values: Sequence[int]) -> Any:
        """A literal, or True."""
        if len(values) == len(self.members.owners[entity]):
            return self.arithmetic.literal(self.members.placed[entity])
        return self.assignment.any_of(self.assignment.literals(entity, values))

    def interval(self, entity: int, values: Sequence[int]) -> IntervalVar:
        """Present while the entity is on one of these values."""
        if (key := (entity, *values)) not in self._intervals:
            task, cp, present = self.tasks[entity], self.cp, self.on_any(entity, values)
            lengths = {length for value in values for length in task.lengths[value]}
            if len(lengths) == 1:
                made = cp.new_optional_fixed_size_interval_var(
                    task.start, min(lengths), present, ""
                )
            else:
                made = cp.new_optional_interval_var(task.start, task.length, task.end, present, "")
            self._intervals[key] = made
        return self._intervals[key]

    def _task(self, entity: int) -> Task:
        self.assignment.keep_time()
        network, cp = self.network, self.cp
        is_fixed = network.is_fixed[entity]
        step = 1 if is_fixed else network.step
        kinds = defaultdict(list)
        for value in (owner - network.entities for owner in self.members.owners[entity]):
            tables = network.release, network.duration, network.calendar, network.pauses
            limits = network.latest_start, network.latest_end
            kind = [int(table[entity, value]) for table in (*tables, *limits)]
            kind[4] = min(kind[4], kind[0]) if is_fixed else kind[4]
            kinds[step, *kind].append(value)
        variants = [
            x for kind, values in kinds.items() for x in self._variants(entity, kind, values)
        ]
        whole = Domain.from_values([] if variants else [network.first // step])
        for _, _, domain in variants:
            whole = whole.union_with(domain)
        steps = cp.new_int_var_from_domain(whole, "")
        for literal, _, domain in variants:
            if domain.size() < whole.size():
                cp.add_linear_expression_in_domain(steps, domain).only_enforce_if(literal)
        start, lengths = steps * step, sorted({length for _, length, _ in variants}) or [0]
        first, last = whole.min() * step, whole.max() * step
        length: Any = lengths[0]
        end = start + length
        if len(lengths) > 1:
            length = cp.new_int_var_from_domain(Domain.from_values(lengths), "")
            extras = [each - lengths[0] for _, each, _ in variants]
            cp.add(length == lengths[0] + LinearExpr.weighted_sum([x[0] for x in variants], extras))
            end = cp.new_int_var(first + lengths[0], last + lengths[-1], "")
            cp.add(end == start + length)
        self.starts[entity] = self._as_time(start, first, last)
        self.ends[entity] = self._as_time(end, first + lengths[0], last + lengths[-1])
        by_value = {x: list(self._starts(kind)) for kind, values in kinds.items() for x in values}
        return Task(steps, start, length, end, by_value)

    def _variants(
        self, entity: int, kind: tuple[int, ...], values: list[int]
    ) -> Iterator[tuple[Any, int, Domain]]:
        """For each length that it may have on these values: whether it has, and its starts then."""
        domains, chosen = self._starts(kind), self.on_any(entity, values)
        literals = [chosen] if len(domains) == 1 else [self.cp.new_bool_var("") for _ in domains]
        if len(domains) != 1:
            self.cp.add_exactly_one(*literals, False if chosen is True else ~chosen)
        yield from zip(literals, domains, domains.values(), strict=True)

    def _starts(self, kind: tuple[int, ...]) -> dict[int, Domain]:
        """By length, in steps."""
        if kind not in self._domains:
            step, first, work, calendar, pauses, latest_start, latest_end = kind
            latest_end = min(latest_end, self._last)
            last = min(latest_start, latest_end - work)
            ranges = {work: [[first, last]]}
            if calendar >= 0:
                ranges = self._open_times[calendar].starts(work, first, last, pauses=bool(pauses))
            self._domains[kind] = domains = {}
            for length, own in ranges.items():
                steps = ([-(-x // step), min(y, latest_end - length) // step] for x, y in own)
                if kept := [each for each in steps if each[0] <= each[1]]:
                    domains[length] = Domain.from_intervals(kept)
        return self._domains[kind]

    def _as_time(self, ticks: Any, low: int, high: int) -> Quantity:
        tick = self.network.tick
        time = Quantity(low if low == high else ticks, low, high, tick.denominator)
        return time if tick.numerator == 1 else time.times(tick.numerator)
