"""The nurse rostering instances of Curtois and Qu (schedulingbenchmarks.org)."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise, product
from pathlib import Path
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, IntVar, LinearExpr

from assignment_families import Instance, Json, numbered_spec, one_value_each


class Contract(NamedTuple):
    most: list[int]
    """Shifts of each kind."""
    most_minutes: int
    least_minutes: int
    longest_run: int
    shortest_run: int
    shortest_rest: int
    weekends: int


class NurseRostering(Instance):
    """Entity `nurse * days + day` takes a shift, or the last value, which is a day off."""

    def __init__(self, path: Path) -> None:
        _, *parts = re.split(r"SECTION_(\w+)", re.sub("#.*", "", path.read_text()))
        table = {
            name: [line.split(",") for line in text.split()]
            for name, text in zip(parts[::2], parts[1::2], strict=True)
        }
        shift = {row[0]: number for number, row in enumerate(table["SHIFTS"])}
        nurse = {row[0]: number for number, row in enumerate(table["STAFF"])}
        self.days, self.off = int(table["HORIZON"][0][0]), len(shift)
        self.minutes = [*(int(row[1]) for row in table["SHIFTS"]), 0]
        self.barred = [[shift[x] for x in row[2].split("|") if x] for row in table["SHIFTS"]] + [[]]
        self.contracts = []
        for _, kinds, *limits in table["STAFF"]:
            most = dict(each.split("=") for each in kinds.split("|"))
            self.contracts.append(Contract([int(most[x]) for x in shift], *map(int, limits)))
        self.away = {
            nurse[name] * self.days + int(day)
            for name, *days in table["DAYS_OFF"]
            for day in days
            if day
        }
        self.wishes = [[0] * (self.off + 1) for _ in range(len(nurse) * self.days)]
        for section, is_wanted in (("SHIFT_ON_REQUESTS", True), ("SHIFT_OFF_REQUESTS", False)):
            for (name, day, kind, weight), value in product(table[section], range(self.off + 1)):
                if (value == shift[kind]) != is_wanted:
                    self.wishes[nurse[name] * self.days + int(day)][value] += int(weight)
        self.cover = {
            (int(day), shift[x]): list(map(int, rest)) for day, x, *rest in table["COVER"]
        }
        """Nurses wanted, and the cost of each one too few and too many."""
        self.weekends = [(day, day + 1) for day in range(5, self.days - 1, 7)]

    def spec(self) -> Json:
        """A run may be short at either end of the horizon, so worked days are pinned beyond."""
        days = [
            {"nurse": n, "day": day, "real": True, "wishes": self.wishes[n * self.days + day]}
            for n, day in product(range(len(self.contracts)), range(self.days))
        ]
        beyond = [
            {"nurse": n, "day": day, "real": False}
            for n, contract in enumerate(self.contracts)
            for x in range(contract.shortest_run)
            for day in (-1 - x, self.days + x)
        ]
        shifts = [
            {"minutes": x, "barred": y} for x, y in zip(self.minutes, self.barred, strict=True)
        ]
        spec = numbered_spec([*days, *beyond], shifts, self._rules())
        for number, entity in enumerate(spec["entities"]):
            if number in self.away or number >= len(days):
                entity["pinned"] = str(self.off if number in self.away else 0)
        cover = [[self.cover[day, x] for x in range(self.off)] for day in range(self.days)]
        return spec | {"tables": {"cover": cover, "staff": [x._asdict() for x in self.contracts]}}

    def _rules(self) -> list[Json]:
        day, nurse = "entity.attrs.day", "entity.attrs.nurse"
        staff, cover = f"tables.staff[{nurse}]", f"tables.cover[{day}][value.attrs.number]"
        works = "value.attrs.minutes > 0"
        shifts = {"groupBy": nurse, "filter": f"entity.attrs.real && {works}"}
        runs, count = (
            shifts | {"type": "consecutive", "position": day},
            shifts | {"type": "group_count"},
        )
        on_duty = count | {"groupBy": [day, "value.id"], "level": "SOFT"}
        under, over = ({row[side] for row in self.cover.values()} - {0} for side in (1, 2))
        return [
            {
                "type": "pair_rule",
                "filter": "entity.attrs.real",
                "pairFilter": "a.attrs.nurse == b.attrs.nurse && b.attrs.day == a.attrs.day + 1",
                "forbid": "b.value.attrs.number in a.value.attrs.barred",
            },
            count | {"groupBy": [nurse, "value.id"], "max": f"{staff}.most[value.attrs.number]"},
            shifts
            | {"type": "group_sum", "sumExpr": "value.attrs.minutes", "allowEmpty": False}
            | {"min": f"{staff}.least_minutes", "max": f"{staff}.most_minutes"},
            runs | {"max": f"{staff}.longest_run"},
            runs | {"filter": works, "min": f"{staff}.shortest_run"},
            runs | {"of": "gaps", "min": f"{staff}.shortest_rest"},
            count
            | {"filter": f"{shifts['filter']} && {day} % 7 >= 5", "distinct": f"floor({day} / 7)"}
            | {"max": f"{staff}.weekends"},
            {
                "type": "objective",
                "filter": "entity.attrs.real",
                "expr": "entity.attrs.wishes[value.attrs.number]",
            },
            *(
                on_duty | {"weight": x, "min": f"if({cover}[1] == {x}, {cover}[0], 0)"}
                for x in under
            ),
            *(
                on_duty | {"weight": x, "max": f"if({cover}[2] == {x}, {cover}[0], 1000000)"}
                for x in over
            ),
        ]

    def textbook(self, model: CpModel) -> list[LinearExpr]:
        on, values = one_value_each(model, len(self.wishes), self.off + 1)
        for entity in self.away:
            model.add(on[entity][self.off] == 1)
        for number, contract in enumerate(self.contracts):
            self._keep(model, contract, on[number * self.days : (number + 1) * self.days])
        costs = [LinearExpr.weighted_sum(x, y) for x, y in zip(on, self.wishes, strict=True)]
        for (day, shift), (wanted, under, over) in self.cover.items():
            lack, surplus = (model.new_int_var(0, x, "") for x in (wanted, len(self.contracts)))
            model.add(sum(x[shift] for x in on[day :: self.days]) + lack - surplus == wanted)
            costs.append(under * lack + over * surplus)
        model.minimize(sum(costs))
        return values

    def _keep(self, model: CpModel, contract: Contract, row: list[list[IntVar]]) -> None:
        off = [day[self.off] for day in row]
        works = [~each for each in off]
        for (today, tomorrow), shift in product(pairwise(row), range(self.off)):
            model.add_at_most_one(today[shift], *(tomorrow[x] for x in self.barred[shift]))
        for shift, most in enumerate(contract.most):
            model.add(sum(day[shift] for day in row) <= most)
        minutes = LinearExpr.sum([LinearExpr.weighted_sum(day, self.minutes) for day in row])
        model.add_linear_constraint(minutes, contract.least_minutes, contract.most_minutes)
        for start in range(self.days - contract.longest_run):
            model.add_bool_or(off[start : start + contract.longest_run + 1])
        for line, shortest in ((works, contract.shortest_run), (off, contract.shortest_rest)):
            for length in range(1, shortest):
                for start in range(1, self.days - length):
                    inside = [~each for each in line[start : start + length]]
                    model.add_bool_or(line[start - 1], *inside, line[start + length])
        worked = [model.new_bool_var("") for _ in self.weekends]
        for weekend, is_worked in zip(self.weekends, worked, strict=True):
            model.add_bool_and([off[day] for day in weekend]).only_enforce_if(~is_worked)
        model.add(sum(worked) <= contract.weekends)

    def cost(self, choice: Sequence[int]) -> float:
        rows = [choice[x : x + self.days] for x in range(0, len(self.wishes), self.days)]
        is_kept = all(map(self._is_kept, self.contracts, rows))
        if not is_kept or any(choice[entity] != self.off for entity in self.away):
            return math.inf
        there = Counter(each for row in rows for each in enumerate(row))
        return sum(wishes[x] for wishes, x in zip(self.wishes, choice, strict=False)) + sum(
            max(under * (wanted - there[slot]), over * (there[slot] - wanted))
            for slot, (wanted, under, over) in self.cover.items()
        )

    def _is_kept(self, contract: Contract, row: Sequence[int]) -> bool:
        spells = [(is_off, len([*days])) for is_off, days in groupby(x == self.off for x in row)]
        shortest = contract.shortest_run, contract.shortest_rest
        weekends = sum(any(row[day] != self.off for day in each) for each in self.weekends)
        return (
            not any(after in self.barred[before] for before, after in pairwise(row))
            and all(row.count(shift) <= most for shift, most in enumerate(contract.most))
            and contract.least_minutes <= sum(self.minutes[x] for x in row) <= contract.most_minutes
            and all(is_off or length <= contract.longest_run for is_off, length in spells)
            and all(length >= shortest[is_off] for is_off, length in spells[1:-1])
            and weekends <= contract.weekends
        )
