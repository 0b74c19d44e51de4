import pytest

from mcp_shared.pddl import read_engine_plan, read_task, replay
from pytyr_mcp.search.strategies import Method, Strategy
from support.pddl import RandomTask

engine = pytest.importorskip("pytyr_mcp.search.engine")


def by_width(task):
    return engine.search(task, Strategy(Method.WIDTH, grounded=True), 1000)


def test_every_plan_for_a_random_task_is_valid():
    tasks = [read_task(*RandomTask(seed, "classical").texts)[0] for seed in range(200)]
    claims = [(task, by_width(task)) for task in tasks]
    plans = [(task, claim.plan) for task, claim in claims if claim.status == "SOLVED"]
    assert sum(bool(plan) for _, plan in plans) >= 5
    assert all(replay(task, read_engine_plan(plan)).valid for task, plan in plans)


def test_running_out_of_new_states_denies_no_plan(lamps):
    assert by_width(read_task(*lamps(5))[0]).status == "GAVE_UP"
