"""A scored answer as a sketch."""

import heapq
from collections.abc import Sequence
from itertools import chain, islice

from mcp_shared.pages.allowance import Allowance
from mcp_shared.pages.markup import clipped
from solver_mcp.expr import Element
from solver_mcp.expr.tree import is_value_id
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.pictures import attributes
from solver_mcp.pictures.blame import bounds_values, culprits, is_about_values, load_name
from solver_mcp.pictures.coordinates import chart_of
from solver_mcp.pictures.sketch import (
    MOST_ENTITIES,
    Attribute,
    Gauge,
    Profile,
    RuleSketch,
    Sketch,
    as_float,
)
from solver_mcp.pictures.steps import steps_of
from solver_mcp.primitives.activities import Activities
from solver_mcp.primitives.activities.resources import ResourceRule, periods
from solver_mcp.primitives.base import Placement
from solver_mcp.primitives.clock import Clock
from solver_mcp.primitives.routes import Travel
from solver_mcp.primitives.schedule import Schedule, as_schedule, is_entity
from solver_mcp.score import RuleScore, Scoring
from solver_mcp.spec import Problem

_MOST_MATCHES, _MOST_LOADS, _MOST_SCORES = 10, 60, 150
_MOST_PROFILES = 24
_MOST_EXAMINED = 20_000
"""Of entities, and of one rule's matches. More could not be gone through in time."""


