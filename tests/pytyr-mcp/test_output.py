import json
from pathlib import Path

import pytest

PROVE = "tyr.planning.prove_solvability"
FILES = {
    *(".pytyr-mcp-output", "task.json", "summary.json", "summary.md", "report.html"),
    *("raw/stdout.txt", "raw/stderr.txt"),
}


def files_in(folder):
    return {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()}


def read(result, name):
    return json.loads(Path(result["output_dir"], name).read_text())


def test_a_reply_and_its_folder_hold_every_key_and_file(server, workspace, detour):
    result = server.call(PROVE, **detour | {"output_dir": "keys", "optimal": True})
    folder = workspace / "pytyr-mcp-output/keys"
    head = {"schema_version": 1, "tool": PROVE, "status": "success"}
    verdict = {"outcome": "optimal", "verified": True, "findings": []}
    task = {"name": "detour.pddl", "status": "SOLVED", "solved": True, "plan_length": 3}
    brief = {"task_name": "detour.pddl", "task_status": "SOLVED", "solved": True}
    brief |= {"plan_length": 3, "successful": True}
    paths = {"summary_json": "summary.json", "summary_md": "summary.md", "task_json": "task.json"}
    paths |= {"output_dir": str(folder)}
    raw = {"raw_stdout": "raw/stdout.txt", "raw_stderr": "raw/stderr.txt"}
    note = "A plan of length 3 and cost 0 passed its replay, and none is cheaper."
    prompt = brief | paths | {"tool": PROVE, "status": "success", "note": note}
    summary = head | {
        "metadata": {
            "domain_file": detour["domain_file"],
            "problem_file": detour["problem_file"],
            "num_threads": 1,
            "max_num_states": 100_000,
            "max_time_seconds": 5.0,
            "include_plans": False,
            "optimal": True,
        },
        "task": task | {"path": "task.json"},
        "raw": {"stdout_path": "raw/stdout.txt", "stderr_path": "raw/stderr.txt"},
    }
    assert result == head | verdict | brief | {
        "primary": brief | {"prompt_summary": prompt},
        "summary": summary,
        "artifacts": paths | raw | {"report_html": "report.html"},
        "prompt_summary": prompt,
        "plan_cost": 0,
        "output_dir": str(folder),
        "summary_path": "summary.json",
        "summary_md_path": "summary.md",
        "task_path": "task.json",
    }
    assert files_in(folder) == FILES
    assert read(result, "summary.json") == summary | verdict
    record = read(result, "task.json")
    search = record.pop("search")
    assert record == task | verdict | {
        "schema_version": 1,
        "path": "<omitted: outside output_dir>",
        "plan_cost": 0,
        "plan": None,
        "reason": None,
    }
    assert note in (folder / "summary.md").read_text()
    assert f"{search}: SOLVED" in (folder / "raw/stdout.txt").read_text()


def test_a_plan_is_shown_only_when_asked_for(server, detour):
    hidden = Path(server.call(PROVE, **detour | {"output_dir": "hidden"})["output_dir"])
    assert not any("drive" in (hidden / name).read_text() for name in FILES)
    shown = server.call(PROVE, **detour, include_plans=True)
    assert shown["plan"] == read(shown, "task.json")["plan"] == "(drive ash dale)"


def test_other_files_do_not_take_a_folder_and_a_task_in_it_has_a_path(server, workspace, detour):
    problem = workspace / "pytyr-mcp-output/own/batch/one.pddl"
    problem.parent.mkdir(parents=True)
    problem.write_text(Path(detour["problem_file"]).read_text())
    result = server.call(PROVE, **detour | {"output_dir": "own", "problem_file": str(problem)})
    assert result["output_dir"] == str(problem.parents[1])
    assert read(result, "task.json")["path"] == "batch/one.pddl"


@pytest.mark.parametrize(
    "name",
    [".pytyr-mcp-output", "summary.json", "summary.md", "raw", "task.json", "tasks", "domain.pddl"],
)
def test_a_taken_folder_leads_to_run_002(server, workspace, detour, name):
    folder = workspace / f"pytyr-mcp-output/taken-by-{name}"
    folder.mkdir(parents=True)
    (folder / name).write_text("mine")
    result = server.call(PROVE, **detour | {"output_dir": folder.name})
    assert result["output_dir"] == str(folder / "run-002")
    assert (folder / name).read_text() == "mine"


def test_twenty_concurrent_calls_with_one_folder_overwrite_nothing(server, workspace, detour):
    arguments = detour | {"output_dir": "crowd", "max_time_seconds": 60}
    calls = {n: server.start(PROVE, **arguments, max_num_states=n) for n in range(100, 120)}
    results = {n: server.result(call) for n, call in calls.items()}
    folder = workspace / "pytyr-mcp-output/crowd"
    expected = {folder, *(folder / f"run-{n:03}" for n in range(2, 21))}
    assert {Path(each["output_dir"]) for each in results.values()} == expected
    assert len(files_in(folder)) == 20 * len(FILES)
    for n, result in results.items():
        assert result["solved"]
        assert read(result, "summary.json")["metadata"]["max_num_states"] == n


def test_run_9999_is_the_last(server, workspace, detour):
    folder = workspace / "pytyr-mcp-output/full"
    folder.mkdir(parents=True)
    for name in (".pytyr-mcp-output", *(f"run-{number:03}" for number in range(2, 9999))):
        (folder / name).touch()
    last, refused = (server.call(PROVE, **detour | {"output_dir": "full"}) for _ in range(2))
    assert last["output_dir"] == str(folder / "run-9999")
    assert refused["findings"][0]["code"] == "folder_full"


def test_a_task_with_no_plan_has_the_same_keys_and_files(prove, lamps):
    solved, denied = prove(*lamps(2)), prove(*lamps(3), include_plans=True)
    assert denied.keys() == solved.keys() | {"reason"}
    assert files_in(Path(denied["output_dir"])) == FILES
    assert (denied["status"], denied["successful"], denied["solved"]) == ("failure", False, False)
    record = read(denied, "task.json")
    assert [record[key] for key in ("plan_length", "plan_cost", "plan")] == [None] * 3


@pytest.mark.parametrize(
    ("tool", "required"),
    [
        ("describe_generator", ["domain_name"]),
        ("sample_generator", ["domain_name", "output_dir", "batch_name", "configs"]),
        ("prove_solvability", ["domain_file", "problem_file", "output_dir"]),
    ],
)
def test_only_the_arguments_with_no_default_are_required(server, tool, required):
    assert [each["path"] for each in server.call(f"tyr.planning.{tool}")["findings"]] == required
