"""A SCHEDULE's rules as the terms of a project."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from itertools import product
from typing import Any

import numpy as np

from solver_mcp.expr import Bindings, Element, Expression, Stop, Vocabulary
from solver_mcp.expr.tree import is_value_id
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model import Integers
from solver_mcp.model.formulas import (
    MAX_CELLS,
    ONE,
    TOTAL,
    ZERO,
    Fact,
    Formula,
    Lookup,
    Reading,
    Untranslatable,
    Who,
    apply,
    constant,
    excess_of,
    lookup_of,
)
from solver_mcp.model.order import Latest, ListCosts, PairCosts, StopCosts
from solver_mcp.model.project import (
    Closures,
    GroupCosts,
    Lags,
    Project,
    ProjectTerm,
    Releases,
    Resource,
    Usage,
    Work,
    WorkingHours,
)
from solver_mcp.model.scaling import scale
from solver_mcp.model.tabulation import tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.activities import Activities
from solver_mcp.primitives.activities.lags import Lag, LastEnd, StartTogether
from solver_mcp.primitives.activities.limits import Closed, Earliest, Horizon, Starts
from solver_mcp.primitives.activities.resources import ResourceRule, Use
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.groups.balance import Balance
from solver_mcp.primitives.lowering import lower_order
from solver_mcp.primitives.per_entity import PerEntityRule
from solver_mcp.primitives.precedence.lowering import accepted_pairs

_LARGEST_DEMAND = 2**30
_MOST_STARTS, _MOST_CELLS = 1000, 200_000
Terms = Sequence[ProjectTerm]


def project_of(activities: Activities, data: Vocabulary) -> Project:
    """Without its penalties."""
    table = tabulate_placements(data, activities.expressions, lambda x: activities.mode(*x[:2]))
    calendars = list(dict.fromkeys(mode.calendar for mode in table.cells if mode.calendar))
    number = {None: -1} | {calendar: index for index, calendar in enumerate(calendars)}
    works = [
        Work(x.duration or 0, x.earliest, number[x.calendar], x.pauses and bool(x.duration))
        for x in table.cells
    ]
    work_of, frozen = table.spread(), {}
    for index, entity in enumerate(data.entities):
        if (start := activities.frozen.get(entity["id"])) is not None:
            end = activities.mode(entity, data.pins[entity["id"]]).end(start)
            frozen[index], work_of[index] = start, len(works)
            works.append(Work(end - start, start, -1, pauses=False))
    hours = [WorkingHours(x.closed, x.hours, x.monday, x.period) for x in calendars]
    return Project(works, work_of, hours, activities.step, activities.first_step, [], frozen)


@singledispatch
def lower_timed(rule: Rule, translator: Translator, activities: Activities) -> Terms:
    """Raises Untranslatable where only the direct evaluator can compute the rule."""
    term = lower_order(rule, translator)
    assert isinstance(term, StopCosts | PairCosts | ListCosts)
    return [term]


@lower_timed.register
def _group_costs(rule: BoundedRule | Balance, translator: Translator, _: Activities) -> Terms:
    """By any keys, such as the day of the start, so long as an empty group costs nothing."""
    if rule.distinct or (len(rule.keys) == 1 and is_value_id(rule.keys[0].tree)):
        return lower_timed.dispatch(Rule)(rule, translator, _)
    amount = apply("*", TOTAL, TOTAL)
    if isinstance(rule, BoundedRule):
        low, high = (translator.number(each) if each else None for each in rule.limits)
        if rule.varies or (low and rule.standing):
            raise Untranslatable("it reads time, and has a min or a bound for each group")
        amount = excess_of(TOTAL, low, high)
    same = apply("&&", *(translator.truth(key.equal_to(key.turned())) for key in rule.keys))
    return [
        GroupCosts(translator.truth(rule.filter), translator.number(rule.summand), same, amount)
    ]


@lower_timed.register
def _stop_costs(rule: PerEntityRule, translator: Translator, activities: Activities) -> Terms:
    """One that looks something up by time, such as a price, is tabulated up to the horizon."""
    try:
        return lower_timed.dispatch(Rule)(rule, translator, activities)
    except Untranslatable as fault:
        last = None if activities.horizon is None else activities.horizon // activities.step
        steps = range(activities.first_step, activities.first_step if last is None else last + 1)
        cells = len(steps) * translator.entities * translator.values
        if not 0 < len(steps) <= _MOST_STARTS or cells > _MOST_CELLS or activities.frozen:
            raise Untranslatable(f"{fault}, and no horizon keeps its starts few") from None
    pieces: list[tuple[Number, list[Number]]] = []
    for start in map(activities.at, steps):
        costs = [
            _cost_at(rule, activities, x, y, start)
            for x, y in product(rule.data.entities, rule.data.values)
        ]
        pieces += [(start, costs)] * (not pieces or costs != pieces[-1][1])
    own = np.arange(translator.nobody + 1)
    classes = {
        Who.A: np.where(own < translator.entities, own, -1),
        Who.A_VALUE: np.where(own < translator.nobody, own - translator.entities, -1).clip(-1),
    }
    codes = np.arange(len(pieces[0][1])).reshape(translator.entities, translator.values)

    def formula(some: Sequence[tuple[Number, list[Number]]]) -> Formula:
        if len(some) == 1:
            return lookup_of(some[0][1], codes, classes)
        early, late = some[: len(some) // 2], some[len(some) // 2 :]
        is_early = apply("<", Reading(Who.A, Fact.START), constant(late[0][0]))
        return apply("if", is_early, formula(early), formula(late))

    return [StopCosts(formula(pieces))]


def _cost_at(
    rule: PerEntityRule, activities: Activities, entity: Element, value: Element, start: Number
) -> Number:
    """0 where a hard rule of `schedule` rules that out anyway."""
    table = activities.timetable([(entity, value, start)])
    if activities.mode(entity, value).duration is None or not table.within_reach(rule.cost):
        return 0
    return rule.cost(table[0])


@lower_timed.register
def _starts(rule: Starts, translator: Translator, activities: Activities) -> Terms:
    return []


@lower_timed.register
def _releases(rule: Earliest, translator: Translator, activities: Activities) -> Terms:
    return [Releases()]


@lower_timed.register
def _closures(rule: Closed, translator: Translator, activities: Activities) -> Terms:
    return [Closures()]


@lower_timed.register
def _horizon(rule: Horizon, translator: Translator, activities: Activities) -> Terms:
    return [StopCosts(apply("<", constant(rule.latest), Reading(Who.A, Fact.END)))]


@lower_timed.register
def _last_end(rule: LastEnd, translator: Translator, activities: Activities) -> Terms:
    return [Latest(translator.truth(rule.filter), of_stops=True)]


@lower_timed.register
def _lags(rule: Lag, translator: Translator, activities: Activities) -> Terms:
    applies = apply("&&", *map(translator.truth, rule.tests)) if rule.selects_by_value else ONE
    least = translator.number(rule.gap) if rule.gap else ZERO
    least = apply("if", translator.is_null(least), ZERO, least)
    most = translator.number(rule.max_gap) if rule.max_gap else None
    first, second = accepted_pairs(rule)
    if rule.spared:
        ids = [entity["id"] for entity in rule.data.entities]
        kept = [(ids[a], ids[b]) not in rule.spared for a, b in zip(first, second, strict=True)]
        first, second = first[kept], second[kept]
    if not (isinstance(applies, Lookup) and isinstance(least, Lookup)):
        raise Untranslatable("its table of numbers would be too large")
    if not isinstance(most, Lookup | None):
        raise Untranslatable("its table of numbers would be too large")
    for table, expression in ((least, rule.gap), (most, rule.max_gap)):
        if table and expression and np.isinf(table.numbers).any():
            _meet_failure(apply("if", applies, table, ZERO), expression, rule.data, first, second)
    apart = apply("!", translator.same_value()) if rule.same_value else ZERO
    if rule.level is Level.HARD:
        lags = Lags(first, second, rule.origin == "end", rule.target == "end", applies, least, most)
        return [lags, PairCosts(first, second, apart, alone=1)] if rule.same_value else [lags]
    times = Reading(Who.B, Fact[rule.target.upper()]), Reading(Who.A, Fact[rule.origin.upper()])
    faults = [apart, apply("<", time := apply("-", *times), least)]
    if most:
        faults.append(apply("if", translator.is_null(most), ZERO, apply("<", most, time)))
    broken = apply("&&", applies, apply("||", *faults))
    return [PairCosts(first, second, broken, alone=int(rule.same_value))]


def _meet_failure(
    table: Formula, expression: Expression, data: Vocabulary, first: Integers, second: Integers
) -> None:
    """Has the direct evaluator raise its error, if a pair that counts has a failing cell."""
    owners = len(data.entities) + np.arange(len(data.values))
    for a, b in zip(first.tolist(), second.tolist(), strict=True):
        nodes = {Who.A: a, Who.B: b, Who.A_VALUE: owners[:, None], Who.B_VALUE: owners}
        cells = np.atleast_2d(table.at(nodes)) if isinstance(table, Lookup) else np.zeros((1, 1))
        for one, other in np.argwhere(np.isinf(cells))[:1].tolist():
            pair = data.entities[a], data.values[one], data.entities[b], data.values[other]
            expression.number_or_null(pair)


@lower_timed.register
def _together(rule: StartTogether, translator: Translator, activities: Activities) -> Terms:
    pairs = [(x, y) for each in rule.groups for x in each for y in each if x < y]
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    shared = translator.same_value() if translator.values > 1 else ZERO
    if rule.level is Level.HARD:
        lags = Lags(first, second, False, False, ONE, ZERO, ZERO)
        return [lags, PairCosts(first, second, shared, alone=1)]
    together = apply("==", Reading(Who.A, Fact.START), Reading(Who.B, Fact.START))
    return [PairCosts(first, second, apply("||", shared, apply("!", together)), alone=1)]


@lower_timed.register
def _usage(rule: ResourceRule, translator: Translator, activities: Activities) -> Terms:
    def use(placement: Bindings) -> Use | None:
        return rule.use(placement) if activities.mode(*placement[:2]).duration else None

    read = [rule.filter, rule.demand, rule.capacity, *rule.keys, activities.duration]
    table = tabulate_placements(rule.data, read, use)
    cells_of = defaultdict(list)
    for code, cell in enumerate(table.cells):
        for group in cell.groups if cell else ():
            cells_of[group].append(code)
    uses = [cell or Use((), 0, 0) for cell in table.cells]
    numbers = [*(x.demand for x in uses), *(x.capacity for x in uses)]
    integers, unit, error = scale(numbers, _LARGEST_DEMAND)
    changeovers = translator.number(rule.changeover) if rule.changeover else ZERO
    if error or not isinstance(changeovers, Lookup):
        raise Untranslatable("its numbers are too fine, or too many")
    codes, resources = table.spread().ravel(), []
    order = np.argsort(codes, kind="stable")
    by_code = np.split(order, np.cumsum(np.bincount(codes, minlength=len(uses)))[:-1])
    for group, own in cells_of.items():
        rule.one_capacity(group, {uses[code].capacity for code in own})
        members = np.sort(np.concatenate([by_code[code] for code in own]))
        entity, value = np.divmod(members, translator.values)
        capacity = int(integers[len(uses) + own[0]])
        resource = Resource(rule.name_of(group), entity, value, integers[codes[members]], capacity)
        resource = _without_history(resource, activities, rule.data)
        if not changeovers.is_always(0):
            resource = _with_changeovers(resource, changeovers, rule)
        resources.append(resource)
    return [Usage(resources, Fraction(unit), changeovers.denominator)]


def _without_history(resource: Resource, activities: Activities, data: Vocabulary) -> Resource:
    """What has begun takes no more than there is, as its own excess is not scored."""
    if not activities.frozen:
        return resource
    ends: list[tuple[Number, Number, int]] = []
    for member, (x, value) in enumerate(zip(resource.entity, resource.value, strict=True)):
        start = activities.frozen.get(data.entities[x]["id"])
        if start is not None and data.pin_index[x] == value:
            ends.append(
                (activities.mode(data.entities[x], data.values[value]).end(start), start, member)
            )
    demand, left = resource.demand.copy(), resource.capacity
    for *_, member in sorted(ends, reverse=True):
        demand[member] = min(left, demand[member])
        left -= demand[member]
    kept = demand > 0
    return Resource(
        resource.name, resource.entity[kept], resource.value[kept], demand[kept], resource.capacity
    )


def _with_changeovers(resource: Resource, table: Lookup, rule: ResourceRule) -> Resource:
    data, entity = rule.data, resource.entity
    owner = len(data.entities) + resource.value
    nodes = {Who.A: entity, Who.B: entity, Who.A_VALUE: owner, Who.B_VALUE: owner}
    traits = np.column_stack([0 * entity, *(x[nodes[who]] for who, x in table.classes.items())])
    _, ones, families = np.unique(traits, axis=0, return_index=True, return_inverse=True)
    if len(ones) ** 2 > MAX_CELLS:
        raise Untranslatable("its table of changeovers would be too large")
    grid: dict[Who, Any] = {
        who: x[ones, None] if who < Who.B else x[ones] for who, x in nodes.items()
    }
    times = np.broadcast_to(table.at(grid), (len(ones), len(ones))).copy()
    for one, other in np.argwhere(np.isinf(times) | (times < 0)).tolist():
        befores, afters = (np.flatnonzero(families == family) for family in (one, other))
        for pair in [(x, y) for x in befores[:2] for y in afters[:2] if entity[x] != entity[y]][:1]:
            stops = [Stop(data.entities[entity[x]], None, at) for at, x in enumerate(pair)]
            values = [data.values[resource.value[x]] for x in pair]
            list(rule.changeovers(list(zip(stops, values, strict=True))))
        times[one, other] = 0  # nothing follows itself
    return resource._replace(families=families, changeovers=times)
