import json
from pathlib import Path

import pytest

from support.pddl import RandomTask


@pytest.fixture
def explore(prove):
    def call(*texts, **arguments):
        result = prove(*texts, tool="state_space", **arguments)
        assert "output_dir" in result, result["findings"]
        files = (Path(result["output_dir"], f"{name}.jsonl") for name in ("states", "transitions"))
        return result, *([*map(json.loads, each.read_text().splitlines())] for each in files)

    return call


def test_a_sampled_task_can_be_named_as_its_output_dir_was(server, sample):
    sample("gripper", {"num_balls": 1}, output_dir="one-ball")
    task = {"domain_file": "one-ball/domain.pddl", "output_dir": "of-one-ball"}
    space = server.call("tyr.planning.state_space", problem_file="one-ball/b/b-001.pddl", **task)
    assert space["counts"]["states"] == 8
    labels = server.call("tyr.planning.prove_batch", problem_dir="one-ball/b", **task)
    assert (labels["outcome"], len(labels["items"])) == ("ok", 1)


def test_gripper_with_four_balls_has_256_states_and_2_goals(explore, sample):
    made = sample("gripper", {"num_balls": 4})
    files = Path(made["domain_path"]), Path(made["problem_dir"], "b-001.pddl")
    result, states, edges = explore(*(each.read_text() for each in files))
    assert (result["outcome"], result["complete"], result["verified"]) == ("ok", True, True)
    assert result["counts"] == {
        "states": 256,
        "transitions": 1152,
        "goal_states": 2,
        "dead_ends": 0,
    }
    assert (len(states), len(edges), states[0]["cost_to_go"]) == (256, 1152, 11)


def test_cost_to_go_follows_the_metric_and_dead_ends_have_none(explore, pddl):
    problem = pddl("detour").replace("(toll birch cedar) 0", "(toll birch cedar) 0.25")
    result, states, edges = explore(pddl("roads"), problem.replace("(at dale)", "(at cedar)"))
    assert (result["cost_unit"], result["counts"]["dead_ends"]) == ("metric", 1)
    assert {each["facts"][0]: (each["cost_to_go"], each["dead_end"]) for each in states} == {
        "(at ash)": (0.25, False),
        "(at birch)": (0.25, False),
        "(at cedar)": (0, False),
        "(at dale)": (None, True),
    }
    [edge] = [each for each in edges if each["action"] == "(drive ash dale)"]
    assert (edge["source"], states[edge["target"]]["facts"], edge["cost"]) == (0, ["(at dale)"], 1)


@pytest.mark.parametrize(
    ("metric", "unit", "cost"), [("minimize", "metric", 3), ("maximize", "steps", 1)]
)
def test_a_tally_tells_no_numeric_states_apart(explore, pddl, metric, unit, cost):
    body = f"(:init (= (level) 0) (= (effort) 0)) (:goal (= (level) 6)) (:metric {metric} (effort))"
    result, states, _ = explore(pddl("tank"), f"(define (problem p) (:domain tank) {body})")
    assert (result["cost_unit"], result["initial_cost_to_go"]) == (unit, cost)
    assert result["verified"]
    assert states[0]["values"] == {"(level)": 0}


def test_odd_names_and_a_delete_of_what_is_never_true_change_nothing(explore):
    domain = """(define (domain d) (:requirements :strips) (:predicates (end ?x) (stained))
      (:action start :parameters (?x) :effect (and (end ?x) (not (stained)))))"""
    problem = "(define (problem p) (:domain d) (:objects 1é) (:init) (:goal (end 1é)))"
    result, states, edges = explore(domain, problem)
    assert result["verified"]
    assert (states[1]["facts"], edges[0]["action"]) == (["(end 1é)"], "(start 1é)")


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ({"max_num_states": 10}, "state_limit"),
        ({"max_num_states": 10**9, "max_time_seconds": 0.5}, "time_limit"),
    ],
)
def test_a_space_that_is_cut_short_claims_no_costs(explore, lamps, limits, code):
    result, states, edges = explore(*lamps(24), **limits)
    assert (result["outcome"], result["complete"]) == ("unknown", False)
    assert (result["counts"]["dead_ends"], result["findings"][0]["code"]) == (None, code)
    assert result["counts"]["states"] == len(states) <= limits["max_num_states"]
    assert all(each["cost_to_go"] is None and each["dead_end"] is None for each in states)
    assert all(each["target"] < len(states) for each in edges)


def test_a_limit_equal_to_the_size_is_enough(explore, lamps):
    assert explore(*lamps(5), max_num_states=16)[0]["verified"]


def test_a_space_that_pytyr_would_distort_is_enumerated_exactly(explore):
    domain = f"""(define (domain d) (:requirements :numeric-fluents) (:functions (x))
      (:action add :parameters () :precondition (<= (x) {10**17}) :effect (increase (x) 1)))"""
    problem = f"(define (problem p) (:domain d) (:init (= (x) {10**17})) (:goal (> (x) {10**17})))"
    result, states, _ = explore(domain, problem)
    assert [each["values"]["(x)"] for each in states] == [10**17, 10**17 + 1]
    assert (result["initial_cost_to_go"], result["verified"]) == (1, False)
    assert "stands alone" in result["findings"][0]["message"]


@pytest.mark.parametrize("kind", ["classical", "numeric"])
@pytest.mark.parametrize("seed", range(8))
def test_a_random_space_is_confirmed_and_agrees_with_the_optimal_search(explore, prove, kind, seed):
    texts = RandomTask(seed, kind).texts
    result, *_ = explore(*texts, max_num_states=600)
    assert result["verified"] == result["complete"]
    if result["complete"]:
        assert result["initial_cost_to_go"] == prove(*texts, optimal=True)["plan_cost"]
