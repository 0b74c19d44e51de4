import csv
import json
import math
import shutil
from pathlib import Path

import pytest

from pytyr_mcp.calls.chunks import MOST_TASKS_A_CHUNK
from support.processes import eventually
from support.stdio import StdioServer

BATCH = "tyr.planning.prove_batch"
LEARNING_TRACK = (
    "blocksworld childsnack ferry floortile miconic rovers satellite sokoban spanner transport"
)


def lines(folder, name="labels.jsonl"):
    return [json.loads(line) for line in Path(folder, name).read_text().splitlines()]


@pytest.fixture
def lamp_tasks(lamps, tmp_path):
    """Arguments for a folder of tasks of so many lamps, with the domain among them."""

    def write(*counts):
        for count in counts:
            (tmp_path / f"p{count}.pddl").write_text(lamps(count)[1])
        (tmp_path / "domain.pddl").write_text(lamps(2)[0])
        places = {"domain_file": str(tmp_path / "domain.pddl"), "problem_dir": str(tmp_path)}
        return places | {"output_dir": tmp_path.name}

    return write


def test_each_task_gets_its_own_label_in_both_tables(server, lamp_tasks, tmp_path):
    arguments = lamp_tasks(3, 4, 31) | {"max_num_states": 500, "max_time_seconds": 30}
    (tmp_path / "=broken.PDDL").write_text("(define (problem p)")
    result = server.call(BATCH, **arguments, optimal=True, include_plans=True)
    assert (result["outcome"], result["verified"], result["remaining"]) == ("ok", False, 0)
    once = dict.fromkeys(("optimal", "unsolvable", "unknown", "invalid_input"), 1)
    assert result["counts"] == once | {"solved": 0, "error": 0}
    folder = Path(result["output_dir"])
    header, *rows = csv.reader((folder / "labels.csv").read_text().splitlines())
    assert header == ["task", "outcome", "verified", "cost", "length", "plan_path", "seconds"]
    assert [row[:-1] for row in rows] == [
        ["'=broken.PDDL", "invalid_input", "false", "", "", ""],
        ["p3.pddl", "unsolvable", "true", "", "", ""],
        ["p4.pddl", "optimal", "true", "2", "2", "plans/p4.plan"],
        ["p31.pddl", "unknown", "false", "", "", ""],
    ]
    broken, odd, even, large = lines(folder)
    assert broken["findings"][0]["file"] == str(tmp_path / "=broken.PDDL")
    assert "4 in all" in odd["reason"]
    assert (folder / even["plan_path"]).read_text().strip() == result["items"][2]["plan"]
    assert large["findings"][0]["code"] == "state_limit"
    assert any("of 4 tasks" in each["params"].get("message", "") for each in server.notifications)


def test_states_carry_the_cost_of_the_rest_of_the_plan(server, detour, pddl, tmp_path):
    (tmp_path / "p.pddl").write_text(pddl("detour").replace("cedar) 0", "cedar) 0.25"))
    places = {"domain_file": detour["domain_file"], "problem_dir": str(tmp_path)}
    result = server.call(BATCH, **places, output_dir="states", optimal=True, include_states=True)
    states = lines(result["output_dir"], lines(result["output_dir"])[0]["states_path"])
    assert [(each["facts"], each["cost_to_go"], each["action"]) for each in states] == [
        (["(at ash)"], 0.25, "(drive ash birch)"),
        (["(at birch)"], 0.25, "(drive birch cedar)"),
        (["(at cedar)"], 0, "(drive cedar dale)"),
        (["(at dale)"], 0, None),
    ]


