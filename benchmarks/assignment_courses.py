"""The curriculum-based course timetables of the International Timetabling Competition 2007."""

import math
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, LinearExpr

from assignment_families import Instance, Json, numbered_spec

_MISSING_DAY, _ISOLATED_LECTURE = 5, 2


class Course(NamedTuple):
    teacher: str
    lectures: int
    least_days: int
    students: int


class CourseTimetabling(Instance):
    """An entity is a lecture, and value `room * periods + period` is where and when it is held."""

    def __init__(self, path: Path) -> None:
        heading, *parts = re.split(r"^[A-Z_]+:\s*$|^END\.", path.read_text(), flags=re.MULTILINE)
        sizes = dict(re.findall(r"(\w+): *(\S+)", heading))
        courses, rooms, curricula, closed = (
            [line.split() for line in part.splitlines() if line.strip()] for part in parts[:4]
        )
        self.per_day = int(sizes["Periods_per_day"])
        self.periods = int(sizes["Days"]) * self.per_day
        number = {row[0]: index for index, row in enumerate(courses)}
        self.courses = [Course(teacher, *map(int, rest)) for _, teacher, *rest in courses]
        self.seats = [int(seats) for _, seats in rooms]
        self.curricula = [[number[name] for name in row[2:]] for row in curricula]
        self.closed = {(number[x], int(day) * self.per_day + int(at)) for x, day, at in closed}
        self.lectures = [n for n, course in enumerate(self.courses) for _ in range(course.lectures)]
        self.cliques = self.curricula + [
            [n for n, course in enumerate(self.courses) if course.teacher == teacher]
            for teacher in dict.fromkeys(course.teacher for course in self.courses)
        ]

    def spec(self) -> Json:
        courses = [
            course._asdict()
            | {"course": n, "closed": [at for x, at in self.closed if x == n]}
            | {"curricula": [x for x, members in enumerate(self.curricula) if n in members]}
            | {"rivals": sorted({x for clique in self.cliques if n in clique for x in clique})}
            for n, course in enumerate(self.courses)
        ]
        places = [
            {"room": room, "seats": seats, "period": period, "day": period // self.per_day}
            for (room, seats), period in product(enumerate(self.seats), range(self.periods))
        ]
        by_course = {"type": "group_count", "level": "SOFT", "groupBy": "entity.attrs.course"}
        days = {"distinct": "value.attrs.day", "min": "entity.attrs.least_days"}
        compact = {"type": "consecutive", "level": "SOFT", "groupBy": "0", "min": 2}
        compact |= {"position": "value.attrs.period + value.attrs.day", "weight": _ISOLATED_LECTURE}
        rules: list[Json] = [
            {"type": "all_different", "expr": "value.id"},
            {
                "type": "pair_rule",
                "pairFilter": "b.attrs.course in a.attrs.rivals",
                "forbid": "a.value.attrs.period == b.value.attrs.period",
            },
            {"type": "forbid", "when": "value.attrs.period in entity.attrs.closed"},
            {"type": "objective", "expr": "max(0, entity.attrs.students - value.attrs.seats)"},
            by_course | {"distinct": "value.attrs.room", "max": 1},
            by_course | days | {"weight": _MISSING_DAY},
            *(
                compact | {"filter": f"{x} in entity.attrs.curricula"}
                for x in range(len(self.curricula))
            ),
        ]
        return numbered_spec([courses[n] for n in self.lectures], places, rules)

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        """A Boolean for each course, room and period, and the lectures are read off in order."""
        periods, rooms, costs = range(self.periods), range(len(self.seats)), []
        rooms_of = [
            [[model.new_bool_var("") for _ in periods] for _ in rooms] for _ in self.courses
        ]
        busy = [[model.new_bool_var("") for _ in periods] for _ in self.courses]
        for course, held, own in zip(self.courses, rooms_of, busy, strict=True):
            model.add(sum(own) == course.lectures)
            for period in periods:
                model.add(sum(room[period] for room in held) == own[period])
            used = [model.new_bool_var("") for _ in rooms]
            for seats, room, is_used in zip(self.seats, held, used, strict=True):
                model.add_max_equality(is_used, room)
                costs.append(max(0, course.students - seats) * LinearExpr.sum(room) + is_used)
            days = [model.new_bool_var("") for _ in periods[:: self.per_day]]
            for day, is_used in enumerate(days):
                model.add_max_equality(is_used, own[day * self.per_day : (day + 1) * self.per_day])
            missing = model.new_int_var(0, course.least_days, "")
            model.add(sum(days) + missing >= course.least_days)
            costs.append(_MISSING_DAY * missing)
        for number, period in self.closed:
            model.add(busy[number][period] == 0)
        for room_number, period in product(rooms, periods):
            model.add_at_most_one(held[room_number][period] for held in rooms_of)
        for clique, period in product(self.cliques, periods):
            model.add_at_most_one(busy[x][period] for x in clique)
        for members, period in product(self.curricula, periods):
            near = sum(busy[x][at] for x in members for at in self._beside(period))
            isolated = model.new_bool_var("")
            model.add(sum(busy[x][period] for x in members) - near <= isolated)
            costs.append(_ISOLATED_LECTURE * isolated)
        model.minimize(sum(costs))
        return [1 * x for held in rooms_of for room in held for x in room]

    def choice_of(self, solution: Sequence[int]) -> Sequence[int]:
        return [
            x % (len(self.seats) * self.periods) for x, is_held in enumerate(solution) if is_held
        ]

    def _beside(self, period: int) -> list[int]:
        return [x for x in (period - 1, period + 1) if x // self.per_day == period // self.per_day]

    def cost(self, choice: Sequence[int]) -> float:
        places: list[list[tuple[int, int]]] = [[] for _ in self.courses]
        for number, value in zip(self.lectures, choice, strict=True):
            places[number].append(divmod(value, self.periods))
        times = [[period for _, period in own] for own in places]
        together = [[at for x in clique for at in times[x]] for clique in self.cliques]
        is_closed = any((n, at) in self.closed for n, own in enumerate(times) for at in own)
        if is_closed or any(len(set(each)) < len(each) for each in (choice, *together)):
            return math.inf
        total = 0
        for course, own in zip(self.courses, places, strict=True):
            days = len({period // self.per_day for _, period in own})
            total += _MISSING_DAY * max(0, course.least_days - days) + len(dict(own)) - 1
            total += sum(max(0, course.students - self.seats[room]) for room, _ in own)
        for busy in map(set, together[: len(self.curricula)]):
            total += _ISOLATED_LECTURE * sum(busy.isdisjoint(self._beside(at)) for at in busy)
        return total
