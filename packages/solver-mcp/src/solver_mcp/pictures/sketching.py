"""A scored answer as a sketch."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from mcp_shared.pages.allowance import Allowance
from mcp_shared.pages.markup import clipped
from solver_mcp.expr import Element
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.pictures import attributes
from solver_mcp.pictures.sketch import MOST_ENTITIES, Gauge, RuleSketch, Sketch
from solver_mcp.primitives.base import Placement
from solver_mcp.score import RuleScore, Scoring
from solver_mcp.spec import Problem

_MOST_MATCHES, _MOST_LOADS, _MOST_SCORES = 10, 60, 150
_MOST_EXAMINED = 20_000
"""Of entities, and of one rule's matches. More could not be gone through in time."""


def sketch(
    problem: Problem,
    scoring: Scoring,
    history: Sequence[tuple[float, Sequence[Number]]],
    allowance: Allowance,
) -> Sketch:
    drawn = Sketch(is_whole=len(scoring.placements) <= _MOST_EXAMINED)
    marks = defaultdict(list)
    # If time runs out, the hard rules have been seen to.
    for scored in sorted(scoring.rules, key=lambda each: list(Level).index(each.rule.level)):
        rule = scored.rule
        drawn.rules[rule.id] = part = RuleSketch(type=rule.name, level=rule.level)
        if len(scored.matches) > _MOST_EXAMINED or allowance.is_spent:
            drawn.is_whole = False
        elif len(scoring.placements) <= _MOST_EXAMINED:
            _describe(scored, scoring.placements, part)
            for entity in _culprits(scored, scoring.placements):
                marks[entity].append(rule.id)
    entities = _shown(problem.data.entities, set(marks))
    drawn.marks = {each["id"]: marks[each["id"]] for each in entities if each["id"] in marks}
    drawn.history = [
        (seconds, *(-_float(penalty) for penalty in penalties))  # type: ignore[misc]
        for seconds, penalties in [*history[: -1 : len(history) // _MOST_SCORES + 1], history[-1]]
    ]
    _lay_out(drawn, entities, problem.data.values)
    return drawn


def _describe(scored: RuleScore, placements: Sequence[Placement], part: RuleSketch) -> None:
    rule = scored.rule
    part.worst = [
        (-_float(rule.weight * match.amount), clipped(", ".join(match.involved[:12]), 300))
        for match in heapq.nlargest(_MOST_MATCHES, scored.matches, key=lambda match: match.amount)
        if match.amount > 0
    ]
    blamed = {fact for match in scored.matches for fact in match.facts}
    loads = [
        Gauge(
            group,
            _float(total),
            None if low is None else _float(low),
            None if high is None else _float(high),
            f"group:{group}" in blamed,
        )
        for group, total, low, high in rule.loads(placements)
    ]
    tightest = set(heapq.nlargest(_MOST_LOADS, loads, key=_tightness))
    part.loads, part.groups = [each for each in loads if each in tightest], len(loads)


def _tightness(load: Gauge) -> tuple[bool, float]:
    return load.is_scored, load.total / load.high if load.high else -load.total


def _culprits(scored: RuleScore, placements: Sequence[Placement]) -> set[str]:
    """A soft rule that most entities pay for, such as a price, singles out none."""
    costly = [match for match in scored.matches if match.amount > 0]
    found = {entity["id"] for entity, _ in scored.rule.parties(costly, placements)}
    return (
        found if scored.rule.level is not Level.SOFT or 2 * len(found) <= len(placements) else set()
    )


def _shown(entities: Sequence[Element], marked: set[str]) -> Sequence[Element]:
    ranks = sorted(range(len(entities)), key=lambda index: entities[index]["id"] not in marked)
    return [entities[index] for index in sorted(ranks[:MOST_ENTITIES])]


def _lay_out(drawn: Sketch, entities: Sequence[Element], values: Sequence[Element]) -> None:
    drawn.entities = [each["id"] for each in entities]
    drawn.values = [each["id"] for each in values[:MOST_ENTITIES]]
    drawn.factors = attributes.factors(values)
    drawn.periods = attributes.periods(entities)
    drawn.kinds = attributes.kinds(entities, besides=drawn.periods.name)
    drawn.entity_points, drawn.value_points = attributes.points(entities, values[:MOST_ENTITIES])
    drawn.times, drawn.has_clock = attributes.times(entities)


def _float(number: Number) -> float:
    return float(max(-(10**300), min(10**300, number)))
