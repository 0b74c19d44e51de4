"""Each engine alone, and the race among them."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from mcp_shared.contract import Outcome
from mcp_shared.pddl import read_task
from mcp_shared.planning.claims import Found, LowerBound, NoPlan
from mcp_shared.planning.fragment import EngineTask
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import portfolio
from pddl_mcp.engines.kairos import Kairos
from pddl_mcp.engines.race import Search, Shares
from pddl_mcp.engines.search import Planner, Resources
from pddl_mcp.explain.explanation import explain
from support.pddl import example
from support.processes import all_end, eventually

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

AWKWARD = [
    """(define (domain odd) (:requirements :adl)
      (:types boat car - vehicle duck - boat duck - car stone)
      (:constants start - stone)
      (:predicates (duck ?x ?x) (at ?v - (either boat stone)) (größe ?c - car) (end))
      (:action 1st :parameters (?c - car) :effect (größe ?c))
      (:action over :parameters (?v - (either boat stone)) :effect (at ?v))
      (:action and :parameters ()
        :precondition (and (at start) (forall (?c - car) (größe ?c)) (exists (?b - boat) (at ?b)))
        :effect (end)))""",
    """(define (problem odd) (:domain odd) (:objects object - duck 2cv - car)
      (:init) (:goal (end)))""",
]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def only(monkeypatch):
    whole = portfolio.searches_for

    def keep(engine, *more):
        def chosen(*arguments):
            return [*more, *(each for each in whole(*arguments) if each.engine == engine)]

        monkeypatch.setattr(portfolio, "searches_for", chosen)

    return keep


def race(texts, quality=Quality.OPTIMAL, cores=2, memory=2**33):
    planner = Planner(read_task(*texts)[0], quality, Resources(OwnPlanner(), cores, memory))
    with planner.race:
        list(planner.run(time.monotonic() + 60))
    return planner.evidence


def reporting(*reports):
    return Search("toy", "scripted", lambda: iter(reports), Shares(100, 100))


@pytest.mark.parametrize("engine", ["fast-downward", "kairos", "pytyr"])
def test_every_engine_takes_awkward_names_and_types(only, engine):
    only(engine)
    evidence = race(AWKWARD, Quality.FAST)
    assert {"(1st 2cv)", "(1st object)", "(over start)", "(and)"} <= set(
        map(str, evidence.best.plan)
    )


@pytest.mark.parametrize("engine", ["fast-downward", "kairos"])
@pytest.mark.parametrize(
    ("slips", "cost"),
    [
        ([("near) 2", "near) 0.25"), ("far) 9", "far) 3.3")], 11.25),
        ([("(docked home)", "(docked home) (= (total-cost) 100)")], 113),
        ([("near) 2", "near) 0"), ("far) 3", "far) 0")], 8),
        ([("(= (toll home near) 2)", "")], 17),
        ([("(= (toll home far) 9)", ""), ("(:metric minimize (total-cost))", "")], 7),
    ],
)
def test_an_optimum_is_true_whatever_the_costs(only, engine, slips, cost):
    only(engine)
    evidence = race(example("ferry", *slips))
    assert (evidence.outcome, evidence.best.cost, evidence.rejected) == (
        Outcome.OPTIMAL,
        cost,
        {},
    )


def test_fast_downward_claims_no_optimum_for_costs_that_would_overflow_it(only):
    only("fast-downward")
    assert race(example("ferry", ("far) 9", "far) 9000000000"))).outcome is Outcome.SOLVED


def test_a_plan_that_fails_its_replay_is_never_the_answer(only):
    only(None, reporting(Found("(sail home far)", claims_best=True)))
    evidence = race(example("ferry"))
    assert (evidence.outcome, evidence.best) == (Outcome.UNKNOWN, None)
    assert "goal is not reached" in evidence.rejected["toy", "toy (scripted)"]


def test_a_bound_that_a_checked_plan_beats_proves_nothing(only):
    plan = "(board post home) (sail home near) (sail near far) (land post far)"
    only(None, reporting(LowerBound(50), Found(plan)))
    assert race(example("ferry", ("(parked milk home)", ""))).outcome is Outcome.SOLVED


def test_one_engines_crash_does_not_end_the_race(only):
    only("fast-downward", Search("toy", "crash", lambda: os._exit(9), Shares(100)))
    evidence = race(example("ferry"), cores=1)
    assert evidence.best.cost == 13
    assert evidence.gave_up["toy", "toy (crash)"].is_fault


def test_on_one_core_a_search_that_never_ends_does_not_starve_the_rest(only):
    endless = Search("toy", "endless", lambda: time.sleep(600), Shares(3))
    only(None, endless, replace(reporting(NoPlan()), shares=Shares(1)))
    assert race(example("ferry"), cores=1).outcome is Outcome.UNSOLVABLE


def test_when_memory_runs_short_only_the_largest_search_is_dropped(only):
    def hoard():
        Path("hoard").write_text(str(os.getpid()))
        held = b"x" * 2**30
        time.sleep(600)
        yield held

    def outlast():
        pid = eventually(lambda: Path("hoard").exists() and Path("hoard").read_text())
        with suppress(psutil.NoSuchProcess):
            all_end([psutil.Process(int(pid))])
        yield NoPlan()

    only(None, *(Search("toy", each.__name__, each, Shares(1)) for each in (hoard, outlast)))
    evidence = race(example("ferry"), memory=2**30)
    assert evidence.outcome is Outcome.UNSOLVABLE
    assert [each.name for each in evidence.gave_up] == ["toy (hoard)"]


def lifted_denial(kairos):
    """Kairos's answer to an unsolvable task, made larger until it takes too long to ground."""
    domain = """(define (domain d) (:requirements :strips)
      (:predicates (key) (open) (won) (heap ?a ?b ?c ?d))
      (:action unlock :parameters () :precondition (key) :effect (and (open) (not (key))))
      (:action pile :parameters (?a ?b ?c ?d) :precondition (and (key) (open))
        :effect (and (won) (heap ?a ?b ?c ?d))))"""
    for size in range(24, 200, 8):
        objects = " ".join(f"o{number}" for number in range(size))
        problem = f"""(define (problem p) (:domain d) (:objects {objects})
          (:init (key)) (:goal (won)))"""
        parsed = kairos.parse_problem(problem, kairos.parse_domain(domain))
        denial = kairos.Planner().start(parsed, timeout=600, search="lama", threads=1)
        assert denial.wait().status.name == "UNSOLVABLE"
        if not denial.wait().stats.actions:
            return denial
    raise AssertionError("Kairos never turned to its lifted search")


