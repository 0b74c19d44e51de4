"""An answer is worth more than its copy on disk."""

from pathlib import Path

import pytest

from mcp_shared.contract import Failure
from mcp_shared.files.runs import Run
from mcp_shared.jobs import machine
from support.servers import MAIN_JOBS
from support.stdio import StdioServer

FULL = Path("/dev/full")  # every write to it fails as on a full disk
needs_full = pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")


def warnings_of(result):
    return [each["message"] for each in result["findings"] if each["severity"] == "warning"]


def test_an_output_folder_that_cannot_be_made_is_a_warning(job, tmp_path):
    (tmp_path / "file").touch()
    names = "OUTPUT_DIR", "PYTYR_MCP_OUTPUT_ROOT", "SOLVER_MCP_OUTPUT_DIR"
    blocked = dict.fromkeys(names, tmp_path / "file/output")
    with StdioServer(job.server, tmp_path, **job.settings, **blocked) as server:
        result = server.call(job.tool, **job.tiny(tmp_path))
    assert (result["outcome"] in ("optimal", "solved"), result["verified"]) == (True, True)
    assert "Not a directory" in warnings_of(result)[0]


@needs_full
def test_a_full_disk_loses_pytyrs_files_but_not_its_answers(tmp_path):
    job = MAIN_JOBS[1]
    task = job.tiny(tmp_path)
    batch = {"domain_file": task["domain_file"], "problem_dir": str(tmp_path)}
    sample = {"domain_name": "blocksworld", "batch_name": "b", "configs": [{"num_blocks": 3}]}
    calls = {
        "prove_solvability": (task, "task.json"),
        "prove_batch": (batch, "labels.csv"),
        "state_space": (task, "states.jsonl"),
        "sample_generator": (sample, "domain.pddl"),
    }
    results = {}
    with StdioServer(job.server, tmp_path, **job.settings) as server:
        for tool, (arguments, file) in calls.items():
            (folder := tmp_path / "pytyr-mcp-output" / tool).mkdir(parents=True)
            (folder / f".{file}.partial").symlink_to(FULL)
            results[tool] = server.call(f"tyr.planning.{tool}", **arguments | {"output_dir": tool})
            assert not (folder / "summary.json").exists()
    assert results.pop("sample_generator")["outcome"] == "error"  # its files are its answer
    for result in results.values():
        assert result["verified"]
        assert ["No space left" in each for each in warnings_of(result)] == [True]


@needs_full
def test_a_full_disk_loses_a_plans_file_but_not_the_plan(tmp_path):
    job = MAIN_JOBS[0]
    (folder := tmp_path / "output/full").mkdir(parents=True)
    (folder / ".result.json.partial").symlink_to(FULL)
    with StdioServer(job.server, tmp_path) as server:
        result = server.call(job.tool, task=job.tiny(tmp_path)["task"] | {"task_id": "full"})
    assert (result["outcome"], result["verified"]) == ("optimal", True)
    assert "No space left" in warnings_of(result)[0]


@needs_full
def test_a_full_disk_keeps_no_part_of_a_file(tmp_path):
    (tmp_path / ".plan.partial").symlink_to(FULL)
    with pytest.raises(Failure, match="No space left"):
        Run(tmp_path).write_text("plan", "(go)")
    assert list(tmp_path.iterdir()) == []


def test_jobs_work_in_memory_when_the_temporary_folder_is_of_no_use(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_IN_MEMORY", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    assert machine.scratch_place() == str(tmp_path)