def test_resuming_trusts_only_labels_that_still_hold(server, lamp_tasks, lamps, tmp_path):
    arguments = lamp_tasks(2, 3, 4, 6, 8)
    first = Path(server.call(BATCH, **arguments)["output_dir"])
    (tmp_path / "p4.pddl").write_text(lamps(5)[1])
    shutil.copy(first / "plans/p2.plan", first / "plans/p6.plan")
    torn = (first / "labels.jsonl").read_text()[:-20]
    (first / "labels.jsonl").write_text("\ufeff\n" + torn, encoding="utf-8", newline="\r\n")
    second = server.call(BATCH, **arguments, resume=str(first))
    assert (second["resumed"], second["verified"]) == (2, True)
    assert [each["code"] for each in second["findings"]] == ["labels_unread"]
    assert [each["length"] for each in second["items"]][:3] == [1, None, None]
    assert len(list(Path(second["output_dir"], "plans").iterdir())) == 3
    third = server.call(BATCH, **arguments, resume=second["output_dir"], optimal=True)
    assert (third["resumed"], third["counts"]["optimal"]) == (2, 3)


@pytest.mark.parametrize("interruption", ["cancel", "kill", "timeout"])
def test_finished_labels_survive(server, lamp_tasks, tmp_path, interruption):
    arguments = lamp_tasks(2, 3, 41) | {"max_time_seconds": 600, "max_num_states": 10**9}
    folder = tmp_path / "pytyr-mcp-output" / tmp_path.name
    cap = 3 if interruption == "timeout" else 600
    with StdioServer("pytyr-mcp", tmp_path, PYTYR_MCP_ROLE="all", PYTYR_MCP_TIMEOUT=cap) as own:
        own.call("tyr.planning.list_generators", query="none")  # so that the engine has loaded
        call = own.start(BATCH, **arguments)
        eventually(lambda: (folder / "labels.jsonl").exists() and len(lines(folder)) >= 2)
        if interruption == "cancel":
            own.cancel(call)
            eventually((folder / "summary.json").exists)
        elif interruption == "kill":
            own.process.kill()
        else:
            assert own.result(call)["counts"]["solved"] == 1
    resumed = server.call(BATCH, **arguments | {"max_time_seconds": 0.5}, resume=str(folder))
    assert resumed["resumed"] == 2
    assert [each["outcome"] for each in resumed["items"]] == ["solved", "unsolvable", "unknown"]


def test_a_batch_that_is_cut_short_names_the_fullest_run_to_go_on_from(server, lamp_tasks):
    arguments = lamp_tasks(2, 4) | {"max_time_seconds": 60}
    cut = server.call(BATCH, **arguments, max_total_seconds=1e-9)
    whole = server.call(BATCH, **arguments, resume=cut["output_dir"])
    again = server.call(BATCH, **arguments, resume=whole["output_dir"], max_total_seconds=1e-9)
    assert [each["outcome"] for each in (cut, whole, again)] == ["unknown", "ok", "unknown"]
    for result, fullest in ((cut, cut), (again, whole)):
        assert f'resume set to "{fullest["output_dir"]}"' in result["findings"][1]["hint"]


def test_a_bad_call_says_why_and_claims_no_folder(server, lamp_tasks, tmp_path, workspace):
    def fault(arguments):
        return server.call(BATCH, **arguments)["findings"][0]

    assert fault(lamp_tasks())["code"] == "no_problems"
    arguments = lamp_tasks(2)
    assert fault(arguments | {"resume": str(tmp_path)})["code"] == "nothing_to_resume"
    (tmp_path / "domain.pddl").write_text("(define (domain d) (:predicates (p)")
    assert fault(arguments)["file"] == arguments["domain_file"]
    assert not (workspace / "pytyr-mcp-output" / tmp_path.name).exists()


@pytest.mark.parametrize("name", LEARNING_TRACK.split())
def test_a_learning_domain_goes_from_its_example_to_plans_that_kairos_accepts(server, sample, name):
    kairos = pytest.importorskip("kairos")
    config = server.call("tyr.planning.describe_generator", domain_name=name)["example_config"]
    tasks = sample(name, config, count=20, unique=True, skip_trivial=True)
    places = {"domain_file": tasks["domain_path"], "problem_dir": tasks["problem_dir"]}
    result = server.call(BATCH, **places, output_dir=name, max_time_seconds=30, include_plans=True)
    assert (result["counts"]["solved"], result["verified"]) == (20, True)
    domain = kairos.load_domain(tasks["domain_path"])
    for label in result["items"]:
        problem = kairos.load_problem(str(Path(tasks["problem_dir"], label["task"])), domain)
        assert kairos.validate(problem, kairos.parse_plan(label["plan"])).valid


