"""The columns of a roster: its days, with their dates, weekdays and weeks if the spec has them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.timescale import DAY, is_dated, moment

_DAYS = ("day", "date", "weekday")
_MOST_COLUMNS = 400

KeyT = TypeVar("KeyT", bound=Hashable)


class Period(NamedTuple):
    label: str
    entities: list[str]
    above: str = ""
    """Its weekday."""
    below: str = ""
    """The spec's own number for the day, if that is not its date's."""
    week: str = ""
    is_weekend: bool = False


def periods_of(answer: Answer) -> list[Period]:
    if answer.result.schedule is not None or answer.sketch.factors:
        return []
    periods = _by_date(answer) or _by_attribute(answer)
    return periods if 2 <= len(periods) <= _MOST_COLUMNS else []


def _by_date(answer: Answer) -> list[Period]:
    """A night shift that begins after midnight stays on the `day` that the spec gives it."""
    given, scale, times = answer.sketch.periods, answer.catalogue.timescale, answer.timing.times
    own = answer.catalogue.entities.times
    if not scale or not all(x in own and is_dated(times[x].start) for x in answer.entities):
        return []
    days = {x: int(scale.local(times[x].start) // DAY) for x in answer.entities}
    if not given.order and any(times[x].end - times[x].start > DAY for x in days):
        return []  # a chart shows how long they last
    named = _grouped(given.of) if given.name.lower() in _DAYS else {}
    if all(
        max(map(days.__getitem__, x)) - min(map(days.__getitem__, x)) <= 1 for x in named.values()
    ):
        for held in named.values():
            days |= dict.fromkeys(held, min(map(days.__getitem__, held)))
    weeks, found = answer.column("week"), []
    by_day = sorted(_grouped(days).items())
    monday = by_day[0][0] - moment(by_day[0][0] * DAY).weekday()
    begun: dict[object, str] = {}
    for day, held in by_day:
        date, name = moment(day * DAY), given.of.get(held[0], "") if named else ""
        week = weeks.get(held[0]) or (day - monday) // 7 + 1
        title = begun.setdefault(week, f"Week {week} · {date.day} {date:%b}")
        own_number = name if name.isdigit() and int(name) != date.day else ""
        found.append(
            Period(str(date.day), held, f"{date:%a}"[:2], own_number, title, date.weekday() > 4)
        )
    if any(each.below for each in found):
        found = [x._replace(below=given.of[x.entities[0]]) for x in found]
    return found


def _by_attribute(answer: Answer) -> list[Period]:
    """Without dates, weeks and weekends are the spec's own. Numbered days go by sevens."""
    given, weekends = answer.sketch.periods, answer.column("weekend")
    weeks = {} if given.name.lower() == "week" else answer.column("week")
    order = {name: n for n, name in enumerate(given.order)}
    if (
        not weeks
        and given.name.lower() == "day"
        and len(order) > 7
        and all(map(str.isdigit, order))
    ):
        first = min(1, *map(int, order))
        weeks = {entity: (int(day) - first) // 7 + 1 for entity, day in given.of.items()}
    columns = _grouped({x: (weeks.get(x), name) for x, name in given.of.items()})
    ranks: dict[object, int] = {
        week: n for n, week in enumerate(dict.fromkeys(week for week, _ in columns))
    }

    def rank(key: tuple[object, str]) -> tuple[float, int]:
        return key[0] if isinstance(key[0], int | float) else ranks[key[0]], order[key[1]]

    return [
        Period(
            name,
            held,
            week="" if week is None else f"Week {week}",
            is_weekend=weekends.get(held[0]) is True or name.lower().startswith(("sat", "sun")),
        )
        for week, name in sorted(columns, key=rank)
        if (held := columns[week, name])
    ]


def _grouped(keys: Mapping[str, KeyT]) -> dict[KeyT, list[str]]:
    held = defaultdict(list)
    for entity, key in keys.items():
        held[key].append(entity)
    return held
