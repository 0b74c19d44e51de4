"""On small random SEQUENCE specs, brute force agrees with CP-SAT, solve, diagnose and recognition.

Each check takes one seed, so that it can be run on many more than are kept here.
"""

import time
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from solver_mcp.engines import routing, shops, tours
from solver_mcp.engines.context import Bound, Found, Infeasible, SearchContext
from solver_mcp.engines.cpsat.order_search import run_in_order
from solver_mcp.engines.list_annealing import ListAnnealing
from solver_mcp.engines.rich_routing import RichRouting
from solver_mcp.engines.rich_routing.annealer import RichAnnealer
from solver_mcp.engines.rich_routing.layout import Arrays
from solver_mcp.engines.routing import VehicleRouting
from solver_mcp.engines.routing.layout import layout_of
from solver_mcp.grounding import ground
from solver_mcp.levels import Level
from solver_mcp.model.recognition import RecognisedShop, recognise
from solver_mcp.model.recognition.fleets import RichFleet
from solver_mcp.model.structures import NEVER, Tour
from solver_mcp.results.scores import points
from solver_mcp.score import score
from solver_mcp.tools.itineraries import frozen_until
from solver_mcp.tools.solutions import read_start
from solver_mcp.tools.solve.schema import SolveArguments
from support.sequence_specs import (
    best_penalties,
    classic_spec,
    day_spec,
    every_arrangement,
    every_schedule,
    intricate_spec,
    problem_of,
    random_spec,
)

DAYS = 1000
"""The seeds from here on have windows, free starts, reloads, breaks or jobs for two."""


def any_spec(seed):
    if seed >= DAYS:
        return day_spec(seed)
    return (random_spec, intricate_spec, intricate_spec, classic_spec)[seed % 4](seed)


def is_rounded(spec):
    return any(word in str(spec) for word in ("hypot", "sqrt", "haversine"))


def check_cpsat(seed, problem=None, spec=None):
    problem = problem or problem_of(spec := any_spec(seed))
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
    is_exact = model.order.is_plain and not problem.clock.pasts and not is_rounded(spec)
    assert not is_exact or not any(penalties_of(each)[0] for each in finds), seed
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
    assert not is_exact or model.order.opaque or "abs(entity.start) / 2" in str(spec), seed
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
    for timetable in every_schedule(problem, some_absent=True):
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
    if unfit or not classic or isinstance(classic, RichFleet):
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


@pytest.mark.parametrize("start", [0, 100, 200, DAYS])
def test_cpsat_proves_what_brute_force_finds(start):
    seen = Counter(map(check_cpsat, range(start, start + 100)))
    assert seen["proved"] > 45
    assert seen["refuted"] > 15


@pytest.mark.parametrize("start", [300, DAYS + 100])
def test_solve_ends_with_a_true_proof(solve, start):
    seen = Counter(check_solve(seed, solve) for seed in range(start, start + 40))
    assert seen["optimal"] > 15
    assert seen["confirmed"] > 5 * seen["unconfirmed"]


@pytest.mark.parametrize("start", [400, DAYS + 200])
def test_each_conflict_is_true_and_minimal_and_each_repair_works(diagnose, start):
    seen = Counter(check_diagnosis(seed, diagnose) for seed in range(start, start + 30))
    assert seen["minimal"] > max(3, 3 * seen["not minimal"])


@pytest.fixture
def prompt_reports(monkeypatch):
    monkeypatch.setattr("solver_mcp.engines.pacing._SECONDS_BETWEEN_REPORTS", 0)


def check_routing(problem, seed):
    """Whether a fleet's search, alone, reaches the best score. It calls nothing broken feasible."""
    model, best, found = ground(problem).model, best_penalties(problem), []
    engine = next((x for x in (VehicleRouting(), RichRouting()) if not x.objections(model)), None)
    if not engine or best[0]:
        return "other"

    def report(news):
        if isinstance(news, Found) and news.rank[0] < NEVER:
            found.append(score(problem, problem.place(news.choice)).penalties)

    def is_done():
        return bool(found) and min(found) == pytest.approx(best, abs=0.01)

    glances = count()
    search = SearchContext(1, 1, 2**31, seed, report, clock=lambda: next(glances) / 80)
    engine.run(model, search.until(is_done))
    assert not any(hard for hard, _, _ in found), seed
    return "best" if is_done() else "worse"


