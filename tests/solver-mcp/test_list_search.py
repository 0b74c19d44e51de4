"""The compiled list search and the interpreted one, each alone, against brute force."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from solver_mcp.engines.context import SearchContext
from solver_mcp.engines.interpreted import InterpretedSearch
from solver_mcp.engines.list_annealing import Arrays, ListAnnealing
from solver_mcp.engines.list_annealing.walker import Walker
from solver_mcp.grounding import ground
from solver_mcp.model.order import as_choice
from solver_mcp.score import score
from support.sequence_specs import best_penalties, every_arrangement, problem_of, random_spec


def case(seed):
    problem = problem_of(random_spec(seed))
    return problem, ground(problem).model


def floats(problem, choice):
    return [float(each) for each in score(problem, problem.place(choice)).penalties]


@pytest.mark.parametrize("seeds", [range(start, start + 40) for start in (0, 40, 80)])
def test_the_kernel_scores_lists_as_the_evaluator_does(seeds):
    compared = 0
    for problem, model in map(case, seeds):
        if model.order.opaque:
            continue
        walker = Walker(Arrays(model), np.random.default_rng(0))
        for arrangement in list(every_arrangement(problem))[::3]:
            choice = as_choice(list(arrangement.values()), model.entities)
            values = np.array(choice) % (model.order.values + 1)
            if model.domains[range(model.entities), values].all():
                walker.load(choice)
                exact = floats(problem, choice)
                assert (walker.current[0] > 1e-6) == (exact[0] > 0)
                assert exact[0] or walker.current == pytest.approx(exact, abs=1e-5)
                compared += 1
    assert compared > 100


@pytest.mark.parametrize("engine", ["compiled", "interpreted"])
def test_each_search_reaches_the_best_lists(engine):
    reached = 0
    for seed in range(200, 240):
        problem, model = case(seed)
        if (best := best_penalties(problem))[0] or (model.order.opaque and engine == "compiled"):
            continue
        found = [[max(0, pin) for pin in problem.data.pin_index.tolist()]]

        def is_done(problem=problem, found=found, best=best):
            return floats(problem, found[-1]) == pytest.approx([float(x) for x in best], abs=1e-6)

        def report(news, found=found):
            found.append(news.choice)

        search = SearchContext(time.monotonic() + 60, 1, 2**31, seed, report, found[0].copy, bool)
        search = replace(search, penalties_of=partial(floats, problem)).until(is_done)
        (ListAnnealing() if engine == "compiled" else InterpretedSearch()).run(model, search)
        assert is_done(), seed
        reached += 1
    assert reached > 15
