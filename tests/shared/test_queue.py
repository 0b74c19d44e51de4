"""The runner's promises, across a real Redis and real workers."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from mcp_shared.contract import Failure, Outcome
from mcp_shared.jobs import Ending, JobSettings, Runner
from mcp_shared.jobs.progress import progress_to
from mcp_shared.jobs.remote import queue, sending
from mcp_shared.logs import as_run
from support.processes import all_end, eventually
from support.queue import PASSWORD, Redis, ToyWorker
from support.stdio import ROOT, environment, script
from support.toy_jobs import ACT, Deed

LONG = 120


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(scope="module")
def worker(redis):
    with ToyWorker(MCP_QUEUE_URL=redis.url, MCP_MEMORY_LIMIT_MB=300) as running:
        yield running.ready()


@pytest.fixture
def runner_for(monkeypatch):
    def make(url, **limits):
        monkeypatch.setenv("MCP_QUEUE_URL", url)
        return Runner("support.toy_jobs", lambda: JobSettings(**limits))

    return make


@pytest.fixture
def runner(runner_for, redis, worker):
    return runner_for(redis.url)


def act(runner, name, argument="", seconds=LONG, **hooks):
    return runner.run(ACT, Deed(name=name, argument=str(argument)), seconds, **hooks)


async def until(condition):
    return await asyncio.to_thread(eventually, condition)


def waiting(gate):
    return gate.with_name(gate.name + ".waiting")


def processes_in(file):
    return [psutil.Process(int(pid)) for pid in file.read_text().split()]


def codes(end):
    return [each.code for each in end.findings]


def test_a_job_runs_on_the_worker_under_its_callers_run_id(runner, worker, redis):
    with as_run("abc123"):
        end = asyncio.run(act(runner, "shout"))
    assert (end.ending, end.answer.text) == (Ending.FINISHED, "done")
    assert "from C" in end.stdout
    assert "[abc123] Job act taken" in worker.stderr
    eventually(lambda: not redis.client.keys("*:job:*"))


@pytest.mark.parametrize(
    ("deed", "outcome", "code"),
    [
        ("refuse", Outcome.INVALID_INPUT, "nonsense"),
        ("segfault", Outcome.ERROR, "job_crashed"),
        ("bloat", Outcome.UNKNOWN, "memory_limit"),
    ],
)
def test_each_way_to_end_crosses_the_queue(runner, deed, outcome, code):
    end = asyncio.run(act(runner, deed))
    assert (end.answer, end.outcome_without_answer, codes(end)) == (None, outcome, [code])


def test_a_job_does_not_see_the_queues_password(runner, worker):
    assert asyncio.run(act(runner, "tell_secrets")).answer.text == "300"
    assert PASSWORD not in worker.stderr


def test_a_deadline_keeps_the_answer_so_far(runner):
    end = asyncio.run(act(runner, "hang", seconds=3))
    assert (end.ending, end.answer.text, codes(end)) == (Ending.DEADLINE, "so far", ["time_limit"])


def test_progress_arrives_and_a_cancel_kills_the_job_on_the_worker(runner, redis, tmp_path):
    pids, heard = tmp_path / "pids", []

    async def listen(message):
        heard.append(message)

    async def cancel():
        with progress_to(listen):
            call = asyncio.create_task(act(runner, "hang", pids))
        await until(lambda: heard and pids.exists())
        (ticket,) = redis.client.keys("*:ticket")
        assert json.loads(json.loads(redis.client.get(ticket))["request"])["name"] == "hang"
        processes = processes_in(pids)
        call.cancel()
        await asyncio.wait([call])
        return processes

    all_end(asyncio.run(cancel()))
    assert heard == ["hanging"]


def test_a_job_dies_when_its_server_stops_renewing_the_lease(redis, worker, tmp_path):
    pids = tmp_path / "pids"
    code = (
        "import asyncio, sys; from mcp_shared.jobs import Runner; from support.toy_jobs import *;"
        "from mcp_shared.jobs.remote import sending; sending.LEASE_SECONDS = 3;"
        "deed = Deed(name='hang', argument=sys.argv[1]);"
        "asyncio.run(Runner('support.toy_jobs').run(ACT, deed, 600))"
    )
    settings = environment(MCP_QUEUE_URL=redis.url)
    with subprocess.Popen(
        [sys.executable, "-c", code, pids], cwd=ROOT / "tests", env=settings
    ) as p:
        try:
            eventually(pids.exists)
            processes = processes_in(pids)
        finally:
            p.kill()
    all_end(processes)


def test_one_job_too_many_is_busy_at_once(runner_for, redis, worker, tmp_path):
    runner, gate = runner_for(redis.url, max_jobs=1, max_queue=0), tmp_path / "gate"

    async def crowd():
        first = asyncio.create_task(act(runner, "wait_for", gate))
        await until(waiting(gate).exists)
        second = await act(runner, "echo")
        gate.touch()
        return (await first).ending, codes(second), (await act(runner, "echo")).ending

    assert asyncio.run(crowd()) == (Ending.FINISHED, ["busy"], Ending.FINISHED)


def test_a_frozen_workers_job_starts_over_and_its_late_events_are_ignored(
    runner_for, redis, tmp_path
):
    url, gate, got = redis.url.replace("/0", "/1"), tmp_path / "gate", []
    hooks = {"on_item": lambda item: got.append(json.loads(item)["text"])}
    hooks["on_rerun"] = lambda: got.append("again")

    async def lose_a_worker(workers):
        first = workers.enter_context(ToyWorker(MCP_QUEUE_URL=url)).ready()
        call = asyncio.create_task(act(runner_for(url), "deliver_and_wait", gate, **hooks))
        await until(lambda: got)
        os.kill(first.process.pid, signal.SIGSTOP)
        try:
            workers.enter_context(ToyWorker(MCP_QUEUE_URL=url))
            await until(lambda: len(got) == 3)
        finally:
            os.kill(first.process.pid, signal.SIGCONT)
            gate.touch()
        return await call

    with ExitStack() as workers:
        assert asyncio.run(lose_a_worker(workers)).answer.text == "delivered"
    assert got == ["first", "again", "first", "second"]


def test_a_worker_that_is_told_to_stop_finishes_its_job(runner_for, redis, tmp_path):
    url, gate = redis.url.replace("/0", "/3"), tmp_path / "gate"

    async def stop_midway(worker):
        call = asyncio.create_task(act(runner_for(url), "wait_for", gate))
        await until(waiting(gate).exists)
        worker.process.terminate()
        await asyncio.to_thread(worker.logged, "Stopping")
        gate.touch()
        return await call

    with ToyWorker(MCP_QUEUE_URL=url) as worker:
        assert asyncio.run(stop_midway(worker.ready())).answer.text == "released"
        assert worker.process.wait(30) == 0


def test_a_queue_with_no_worker_says_so(runner_for, redis, monkeypatch):
    monkeypatch.setattr(sending, "WORKER_WAIT_SECONDS", 0)
    end = asyncio.run(act(runner_for(redis.url.replace("/0", "/2")), "echo"))
    assert (end.outcome_without_answer, codes(end)) == (Outcome.ERROR, ["no_worker"])


SLOW_CLOCK = """
import datetime, docket.worker

