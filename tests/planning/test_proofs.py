"""Every proof that counts, on seeded random tasks, against the exact walk.

PROOF_SEEDS=5000 in the environment makes a longer sweep of it.
"""

import os
from collections import Counter
from functools import cache, partial
from math import inf

import pytest

from mcp_shared.contract import Outcome
from mcp_shared.pddl import read_task
from mcp_shared.planning import pytyr_adapter
from mcp_shared.planning.claims import GaveUp
from mcp_shared.planning.evidence import Evidence, Source
from mcp_shared.planning.exact_search import exact_search
from mcp_shared.planning.fragment import LARGEST, EngineTask
from mcp_shared.processes import Crash, Pool
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import kairos, portfolio
from pddl_mcp.engines.race import Shares
from pddl_mcp.engines.search import Planner, Resources
from pytyr_mcp.tools.state_space.enumeration import by_pytyr, exactly
from support.numeric_tasks import NumericTask, least_cost
from support.pddl import RandomTask

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

SEEDS = int(os.environ.get("PROOF_SEEDS", "100"))
PROOFS = (Outcome.OPTIMAL, Outcome.UNSOLVABLE)


@cache
def cases(count=SEEDS):
    """The seed, task and least cost of each task that is small enough to be walked."""
    tasks = ((seed, read_task(*NumericTask(seed).texts)[0]) for seed in range(count))
    judged = ((seed, task, least_cost(task, 200)) for seed, task in tasks)
    return [each for each in judged if each[2] is not ...]


def judged(task, claims):
    evidence = Evidence(task)
    for claim in claims:
        evidence.add(Source("engine", "search"), claim)
    return evidence


def assert_true(evidence, cost, seed):
    """Also of a proof that a plan happens to have refuted."""
    assert all(cost is None or each.doubt for each in evidence.denials.values()), seed
    if evidence.outcome is Outcome.OPTIMAL:
        assert evidence.best.cost == cost, seed


def test_the_exact_search_settles_each_task_as_a_look_at_every_state_does():
    for seed, task, cost in cases():
        evidence = judged(task, exact_search(task, 200, optimise=True))
        assert evidence.outcome in PROOFS, seed
        assert_true(evidence, cost, seed)


def by_pytyr_search(method, grounded, given):
    return [pytyr_adapter.search(given, method, 2000, grounded)]


def by_kairos(given):
    return list(kairos.Kairos(given).search("auto", Shares(1, 1)).run())


ENGINES = {
    "kairos": by_kairos,
    **{
        f"pytyr {method} {grounded=}": partial(by_pytyr_search, method, grounded)
        for method in pytyr_adapter.Algorithm
        for grounded in (True, False)
        if method is not pytyr_adapter.Algorithm.ASTAR_LMCUT  # it never gets a numeric task
    },
}


@pytest.mark.parametrize("engine", ENGINES)
def test_within_the_fragment_an_engine_neither_misses_a_plan_nor_makes_one_up(engine):
    pytest.importorskip(engine.split()[0])
    prepare = partial(EngineTask.of, largest=kairos.LARGEST if engine == "kairos" else LARGEST)
    inside = [each for each in cases() if not prepare(each[1]).doubt()]
    # pytyr's hFF may never return from a dead end, so it is spared the tasks with no plan.
    inside = [each for each in inside if each[2] is not None or "FF" not in engine]
    outcomes = Counter()
    with Pool(lambda n: ENGINES[engine](prepare(inside[n][1])), 1, 2**32) as pool:
        for n, claims in pool.map(range(len(inside)), 1):
            seed, task, cost = inside[n]
            evidence = judged(task, [GaveUp.of(claims)] if isinstance(claims, Crash) else claims)
            assert_true(evidence, cost, seed)
            assert not evidence.rejected, seed
            assert not any(each.is_fault for each in evidence.gave_up.values()), seed
            outcomes[evidence.outcome.value] += 1
    print(engine, dict(outcomes))
    assert outcomes.total() > 2 * outcomes["unknown"]


def test_within_the_fragment_pytyr_enumerates_the_exact_space():
    pytest.importorskip("pytyr")
    inside = [(seed, task) for seed, task, _ in cases() if not EngineTask.of(task).doubt(200)]
    for seed, task in inside:
        theirs = by_pytyr(EngineTask.of(task), 200, inf)
        assert theirs.fingerprint() == exactly(task, 200, inf).fingerprint(), seed
    print("spaces", len(inside))
    assert SEEDS / 4 < len(inside) < len(cases())


@pytest.mark.parametrize(("top", "is_exact"), [(LARGEST, True), (2 * LARGEST, False)])
def test_pytyr_stores_whole_numbers_exactly_up_to_the_limit_and_not_far_beyond(top, is_exact):
    pytest.importorskip("pytyr")
    domain = f"""(define (domain d) (:requirements :fluents) (:functions (x))
      (:action add :parameters () :precondition (< (x) {top}) :effect (increase (x) 1)))"""
    problem = f"(define (problem p) (:domain d) (:init (= (x) {top - 300})) (:goal (< (x) 0)))"
    task = read_task(domain, problem)[0]
    assert (by_pytyr(EngineTask.of(task), 999, inf) == exactly(task, 999, inf)) == is_exact


def test_each_server_gives_the_true_verdict_inside_the_fragment_and_outside(best_plan):
    solvable = [(seed, cost) for seed, _, cost in cases(SEEDS // 3) if cost is not None]
    outcomes = Counter()
    for seed, cost in solvable:
        result, found = best_plan(*NumericTask(seed).texts)
        assert result.outcome.is_answer, (seed, result)
        assert found == pytest.approx(float(cost)) or result.outcome is Outcome.SOLVED, seed
        outcomes[result.outcome.value] += 1
    print("server", dict(outcomes))
    assert outcomes["optimal"] > outcomes["solved"]


@pytest.mark.parametrize("engine", ["fast-downward", "kairos", "pytyr"])
def test_on_classical_tasks_each_engine_agrees_with_the_exact_search(engine, context, monkeypatch):
    whole = portfolio.searches_for
    monkeypatch.setattr(
        portfolio, "searches_for", lambda *given: [s for s in whole(*given) if s.engine == engine]
    )
    outcomes = Counter()
    for seed in range(SEEDS // 8):
        task = read_task(*RandomTask(seed, "classical").texts)[0]
        truth = judged(task, exact_search(task, 200, optimise=True))
        if truth.outcome in PROOFS:
            planner = Planner(task, Quality.OPTIMAL, Resources(OwnPlanner(), 2, 2**33))
            with planner.race:
                list(planner.run(context().deadline))
            assert_true(planner.evidence, truth.best and truth.best.cost, seed)
            outcomes[planner.evidence.outcome.value] += 1
    print("classical", engine, dict(outcomes))
    assert outcomes["unsolvable"]
    assert not outcomes["unknown"]
