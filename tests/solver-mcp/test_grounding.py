"""The shortcuts of grounding give what plain evaluation of every combination gives."""

import json
import random
from itertools import combinations, product

import numpy as np
import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.annealing.walker import Walker
from solver_mcp.engines.cpsat.symmetry import Symmetry
from solver_mcp.expr import Kind, Scope, Slot, compile_expression
from solver_mcp.expr.values import key_of
from solver_mcp.expr.vector import FAILED
from solver_mcp.grounding import ground
from solver_mcp.model.merging import merged
from solver_mcp.score import score
from solver_mcp.spec import read_spec

TESTS = [
    "a.attrs.t <= b.attrs.t && b.attrs.t < a.attrs.t + 9",
    "b.id in a.attrs.near",
    "a.attrs.t - b.attrs.t == 3 || a.attrs.x > b.attrs.x * 4",
    "overlap(a.attrs.t, a.attrs.t + 5, b.attrs.t, b.attrs.t + 7) > 2",
    "a.attrs.odd == b.attrs.odd && a.id != b.id",
    "max(a.attrs.t, b.attrs.t) * min(a.attrs.t, b.attrs.t) % 7 == 1",
    "if(a.attrs.odd == null, false, a.attrs.t * 99999999999999999999 > b.attrs.t)",
]


@pytest.fixture
def entities():
    rng = random.Random(0)
    return {
        f"e{index}": {
            "t": rng.randrange(-50, 50),
            "x": rng.randrange(1000) / 8,
            "near": rng.choice([None, [f"e{rng.randrange(40)}" for _ in range(5)]]),
            "odd": rng.choice([None, True, 1, 1.0, "1", index, index / 4]),
        }
        for index in range(40)
    }


def compiled(source, data):
    return compile_expression(source, Scope.PAIR, Kind.ANY, data, rule="", path="")[0]


@pytest.mark.parametrize(
    "source", [*TESTS, "a.attrs.odd * b.attrs.t > 0 && b.attrs.odd < a.attrs.x"]
)
def test_all_at_once_is_one_by_one(make_spec, entities, source):
    data = read_spec(json.dumps(make_spec(entities, "u"))).data
    expression = compiled(source, data)
    codes, cells = expression.spread({Slot.A: np.arange(40)[:, None], Slot.B: np.arange(40)})
    for (i, a), (j, b) in product(enumerate(data.entities), repeat=2):
        try:
            assert expression.key((a, None, b, None)) == key_of(cells[codes[i, j]])
        except InvalidInput:
            assert cells[codes[i, j]] is FAILED


@pytest.mark.parametrize("source", TESTS)
@pytest.mark.parametrize("tail", ["", " && a.value.id == b.value.id"])
def test_the_join_finds_every_accepted_pair(make_spec, entities, source, tail):
    rule = {"type": "pair_rule", "pairFilter": f"({source}){tail}", "forbid": "true"}
    problem = read_spec(json.dumps(make_spec(entities, "u", rule)))
    accepts = compiled(source, problem.data).truth
    placements = problem.place([0] * 40)
    expected = sum(accepts(a + b) or accepts(b + a) for a, b in combinations(placements, 2))
    assert score(problem, placements).penalties[0] == expected > 0


def test_flows_times_distances_take_few_tables(make_spec):
    rng = random.Random(0)
    flow, far = (
        [[rng.randrange(-99, 999) / 4 for _ in range(20)] for _ in range(20)] for _ in "ff"
    )
    leg = "tables.flow[{0}.attrs.i][{1}.attrs.i] * tables.far[{0}.value.attrs.i][{1}.value.attrs.i]"
    rule = {
        "type": "pair_rule",
        "level": "SOFT",
        "amount": f"{leg.format(*'ab')} + {leg.format(*'ba')}",
    }
    sites = {f"s{index}": {"i": index} for index in range(20)}
    problem = read_spec(
        json.dumps(make_spec(sites, sites, rule, tables={"flow": flow, "far": far}))
    )
    [penalty] = ground(problem).model.penalties
    term, choice = penalty.term, np.array(rng.sample(range(20), 20))
    cost = int(term.weight @ term.tables[term.table, choice[term.first], choice[term.second]])
    assert penalty.unit * cost == score(problem, problem.place(choice.tolist())).penalties[2]
    assert len(term.tables) <= 4


def test_only_values_that_no_rule_tells_apart_are_alike(make_spec):
    values = {name: {"seats": seats} for name, seats in zip("uvwxy", [1, 2, 1, 2, 1], strict=True)}
    rules = [
        {"type": "cardinality", "max": "value.attrs.seats"},
        {"type": "pair_rule", "forbid": "a.value.id == 'y' && b.value.id == 'y'"},
    ]
    model = ground(read_spec(json.dumps(make_spec("abc", values, *rules)))).model
    assert Symmetry(model).classes == [[0, 2], [1, 3]]


def test_small_filtered_rules_are_searched_as_the_one_that_they_spell_out(make_spec):
    entities = {f"e{n}": {"day": n % 30} for n in range(300)}
    cover = {"type": "group_count", "level": "SOFT", "min": 4, "max": 5}
    spelled = [
        cover | {"groupBy": "value.id", "filter": f"entity.attrs.day == {day} && value.id == '{x}'"}
        for day in range(30)
        for x in "uv"
    ]
    whole = cover | {"groupBy": ["value.id", "entity.attrs.day"]}
    one, many = (read_spec(json.dumps(make_spec(entities, "uv", *x))) for x in ([whole], spelled))
    model = merged(ground(many).model)
    assert [x.term.groups.count for x in model.penalties] == [60]
    choice = [n * n // 7 % 2 for n in range(300)]
    walker = Walker(Arrays(model), seed=0)
    walker.load(choice)
    assert score(one, one.place(choice)).penalties == score(many, many.place(choice)).penalties
    assert walker.best == score(one, one.place(choice)).penalties != (0, 0, 0)
