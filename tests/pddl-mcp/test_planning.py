import json
import re
from itertools import islice
from pathlib import Path

import pytest

from mcp_shared.pddl import read_plan, read_task, replay
from mcp_shared.pddl.simulation.successors import reachable_states
from support.pddl import RandomTask, example, inline, lamps_with_odd_parity
from support.stdio import EXAMPLES

FERRY = EXAMPLES / "pddl-mcp" / "ferry"


def plan(server, texts, **options):
    return server.call("generate_plan", task=inline(texts, **options))


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def test_a_plan_from_files_is_checked_proved_best_and_saved(server, home):
    files = {f"{part}_path": str(FERRY / f"{part}.pddl") for part in ("domain", "problem")}
    result = server.call("generate_plan", task=files)
    assert (result["outcome"], result["verified"], result["cost"]) == ("optimal", True, 13)
    assert (result["success"], result["error"], result["warnings"]) == (True, "", [])
    assert result["plan"][0] == {"action": "board", "arguments": ["post", "home"]}
    assert result["plan_content"].splitlines()[-1] == "(land milk home)"
    assert re.fullmatch("task-[0-9a-f]{12}", result["task_id"])
    (step,) = result["workflow_steps"]
    assert (step["name"], step.keys()) == (
        "planning",
        {"name", "success", "duration_sec", "message"},
    )
    saved = {key: Path(path) for key, path in result["artifacts"].items()}
    assert {path.parent for path in saved.values()} == {home / "output" / result["task_id"]}
    assert {key: path.name for key, path in saved.items()} == {
        "domain_path": "domain.pddl",
        "problem_path": "problem.pddl",
        "plan_path": "sas_plan",
        "log_path": "planner.log",
        "result_path": "result.json",
        "report_path": "report.html",
    }
    assert saved["domain_path"].read_text() == (FERRY / "domain.pddl").read_text()
    assert saved["plan_path"].read_text().startswith(result["plan_content"])
    assert "found a plan of cost 13" in saved["log_path"].read_text()
    assert json.loads(saved["result_path"].read_text()) == {"schema_version": 1, **result}


def test_text_and_a_path_may_be_mixed(server):
    task = {"domain_path": str(FERRY / "domain.pddl"), "problem": example("ferry")[1]}
    assert server.call("generate_plan", task=task)["cost"] == 13


def test_a_numeric_task_is_solved(server):
    result = plan(server, example("rover"))
    assert [step["action"] for step in result["plan"]] == ["drive", "recharge", "drive", "sample"]


def test_a_temporal_plan_has_times_and_overlaps_where_it_must(server):
    result = plan(server, example("bakery"), quality="fast")
    fire = next(step for step in result["plan"] if step["action"] == "fire")
    bakes = [step for step in result["plan"] if step["action"] == "bake"]
    assert (result["outcome"], len(bakes)) == ("solved", 2)
    assert all(0 <= step["start"] - fire["start"] <= 60 - step["duration"] for step in bakes)


def test_a_goal_that_holds_needs_no_steps(server):
    result = plan(
        server, example("ferry", ("(and (parked post far) (parked milk home))", "(empty)"))
    )
    assert (result["outcome"], result["plan"], result["cost"]) == ("optimal", [], 0)


def test_a_time_out_is_unknown_and_never_unsolvable(server):
    result = plan(server, lamps_with_odd_parity(), time_limit=0.5)
    assert (result["outcome"], result["verified"], result["success"]) == ("unknown", False, False)
    assert codes(result) == ["time_limit"]
    assert "plan_path" not in result["artifacts"]


def test_an_incomplete_search_that_ends_is_unknown(server):
    assert plan(server, example("bakery", ("spelt) 25", "spelt) 35")))["outcome"] == "unknown"


