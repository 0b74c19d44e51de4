"""Specs with a table of changeovers, as the engines for shops and tours are given them."""

import json
import random
from itertools import count

import pytest

from solver_mcp.engines import shops
from solver_mcp.engines.context import SearchContext
from solver_mcp.grounding import ground
from solver_mcp.model.recognition import recognise
from solver_mcp.model.structures import NEVER
from solver_mcp.score import score
from solver_mcp.spec import read_spec

CELL = "tables.change[a.attrs.family][b.attrs.family]"


def recognised(spec):
    problem = read_spec(json.dumps(spec))
    model = ground(problem).model
    recognition = recognise(model)
    assert not recognition.unfit
    return problem, recognition.classic


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("goal", [{}, {"filter": "entity.attrs.job >= 0"}])
@pytest.mark.parametrize("travel", [CELL, f"{CELL} * value.attrs.pace / 2"])
def test_the_tabu_search_counts_changeovers_as_the_evaluator_does(make_spec, travel, goal, closed):
    draw = random.Random(0).randrange
    steps = {
        f"s{x}": {"job": x // 3, "step": x % 3, "family": draw(4), "work": draw(9)}
        for x in range(24)
    }
    machines = {f"m{x}": {"family": x, "pace": 1 + x, "opens": 3 * x} for x in range(3)}
    follows = "a.attrs.job == b.attrs.job && a.attrs.step + 1 == b.attrs.step"
    clock = {"duration": "entity.attrs.work", "start": "value.attrs.opens", "closed": closed}
    problem, classic = recognised(
        make_spec(
            steps,
            machines,
            {"type": "precedence", "pairFilter": follows},
            {"type": "makespan", **goal},
            archetype="SEQUENCE",
            sequence=clock | {"travel": travel},
            tables={"change": [[draw(1, 9) for _ in range(4)] for _ in range(4)]},
        )
    )
    reports, glances = [], count()
    search = SearchContext(1, 1, 2**31, 0, reports.append, clock=lambda: next(glances) / 20)
    shops.run(classic.shop, search)
    assert len(reports) > 1
    for found in reports:
        scoring = score(problem, problem.place(found.choice))
        assert scoring.penalties == (0, 0, found.rank[0] * classic.unit)


def test_one_machine_with_a_large_table_is_a_tour(make_spec):
    choose = random.Random(0).choice
    table = [[choose([None, 0, 1, 2.5, 40]) for _ in range(30)] for _ in range(30)]
    _, tour = recognised(
        make_spec(
            {f"s{x}": {"family": x} for x in range(30)},
            "m",
            {"type": "makespan"},
            archetype="SEQUENCE",
            sequence={"travel": f"if(a.index == null, 0, {CELL})"},
            tables={"change": table},
        )
    )
    for a, row in enumerate(table):
        for b, cell in enumerate(row):
            assert a == b or tour.legs[a, b] == (NEVER if cell is None else 10 * cell)