class Slow(datetime.datetime):
    @classmethod
    def now(cls, zone=None):
        return datetime.datetime.now(zone) - datetime.timedelta(minutes=5)

docket.worker.datetime = Slow
"""


def test_a_busy_worker_with_a_slow_clock_is_still_a_worker(
    runner_for, redis, tmp_path, monkeypatch
):
    monkeypatch.setattr(sending, "WORKER_WAIT_SECONDS", 0)
    url, gate = redis.url.replace("/0", "/9"), tmp_path / "gate"

    async def crowd():
        first = asyncio.ensure_future(act(runner_for(url), "wait_for", gate))
        await until(waiting(gate).exists)
        second = await act(runner_for(url), "echo", seconds=0.3)
        gate.touch()
        await first
        return codes(second)

    with ToyWorker(SLOW_CLOCK, MCP_QUEUE_URL=url, MCP_MAX_JOBS=1) as worker:
        worker.ready()
        assert asyncio.run(crowd()) == ["busy"]


def test_a_wrong_password_is_named_but_not_shown(runner_for, redis):
    end = asyncio.run(act(runner_for(redis.url.replace(PASSWORD, "hunter2")), "echo"))
    assert (
        end.findings[0].message == f"Redis at 127.0.0.1:{redis.port} refused the user or password."
    )


def test_redis_going_down_is_an_error_and_its_return_needs_no_restart(runner_for, tmp_path):
    gate = tmp_path / "gate"

    async def outage(redis, runner):
        during = asyncio.create_task(act(runner, "wait_for", gate))
        await until(waiting(gate).exists)
        redis.stop()
        ends = [await during, await act(runner, "echo")]
        redis.start()
        await until(lambda: redis.client.keys("*:workers"))
        return [*ends, await act(runner, "echo")]

    with Redis(tmp_path) as redis, ToyWorker(MCP_QUEUE_URL=redis.url) as worker:
        worker.ready()
        during, after, back = asyncio.run(outage(redis, runner_for(redis.url)))
    assert codes(during) == codes(after) == ["queue_unavailable"]
    assert (during.outcome_without_answer, back.ending) == (Outcome.ERROR, Ending.FINISHED)


def test_a_redis_that_hangs_is_an_error_too(runner_for, tmp_path, monkeypatch):
    monkeypatch.setattr(queue, "REPLY_SECONDS", 0.2)
    with Redis(tmp_path) as redis:
        redis.process.send_signal(signal.SIGSTOP)
        end = asyncio.run(act(runner_for(redis.url), "echo"))
    assert "gave no reply" in end.findings[0].message


@pytest.mark.parametrize("url", ["localhost:6379", "memory://", "redis://:a/b@c", "redis://h:x"])
def test_an_address_that_is_not_redis_is_refused_unquoted(runner_for, url):
    with pytest.raises(Failure, match="MCP_QUEUE_URL: It must be like") as refusal:
        asyncio.run(act(runner_for(url), "echo"))
    assert url not in str(refusal.value)


def test_a_missing_extra_is_named(runner_for, redis, monkeypatch):
    monkeypatch.delitem(sys.modules, queue.__name__)
    monkeypatch.setitem(sys.modules, "docket", None)
    with pytest.raises(Failure, match="needs this server's queue extra"):
        runner_for(redis.url).warm_up()


@pytest.mark.parametrize(("is_set", "named"), [(False, "needs MCP_QUEUE_URL"), (True, "Redis at")])
def test_a_worker_with_no_queue_does_not_start(tmp_path, is_set, named):
    settings = {"MCP_QUEUE_URL": f"unix://{tmp_path}/none.sock"} if is_set else {}
    command = [script("pytyr-mcp"), "worker"]
    ended = subprocess.run(command, env=environment(**settings), capture_output=True, text=True)
    assert ended.returncode == 2
    assert named in ended.stderr.splitlines()[-1]
