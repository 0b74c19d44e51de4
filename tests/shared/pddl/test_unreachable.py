from itertools import islice

import pytest

from mcp_shared.pddl import read_task
from mcp_shared.pddl.analysis.relaxation import TooMuchWork
from mcp_shared.pddl.analysis.unreachable import find_unreachable_goal
from mcp_shared.pddl.simulation.successors import reachable_states
from support.pddl import RandomTask, example, lamps_with_odd_parity

DOORS = """(define (domain doors) (:requirements :adl)
  (:predicates (at ?r) (door ?a ?b) (locked ?r) (key-at ?r) (has-key))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (door ?a ?b) (not (locked ?b)))
    :effect (and (at ?b) (not (at ?a))))
  (:action take :parameters (?r) :precondition (and (at ?r) (key-at ?r)) :effect (has-key))
  (:action unlock :parameters (?r) :precondition (has-key) :effect (not (locked ?r))))"""


def unreachable(texts):
    return find_unreachable_goal(read_task(*texts)[0], 100_000)


def test_the_chain_runs_through_a_locked_door_to_the_missing_key():
    problem = """(define (problem p) (:domain doors) (:objects hall vault)
      (:init (at hall) (door hall vault) (locked vault)) (:goal (at vault)))"""
    found = unreachable([DOORS, problem])
    assert str(found.roots[0]) == "(key-at hall)"
    links = ["(go hall vault)", "(not (locked vault))", "(unlock vault)", "(take hall)"]
    assert sorted(links, key=found.reason.index) == links


def test_in_a_circle_of_needs_the_blame_falls_on_the_fact_that_was_left_out():
    assert str(unreachable(example("ferry", ("home) (empty)", "home)"))).roots[0]) == "(empty)"


def test_a_durative_action_may_rely_on_another_that_overlaps_it():
    assert unreachable(example("bakery")) is None
    assert "(fuel)" in unreachable(example("bakery", ("spelt) (fuel)", "spelt)"))).reason


def test_effort_is_bounded():
    with pytest.raises(TooMuchWork):
        find_unreachable_goal(read_task(*lamps_with_odd_parity())[0], 100)


def test_the_state_space_of_four_lamps_is_the_even_half():
    assert len(list(reachable_states(read_task(*lamps_with_odd_parity(4))[0]))) == 8


@pytest.mark.parametrize("kind", ["classical", "numeric"])
def test_an_unreachable_goal_holds_in_no_reachable_state(kind):
    blamed = 0
    for seed in range(80):
        task, _ = read_task(*RandomTask(seed, kind).texts)
        if found := find_unreachable_goal(task, 100_000):
            blamed += 1
            states = islice(reachable_states(task), 60)
            assert not any(state.holds(found.goal, {}) for _, state in states), seed
    assert blamed > 10


@pytest.mark.parametrize("left_out", ["(free)", "(clear b)", "(down a)"])
def test_the_blame_falls_on_the_one_fact_that_contradicts_no_other(left_out):
    domain = """(define (domain crates)
      (:predicates (free) (held ?x) (clear ?x) (down ?x) (on ?x ?y))
      (:action lift :parameters (?x) :precondition (and (free) (clear ?x) (down ?x))
        :effect (and (held ?x) (not (free)) (not (clear ?x)) (not (down ?x))))
      (:action set :parameters (?x ?y) :precondition (and (held ?x) (clear ?y))
        :effect (and (on ?x ?y) (clear ?x) (free) (not (held ?x)) (not (clear ?y))))
      (:action take :parameters (?x ?y) :precondition (and (free) (clear ?x) (on ?x ?y))
        :effect (and (held ?x) (clear ?y) (not (free)) (not (clear ?x)) (not (on ?x ?y)))))"""
    problem = """(define (problem p) (:domain crates) (:objects a b c) (:goal (on a b))
      (:init (free) (down a) (down b) (down c) (clear a) (clear b) (clear c)))"""
    assert str(unreachable([domain, problem.replace(left_out, "")]).roots[0]) == left_out


def test_a_duration_with_no_value_is_blamed():
    found = unreachable(example("bakery", ("(= (baking-time spelt) 25)", "")))
    assert "a value for (baking-time spelt) is lacking" in found.reason