@pytest.mark.parametrize("start", [500, DAYS + 300])
def test_ruin_and_recreate_keeps_every_rule_and_finds_the_best(start, prompt_reports):
    seen = Counter(check_routing(problem_of(any_spec(x)), x) for x in range(start, start + 60))
    assert seen["best"] > max(15, 10 * seen["worse"])


def check_freezing(seed, solve):
    spec, now = day_spec(seed), 3 + seed % 7
    earlier = solve(spec, 1).model_dump(mode="json")
    spec["entities"].append(
        {"id": "new", "attrs": spec["entities"][0]["attrs"] | {"x": 3, "crew": None}}
    )
    problem = problem_of(spec)
    initial = SolveArguments(initial=earlier).initial
    problem = frozen_until(problem, initial, read_start(problem, initial)[0], str(now))
    best, result = best_penalties(problem), solve(spec, 1, initial=earlier, freeze_until=now)
    assert "proof_withdrawn" not in {finding.code for finding in result.findings}, seed
    assert result.outcome == "unknown" or (result.outcome == "unsolvable") == bool(best[0]), seed
    assert result.outcome != "optimal" or result.score.soft == points(best[2]), seed
    for name, span in (result.schedule or {}).items():
        before = earlier["schedule"].get(name, {"start": now})
        if before["start"] < now:
            assert (span.start, span.end) == (before["start"], before["end"]), seed
            assert result.assignments[name] == earlier["assignments"][name], seed
        else:
            assert span.start >= now, seed
    for value, breaks in (result.breaks or {}).items():
        begun = [each for each in earlier["breaks"][value] if each["start"] < now]
        kept = [each.model_dump() for each in breaks if each.start < now]
        assert kept == begun or not result.sequences[value], seed
    check_cpsat(seed, problem, spec)
    return check_routing(problem, seed)


def test_what_has_begun_stays_and_the_rest_is_planned_best(solve, prompt_reports):
    seeds = [x for x in range(DAYS + 400, DAYS + 416) if len(day_spec(x)["entities"]) < 4]
    seen = Counter(check_freezing(seed, solve) for seed in seeds)
    assert seen["best"] > max(4, 10 * seen["worse"])


def test_a_recognised_problem_has_the_same_best_lists():
    seen = Counter(map(check_recognition, range(80)))
    assert min(seen[kind] for kind in ("Tour", "Fleet", "RecognisedShop")) > 2


@pytest.mark.parametrize("engine", [RichRouting(), ListAnnealing()], ids=lambda each: each.name)
def test_a_search_keeps_rivals_apart_though_one_van_is_cheaper(engine, make_spec, prompt_reports):
    stops, vans = {x: {"x": 9} for x in "pqr"}, {x: {"x": 0} for x in "uvw"}
    rules = {"type": "travel"}, {"type": "pair_rule", "forbid": "a.value.id == b.value.id"}
    clock = {"travel": "abs(a.attrs.x - b.attrs.x)"}
    problem = problem_of(make_spec(stops, vans, *rules, archetype="SEQUENCE", sequence=clock))
    found = [Found("", [0, 4, 8])]

    def penalties():
        return score(problem, problem.place(found[-1].choice)).penalties

    search = SearchContext(time.monotonic() + 5, 1, 2**31, 0, found.append, lambda: [0, 4, 8])
    engine.run(ground(problem).model, search.until(lambda: not penalties()[0]))
    assert penalties() == (0, 0, 27)


def test_partners_who_were_held_up_start_early_again(make_spec):
    stops = {"p": {"job": 1, "stay": 5}, "q": {"job": 1, "stay": 5}, "r": {"stay": 50}}
    rules = {"type": "synchronize", "groupBy": "entity.attrs.job"}, {"type": "makespan"}
    clock = {"duration": "entity.attrs.stay", "breaks": [{"duration": 1, "from": 0, "to": 2}]}
    spec = make_spec(stops, "uv", *rules, archetype="SEQUENCE", sequence=clock)
    rich = recognise(ground(problem_of(spec)).model).classic
    annealer, ends = RichAnnealer(Arrays(rich), layout_of(rich.fleet), 0), []
    for lists in ([[2, 0], [1]], [[0, 2], [1]]):
        annealer.load(lists)
        ends.append(annealer._rules.stops["end"][0])
    assert ends[0] == 56
    assert ends[1] <= 6
