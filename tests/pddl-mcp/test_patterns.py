"""Pattern planning on Z3, and numeric tasks where there is no Kairos."""

import pickle
import subprocess
import sys
import time
from itertools import islice, takewhile

import pytest

from mcp_shared.contract import Outcome
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import read_task, replay
from mcp_shared.pddl.simulation.successors import reachable_states
from mcp_shared.planning.claims import Found
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import patterns, portfolio
from pddl_mcp.engines.patterns.planner import PatternPlanner
from pddl_mcp.templates import TEMPLATES
from pddl_mcp.tools.generate_plan.job import solve
from pddl_mcp.tools.generate_plan.schema import PlanRequest
from support.numeric_tasks import NumericTask
from support.pddl import RandomTask, example

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def give_up_soon(monkeypatch):
    monkeypatch.setattr("pddl_mcp.engines.patterns.planner._MOST_COPIES", 8)


def tank(actions, goal, init="(= (x) 0) (= (y) 0)", metric=""):
    domain = f"""(define (domain d) (:requirements :adl :fluents)
      (:predicates (on) (done)) (:functions (x) (y)) {actions})"""
    return domain, f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {metric})"


def action(name, needs, effects):
    return f"(:action {name} :parameters () :precondition (and {needs}) :effect (and {effects}))"


def replays(texts, method=PatternPlanner.all_at_once):
    task = read_task(*texts)[0]
    claims = patterns.search(task, method)
    return [replay(task, each.plan) for each in claims if isinstance(each, Found)]


LONG = tank(
    action("up", "(< (x) 900)", "(increase (x) 0.1)")
    + action("over", "(>= (x) 0.3)", "(decrease (x) 0.3) (increase (y) 1)"),
    "(and (= (y) 1000) (= (x) 0))",
)


def test_thousands_of_steps_in_tenths_come_out_exact():
    [run] = replays(LONG)
    assert run.cost == 4000


@pytest.mark.parametrize(
    ("needs", "effects"),
    [
        ("(< (x) 3)", ""),
        ("(= (x) 0)", ""),
        ("(not (= (x) 2))", ""),
        ("(not (on))", "(on)"),
        ("(< (y) 1)", "(assign (y) 1)"),
        ("(> (* (- (x) 1) (- (x) 1)) 0)", ""),
    ],
)
def test_a_step_is_not_repeated_past_the_point_where_it_stops_applying(needs, effects):
    assert not replays(tank(action("up", needs, f"(increase (x) 1) {effects}"), "(>= (x) 5)"))


@pytest.mark.parametrize(
    ("actions", "init", "steps"),
    [
        (action("go", "", "(increase (x) (y))"), "(= (x) 0) (= (y) 8)", 8),
        (action("go", "", "(increase (x) (x))"), "(= (x) 1)", 6),
        (action("go", "", "(scale-down (x) 2)"), "(= (x) 512)", 3),
        (action("go", "", "(increase (x) (y)) (increase (y) 2)"), "(= (x) 0) (= (y) 1)", 8),
        (action("go", "", "(increase (x) 32)") + action("set", "", "(assign (x) 0)"), "", 3),
    ],
)
def test_amounts_may_vary_and_values_may_be_missing_at_first(actions, init, steps):
    assert replays(tank(actions, "(= (x) 64)", init))[-1].cost == steps


@pytest.mark.parametrize(("direction", "best"), [("minimize", 10), ("maximize", 50)])
def test_later_plans_improve_the_metric(direction, best):
    actions = [
        action(f"pay{n}", "(< (x) 10)", f"(increase (x) 1) (increase (y) {n})") for n in "351"
    ]
    runs = replays(tank("".join(actions), "(= (x) 10)", metric=f"(:metric {direction} (y))"))
    assert runs[-1].cost == best


def test_a_metric_with_no_best_value_does_not_make_plans_grow_without_end():
    texts = tank(
        action("earn", "", "(increase (x) 1)"), "(> (x) 0)", metric="(:metric maximize (x))"
    )
    assert len(replays(texts)[-1].plan) == 1000


def test_goal_by_goal_starts_again_in_another_order_after_a_dead_end():
    actions = action("seal", "", "(done)") + action("prime", "(not (done))", "(increase (x) 1)")
    runs = replays(tank(actions, "(and (done) (= (x) 3))"), PatternPlanner.goal_by_goal)
    assert runs[0].cost == 4


@pytest.mark.parametrize(
    ("method", "seeds"),
    [(PatternPlanner.all_at_once, range(40)), (PatternPlanner.goal_by_goal, range(40, 60))],
)
def test_on_random_tasks_plans_are_valid_and_no_short_one_is_missed(method, seeds, monkeypatch):
    monkeypatch.setattr("pddl_mcp.engines.patterns.planner._MOST_COPIES", 3)
    texts = [NumericTask(seed).texts for seed in seeds]
    texts += [RandomTask(seed, "classical").texts for seed in seeds[:8]]
    found = 0
    for task in (read_task(*each)[0] for each in texts):
        claims = list(islice(patterns.search(task, method), 2))
        if isinstance(claims[0], Found):
            found += 1
            assert all(replay(task, each.plan).valid and not each.claims_best for each in claims)
        elif method is PatternPlanner.all_at_once and not task.strata:
            near = takewhile(lambda each: len(each[0]) <= 3, islice(reachable_states(task), 100))
            assert not any(state.holds(task.goal, {}) for _, state in near)
    assert found >= len(texts) / 8


@pytest.fixture
def without_kairos(monkeypatch, tmp_path):
    monkeypatch.setattr(portfolio, "_HAS_KAIROS", False)
    monkeypatch.chdir(tmp_path)

    def plan(domain, problem, quality=Quality.BALANCED):
        context = JobContext(time.monotonic() + 60, 2, 2**33, tmp_path, lambda _event: None)
        return solve(PlanRequest(domain=domain, problem=problem, quality=quality), context)

    return plan


@pytest.mark.parametrize(
    ("sizes", "outcome", "steps"), [((3, 5), Outcome.OPTIMAL, 6), ((3, 6), Outcome.UNSOLVABLE, 0)]
)
def test_the_jugs_template_needs_no_kairos(without_kairos, sizes, outcome, steps):
    jugs = TEMPLATES["jugs"]
    facts = jugs.facts(jugs=dict(zip("ab", sizes, strict=True)), target=4)
    result = without_kairos(jugs.domain, jugs.problem(facts))
    assert (result.outcome, len(result.plan)) == (outcome, steps)


def test_a_task_with_too_many_states_to_visit_needs_no_kairos(without_kairos):
    result = without_kairos(*LONG, Quality.FAST)
    assert (result.outcome, result.verified) == (Outcome.SOLVED, True)
    assert result.engine.startswith("z3")


@pytest.mark.parametrize("texts", [LONG, example("ferry")])
def test_its_searches_can_be_sent_to_a_process_that_was_not_forked(texts):
    searches = portfolio.searches_for(read_task(*texts)[0], Quality.FAST, OwnPlanner(), 2)
    sent = [pickle.loads(pickle.dumps(each)) for each in searches if each.engine == "z3"]
    assert {type(next(each.run())) for each in sent} == {Found}


def test_z3_is_not_loaded_before_a_search_needs_it():
    check = "import sys, pddl_mcp.jobs; sys.exit('z3' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
