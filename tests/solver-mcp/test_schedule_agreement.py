"""Seeded random SCHEDULE specs against a brute force that walks the clock tick by tick."""

import json
import random
from functools import cache
from itertools import chain, combinations, product

import numpy as np
import pytest

from solver_mcp.engines import cpsat
from solver_mcp.engines.context import Bound, Found, Infeasible, SearchContext
from solver_mcp.engines.projects import ActivityListSearch, ProjectBound
from solver_mcp.engines.projects.layout import Arrays
from solver_mcp.engines.projects.walker import Walker
from solver_mcp.grounding import ground
from solver_mcp.score import score
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.search.portfolio import Budget, Portfolio
from solver_mcp.spec import read_spec

NAMES = "ABC"
LAST = 15
"""The brute force's own horizon, in hours from a Monday's midnight."""
WEEK, SHUT = "00:00-05:00, 07:00-24:00", (5, 6)


def is_open(task, time):
    shut = task["week"] and time % 24 in SHUT
    return not shut and not any(low <= time < high for low, high in task["closed"])


class Case:
    """A spec, and beside each rule a function that prices (task, value, start, end) rows."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.values = ["x", "y"][: rng.choice((1, 1, 2))]
        has_calendars = rng.random() < 0.5
        self.tasks = [self._task(name, has_calendars) for name in NAMES]
        self.step, self.horizon = rng.choice((1, 1, 2)), rng.choice((None, None, 6, 9))
        self.step = 2 if len(self.values) > 1 and not self.horizon else self.step
        self.is_optional = rng.random() < 0.2
        self.rules, self.prices = [], {}
        for make in rng.sample((self.cumulative, self.no_overlap, self.lag, self.lag), 2):
            make()
        rng.choice((self.together, self.deadline, self.deadline, self.starts_a_shift, self.apart))()
        rng.choice((self.makespan, self.makespan, self.on_time, self.on_time))()
        if self.is_optional:
            self.add({"type": "unassigned"}, "MEDIUM", lambda rows: len(NAMES) - len(rows))

    def _task(self, name, has_calendars):
        rng, low = self.rng, self.rng.randrange(6)
        return {
            "name": name,
            "on": {"x": rng.randrange(4), "y": rng.choice((None, 1, 2, 3))},
            "from": rng.choice((0, 0, 1, 3)),
            "closed": [[low, low + rng.randint(1, 2)]] * (has_calendars and rng.random() < 0.6),
            "week": WEEK if has_calendars and rng.random() < 0.5 else None,
            "pauses": rng.random() < 0.5,
            "need": rng.choice((0, 1, 1, 2, 2)),
            "due": rng.randint(2, 8),
            "kind": rng.randrange(2),
        }

    def spec(self):
        schedule = {
            "start": "2027-03-01",
            "unit": "hours",
            "duration": "entity.attrs.on[value.id]",
            "earliest": "entity.attrs.from",
            "step": self.step,
            "horizon": self.horizon,
        } | {key: f"entity.attrs.{key}" for key in ("closed", "week", "pauses")}
        return {
            "archetype": "SCHEDULE",
            "entities": [{"id": task["name"], "attrs": task} for task in self.tasks],
            "values": [{"id": value} for value in self.values],
            "allowUnassigned": self.is_optional,
            "schedule": schedule,
            "constraints": self.rules,
        }

    def add(self, rule, level, price):
        level = level or self.rng.choice(("HARD", "HARD", "HARD", "SOFT"))
        self.rules.append({"id": (name := f"r{len(self.rules)}"), "level": level, **rule})
        self.prices[name] = level, price

    def cumulative(self):
        most = self.rng.randint(1, 3)
        rule = {"type": "cumulative", "demand": "entity.attrs.need", "max": most}
        self.add(rule, None, lambda rows: excess(rows, lambda row: row[0]["need"], most))

    def no_overlap(self):
        times = [[self.rng.choice((0, 1, 4, 4, None)) for _ in range(2)] for _ in range(2)]
        has_changeovers = self.rng.random() < 0.6

        def price(rows):
            total = 0
            for value in self.values:
                own = sorted(
                    (x for x in rows if x[1] == value and x[3] > x[2]), key=lambda x: x[2:]
                )
                total += excess(own, lambda _: 1, 1)
                for place, b in enumerate(own[1:] * has_changeovers, 1):
                    a = max(own[:place][::-1], key=lambda x: x[3])
                    time = times[a[0]["kind"]][b[0]["kind"]]
                    total += 1 if time is None else max(0, min(time, a[3] + time - b[2]))
            return total

        changeover = {"changeover": f"{json.dumps(times)}[a.attrs.kind][b.attrs.kind]"}
        rule = {"type": "no_overlap"} | (changeover if has_changeovers else {})
        self.add(rule, "HARD" if has_changeovers else None, price)

    def lag(self):
        rng = self.rng
        first, second = rng.sample(NAMES, 2)
        origin, target = rng.choice(
            [("end", "start")] * 4 + list(product(("start", "end"), repeat=2))
        )
        gap, move, most = (
            rng.choice((0, 0, 1, -1)),
            rng.choice((0, 0, 2)),
            rng.choice((None, None, 0, 2)),
        )
        same = rng.random() < 0.2

        def price(rows):
            a, b = (
                next((x for x in rows if x[0]["name"] == name), None) for name in (first, second)
            )
            if not (a and b):
                return int(same and bool(a or b))
            time = b[2 + (target == "end")] - a[2 + (origin == "end")]
            is_off = time < gap + move * (a[1] != b[1]) or (most is not None and time > most)
            return int(is_off or (same and a[1] != b[1]))

        rule = {"type": "precedence", "pairFilter": f"a.id == '{first}' && b.id == '{second}'"}
        rule |= {"gap": f"{gap} + if(a.value.id == b.value.id, 0, {move})", "maxGap": most}
        self.add(rule | {"from": origin, "to": target, "sameValue": same}, None, price)

    def together(self):
        def price(rows):
            own = [x for x in rows if x[0]["name"] != "C"]
            shared = len(own) == 2 and own[0][1] == own[1][1] and len(self.values) > 1
            return len(own) % 2 or int(shared or len({x[2] for x in own}) > 1)

        self.add({"type": "synchronize", "groupBy": "if(entity.id == 'C', null, 1)"}, None, price)

    def deadline(self):
        rule = {"type": "require", "when": "entity.end <= entity.attrs.due"}
        self.add(rule, None, lambda rows: sum(x[3] > x[0]["due"] for x in rows))

    def starts_a_shift(self):
        def price(rows):
            return len(rows) - len({x[2] // 4 for x in rows})

        self.horizon = self.horizon or 11
        self.add(
            {"type": "group_count", "groupBy": "floor(entity.start / 4)", "max": 1}, None, price
        )

    def apart(self):
        rule = {"type": "pair_rule", "forbid": "abs(a.start - b.start) < 2"}
        self.add(
            rule, None, lambda rows: sum(abs(a[2] - b[2]) < 2 for a, b in combinations(rows, 2))
        )

    def makespan(self):
        self.add({"type": "makespan"}, "SOFT", lambda rows: max((x[3] for x in rows), default=0))

    def on_time(self):
        rule = {"type": "objective", "expr": "abs(entity.end - entity.attrs.due)"}
        self.add(rule, "SOFT", lambda rows: sum(abs(x[3] - x[0]["due"]) for x in rows))

    def row(self, task, value, start):
        """With the implicit rules that it breaks; None if that is no start."""
        work = task["on"][value]
        if work is None:
            broken = {"schedule.duration"}
            end = start
        else:
            end, left, pauses = start, work, task["pauses"] and work
            if pauses and not is_open(task, start):
                return None
            while left:
                left, end = left - (not pauses or is_open(task, end)), end + 1
            fits = all(is_open(task, time) for time in range(start, end))
            fits &= bool(work) or is_open(task, start) or is_open(task, start - 1)
            broken = {"schedule.earliest"} if start < task["from"] else set()
            broken |= set() if fits or pauses else {"schedule.closed"}
        late = {"schedule.horizon"} if self.horizon and end > self.horizon else set()
        return (task, value, start, end), broken | late

    def options(self, task, dropped=()):
        first = min(each["from"] for each in self.tasks)
        starts = range(first + first % self.step, LAST, self.step)
        found = filter(None, (self.row(task, x, y) for x in self.values for y in starts))
        return [[row] for row, broken in found if broken <= set(dropped)] + [[]] * self.is_optional

    def totals(self, rows):
        totals = dict.fromkeys(("HARD", "MEDIUM", "SOFT"), 0)
        for level, price in self.prices.values():
            totals[level] += price(rows)
        return tuple(totals.values())

    def best(self):
        """None if nothing is feasible."""
        every = (list(chain(*each)) for each in product(*map(self.options, self.tasks)))
        hard = [price for level, price in self.prices.values() if level == "HARD"]
        return min(
            (self.totals(x) for x in every if not any(price(x) for price in hard)), default=None
        )

    def can_meet(self, rules, names):
        dropped = {f"schedule.{x}" for x in ("duration", "earliest", "closed", "horizon")} - set(
            rules
        )
        options = [self.options(x, dropped) + [[]] * (x["name"] not in names) for x in self.tasks]
        prices = [self.prices[rule][1] for rule in rules if rule in self.prices]
        return any(not any(price(list(chain(*x))) for price in prices) for x in product(*options))


def excess(rows, demand, most):
    times = {time for row in rows for time in range(row[2], row[3])}
    return sum(max(0, sum(demand(x) for x in rows if x[2] <= time < x[3]) - most) for time in times)


@cache
def prepared(seed):
    case = Case(seed)
    problem = read_spec(json.dumps(case.spec()))
    return case, problem, ground(problem), case.best()


def agrees(found, best, problem, choice):
    """The brute force sees no start from LAST on, so an answer that has one may be better."""
    is_late = any(stop.start >= LAST for stop, _ in problem.place(choice))
    return found == best or (is_late and not found[0] and (best is None or found < best))


SEEDS = range(60)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_checker_scores_as_the_brute_force_does(seed):
    case, problem, *_ = prepared(seed)
    rng = random.Random(seed)
    for _ in range(40):
        picks = [(x, rng.choice(case.values), case.step * rng.randrange(2, 7)) for x in case.tasks]
        if all(rows := [case.row(*pick) for pick in picks]):
            choice = [case.values.index(x[1]) for x in picks] + [x[2] // case.step for x in picks]
            scoring = score(problem, problem.place(choice))
            costs = {each.rule.id: each.penalty for each in scoring.rules}
            placed = [row for row, _ in rows]
            assert {x: costs.pop(x) for x in case.prices} == {
                name: price(placed) for name, (_, price) in case.prices.items()
            }
            assert set(costs) == set().union(*(broken for _, broken in rows))


@pytest.mark.parametrize("seed", SEEDS)
def test_cp_sat_alone_proves_what_the_brute_force_finds(seed, context):
    _, problem, grounding, best = prepared(seed)
    reports = []
    search = SearchContext(
        context(30).deadline,
        1,
        2**31,
        0,
        reports.append,
        penalties_of=lambda choice: score(problem, problem.place(choice)).penalties,
    )
    ProjectBound().run(grounding.model, search)
    is_proved = cpsat.ProjectProver().run(grounding.model, search)
    finds = [each.choice for each in reports if isinstance(each, Found)]
    if not finds:
        assert best is None
        assert any(isinstance(each, Infeasible) for each in reports)
        return
    found = search.penalties_of(finds[-1])
    assert is_proved
    assert not grounding.impossible
    assert agrees(found, best, problem, finds[-1])
    for bound in (each for each in reports if isinstance(each, Bound)):
        assert bound.penalty <= found[("HARD", "MEDIUM", "SOFT").index(bound.level)]


def test_the_compiled_search_prices_truly_and_nearly_always_finds_the_best():
    missed = []
    for seed in SEEDS:
        _, problem, grounding, best = prepared(seed)
        assert not ActivityListSearch().objections(grounding.model)
        walker = Walker(Arrays(grounding.model), np.random.default_rng(seed))
        walker.control["justifying"] = 0.2
        walker.state.levels["acceptance"] = 0.2
        walker.construct()
        walker.breed(5000)
        found = score(problem, problem.place(walker.best())).penalties
        assert bool(found[0]) == bool(walker.rank[0]), seed
        assert found[0] or found == pytest.approx(walker.rank), seed
        if best and not agrees(found, best, problem, walker.best()):
            missed.append(seed)
    assert len(missed) <= len(SEEDS) // 20, missed


@pytest.mark.parametrize("seed", SEEDS)
def test_the_portfolio_settles_it(seed, context):
    _, problem, grounding, best = prepared(seed)
    incumbent = Incumbent(problem, {})
    budget = Budget(context(30).deadline, 1, 2**31, seconds_once_refuted=0)
    Portfolio(incumbent, budget, lambda: None).run(grounding, {})
    assert "proof_withdrawn" not in [each.code for each in incumbent.findings]
    if incumbent.outcome == "optimal":
        assert agrees(incumbent.best.penalties, best, problem, incumbent.choice)
    else:
        assert (incumbent.outcome, best) == ("unsolvable", None)


def test_a_conflict_is_real_and_least(diagnose):
    cases = [case for case, *_, best in map(prepared, SEEDS) if best is None]
    assert len(cases) >= 6
    for case in cases[: len(SEEDS) // 10]:
        conflict = diagnose(case.spec(), seconds=6).conflict
        rules, names = conflict.constraints, conflict.entities
        assert not case.can_meet(rules, names), conflict
        if conflict.minimal:
            assert all(case.can_meet(set(rules) - {rule}, NAMES) for rule in rules), conflict
            assert all(case.can_meet(rules, set(names) - {name}) for name in names), conflict
