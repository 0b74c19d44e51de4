"""Column generation and the moves for timetables, against brute force and the checker's recount."""

import json
import random
from itertools import count, product

import numpy as np
import pytest

from solver_mcp.engines.annealing import layout as annealing
from solver_mcp.engines.annealing.walker import Walker, Weighting
from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.rows import ColumnGeneration
from solver_mcp.engines.rows.decomposition import Decomposition
from solver_mcp.engines.rows.items import find_items
from solver_mcp.engines.rows.kernel import advance, intersect
from solver_mcp.engines.rows.layout import Arrays
from solver_mcp.engines.rows.master import Master
from solver_mcp.engines.rows.search import Search
from solver_mcp.grounding import ground
from solver_mcp.levels import Level
from solver_mcp.model.merging import merged
from solver_mcp.score import score
from solver_mcp.spec import read_spec

DAY = "entity.attrs.day"
SHIFTS = {"early": 6, "late": 9, "off": 0}


def rules_of_one_nurse(rng, who, shift, hours, works, same):
    """Expressions give the nurse, the shift, its hours, if it is work, and if two are one's."""
    own = {"groupBy": who, "filter": works}
    in_a_row = own | {"type": "consecutive", "position": DAY}
    a, b = (shift.replace("entity", x).replace("value", f"{x}.value") for x in "ab")
    rules = [
        in_a_row | {"min": 2},
        in_a_row | {"of": "gaps", "min": 2},
        in_a_row | {"of": "gaps", "max": 1},
        own | {"type": "group_sum", "sumExpr": hours, "min": 12, "max": 24},
        own | {"type": "group_sum", "sumExpr": hours, "min": 15, "allowEmpty": True},
        own | {"type": "group_count", "groupBy": [who, shift], "max": 2},
        own | {"type": "group_count", "distinct": f"floor({DAY} / 2)", "max": 2},
        own | {"type": "group_count", "distinct": shift, "max": 1},
        own | {"type": "window", "position": DAY, "length": 3, "max": 2},
        own | {"type": "balance", "level": "SOFT", "expr": f"{hours} / 3"},
        {
            "type": "pair_rule",
            "pairFilter": f"b.attrs.day - a.attrs.day in [1, {rng.randint(1, 2)}]",
            "forbid": f"{same} && {a} == 'late' && {b} == 'early'",
        },
    ]
    chosen = [in_a_row | {"max": rng.randint(2, 3)}, *rng.sample(rules, 4)]
    wishes = {"type": "objective", "level": "SOFT", "expr": "entity.attrs.cost[value.id]"}
    return [wishes, *({"level": rng.choice(["HARD", "HARD", "SOFT"])} | x for x in chosen)]


@pytest.fixture
def by_entity(make_spec):
    """An entity for each nurse and day."""

    def make(seed, nurses, days, *more):
        rng = random.Random(seed)
        entities = {
            f"{who}{day}": {"who": who, "day": day, "cost": {x: rng.randrange(6) for x in SHIFTS}}
            for who in nurses
            for day in rng.sample(range(days), days)
        }
        works, same = "value.id != 'off'", "a.attrs.who == b.attrs.who"
        rules = rules_of_one_nurse(
            rng, "entity.attrs.who", "value.id", "value.attrs.hours", works, same
        )
        cover = {"type": "group_count", "groupBy": [DAY, "value.id"], "filter": works}
        rules += [cover | {"level": "MEDIUM", "min": 1}, cover | {"level": "SOFT", "max": 1}]
        return make_spec(entities, {x: {"hours": n} for x, n in SHIFTS.items()}, *rules, *more)

    return make


@pytest.fixture
def by_value(make_spec):
    """An entity for each place on a shift. Each early shift has two."""

    def make(seed, nurses, days, shifts=("early", "early", "late")):
        rng = random.Random(seed)
        cost = {x: {who: rng.randrange(6) for who in nurses} for x in product(range(days), SHIFTS)}
        entities = {
            f"{day}/{place}": {"day": day, "shift": x, "hours": SHIFTS[x], "cost": cost[day, x]}
            for day in range(days)
            for place, x in enumerate(shifts)
        }
        shift, hours, same = "entity.attrs.shift", "entity.attrs.hours", "a.value.id == b.value.id"
        rules = rules_of_one_nurse(rng, "value.id", shift, hours, "true", same)
        one_a_day = {"type": "group_count", "groupBy": ["value.id", DAY], "max": 1}
        spec = make_spec(entities, nurses, *rules, one_a_day, {"type": "unassigned"})
        return spec | {"allowUnassigned": True}

    return make


def prepared(spec, arcs_for_sums=10**6):
    problem = read_spec(json.dumps(spec))
    model = merged(ground(problem).model)
    arrays = Arrays(Decomposition(model, find_items(model)), arcs_for_sums)
    return arrays, lambda choice: score(problem, problem.place(choice)).penalties


def least(arrays, penalties):
    return min(map(penalties, product(*(np.flatnonzero(x) for x in arrays.parts.model.allowed))))


def searched(arrays, glances):
    """What is reported. Time passes only when the search looks at the clock."""
    finds, clock, start = [], count(), [0] * arrays.parts.model.entities
    timing = {"clock": lambda: next(clock) / glances, "incumbent": lambda: start}
    Search(arrays, SearchContext(1, 1, 2**31, 0, finds.append, **timing)).run()
    return finds


