"""Rules on what entities use while they are under way."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, pairwise, product
from operator import itemgetter
from typing import Any, ClassVar, NamedTuple

from solver_mcp.expr import Bindings, Element, Expression, Kind, Known, Scope, Stop
from solver_mcp.expr.values import Number, text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import as_timetable, timed
from solver_mcp.primitives.base import Load, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text
from solver_mcp.primitives.groups import GroupBy, GroupKey, compile_keys, name_of

_Timed = tuple[Stop, Element]


class Use(NamedTuple):
    """What one placement takes of which groups."""

    groups: tuple[GroupKey, ...]
    demand: Number
    capacity: Number


class Period(NamedTuple):
    """A time in which the same entities are under way."""

    start: Number
    end: Number
    load: Number
    running: list[_Timed]


class ResourceRule(Rule):
    needs_schedule = excuses_pins = True
    keys: Sequence[Expression] = ()
    demand: Expression | None = None
    capacity: Expression | None = None
    changeover: Expression | None = None

    def __init__(self, fields: CommonFields, site: Site) -> None:
        super().__init__(fields, site)
        self._uses: dict[tuple[str, str], Use | None] = {}

    def use(self, placement: Bindings) -> Use | None:
        if not self.selects(placement):
            return None
        demand = self.demand.number_or_null(placement) if self.demand else 1
        groups = tuple(product(*(_alternatives(key.key(placement)) for key in self.keys)))
        if not demand or not groups:
            return None
        capacity = self.capacity.number(placement) if self.capacity else 1
        for expression, number in ((self.demand, demand), (self.capacity, capacity)):
            if expression and number < 0:
                problem = f"it cannot be negative, and is {text_of(number)}"
                raise expression.failure(problem, placement, "Correct the data.")
        return Use(groups, demand, capacity)

    def name_of(self, group: GroupKey) -> str:
        return name_of(group) or self.id

    def one_capacity(self, group: GroupKey, capacities: set[Number]) -> Number:
        if len(capacities) > 1:
            both = " and ".join(map(text_of, sorted(capacities)[:2]))
            problem = f"has no one max for group {self.name_of(group)}: its members give {both}"
            raise self.refusal("ambiguous_bound", problem, "Let max read only what groupBy reads.")
        return min(capacities)

    def members(
        self, placements: Sequence[Placement]
    ) -> Iterator[tuple[GroupKey, Number, list[tuple[_Timed, Number]]]]:
        """Each group's key, capacity, and members with their demands."""
        found = defaultdict(list)
        for stop, value in timed(placements):
            if stop.end > stop.start:
                if (key := (stop["id"], value["id"])) not in self._uses:
                    self._uses[key] = self.use((stop, value))
                for group in use.groups if (use := self._uses[key]) else ():
                    found[group].append(((stop, value), use))
        for group, own in found.items():
            capacity = self.one_capacity(group, {use.capacity for _, use in own if use})
            yield group, capacity, [(member, use.demand) for member, use in own if use]

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        activities = as_timetable(placements).activities
        for group, capacity, members in self.members(placements):
            name = f"group:{self.name_of(group)}"
            begun = [(x.end, load) for (x, _), load in members if x["id"] in activities.frozen]
            for start, end, load, running in periods(members, above=capacity):
                history = sum(demand for until, demand in begun if until > start)
                span = f"from {activities.spell(start)} to {activities.spell(end)}"
                facts, excess = [name, f"load:{text_of(load)}", span], load - max(capacity, history)
                amount = (excess if excess > 0 else load - capacity) * (end - start)
                yield Match(amount, running, facts, excused=excess <= 0)
            if self.changeover:
                yield from self._lacking([x for x, _ in members], name)

    def loads(self, placements: Sequence[Placement]) -> Iterator[Load]:
        for group, capacity, members in self.members(placements) if self.capacity else ():
            peak = max(each.load for each in periods(members))
            yield Load(self.name_of(group), peak, None, capacity)

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        """An entity between two others may make their changeover needless."""
        return any(x.facts[1].startswith("load") and not x.excused for x in self.matches(schedule))

    def changeovers(self, members: Sequence[_Timed]) -> Iterator[tuple[_Timed, _Timed, Any]]:
        """Each member after the one that, of those begun before it, ends last; and the time."""
        assert self.changeover
        last, *others = sorted(members, key=lambda each: (each[0].start, each[0].end))
        for member in others:
            time = self.changeover.number_or_null(last + member)
            if time is not None and time < 0:
                problem = f"a changeover cannot be negative, and this is {text_of(time)}"
                raise self.changeover.failure(problem, last + member, "Correct the data.")
            yield last, member, time
            last = max(member, last, key=lambda each: each[0].end)

    def _lacking(self, members: Sequence[_Timed], name: str) -> Iterator[Match]:
        for a, b, time in self.changeovers(members):
            order = f"{a[0]['id']}->{b[0]['id']}"
            if time is None:
                yield Match(1, [a, b], [name, f"changeover:null:{order}"])
            elif (short := min(time, a[0].end + time - b[0].start)) > 0:
                yield Match(short, [a, b], [name, f"changeover short by {text_of(short)}:{order}"])