def test_a_batch_of_several_chunks_is_labelled_and_resumed_whole(
    server, lamp_tasks, lamps, tmp_path
):
    arguments, count = lamp_tasks(), MOST_TASKS_A_CHUNK + 2
    for number in range(count):
        (tmp_path / f"p{number}.pddl").write_text(lamps(2)[1])
    (tmp_path / "utf16.pddl").write_text(lamps(2)[1], encoding="utf-16")
    first = server.call(BATCH, **arguments, num_threads=3)
    assert [each["code"] for each in first["findings"]].count("threads_clamped") == 1
    second = server.call(BATCH, **arguments, resume=first["output_dir"])
    assert (second["resumed"], second["remaining"]) == (count, 0)
    *solved, unread = lines(second["output_dir"])
    assert [each["task"] for each in solved] == [f"p{number}.pddl" for number in range(count)]
    assert unread["findings"][0]["code"] == "not_utf8"


def test_a_batch_says_when_plans_were_not_proved_best(server, lamp_tasks):
    result = server.call(BATCH, **lamp_tasks(2, 12), optimal=True, max_num_states=400)
    assert [each["outcome"] for each in result["items"]] == ["optimal", "solved"]
    assert [each["code"] for each in result["findings"]] == ["not_proved_optimal"]


def test_a_denial_that_nothing_confirmed_is_counted_and_tried_again(server, pddl, tmp_path):
    for name in ("lock", "locked"):
        (tmp_path / f"{name}.pddl").write_text(pddl(name))
    places = {"domain_file": str(tmp_path / "lock.pddl"), "problem_dir": str(tmp_path)}
    arguments = places | {"output_dir": tmp_path.name, "max_time_seconds": 30}
    first = server.call(BATCH, **arguments, max_num_states=20)
    assert (first["counts"]["unsolvable"], first["verified"]) == (1, False)
    assert [each["code"] for each in first["findings"]] == ["unconfirmed"]
    second = server.call(BATCH, **arguments, resume=first["output_dir"])
    assert (second["resumed"], second["verified"]) == (0, True)


def test_a_label_with_a_number_that_json_lacks_settles_nothing(server, lamp_tasks):
    arguments = lamp_tasks(2)
    folder = server.call(BATCH, **arguments)["output_dir"]
    Path(folder, "labels.jsonl").write_text(json.dumps(lines(folder)[0] | {"seconds": math.nan}))
    again = server.call(BATCH, **arguments, resume=folder)
    assert [each["code"] for each in again["findings"]] == ["labels_unread"]
    assert (again["resumed"], again["counts"]["solved"]) == (0, 1)


def test_a_resumed_label_never_gets_worse(server, lamp_tasks):
    arguments = lamp_tasks(3, 12)
    first = server.call(BATCH, **arguments)
    assert [each["outcome"] for each in first["items"]] == ["unsolvable", "solved"]
    again = arguments | {"optimal": True, "include_states": True}
    starved = server.call(BATCH, **again, resume=first["output_dir"], max_num_states=1)
    assert (starved["items"], starved["verified"]) == (first["items"], True)
    assert lines(starved["output_dir"])[1]["findings"][0]["code"] == "not_proved_optimal"
    assert len(lines(starved["output_dir"], "states/p12.jsonl")) == 7
    fed = server.call(BATCH, **again, resume=starved["output_dir"])
    assert [each["outcome"] for each in lines(fed["output_dir"])] == ["unsolvable", "optimal"]
