"""`freezeUntil`: the problem that is left once an earlier plan has been followed up to a time."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr.values import Number, text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.base import ALONE, Match, Rule
from solver_mcp.primitives.clock.past import Past, past_of
from solver_mcp.primitives.groups import RangedRule
from solver_mcp.primitives.per_entity import ConditionRule
from solver_mcp.primitives.routes.implicit import implicit_rules
from solver_mcp.primitives.schedule import Schedule
from solver_mcp.spec.problem import Problem

_FAR_AHEAD = 10**12


def frozen(problem: Problem, plan: Schedule, now: Number) -> Problem:
    """What has begun is pinned, and keeps its place and times."""
    assert problem.clock
    clock = copy(problem.clock)
    clock.pasts = [past_of(route, now) for route in plan.routes]
    for past in clock.pasts:
        _check_times(past)
    owners = zip(clock.pasts, problem.data.values, strict=True)
    begun = {name: value for past, value in owners for name in past.stops}
    data = replace(problem.data, pins={**problem.data.pins, **begun})
    rules = [rule.on(data) for rule in problem.rules if not rule.is_implicit]
    problem = replace(problem, data=data, rules=[*implicit_rules(clock, data), *rules], clock=clock)
    settled = {rule: found for rule in problem.rules if (found := _past_mending(rule, problem))}
    return replace(
        problem,
        excused={rule.id: {tuple(x.involved) for x in own} for rule, own in settled.items()},
        warnings=[*problem.warnings, *_warnings(problem, settled, clock.pasts)],
    )


def _check_times(past: Past) -> None:
    for (one, (_, end)), (other, (start, _)) in pairwise(past.work.items()):
        if start < end:
            message = (
                f'"{other}" starts at {text_of(start)}, before "{one}" ends at {text_of(end)}.'
            )
            hint = "Correct the schedule of initial, or leave it out to have the times worked out."
            raise InvalidInput(Finding.error("invalid_argument", message, hint, path="initial"))


def _past_mending(rule: Rule, problem: Problem) -> list[Match]:
    """What the past breaks by itself, and still would however the lists went on."""
    is_condition = isinstance(rule, ConditionRule)
    is_minimum = isinstance(rule, RangedRule) and rule.limits[0] is not None
    if not rule.is_ordered or is_minimum or not (is_condition or rule.level is Level.HARD):
        return []
    past = problem.arrange({})
    matches = [x for x in rule.matches(past) if x.amount > 0 and ALONE not in x.facts]
    if any("next" in each.tree.order_members for each in rule.expressions):
        lasts = {route.stops[-1]["id"] for route in past.routes if route.stops}
        matches = [x for x in matches if lasts.isdisjoint(y["id"] for y, _ in x.placements)]
    if is_condition and matches:
        for route in past.routes:
            route.owner.end += _FAR_AHEAD
        lasting = [match.involved for match in rule.matches(past)]
        matches = [match for match in matches if match.involved in lasting]
    return matches


def _warnings(
    problem: Problem, settled: dict[Rule, list[Match]], pasts: Sequence[Past]
) -> Iterator[Finding]:
    for rule, matches in settled.items():
        message = (
            f'What has begun breaks "{rule.id}" {len(matches)} time(s), as in '
            f"{', '.join(matches[0].involved)}. That is not scored."
        )
        yield Finding.warning("broken_by_pins", message, "Freeze less to mend it.", path=rule.path)
    ahead = {name for past in pasts for name in past.stops if name not in past.work}
    past = problem.arrange({})
    for rule in (
        x for x in problem.rules if isinstance(x, ConditionRule) and x.level is Level.HARD
    ):
        for entity, value in (x for match in rule.matches(past) for x in match.placements):
            if entity["id"] in ahead:
                message = (
                    f'"{value["id"]}" has set out for "{entity["id"]}", which therefore stays on '
                    f'it although that breaks "{rule.id}".'
                )
                hint = "To hand it over, take it and all after it out of that list in initial."
                yield Finding.warning("under_way", message, hint, path="freezeUntil")
