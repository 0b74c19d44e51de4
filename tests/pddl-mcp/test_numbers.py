"""Tasks on which floating point, or a partial search, would give a false verdict."""

import pytest

from support.pddl import inline


def shop(action, init, goal, metric=""):
    domain = f"""(define (domain shop) (:requirements :adl :fluents :durative-actions)
      (:predicates (has ?x) (done)) (:functions (money) (joy) (price ?x)) {action})"""
    problem = f"""(define (problem p) (:domain shop) (:objects a b c)
      (:init {init}) (:goal {goal}) {metric})"""
    return inline([domain, problem], quality="optimal", time_limit=20)


BUY = """(:action buy :parameters (?x) :precondition (and (not (has ?x)) (>= (money) PRICE))
  :effect (and (has ?x) (decrease (money) PRICE) (increase (joy) (price ?x))))"""
EARN = """(:action earn :parameters () :precondition (not (done))
  :effect (and (done) (increase (money) 1)))"""
PRICES = "(= (joy) 0) (= (price a) 2) (= (price b) 3) (= (price c) 4)"
ALL = "(and (has a) (has b) (has c))"


@pytest.mark.parametrize("price", ["0.1", "(/ 1 10)"])
@pytest.mark.parametrize("more", ["", EARN])
def test_three_tenths_buy_three_things_at_a_tenth(server, price, more):
    task = shop(BUY.replace("PRICE", price) + more, f"(= (money) 0.3) {PRICES}", ALL)
    result = server.call("generate_plan", task=task)
    assert (result["outcome"], result["cost"]) == ("optimal", 3)


def test_a_metric_to_maximise_is_maximised(server):
    task = shop(
        BUY.replace("PRICE", "(price ?x)"),
        f"(= (money) 7) {PRICES}",
        "(has b)",
        "(:metric maximize (joy))",
    )
    result = server.call("generate_plan", task=task)
    assert (result["outcome"], result["cost"]) == ("optimal", 7)


def test_decimals_are_exact_in_time_too(server):
    buy = """(:durative-action buy :parameters (?x) :duration (= ?duration (/ (price ?x) 3))
      :condition (at start (>= (money) 0.1))
      :effect (and (at start (decrease (money) 0.1)) (at end (has ?x))))"""
    result = server.call(
        "generate_plan", task=shop(buy, f"(= (money) 0.3) {PRICES}", ALL) | {"quality": "fast"}
    )
    assert sorted(step["duration"] for step in result["plan"]) == pytest.approx([2 / 3, 1, 4 / 3])


def test_a_task_that_needs_a_step_to_overlap_itself_is_not_called_unsolvable(server):
    actions = """(:durative-action borrow :parameters () :duration (= ?duration 5) :condition ()
        :effect (and (at start (increase (money) 1)) (at end (decrease (money) 1))))
      (:durative-action show :parameters () :duration (= ?duration 1)
        :condition (at start (>= (money) 2)) :effect (at end (done)))"""
    task = shop(actions, "(= (money) 0)", "(done)")
    plan = "0: (borrow) [5]\n1: (borrow) [5]\n2: (show) [1]"
    assert server.call("validate_plan", domain=task["domain"], problem=task["problem"], plan=plan)[
        "valid"
    ]
    assert server.call("generate_plan", task=task)["outcome"] in ("unknown", "solved")