def test_a_denial_by_kaiross_lifted_search_is_put_to_its_grounded_one(monkeypatch):
    # Whether it denies a solvable task depends on timing, so another task's denial stands in.
    kairos = pytest.importorskip("kairos")
    denial, start = lifted_denial(kairos), kairos.Planner.start
    monkeypatch.setattr(
        kairos.Planner,
        "start",
        lambda *given, **options: start(*given, **options) if "engine" in options else denial,
    )
    lama = Kairos(EngineTask.of(read_task(*example("ferry"))[0])).search("lama", Shares(1))
    assert {type(report) for report in lama.run()} == {Found}


def test_a_reason_counts_as_a_cause_only_once_it_says_more_than_the_verdict():
    spend = "(:action {0} :parameters () :precondition (coin) :effect (and ({0}) (not (coin))))"
    domain = f"""(define (domain d) (:predicates (coin) (tea) (bun))
      {spend.format("tea")} {spend.format("bun")})"""
    problem = "(define (problem p) (:domain d) (:init (coin)) (:goal (and (tea) (bun))))"
    resources, until = Resources(OwnPlanner(), 1, 2**33), time.monotonic() + 60
    told = list(explain(read_task(domain, problem)[0], True, resources, until))
    assert {(each.names_cause, "exclude each other" in each.reason) for each in told} == {
        (False, False),
        (True, True),
    }
