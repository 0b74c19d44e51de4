import time

import pytest

from mcp_shared.pddl import read_task
from pddl_mcp.config import OwnPlanner
from pddl_mcp.engines.search import Resources
from pddl_mcp.explain.explanation import explain
from support.pddl import example, inline
from support.trajectories import LAB, ROADS, lab_day, trip


def refusal(server, name, *slips):
    result = server.call("generate_plan", task=inline(example(name, *slips), quality="optimal"))
    assert (result["outcome"], result["verified"], result["success"]) == ("unsolvable", True, False)
    assert result["findings"][0]["message"] == result["reason"]
    return result


def test_a_missing_fact_is_traced_from_the_goal_and_offered_back(server):
    result = refusal(server, "ferry", ("home) (empty)", "home)"))
    assert result["reason"].startswith("The goal (parked post far) can never hold.")
    assert "which needs (empty). But (empty) is false at the start" in result["reason"]
    assert (result["findings"][0]["file"], result["findings"][0]["line"]) == ("problem", 13)
    assert (result["repairs"][0]["add"], result["repairs"][0]["remove"]) == (["(empty)"], [])


def test_goals_that_exclude_each_other_are_named_without_the_innocent_one(server):
    result = refusal(server, "ferry", ("(parked milk home)", "(parked milk home) (aboard post)"))
    assert "The goals (parked post far), (aboard post) exclude each other" in result["reason"]
    assert "meets 2 of the 3 goals" in result["reason"]
    assert result["repairs"] == []  # a van in two places at once is no repair


@pytest.mark.parametrize(
    ("name", "old", "new", "repair"),
    [
        ("ferry", "(route far home)", "", "(route far home)"),
        ("ferry", "(route far home) (= (toll far home) 4)", "", "(route far home)"),
        ("rover", "(capacity) 6", "(capacity) 5", "(= (capacity) 6)"),
        ("bakery", "spelt) (fuel)", "spelt)", "(fuel)"),
    ],
)
def test_every_repair_works_and_the_first_undoes_the_slip(server, name, old, new, repair):
    result = refusal(server, name, (old, new))
    assert result["repairs"][0]["add"][0] == repair
    for each in result["repairs"]:
        domain, problem = example(name, (old, new))
        for fact in each["remove"]:
            problem = problem.replace(fact, "", 1)
        problem = problem.replace("(:init", f"(:init {' '.join(each['add'])}")
        assert server.call("generate_plan", task=inline([domain, problem], quality="fast"))[
            "verified"
        ]


def no_plan(server, domain, problem):
    result = server.call("generate_plan", task=inline([domain, problem], quality="optimal"))
    assert result["outcome"] == "unsolvable"
    return result


def test_facts_that_cannot_hold_together_are_named_and_the_world_is_mended_first(server):
    domain = ROADS.replace("(road ?a ?b))\n", "(road ?a ?b) (key ?p) (has-key) (door ?p) (open))\n")
    domain = f"""{domain[:-1]}
      (:action take :parameters (?p) :precondition (and (at ?p) (key ?p)) :effect (has-key))
      (:action unlock :parameters (?p) :precondition (and (at ?p) (door ?p) (has-key))
        :effect (open)))"""
    problem = trip(roads="sa sb", goal="(open)").replace("(at s)", "(at s) (key a) (door b)")
    result = no_plan(server, domain, problem)
    assert "needs (at b) and (has-key). Those never hold together." in result["reason"]
    assert result["repairs"][0]["add"][0].split()[0] in ("(road", "(key", "(door")


def test_a_battery_that_is_too_small_gets_the_least_size_that_works(server):
    domain = ROADS.replace("(:action", "(:functions (charge)) (:action")
    domain = domain.replace("(and (at ?a)", "(and (>= (charge) 18.5) (at ?a)")
    domain = domain.replace("(at ?b))))", "(at ?b) (decrease (charge) 18.5))))")
    result = no_plan(server, domain, trip().replace("(at s)", "(at s) (= (charge) 20)"))
    assert "(>= (charge) 18.5)" in result["reason"]
    assert result["repairs"][0]["add"] == ["(= (charge) 37)"]


def test_constraints_at_fault_are_named_without_the_innocent_one(server):
    rules = "(sometime (at b)) (always (not (at e))) (always (not (at c)))"
    result = no_plan(server, ROADS, trip(f"(:constraints (and {rules}))"))
    assert result["reason"].endswith("all of: (sometime (at b)), (always (not (at c))).")


def test_a_deadline_that_no_schedule_meets_gets_the_earliest_time(server):
    pytest.importorskip("kairos")
    result = no_plan(server, LAB, lab_day(hours="(at 9 (open)) (at 13 (not (open)))"))
    assert "(measure x) could run from 11 to 14 at the earliest" in result["reason"]
    [repair] = result["repairs"]
    assert repair["remove"] == ["(at 13 (not (open)))"]
    assert 17 < float(repair["add"][0].split()[1]) < 17.1
    result = no_plan(server, LAB, lab_day("(:constraints (within 12 (measured y)))"))
    assert "(measured y) holds at time 14 at the earliest" in result["reason"]


def test_the_earliest_time_allows_for_a_break_before_it(server):
    pytest.importorskip("kairos")
    hours = "(at 9 (open)) (at 10 (not (open))) (at 13 (open)) (at 17 (not (open)))"
    assert "from 15 to 18 at the earliest" in no_plan(server, LAB, lab_day(hours=hours))["reason"]


def test_steps_that_only_crowd_each_other_out_get_no_proof_but_a_deadline_that_works():
    pytest.importorskip("kairos")
    task = read_task(LAB, lab_day(hours="(at 9 (open)) (at 16 (not (open)))"))[0]
    *_, last = explain(task, False, Resources(OwnPlanner(), 1, 2**32), time.monotonic() + 30)
    assert (last.is_proof, last.reason) == (False, "")
    assert last.later.startswith("replace (at 16 (not (open))) with (at 17.00")


def test_a_reason_for_facts_speaks_of_them(server):
    facts = {
        "steps": {"bake": {"needs": ["flour"]}, "mill": {"needs": ["bake"], "gives": ["flour"]}},
        "goal": ["bake"],
    }
    result = server.call("generate_plan", task={"template": "steps", "facts": facts})
    [finding] = result["findings"]
    assert finding["hint"] == 'A plan exists if you add the fact "you have flour".'
    assert "(" not in result["reason"]
    assert "line" not in finding