@pytest.mark.parametrize("kind", ["classical", "numeric"])
def test_verdicts_on_random_tasks_agree_with_a_walk_of_every_state(server, kind):
    outcomes = set()
    for seed in range(20):
        texts = RandomTask(seed, kind).texts
        task, _ = read_task(*texts)
        walk = [
            (way, state.holds(task.goal, {})) for way, state in islice(reachable_states(task), 150)
        ]
        costs = [replay(task, way).cost for way, is_goal in walk if is_goal]
        if costs or len(walk) < 150:
            result = plan(server, texts, quality="optimal", time_limit=20 if costs else 0.5)
            outcomes.add(result["outcome"])
            assert result["outcome"] in (("optimal",) if costs else ("unsolvable", "unknown")), seed
            assert not costs or result["cost"] <= min(costs), seed
            assert "plan_rejected" not in codes(result), seed
    assert outcomes >= {"optimal", "unsolvable"}


def test_the_returned_text_is_the_plan_that_was_checked(server):
    task, _ = read_task(*example("bakery"))
    result = plan(server, example("bakery"), quality="fast")
    assert float(replay(task, read_plan(result["plan_content"])).cost) == result["cost"]


def test_an_unknown_option_is_a_warning_with_a_hint(server):
    result = plan(server, example("ferry"), timelimit=3)
    assert result["success"]
    assert 'Did you mean "time_limit"?' in result["warnings"][0]


def test_progress_is_reported(server):
    server.notifications.clear()
    plan(server, lamps_with_odd_parity(), time_limit=1)
    assert "40 objects" in server.notifications[0]["params"]["message"]


def test_twenty_calls_with_one_id_overwrite_nothing(server, home):
    tasks = [example("ferry", ("home) 4", f"home) {toll}")) for toll in range(20)]
    calls = [server.start("generate_plan", task=inline(each, task_id="same")) for each in tasks]
    results = [server.result(call) for call in calls]
    folders = {Path(result["artifacts"]["result_path"]).parent for result in results}
    first = home / "output" / "same"
    assert folders == {first, *(first / f"run-{number:03}" for number in range(2, 21))}
    for toll, (texts, result) in enumerate(zip(tasks, results, strict=True)):
        assert Path(result["artifacts"]["problem_path"]).read_text() == texts[1]
        assert json.loads(Path(result["artifacts"]["result_path"]).read_text())["cost"] == 9 + toll


@pytest.mark.parametrize(
    ("task", "code", "words"),
    [
        ({"domain_path": "gone.pddl", "problem": "x"}, "file_not_found", "gone.pddl"),
        ({"domain_path": ".", "problem": "x"}, "not_a_file", "task.domain_path"),
        ({"domain": "x"}, "missing_argument", "problem_path"),
        ({"domain": "x", "domain_path": "y", "problem": "z"}, "conflict", "twice"),
        ({"domain": "hello", "problem": ""}, "syntax", "not PDDL"),
        ({"domain": 7, "problem": "x"}, "invalid_argument", "task.domain"),
        ("{not an object", "invalid_argument", "an object"),
        (inline(example("ferry"), quality="best"), "invalid_argument", "balanced"),
        (inline(example("ferry"), time_limit=-1), "invalid_argument", "time_limit"),
        (inline(example("ferry"), task_id="../out"), "path_escapes_root", "../out"),
        (inline(example("ferry"), task_id="/tmp"), "path_escapes_root", "/tmp"),
        (inline(example("ferry"), task_id="."), "bad_folder", "task_id"),
        (inline(example("ferry"), task_id="a\0b"), "bad_folder", "task_id"),
        (inline(example("ferry", ("post far", "pots far"))), "undeclared_object", "pots"),
    ],
)
def test_bad_input_is_named_and_the_server_goes_on(server, task, code, words):
    result = server.call("generate_plan", task=task)
    assert (result["outcome"], result["success"], codes(result)[0]) == (
        "invalid_input",
        False,
        code,
    )
    assert words in json.dumps(result["findings"])
    assert result["error"]
    assert server.call("get_system_info")["success"]
