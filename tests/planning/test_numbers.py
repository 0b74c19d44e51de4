"""Tasks on which an engine alone would give a false proof, and the values that are right."""

import pytest

from mcp_shared.pddl import read_task
from mcp_shared.planning.claims import Found, GaveUp, LowerBound, NoPlan
from mcp_shared.planning.evidence import Evidence, Source
from mcp_shared.planning.exact_search import exact_search
from mcp_shared.planning.fragment import LARGEST, EngineTask
from pytyr_mcp.proving.proof import Effort
from pytyr_mcp.proving.prover import prove_task

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def task(actions, init, goal, metric=""):
    domain = f"""(define (domain d) (:requirements :adl :numeric-fluents :action-costs)
      (:predicates (new) (ready) (won) (let ?f) (road ?a ?b))
      (:functions (x) (y) (n) (k) (rent ?f) (total-cost)) {actions})"""
    body = f"(:objects a b c) (:init {init}) (:goal {goal}) {metric}"
    return domain, f"(define (problem p) (:domain d) {body})"


def action(name, needs, effects, parameters=""):
    return f"""(:action {name} :parameters ({parameters}) :precondition (and {needs})
      :effect (and {effects}))"""


def two_steps(start, change, test, spent=0):
    """`change`, then `test`, wins at a cost of 2; paying costs 10."""
    actions = (
        action("change", "(new)", f"(not (new)) (ready) {change} (increase (k) 1)")
        + action("win", f"(ready) {test}", "(won) (increase (k) 1)")
        + action("pay", "(new)", "(won) (increase (k) 10)")
    )
    init = f"(new) (= (x) {start}) (= (y) 0) (= (k) {spent})"
    return task(actions, init, "(won)", "(:metric minimize (k))")


RENTS = "(= (rent a) 5) (= (rent b) 5) (= (rent c) 5)"
COLLECT = action("collect", "", "(forall (?f) (when (let ?f) (increase (x) (rent ?f))))")
GROWTH = (
    action(
        "grow", "(< (n) 3)", "(assign (x) (* (x) 1000000)) (scale-up (y) 1000000) (increase (n) 1)"
    )
    + action("edge", "(= (n) 3)", "(increase (x) 1) (increase (n) 1)")
    + action("win", "(> (x) (y))", "(won)")
    + action("wait", "(< (k) 9)", "(increase (k) 1)")
    + action("outlast", "(= (k) 9)", "(won)")
)
PAY = action("stop", "(>= (total-cost) 3)", "(won)") + action(
    "pay", "(< (total-cost) 5)", "(increase (total-cost) 1)"
)
CHEAPEST = "(:metric minimize (total-cost))"
ADD = action("add", f"(<= (x) {10**17})", "(increase (x) 1)")

CASES = {
    "increases add up": (
        task(COLLECT, f"(let a) (let b) (let c) (= (x) 0) {RENTS}", "(>= (x) 30)"),
        2,
    ),
    "values grow": (task(GROWTH, "(= (x) 1) (= (y) 1) (= (n) 0) (= (k) 0)", "(won)"), 5),
    "cost is read": (task(PAY, "", "(won)", CHEAPEST), 3),
    "a third": (two_steps(1, "(assign (x) (/ (x) 3))", "(>= (* (x) 3) 1)"), 2),
    "scaled down": (two_steps(1, "(scale-down (x) 3)", "(>= (* (x) 3) 1)"), 2),
    "tiny step": (two_steps(0, "(increase (x) 0.00000000001)", "(> (x) 0)"), 2),
    "tiny product": (two_steps("0.00001", "(scale-up (x) 0.000001)", "(> (x) 0)"), 2),
    "huge value": (two_steps(10**17, "(increase (x) 1)", f"(> (x) {10**17})"), 2),
    "long decimal": (two_steps(100000000.1, "(increase (x) 0.1)", "(>= (x) 100000000.2)"), 2),
    "tenths": (two_steps(0.3, "(decrease (x) 0.2)", "(>= (x) 0.1)"), 2),
    "huge cost": (two_steps(0, "", "", spent=10**18), 10**18 + 2),
    "at the limit": (two_steps(LARGEST - 99, "(increase (x) 1)", f"(> (x) {LARGEST - 99})"), 2),
}


@pytest.mark.parametrize("name", CASES)
def test_the_true_optimum_is_proved(best_plan, name):
    texts, cost = CASES[name]
    result, found = best_plan(*texts)
    assert (result.outcome, result.verified, found) == ("optimal", True, cost)


