"""Exact scores as the parts of a result."""

import heapq
from collections.abc import Sequence

from solver_mcp.expr import Stop
from solver_mcp.expr.times import Epoch
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Timetable, timed
from solver_mcp.primitives.base import Match, Rule
from solver_mcp.primitives.schedule import Schedule
from solver_mcp.results import MatchDetail, Points, RuleChange, RuleDetail, RuleTotal, Score, Span
from solver_mcp.score import RuleScore, Scoring

_RULES_NAMED = 5


def points(penalty: Number) -> Points:
    whole = round(penalty)
    return -whole if whole == penalty or abs(whole) > 2**53 else -float(penalty)


def total_score(scoring: Scoring) -> Score:
    return Score(**{level.lower(): points(scoring.penalty(level)) for level in Level})


def sequences_of(scoring: Scoring) -> dict[str, list[str]] | None:
    if not isinstance(schedule := scoring.placements, Schedule):
        return None
    return {route.owner["id"]: [stop["id"] for stop in route.stops] for route in schedule.routes}


def schedule_of(scoring: Scoring) -> dict[str, Span] | None:
    if isinstance(table := scoring.placements, Timetable):
        stops = sorted((stop for stop, _ in timed(table)), key=lambda x: (x.start, x.end))
        return {stop["id"]: _span(stop, table.activities.epoch) for stop in stops}
    if not isinstance(schedule := scoring.placements, Schedule):
        return None
    return {stop["id"]: _span(stop) for route in schedule.routes for stop in route.stops}


def _span(stop: Stop, epoch: Epoch | None = None) -> Span:
    return Span(
        start=points(-stop.start),
        end=points(-stop.end),
        start_date=epoch and epoch.spell(stop.start),
        end_date=epoch and epoch.spell(stop.end, as_end=stop.end > stop.start),
    )


def rule_total(scored: RuleScore) -> RuleTotal:
    score = _on_level(scored.rule, scored.penalty)
    return RuleTotal(id=scored.rule.id, match_count=len(scored.matches), **dict(score))


def rule_detail(scored: RuleScore, top: int) -> RuleDetail:
    worst = heapq.nlargest(top, scored.matches, key=lambda match: match.amount)
    return RuleDetail(
        id=scored.rule.id,
        score=_on_level(scored.rule, scored.penalty),
        match_count=len(scored.matches),
        matches=[_match_detail(scored.rule, match) for match in worst],
    )


def score_change(before: Scoring, after: Scoring) -> Score:
    return Score(**{x.lower(): points(after.penalty(x) - before.penalty(x)) for x in Level})


def rule_change(before: RuleScore, after: RuleScore, top: int) -> RuleChange | None:
    if before.penalty == after.penalty:
        return None
    old = {tuple(match.involved) for match in before.matches}
    new = RuleScore(after.rule, [x for x in after.matches if tuple(x.involved) not in old])
    change = _on_level(after.rule, after.penalty - before.penalty)
    return RuleChange(id=after.rule.id, change=change, new_matches=rule_detail(new, top).matches)


def name_rules(rules: Sequence[RuleScore]) -> str:
    """The costliest rules, each with its worst match."""
    named = []
    for scored in heapq.nlargest(_RULES_NAMED, rules, key=lambda each: each.penalty):
        worst = scored.rule.in_words(max(scored.matches, key=lambda match: match.amount))
        count = len(scored.matches)
        where = f"{count} matches, the worst that {worst}" if count > 1 else worst
        named.append(f'"{scored.rule.id}" ({points(scored.penalty)}; {where})')
    unnamed = len(rules) - len(named)
    return ", ".join(named) + (f" and {unnamed} more" if unnamed else "")


def _match_detail(rule: Rule, match: Match) -> MatchDetail:
    involved = match.involved
    score = _on_level(rule, rule.weight * match.amount)
    size = points(rule.weight * min(match.amount, -match.amount))
    effect = f"{'earns' if match.amount < 0 else 'costs'} {size} under"
    effect = "breaks" if rule.level is Level.HARD else effect
    sentence = f'{rule.in_words(match)}, which {effect} "{rule.id}".'
    return MatchDetail(score=score, involved=involved, text=", ".join(involved), sentence=sentence)


def _on_level(rule: Rule, penalty: Number) -> Score:
    return Score(
        **{level.lower(): points(penalty if level is rule.level else 0) for level in Level}
    )
