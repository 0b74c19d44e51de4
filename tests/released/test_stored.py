"""What each released format stored still opens, and means what it meant. Never edit the folders."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from released.store import PYTYR_SETTINGS, SAMPLE
from support.stdio import StdioServer

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "stored"))


def read(path):
    return json.loads(path.read_text())


def test_a_plans_run_folder(stored):
    folder = stored / "pddl-mcp/ferry"
    before = read(folder / "result.json")
    task = {f"{part}_path": str(folder / f"{part}.pddl") for part in ("domain", "problem")}
    with StdioServer("pddl-mcp", stored, OUTPUT_DIR="pddl-mcp") as server:
        checked = server.call("validate_plan", **task, plan_path=str(folder / "sas_plan"))
        again = server.call("generate_plan", task=task | {"task_id": "ferry"})
    assert (checked["valid"], checked["cost"], again["cost"]) == (True, *[before["cost"]] * 2)
    assert read(folder / "result.json") == before
    assert before.keys() <= read(Path(again["artifacts"]["result_path"])).keys()


def test_a_sample_and_its_labels(stored):
    def labels(run):
        lines = (stored / "pytyr-mcp" / run / "labels.jsonl").read_text().splitlines()
        return [(x["task"], x["outcome"], x["cost"]) for x in map(json.loads, lines)]

    tasks = {"domain_file": "pytyr-mcp/sample/domain.pddl", "problem_dir": "sample/train"}
    with StdioServer("pytyr-mcp", stored, **PYTYR_SETTINGS) as server:
        resumed = server.call(
            "tyr.planning.prove_batch", **tasks, output_dir="again", resume="labels", optimal=True
        )
        fresh = server.call(
            "tyr.planning.sample_generator", **SAMPLE, output_dir="test", exclude_dirs=["sample"]
        )
    assert (resumed["resumed"], resumed["verified"]) == (SAMPLE["count"], True)
    assert labels("again") == labels("labels")
    assert fresh["dropped"]["excluded"] >= SAMPLE["count"], "the same seed draws the same tasks"


def test_specs_and_their_answers(stored):
    with StdioServer("solver-mcp", stored) as server:
        for name in ("tasks-to-machines", "job-shop"):
            folder = stored / "solver-mcp" / name
            spec, answer = str(folder / "spec.json"), folder / "result.json"
            explained = server.call("explain_solution", specPath=spec, assignments=str(answer))
            again = server.call("solve", specPath=spec, initial=str(answer))
            before = read(answer)
            assert explained["score"] == again["score"] == before["score"]
            assert explained.get("schedule") == before.get("schedule")
            assert before.keys() <= read(Path(again["artifacts"]["result"])).keys()
            with (
                (folder / "assignments.csv").open() as old,
                Path(again["artifacts"]["assignments"]).open() as new,
            ):
                columns = next(csv.reader(old))
                assert next(csv.reader(new))[: len(columns)] == columns