def test_a_cost_that_is_decreased_gets_a_plan_and_no_false_proof(best_plan):
    refund = action("refund", "(new)", "(not (new)) (decrease (total-cost) 4)")
    win = action("win", "(not (won))", "(won) (increase (total-cost) 1)")
    result, cost = best_plan(*task(refund + win, "(new)", "(won)", CHEAPEST))
    assert (result.outcome, cost) in [("optimal", -3), ("solved", -3), ("solved", 1)]


def test_only_a_plan_of_our_own_search_says_that_its_replay_is_not_independent(best_plan):
    # Z3 takes no division by a changing value, and the other engines no number so large.
    add = action("add", f"(>= (/ {10**17} (x)) 1)", "(increase (x) 1)")
    ours, _ = best_plan(*task(add, f"(= (x) {10**17})", f"(> (x) {10**17})"))
    assert ours.outcome == "optimal"
    assert "shared_replay" in [each.code for each in ours.findings]
    theirs, _ = best_plan(*CASES["tenths"][0])
    assert "shared_replay" not in [each.code for each in theirs.findings]


def test_a_denial_outside_the_fragment_is_unknown_until_the_exact_search_ends(context):
    add = action("add", "(> (x) 0)", "(increase (x) 1)")
    far = read_task(*task(add, f"(= (x) {10**17})", f"(> (x) {10**17 + 1000})"))[0]
    pytest.importorskip("pytyr")
    proof = prove_task(far, [], Effort(optimal=False, max_states=100, threads=1), context())
    assert (proof.outcome, proof.status) == ("unknown", "OUT_OF_STATES")


def test_the_exact_search_denies_nothing_once_it_has_had_to_round():
    square = action("square", "", "(scale-up (x) (x))")
    shrinking = read_task(*task(square, "(= (x) 0.1)", "(= (x) 0)"))[0]
    assert list(exact_search(shrinking, 100)) == [GaveUp("a value needs more than 100 digits")]


@pytest.mark.parametrize(
    ("needs", "roads", "is_inside"),
    [
        ("", "", False),
        ("(not (= ?a ?b))", "", True),
        ("(road ?a ?b)", "(road a b)", True),
        ("(road ?a ?b)", "(road a b) (road c c)", False),
    ],
)
def test_two_updates_are_inside_the_fragment_only_if_they_cannot_meet(needs, roads, is_inside):
    move = action("move", needs, "(increase (rent ?a) 1) (decrease (rent ?b) 1)", "?a ?b")
    given = EngineTask.of(read_task(*task(move, f"{roads} {RENTS}", "(= (rent a) 7)"))[0])
    assert (not given.doubt()) == is_inside


def test_a_value_that_only_an_amount_reads_must_keep_the_rules_too():
    double = action("double", "", "(scale-up (x) 2) (increase (y) (x))")
    given = EngineTask.of(read_task(*task(double, "(= (x) 1) (= (y) 0)", "(won)"))[0])
    assert given.doubt() == "x changes by an amount that is not fixed"


@pytest.mark.parametrize(
    ("needs", "is_inside"),
    [
        ("(> (rent ?a) 0)", True),
        ("(or (new) (> (rent ?a) 0))", False),
        ("(forall (?f) (> (rent ?f) 0))", False),
    ],
)
def test_a_missing_value_is_inside_the_fragment_only_in_a_plain_precondition(needs, is_inside):
    texts = task(action("go", needs, "(won)", "?a"), "(= (rent a) 1)", "(won)")
    assert (not EngineTask.of(read_task(*texts)[0]).doubt()) == is_inside


def test_a_search_long_enough_for_a_value_to_pass_the_limit_proves_nothing():
    add = action("add", "", f"(increase (x) {LARGEST // 100})")
    given = EngineTask.of(read_task(*task(add, "(= (x) 0)", "(< (x) 0)"))[0])
    assert (given.doubt(100), "may grow" in given.doubt(101)) == ("", True)


@pytest.mark.parametrize("error", [NoPlan(), LowerBound(11)])
def test_an_engine_that_a_plan_has_refuted_proves_nothing_more(error):
    evidence = Evidence(read_task(*CASES["tenths"][0])[0])
    evidence.add(Source("toy", "first"), Found("(pay)", claims_best=True))
    assert evidence.outcome == "optimal"
    evidence.add(Source("toy", "second"), error)
    assert evidence.outcome == "solved"
