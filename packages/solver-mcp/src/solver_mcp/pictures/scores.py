"""The score by constraint and over time, the costliest matches, and loads against bounds."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from mcp_shared.pages.charts import Point, staircase
from mcp_shared.pages.markup import abridged, clipped, first_of, joined, number, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import bar, folded, table
from solver_mcp.levels import Level
from solver_mcp.pictures.answer import TONES, Answer
from solver_mcp.pictures.sketch import Gauge
from solver_mcp.results import RuleTotal

_MOST_RULES, _MOST_IN_DETAIL, _MOST_UNFOLDED = 200, 20, 32
_FLATTENING = 4
"""A score or bound is left off a chart that it would make this many times taller."""


def by_constraint(answer: Answer) -> Iterator[Section]:
    rules = sorted(answer.result.per_constraint, key=lambda x: (x.hard, x.medium, x.soft))
    largest = {x: max([abs(_points(rule, x)) for rule in rules], default=0) for x in Level}
    rows = []
    for rule in rules[:_MOST_RULES]:
        known = answer.sketch.rules.get(rule.id)
        level = next((x for x in Level if _points(rule, x)), known.level if known else None)
        points = _points(rule, level) if level else 0
        cost = tag("span", "✓ met", class_="chip good")
        if level and points:
            cost = bar(abs(points) / largest[level], TONES[level] if points < 0 else "good")
        rows.append((rule.id, level.lower() if level else "", rule.match_count, points, cost))
    if rows:
        body = table(["Constraint", "Level", "Matches", "Score", ""], rows)
        note = first_of(len(rows), len(rules), "constraints")
        yield Section("Score by constraint", body, note, half=True)


def over_time(answer: Answer) -> Iterator[Section]:
    """The last level that changed, from when the levels above it were settled."""
    history, stats = answer.sketch.history, answer.result.solver_stats
    if len(history) < 2 or not stats:
        return
    for rank, level in reversed(list(enumerate(Level, 1))):
        settled = [each for each in history if each[1:rank] == history[-1][1:rank]]
        if len({each[rank] for each in settled}) > 1:
            name = f"{level.lower()} score"
            points = [
                Point(x[0], x[rank], f"{number(x[0])} s: {name} {number(x[rank])}") for x in settled
            ]
            shown = _past_the_first_leaps(points)
            until = max(history[-1][0], stats.elapsed_millis / 1000)
            bound = answer.result.bound if level is Level.SOFT else None
            if bound is not None and bound - shown[-1].y > _FLATTENING * (shown[-1].y - shown[0].y):
                bound = None
            notes = [] if bound is None else ["No score can pass the dashed line."]
            if len(shown) < len(points):
                notes.append(f"It rose from {number(points[0].y)}, below the chart.")
            chart = staircase(shown, until, "seconds", name, bound)
            yield Section("Best score over time", chart, " ".join(notes), half=True)
            return


def _past_the_first_leaps(points: Sequence[Point]) -> Sequence[Point]:
    """A poor start would flatten all that follows."""
    while len(points) > 3:
        if points[1].y - points[0].y <= _FLATTENING * (points[-1].y - points[1].y):
            break
        points = points[1:]
    return points


def costliest_matches(answer: Answer) -> Iterator[Section]:
    counts = {rule.id: rule.match_count for rule in answer.result.per_constraint}
    parts = [
        folded(
            f"{clipped(name, 80)} · {len(rule.worst)} of {counts.get(name, len(rule.worst)):,}",
            table(
                ["What happens", "Score"],
                [(answer.in_words(x), points) for points, x in rule.worst],
            ),
            is_open=rule.level is Level.HARD,
        )
        for name, rule in answer.sketch.rules.items()
        if rule.worst
    ]
    if parts:
        note = first_of(_MOST_IN_DETAIL, len(parts), "constraints")
        yield Section("Costliest matches", joined(parts[:_MOST_IN_DETAIL]), note)


def loads(answer: Answer) -> Iterator[Section]:
    bounded = [(name, rule) for name, rule in answer.sketch.rules.items() if rule.loads]
    parts = []
    for index, (name, rule) in enumerate(bounded[:_MOST_IN_DETAIL]):
        numbers = [0.0, *(x for load in rule.loads for x in load[1:4] if x is not None)]
        meters = (
            _meter(
                load._replace(group=answer.in_words(load.group)),
                min(numbers),
                max(numbers),
                TONES[rule.level],
            )
            for load in rule.loads
        )
        cut = f" · the tightest {len(rule.loads)} of {rule.groups:,}"
        title = clipped(name, 80) + cut * (len(rule.loads) < rule.groups)
        is_open = index < 2 and len(rule.loads) <= _MOST_UNFOLDED
        is_open |= any(load.is_scored for load in rule.loads)
        parts.append(folded(title, tag("div", *meters, class_="meters"), is_open=is_open))
    if parts:
        note = f"A tick is a bound. {first_of(len(parts), len(bounded), 'constraints')}"
        yield Section("Loads against bounds", joined(parts), note)


def _meter(load: Gauge, least: float, most: float, tone: str) -> Markup:
    def share(amount: float) -> float:
        return (amount - least) / (most - least or 1)

    bounds = [each for each in (load.low, load.high) if each is not None]
    allowed = " to ".join(map(number, dict.fromkeys(bounds)))
    allowed = f"min {allowed}" if load.high is None else allowed
    look = tone if load.is_scored else "c0"
    figure = tag("span", f"{number(load.total)} / {allowed}", class_="number")
    label = tag("p", tag("span", abridged(load.group)), figure)
    return tag("div", label, bar(share(load.total), look, *map(share, bounds)), class_=look)


def _points(rule: RuleTotal, level: Level) -> float:
    return {Level.HARD: rule.hard, Level.MEDIUM: rule.medium, Level.SOFT: rule.soft}[level]