@pytest.mark.parametrize("arcs_for_sums", [10**6, 0], ids=["in the diagram", "by beam search"])
def test_one_row_is_filled_as_well_as_brute_force_can(by_entity, arcs_for_sums):
    feasible = limits = 0
    for seed in range(14):
        spec = by_entity(seed, "AB", 5)
        for entity in spec["entities"][5:]:
            entity["pinned"] = ["early", "early", "off", "off", "off"][entity["attrs"]["day"]]
        arrays, penalties = prepared(spec, arcs_for_sums)
        master = Master(arrays, np.random.default_rng(0))
        master.set(width=128)
        master.settle(np.tile(master.rows, 2))
        if not (best := least(arrays, penalties))[0]:
            assert penalties(master.choice) == best, spec
            feasible, limits = feasible + 1, limits + len(master.state.limits)
    assert feasible > 8
    assert bool(limits) == (not arcs_for_sums)
    assert len(advance.signatures) == len(intersect.signatures) == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_small_roster_is_the_best_that_brute_force_finds(by_entity, by_value, seed):
    for spec in (by_entity(seed, "AB", 3), by_value(seed, "AB", 3, ("early", "late"))):
        spec["constraints"][1] |= {"max": 2}
        arrays, penalties = prepared(spec)
        best = least(arrays, penalties)
        assert best[0] or penalties(searched(arrays, 300)[-1].choice) == best, spec


def test_the_cost_of_each_feasible_find_is_the_checkers(by_entity, by_value):
    apart = {
        "type": "pair_rule",
        "level": "SOFT",
        "weight": 4,
        "forbid": "a.value.id == b.value.id",
    }
    apart["pairFilter"] = "a.attrs.who == 'A' && b.attrs.who == 'B' && a.attrs.day == b.attrs.day"
    even = {"type": "balance", "groupBy": DAY, "filter": "value.id != 'off'"}
    unlike = {"type": "all_different", "level": "SOFT", "expr": f"value.id + {DAY}"}
    checked = 0
    for seed in range(8):
        for spec in (by_entity(seed, "ABCD", 8, apart, even, unlike), by_value(seed, "ABCD", 8)):
            arrays, penalties = prepared(spec, seed % 2 * 10**6)
            assert arrays.is_whole
            found = searched(arrays, 200)[-1]
            if not (own := penalties(found.choice))[0]:
                cost = sum(arrays.parts.weights[x] * y for x, y in zip(Level, own, strict=True))
                assert found.rank[0] == pytest.approx(cost), spec
                checked += 1
    assert checked > 12


def test_places_on_one_shift_are_one_item(by_value):
    items = prepared(by_value(0, "ABC", 4))[0].parts.items
    assert len(set(items.twin)) == 8
    assert (items.value >= 0).sum() == 3 * 8


def test_a_rule_that_rows_cannot_hold_is_met_all_the_same(by_entity):
    weeks = {"type": "group_count", "groupBy": "value.id", "filter": "value.id == 'late'"}
    spec = by_entity(3, "ABCDEFG", 8, weeks | {"distinct": "entity.attrs.who", "max": 2})
    arrays, penalties = prepared(spec)
    assert not arrays.is_whole
    model, best = arrays.parts.model, [[0] * 56]

    def report(found):
        best[0] = min(best[0], found.choice, key=penalties)

    clock = count()
    timing = {"clock": lambda: next(clock) / 10_000, "incumbent": lambda: best[0]}
    search = SearchContext(1, 1, 2**31, 0, report, **timing)
    assert not ColumnGeneration().objections(model)
    ColumnGeneration().run(model, search.until(lambda: not penalties(best[0])[0]))
    assert not penalties(best[0])[0]


@pytest.mark.parametrize("seed", range(8))
def test_moves_that_keep_a_room_or_a_time_keep_the_score_true(make_spec, seed):
    rng, night = random.Random(seed), [5, 60][seed % 2]
    values = {
        f"{room}/{slot}": {"room": room, "day": slot // 4, "at": slot // 4 * night + slot % 4}
        for room, slot in rng.sample(list(product(range(4), range(8))), 32 - seed % 3)
    }
    lectures = {f"l{n}": {"course": n // 3, "year": n // 6} for n in range(18)}
    by_year = {"type": "consecutive", "groupBy": "entity.attrs.year", "position": "value.attrs.at"}
    by_course = {"type": "group_count", "groupBy": "entity.attrs.course"}
    soft = [
        by_year | {"min": rng.randint(2, 4), "max": rng.randint(1, 4)},
        by_year | {"of": "gaps", "min": rng.randint(0, 3), "max": rng.randint(0, 2)},
        by_course | {"distinct": "value.attrs.room", "max": 1},
        by_course | {"distinct": "value.attrs.day", "min": 2},
        {"type": "objective", "expr": "abs(entity.attrs.course - value.attrs.room)"},
    ]
    clash = {"type": "pair_rule", "pairFilter": "a.attrs.year == b.attrs.year"}
    hard = [clash | {"forbid": "a.value.attrs.at == b.value.attrs.at"}]
    hard.append({"type": "all_different", "expr": "value.id"})
    spec = make_spec(lectures, values, *hard, *(x | {"level": "SOFT"} for x in soft))
    problem = read_spec(json.dumps(spec))
    arrays = annealing.Arrays(merged(ground(problem).model))
    assert arrays.layout.peer_spans.shape[1] == 2
    walker, seen = Walker(arrays, seed), set()
    walker.load([0] * 18)
    for focus in (0, 2) * 5:
        walker.aim(focus, (-1, 0, 0), 0.3, Weighting(1.01, 0.99, 0.99, 10, 30))
        walker.walk(temperature=3, seconds=0.0005)
        recount = score(problem, problem.place(walker.state.value.tolist())).penalties
        assert tuple(walker.state.levels["total"][:3] * arrays.units) == recount
        seen.add(recount)
    assert len(seen) > 5
