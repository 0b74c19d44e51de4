"""A job may run on another machine, and more than once."""

import json

import pytest

from mcp_shared.contract import Failure, Outcome
from pytyr_mcp.calls.host import Host
from pytyr_mcp.config import Config
from pytyr_mcp.generators.catalogue import find_generator, local_copies
from pytyr_mcp.jobs import HANDLERS
from pytyr_mcp.tools.prove_batch.folder import LabelFolder
from pytyr_mcp.tools.prove_batch.schema import BatchArguments, Label, Labelled
from pytyr_mcp.tools.prove_batch.tasks import TaskFolder
from pytyr_mcp.tools.sample_generator.folder import SampleFolder
from pytyr_mcp.tools.sample_generator.schema import Rejected, SampleArguments, Sampled, Yield


@pytest.fixture
def host(tmp_path):
    return Host(Config(role="all", workspace=tmp_path), serving=True)


@pytest.mark.parametrize("job", [each.job for each in HANDLERS], ids=lambda job: job.name)
def test_no_job_takes_or_gives_a_path(job):
    for model in (job.request, job.answer):
        assert '"format": "path"' not in json.dumps(model.model_json_schema())


def test_a_worker_runs_only_the_generator_that_the_server_has(own_tree, tmp_path, monkeypatch):
    wanted = find_generator(own_tree, "rooms")
    monkeypatch.setenv("PYTYR_MCP_BENCHMARK_ROOT", str(tmp_path))
    with pytest.raises(Failure, match="lacks the generator rooms"):
        local_copies(wanted.id)
    copy = tmp_path / "generators/classical/rooms/generator.py"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(wanted.path.read_bytes())
    assert local_copies(wanted.id)[0].path == copy
    copy.write_text("def make_problem(): ...")
    with pytest.raises(Failure, match="another version"):
        local_copies(wanted.id)


def test_a_label_that_comes_twice_is_written_once(host, tmp_path):
    arguments = BatchArguments(domain_file="d", problem_dir="p", output_dir="out")
    folder = LabelFolder(host, arguments, TaskFolder("", tmp_path, tmp_path, ["a", "b"]))
    for task in "aab":
        folder.receive(Labelled(label=Label(task=task, outcome=Outcome.UNKNOWN)).model_dump_json())
    assert folder.counts.total() == 2
    assert len((folder.run.folder / "labels.jsonl").read_text().splitlines()) == 2


def test_a_sample_that_starts_over_records_each_item_once(host, tmp_path):
    arguments = SampleArguments(
        domain_name="ferry", output_dir="out", batch_name="b", configs=[{}, {}], count=2
    )
    folder = SampleFolder(host, arguments, find_generator(tmp_path, "ferry"), "")
    fault = {"error_category": "invalid_config", "error_type": "ValueError", "reason": "no"}
    items = [
        Yield(task=Sampled(index=1, number=1, seed=0, text="", objects=0)),
        Yield(rejected=Rejected(index=1, seed=1, **fault)),
        Yield(task=Sampled(index=2, number=1, seed=2, text="", objects=0)),
    ]
    for item in items[:2] + items:
        folder.receive(item.model_dump_json())
    assert [each["seed"] for each in folder.generated + folder.invalid] == [0, 2, 1]