def sketch(
    problem: Problem,
    scoring: Scoring,
    history: Sequence[tuple[float, Sequence[Number]]],
    allowance: Allowance,
) -> Sketch:
    drawn = Sketch(is_whole=len(scoring.placements) <= _MOST_EXAMINED)
    marks: dict[str, list[str]] = {}
    # If time runs out, the hard rules have been seen to.
    for scored in sorted(scoring.rules, key=lambda each: list(Level).index(each.rule.level)):
        rule = scored.rule
        drawn.rules[rule.id] = part = RuleSketch(level=rule.level)
        if len(scored.matches) > _MOST_EXAMINED or allowance.is_spent:
            drawn.is_whole = False
        elif len(scoring.placements) <= _MOST_EXAMINED:
            _describe(scored, scoring.placements, part)
            is_of_values = is_about_values(rule)
            for name in culprits(scored, scoring.placements):
                (drawn.value_marks if is_of_values else marks).setdefault(name, []).append(rule.id)
    entities = _shown(problem, scoring.placements, set(marks))
    drawn.marks = {each["id"]: marks[each["id"]] for each in entities if each["id"] in marks}
    drawn.history = [
        (seconds, *(-as_float(penalty) for penalty in penalties))  # type: ignore[misc]
        for seconds, penalties in [*history[: -1 : len(history) // _MOST_SCORES + 1], history[-1]]
    ]
    _lay_out(drawn, problem, scoring, entities)
    return drawn


def _describe(scored: RuleScore, placements: Sequence[Placement], part: RuleSketch) -> None:
    rule = scored.rule
    part.worst = [
        (-as_float(rule.weight * match.amount), clipped(rule.in_words(match), 300))
        for match in heapq.nlargest(_MOST_MATCHES, scored.matches, key=lambda match: match.amount)
        if match.amount > 0
    ]
    blamed = {fact for match in scored.matches for fact in match.facts}
    loads = []
    for load in rule.loads(placements):
        low, high = (None if x is None else as_float(x) for x in (load.low, load.high))
        is_scored = f"group:{load.group}" in blamed
        loads.append(
            gauge := Gauge(load_name(rule, load), as_float(load.total), low, high, is_scored)
        )
        if bounds_values(rule):
            known = part.by_value.get(value := str(load.key[0]), gauge)
            part.by_value[value] = max(known, gauge, key=lambda each: each.total)
    tightest = set(heapq.nlargest(_MOST_LOADS, loads, key=_tightness))
    part.loads, part.groups = [each for each in loads if each in tightest], len(loads)


def _tightness(load: Gauge) -> tuple[bool, float]:
    return load.is_scored, load.total / load.high if load.high else -load.total


def _shown(problem: Problem, placements: Sequence[Placement], marked: set[str]) -> list[Element]:
    """The marked come first. Lists come whole, since one with holes would seem to stand idle."""
    if problem.clock:
        groups = [[each] for each in problem.unassigned(placements)]
        groups += [list(route.stops) for route in as_schedule(placements).routes]
    else:
        groups = [[each] for each in problem.data.entities]
    groups.sort(key=lambda group: not any(each["id"] in marked for each in group))
    kept = {each["id"] for each in islice(chain.from_iterable(groups), MOST_ENTITIES)}
    return [each for each in problem.data.entities if each["id"] in kept]


def _lay_out(drawn: Sketch, problem: Problem, scoring: Scoring, shown: Sequence[Element]) -> None:
    values = problem.data.values
    drawn.entities = [each["id"] for each in shown]
    drawn.values = [each["id"] for each in values[:MOST_ENTITIES]]
    if problem.clock:
        _lay_out_sequence(drawn, problem, problem.clock, as_schedule(scoring.placements))
    elif problem.activities:
        _lay_out_schedule(drawn, problem, problem.activities, scoring.placements)
    else:
        drawn.factors, drawn.periods = attributes.factors(values), attributes.periods(shown)
        drawn.chart = chart_of(shown, values[:MOST_ENTITIES], [])
        drawn.people = _people(shown, drawn.periods)
    if not (problem.clock and drawn.chart):  # there, colours tell the routes apart
        names = set(drawn.entities)
        chosen = {x["id"]: value["id"] for x, value in scoring.placements if x["id"] in names}
        drawn.kinds = attributes.kinds(shown, drawn.periods.name, chosen)
        if drawn.people.order:
            used = set(chosen.values())
            drawn.kinds = Attribute(of=chosen, order=[x for x in drawn.values if x in used])


def _people(shown: Sequence[Element], periods: Attribute) -> Attribute:
    """Whose each entity is, if they are one for every person and period."""
    for name in attributes.people(shown[0]["attrs"]) if periods.order else ():
        found = attributes.attribute(shown, name)
        cells = set(zip(found.of.values(), periods.of.values(), strict=False))
        if len(cells) == len(shown) > 0.7 * len(found.order) * len(periods.order):
            return found
    return Attribute()


def _lay_out_sequence(drawn: Sketch, problem: Problem, clock: Clock, schedule: Schedule) -> None:
    entities, values = problem.data.entities, problem.data.values[:MOST_ENTITIES]
    if len(entities) <= _MOST_EXAMINED:  # a route's line needs every stop, shown or not
        costs = (rule.cost for rule in problem.rules if isinstance(rule, Travel))
        drawn.chart = chart_of(entities, values, [x for x in (clock.travel, *costs) if x])
    moments = [
        each for each in (clock.start, clock.earliest, clock.windows, clock.latest_start) if each
    ]
    drawn.is_closed, drawn.is_travel_only = (
        clock.closed,
        not (moments or clock.duration or clock.has_choices),
    )
    shown = set(drawn.entities)
    for origin, target, owner, time in schedule.legs:
        if time and (target if is_entity(target) else origin)["id"] in shown:
            leg = as_float(origin.end), as_float(origin.end + time)
            drawn.legs.setdefault(owner["id"], []).append(leg)
    is_vehicle = bool(clock.travel and (clock.closed or drawn.chart))
    if (is_vehicle or clock.has_choices) and len(entities) <= _MOST_EXAMINED:
        used = (route for route in schedule.routes if route.stops)
        drawn.steps = {x.owner["id"]: list(steps_of(x, is_vehicle=is_vehicle)) for x in used}


def _lay_out_schedule(
    drawn: Sketch, problem: Problem, activities: Activities, placements: Sequence[Placement]
) -> None:
    """A `no_overlap` by value needs no profile: the chart's own rows show it."""
    if activities.has_calendars and len(placements) <= _MOST_EXAMINED:
        drawn.work = {x["id"]: as_float(activities.mode(x, y).duration or 0) for x, y in placements}
    for rule in (each for each in problem.rules if isinstance(each, ResourceRule)):
        is_by_value = len(rule.keys) == 1 and is_value_id(rule.keys[0].tree) and not rule.capacity
        for group, capacity, members in rule.members(placements):
            if is_by_value and rule.changeover:
                for (a, value), _, time in rule.changeovers([member for member, _ in members]):
                    legs = [(as_float(a.end), as_float(a.end + time))] if time else []
                    drawn.legs.setdefault(value["id"], []).extend(legs)
            drawn.resources += not is_by_value
            if not is_by_value and len(drawn.profiles) < _MOST_PROFILES:
                loads = [(as_float(x), as_float(y), as_float(z)) for x, y, z, _ in periods(members)]
                drawn.profiles.append(Profile(rule.name_of(group), as_float(capacity), loads))
