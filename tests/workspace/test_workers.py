"""Each server with a real Redis and its own workers, in folders that they do not share."""

import json
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.pddl import example, inline
from support.processes import all_end, descendants, eventually
from support.queue import PASSWORD, Redis, Worker
from support.servers import MAIN_JOBS
from support.stdio import StdioServer

PDDL, PYTYR, SOLVER = MAIN_JOBS


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture
def start(redis, tmp_path):
    """A server's or a worker's process, which ends with the test."""
    with ExitStack() as stack:

        def started(kind, job, folder, **settings):
            (tmp_path / folder).mkdir()
            process = kind(job.server, tmp_path / folder, MCP_QUEUE_URL=redis.url, **settings)
            return stack.enter_context(process)

        yield started


def running_jobs(worker):
    return worker.stderr.count(" taken") - worker.stderr.count(" ended: ")


def test_forty_jobs_on_two_workers_survive_the_death_of_one(start, tmp_path):
    doomed, survivor = (start(Worker, PDDL, name, MCP_MAX_JOBS=2) for name in ("a", "b"))
    server = start(StdioServer, PDDL, "server")
    doomed.ready(), survivor.ready()
    task = inline(example("ferry"), time_limit=250)
    calls = [server.start(PDDL.tool, task=task | {"task_id": f"job-{n}"}) for n in range(40)]

    def caught_in_a_job():
        os.kill(doomed.process.pid, signal.SIGSTOP)
        if doomed.stderr.count(" ended: ") >= 2 and running_jobs(doomed) == 2:
            return True
        return os.kill(doomed.process.pid, signal.SIGCONT)

    eventually(caught_in_a_job, patience=120)
    family = descendants(doomed.process.pid)
    doomed.process.kill()
    results = [server.result(call) for call in calls]

    assert {(each["outcome"], each["verified"]) for each in results} == {("optimal", True)}
    folders = [tmp_path / f"server/output/job-{n}" for n in range(40)]
    assert [Path(each["artifacts"]["plan_path"]).parent for each in results] == folders
    assert {each.parent for each in tmp_path.rglob("result.json")} == set(folders)
    assert "A worker was lost" in server.stderr
    assert descendants(server.process.pid) == []
    assert PASSWORD not in server.stderr + survivor.stderr + json.dumps(results)
    all_end(family)


def test_a_sample_is_labelled_on_a_worker_that_is_sent_no_path(start, redis, tmp_path):
    worker = start(Worker, PYTYR, "worker")
    server = start(StdioServer, PYTYR, "server", **PYTYR.settings)
    worker.ready()
    sample = {"domain_name": "blocksworld", "batch_name": "b", "configs": [{"num_blocks": 4}]}
    with redis.client.monitor() as monitor:
        tasks = server.call("tyr.planning.sample_generator", output_dir="set", count=5, **sample)
        batch = {"domain_file": tasks["domain_path"], "problem_dir": tasks["problem_dir"]}
        labels = server.call("tyr.planning.prove_batch", output_dir="labels", **batch)
        tickets = []
        monitor.connection.encoder.decode_responses = False
        while len(tickets) < 2:
            if b':ticket" "{' in (command := monitor.connection.read_response()):
                tickets.append(command.decode())
    assert (labels["verified"], len(labels["items"])) == (True, 5)
    assert [each for each in tickets if str(tmp_path) in each or "site-packages" in each] == []


def test_a_data_set_is_built_on_a_worker(start):
    worker = start(Worker, PYTYR, "worker")
    server = start(StdioServer, PYTYR, "server", **PYTYR.settings)
    worker.ready()
    splits = {"train": {"configs": [{"num_blocks": 3}], "count": 2}}
    call = {"domain_name": "blocksworld", "splits": splits, "states": "all", "max_time_seconds": 60}
    result = server.call("tyr.planning.build_dataset", output_dir="set", **call)
    assert (result["verified"], result["splits"]["train"]["exact"]) == (True, 2 * 22)


def test_a_solve_runs_on_a_worker_and_the_server_runs_nothing(start, tmp_path):
    worker, server = start(Worker, SOLVER, "worker"), start(StdioServer, SOLVER, "server")
    worker.ready()
    assert server.call(SOLVER.tool, **SOLVER.tiny(tmp_path), timeLimitSeconds=120)["verified"]
    assert descendants(server.process.pid) == []