def periods(members: Sequence[tuple[_Timed, Number]], above: Number = 0) -> Iterator[Period]:
    """Those in which the load is above that."""
    events = [(x.start, index, 1) for index, ((x, _), _) in enumerate(members)]
    events += [(x.end, index, -1) for index, ((x, _), _) in enumerate(members)]
    moments = [(time, list(own)) for time, own in groupby(sorted(events), itemgetter(0))]
    running: dict[int, _Timed] = {}
    load: Number = 0
    for (time, own), (until, _) in pairwise(moments):
        for _, index, sign in own:
            load += sign * members[index][1]
            if running.pop(index, None) is None:
                running[index] = members[index][0]
        if load > above:
            yield Period(time, until, load, list(running.values()))


def _alternatives(key: Hashable) -> Sequence[Hashable]:
    """A list joins one group for each of its items, and a null joins none."""
    is_list = type(key) is tuple and key[0] is list
    items = key[1] if type(key) is tuple and is_list else [key]
    return [item for item in dict.fromkeys(items) if item is not None]


class CumulativeFields(CommonFields):
    max: Text
    demand: Text | None = None
    group_by: GroupBy | None = None


class Cumulative(ResourceRule):
    name = "cumulative"
    guide = (
        "In each `groupBy` group (default: one), the sum of `demand` (default 1; null is 0) over "
        "the entities under way may not exceed `max`. Costs the excess times its length."
    )
    example: ClassVar[dict[str, Any]] = {"demand": "entity.attrs.workers", "max": 4}
    Fields = CumulativeFields

    def __init__(self, fields: CumulativeFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        if fields.group_by is not None:
            self.keys = compile_keys(fields.group_by, site)
        if fields.demand is not None:
            self.demand = site.expression("demand", fields.demand, Kind.NUMERIC | Kind.NULL)
        self.capacity = site.quantity("max", fields.max)


class NoOverlapFields(CommonFields):
    group_by: GroupBy = "value.id"
    changeover: Text | None = None


class NoOverlap(ResourceRule):
    name = "no_overlap"
    guide = (
        "Each `groupBy` group (default: `value.id`) has one entity under way at a time. If HARD, "
        "it may have a `changeover` (over `a`, `b`, `value`) between neighbours; null forbids "
        "that order. Costs the time that is shared or lacking."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": "entity.attrs.tool", "changeover": "1"}
    Fields = NoOverlapFields

    def __init__(self, fields: NoOverlapFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        self.keys = compile_keys(fields.group_by, site)
        if fields.changeover is not None:
            wanted = Kind.NUMERIC | Kind.NULL
            self.changeover = site.expression("changeover", fields.changeover, wanted, Scope.PAIR)
            if self.level is not Level.HARD:
                message = "Only a HARD no_overlap can have a changeover."
                site.error("conflicting_fields", "changeover", message, "Make the rule HARD.")
