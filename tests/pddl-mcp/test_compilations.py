from itertools import product

import pytest

from mcp_shared.pddl import Step, read_task, replay
from mcp_shared.planning.exact_search import exact_search
from mcp_shared.planning.fragment import EngineTask
from pddl_mcp.compilations.constraints import compile_constraints
from support.pddl import inline
from support.trajectories import LAB, ROADS, lab_day, random_switches, trip


def closed(compiled, plan):
    """The plan, and the made-up steps that then apply."""
    plan = list(plan)
    for action in (name for name in compiled.actions if " " in name):
        fault = replay(compiled, [*plan, Step(action)]).fault
        plan += [] if fault and fault.step else [Step(action)]
    return replay(compiled, plan)


def test_the_compilation_has_the_same_plans_at_the_same_costs():
    valid = 0
    for seed in range(60):
        task = read_task(*random_switches(seed))[0]
        compiled, decoder = compile_constraints(task)
        for plan in (p for n in range(4) for p in product(map(Step, task.actions), repeat=n)):
            ours = replay(task, plan)
            if ours.valid or ours.fault.code == "constraint_broken":
                cost = closed(compiled, plan).cost
                assert ours.cost == (None if cost is None else decoder.cost(cost)), (seed, plan)
                valid += ours.valid
    assert valid > 100


@pytest.mark.parametrize(
    "texts", [(ROADS, trip("(:constraints (always (at s)))")), (LAB, lab_day())]
)
def test_no_search_proves_a_task_whose_rules_it_may_ignore(texts):
    task = read_task(*texts)[0]
    assert EngineTask.of(task).doubt()
    assert [type(claim).__name__ for claim in exact_search(task, 100)] == ["GaveUp"]


@pytest.mark.parametrize(
    ("more", "cost", "violated"),
    [
        ("(:constraints (always (not (at a))))", 3, None),
        ("(:constraints (and (sometime (at e)) (within 4 (at g))))", 4, None),
        (
            """(:constraints (preference c (sometime (at c))) (preference e (sometime (at e))))
            (:metric minimize (+ (total-time) (* 3 (is-violated c)) (* 2 (is-violated e))))""",
            5,
            {"e": 1},
        ),
    ],
)
def test_the_best_plan_under_constraints_is_proved_best(server, more, cost, violated):
    result = server.call("generate_plan", task=inline([ROADS, trip(more)], quality="optimal"))
    assert (result["outcome"], result["cost"], result.get("violated")) == (
        "optimal",
        cost,
        violated,
    )
    assert {step["action"] for step in result["plan"]} == {"go"}


def test_a_plan_waits_for_opening_hours_and_through_a_break(server):
    pytest.importorskip("kairos")
    texts = LAB, lab_day("(:constraints (hold-during 12 13 (free)))", "(at 9 (open))")
    result = server.call("generate_plan", task=inline(texts, quality="fast"))
    assert 19 <= result["makespan"] < 19.1
    view = server.call("inspect_state", **inline(texts), plan=result["plan_content"], time=14)
    assert "(open)" in view["facts"]
    assert [step.split()[0] for step in view["running"]] == ["(measure"]
    assert server.call("inspect_state", **inline(texts))["facts"] == ["(free)"]
