"""`freezeUntil` for a SCHEDULE: what has begun keeps its value and start, and nothing joins it."""

from collections.abc import Mapping
from dataclasses import replace

from mcp_shared.contract import Finding
from solver_mcp.expr import Element
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Timetable
from solver_mcp.primitives.activities.lags import Lag, StartTogether
from solver_mcp.primitives.activities.limits import implicit_limits
from solver_mcp.primitives.base import ALONE, Match, Rule
from solver_mcp.primitives.groups import RangedRule
from solver_mcp.spec.problem import Problem


def with_begun(
    problem: Problem, begun: Mapping[str, tuple[Element, Number]], now: Number
) -> Problem:
    """`begun` holds the value and start of each entity that has."""
    assert problem.activities
    pins = {name: value for name, (value, _) in begun.items()} | dict(problem.data.pins)
    data, starts = replace(problem.data, pins=pins), {name: x for name, (_, x) in begun.items()}
    activities = problem.activities.resumed(data, starts, now)
    own = [rule.on(data) for rule in problem.rules if not rule.is_implicit]
    rules = [*implicit_limits(activities), *own]
    past = activities.timetable(
        (x, y, starts[x["id"]]) for x, y in data.pinned if x["id"] in starts
    )
    settled = {rule: found for rule in rules if (found := _past_mending(rule, past))}
    warnings = [
        Finding.warning(
            "broken_by_pins",
            f'What has begun breaks "{rule.id}" {len(matches)} time(s), as where '
            f"{rule.in_words(matches[0])}. That is not scored.",
            "Freeze less to mend it.",
            path=rule.path,
        )
        for rule, matches in settled.items()
    ]
    return replace(
        problem,
        data=data,
        rules=rules,
        activities=activities,
        excused={rule.id: {tuple(x.involved) for x in own} for rule, own in settled.items()},
        warnings=[*problem.warnings, *warnings],
    )


def _past_mending(rule: Rule, past: Timetable) -> list[Match]:
    """A cost, such as that of being late, is still paid."""
    is_maximum = isinstance(rule, RangedRule) and rule.level is Level.HARD and not rule.limits[0]
    if not rule.is_ordered or not (rule.excuses_pins or is_maximum):
        return []
    spared = rule.spare(past) if isinstance(rule, Lag | StartTogether) else []
    return spared + [x for x in rule.matches(past) if x.amount > 0 and ALONE not in x.facts]
