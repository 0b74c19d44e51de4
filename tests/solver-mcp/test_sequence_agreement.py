"""On small random SEQUENCE specs, brute force agrees with CP-SAT, solve, diagnose and recognition.

Each check takes one seed, so that it can be run on many more than are kept here.
"""

import time
from collections import Counter
from dataclasses import replace

import pytest

from solver_mcp.engines import routing, shops, tours
from solver_mcp.engines.context import Bound, Found, Infeasible, SearchContext
from solver_mcp.engines.cpsat.order_search import run_in_order
from solver_mcp.grounding import ground
from solver_mcp.levels import Level
from solver_mcp.model.recognition import RecognisedShop, recognise
from solver_mcp.model.structures import Tour
from solver_mcp.results.scores import points
from solver_mcp.score import score
from support.sequence_specs import (
    best_penalties,
    classic_spec,
    every_arrangement,
    intricate_spec,
    problem_of,
    random_spec,
)


def any_spec(seed):
    return (random_spec, intricate_spec, intricate_spec, classic_spec)[seed % 4](seed)


def is_rounded(spec):
    return any(word in str(spec) for word in ("hypot", "sqrt", "haversine"))


def check_cpsat(seed):
    problem = problem_of(spec := any_spec(seed))
    best, model, reports = best_penalties(problem), ground(problem).model, []

    def penalties_of(choice):
        return score(problem, problem.place(choice)).penalties

    first = problem.choice_of(problem.arrange(next(every_arrangement(problem))))
    is_hinted = seed % 3 and not penalties_of(first)[0]
    search = SearchContext(
        time.monotonic() + 60, 1, 2**31, seed, reports.append, lambda: first, lambda: is_hinted
    )
    is_best = run_in_order(model, replace(search, penalties_of=penalties_of))
    finds = [x.choice for x in reports if isinstance(x, Found)]
    bounds = {x.level: x.penalty for x in reports if isinstance(x, Bound)}
    assert all(problem.admits(problem.place(each)) for each in finds), seed
    assert is_rounded(spec) or not any(penalties_of(each)[0] for each in finds), seed
    if any(isinstance(report, Infeasible) for report in reports):
        assert best[0], seed
        return "refuted"
    bound = tuple(bounds.get(level, 0) for level in Level)
    if is_best:
        assert bound <= best, seed
        assert penalties_of(finds[-1]) == pytest.approx(best, abs=0.01), seed
        assert is_rounded(spec) or bound == best == penalties_of(finds[-1]), seed
        return "proved"
    assert best[0] or all(bounds.get(x, y) <= y for x, y in zip(Level, best, strict=True)), seed
    assert is_rounded(spec) or model.order.opaque or "abs(entity.start) / 2" in str(spec), seed
    return "declined"


def check_solve(seed, solve):
    problem = problem_of(spec := any_spec(seed))
    best, result = best_penalties(problem), solve(spec)
    scored = tuple(getattr(result.score, level.lower()) or 0 for level in Level)
    assert "proof_withdrawn" not in {finding.code for finding in result.findings}, seed
    if best[0]:
        assert result.outcome == "unsolvable", seed
        assert scored[0] == points(best[0]), seed
        return "confirmed" if result.verified else "unconfirmed"
    assert result.outcome == "optimal" or is_rounded(spec), seed
    assert result.outcome != "optimal" or scored == tuple(map(points, best)), seed
    assert result.bound is None or result.bound >= points(best[2]), seed
    return result.outcome.value


def can_be_met(problem, rules, entities):
    """With any of the other entities, or none."""
    problem = replace(problem, rules=[rule for rule in problem.rules if rule.id in rules])
    for lists in every_arrangement(problem, some_absent=True):
        timetable = problem.arrange(lists)
        left_out = [x for x in problem.unassigned(timetable) if x["id"] in entities]
        is_complete = problem.data.allow_unassigned or not left_out
        if is_complete and not score(problem, timetable, left_out).broken:
            return True
    return False


def check_diagnosis(seed, diagnose):
    problem = problem_of(spec := any_spec(seed))
    rules, everyone = {x.id for x in problem.rules if x.level is Level.HARD}, problem.entity_index
    result = diagnose(spec)
    is_feasible = can_be_met(problem, rules, everyone)
    assert result.outcome == ("solved" if is_feasible else "unsolvable"), seed
    if not (conflict := result.conflict):
        return "feasible"
    blamed, entities = set(conflict.constraints), set(conflict.entities)
    assert not can_be_met(problem, blamed, entities), seed
    cures = sorted(x for x in rules if can_be_met(problem, rules - {x}, everyone))
    assert result.feasible_single_relaxations == cures, seed
    for repair in result.repairs:
        changed = [
            rule | {x.field: x.to for x in repair.changes if x.constraint == rule["id"]}
            for rule in spec["constraints"]
        ]
        assert can_be_met(problem_of(spec | {"constraints": changed}), rules, everyone), seed
    if not conflict.minimal:
        return "not minimal"
    assert all(can_be_met(problem, blamed - {x}, everyone) for x in blamed), seed
    assert all(can_be_met(problem, blamed, entities - {x}) for x in entities), seed
    return "minimal"


def check_recognition(seed):
    problem = problem_of(spec := classic_spec(seed))
    model = ground(problem).model
    classic, unfit, _ = recognise(model)
    if unfit or not classic:
        return "unfit"
    best, found = best_penalties(problem), []
    end = time.monotonic() + (0.02 if best[0] else 30)

    def is_done():
        return found and found[-1] == pytest.approx(best, abs=0.01 * is_rounded(spec))

    def report(news):
        timetable = problem.place(news.choice)
        found.append(score(problem, timetable).penalties)
        assert problem.admits(timetable), seed

    search = SearchContext(end, 1, 2**31, seed, report).until(is_done)
    if isinstance(classic, RecognisedShop):
        assert not classic.unit or shops.lower_bound(classic.shop) * classic.unit <= best[2], seed
        shops.run(classic.shop, search)
    else:
        (tours if isinstance(classic, Tour) else routing).run(classic, search)
    assert not any(hard for hard, _, _ in found), seed
    assert best[0] or is_done(), seed
    return type(classic).__name__


@pytest.mark.parametrize("start", [0, 100, 200])
def test_cpsat_proves_what_brute_force_finds(start):
    seen = Counter(map(check_cpsat, range(start, start + 100)))
    assert seen["proved"] > 45
    assert seen["refuted"] > 15


def test_solve_ends_with_a_true_proof(solve):
    seen = Counter(check_solve(seed, solve) for seed in range(300, 360))
    assert seen["optimal"] > 25
    assert seen["confirmed"] > 5 * seen["unconfirmed"]


def test_each_conflict_is_true_and_minimal_and_each_repair_works(diagnose):
    seen = Counter(check_diagnosis(seed, diagnose) for seed in range(400, 460))
    assert seen["minimal"] > max(10, 5 * seen["not minimal"])


def test_a_recognised_problem_has_the_same_best_lists():
    seen = Counter(map(check_recognition, range(80)))
    assert min(seen[kind] for kind in ("Tour", "Fleet", "RecognisedShop")) > 2
