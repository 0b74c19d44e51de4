import asyncio
import json
import os
from pathlib import Path

import psutil
import pytest

from mcp_shared.contract import Failure, Outcome
from mcp_shared.jobs import Ending, JobSettings, Runner
from mcp_shared.jobs.progress import progress_to
from support.processes import all_end, eventually, is_alive
from support.toy_jobs import ACT, Deed


@pytest.fixture(params=["fork", "spawn"])
def make_runner(request):
    made = []

    def make(module="support.toy_jobs", **settings):
        made.append(Runner(module, lambda: JobSettings(**settings), fork=request.param == "fork"))
        return made[-1]

    yield make
    for runner in made:
        runner.close()


def start(runner, deed, argument="", seconds=60):
    return asyncio.ensure_future(runner.run(ACT, Deed(name=deed, argument=str(argument)), seconds))


def run(runner, *deed, **options):
    async def once():
        return await start(runner, *deed, **options)

    return asyncio.run(once())


async def appearance_of(path):
    await asyncio.to_thread(eventually, path.exists)


def processes_in(pid_file):
    return [psutil.Process(int(pid)) for pid in pid_file.read_text().split()]


def test_a_large_request_and_answer_cross_whole(make_runner):
    text = "é\n\"'" * 500_000
    end = run(make_runner(), "echo", text)
    assert (end.ending, end.answer.text, end.findings) == (Ending.FINISHED, text, [])


def test_a_job_starts_single_threaded_with_all_cores_and_leaves_no_scratch(make_runner):
    cores, scratch, threads = run(make_runner(cores=3), "report").answer.text.split()
    assert (cores, threads) == ("3", "1")
    assert not Path(scratch).exists()


def test_whatever_a_job_prints_is_captured(make_runner, capfd):
    end = run(make_runner(), "shout")
    assert (end.stdout, end.stderr) == ("from python\nfrom C\n", "from a descriptor")
    assert capfd.readouterr().out == ""


def test_a_deadline_keeps_the_best_answer_and_kills_every_process(make_runner, tmp_path):
    async def scenario():
        job = start(make_runner(), "hang", tmp_path / "pids", seconds=4)
        await appearance_of(tmp_path / "pids")
        return processes_in(tmp_path / "pids"), await job

    processes, end = asyncio.run(scenario())
    assert (end.ending, end.answer.text) == (Ending.DEADLINE, "so far")
    assert [finding.code for finding in end.findings] == ["time_limit"]
    assert all_end(processes)


def test_memory_is_counted_over_all_of_a_jobs_processes(make_runner):
    end = run(make_runner(memory_limit_mb=300), "bloat")
    assert (end.ending, end.outcome_without_answer) == (Ending.MEMORY, Outcome.UNKNOWN)
    assert "300 MB" in end.findings[0].message


def test_cancelling_kills_every_process(make_runner, tmp_path):
    async def scenario():
        job = start(make_runner(), "hang", tmp_path / "pids", seconds=600)
        await appearance_of(tmp_path / "pids")
        processes = processes_in(tmp_path / "pids")
        assert all(map(is_alive, processes))
        job.cancel()
        return processes

    assert all_end(asyncio.run(scenario()))


def test_a_job_whose_watchdog_is_killed_is_killed_too(make_runner, tmp_path):
    async def scenario():
        job = start(make_runner(), "hang", tmp_path / "pids")
        await appearance_of(tmp_path / "pids")
        worker, child, daemon = processes_in(tmp_path / "pids")
        daemon.kill()
        folder = Path(worker.cwd()).parent
        worker.parent().kill()
        return [worker, child], folder, await job

    processes, folder, end = asyncio.run(scenario())
    assert end.ending is Ending.CRASHED
    assert all_end(processes)
    assert not folder.exists()


def test_pools_and_races_run_in_the_jobs_folder(make_runner):
    end = run(make_runner(), "pool_and_race")
    _, squares, reports = json.loads(end.answer.text)
    assert [(square, folder) for square, _, folder in squares] == [
        (x, "scratch") for x in (0, 1, 4, 9)
    ]
    assert reports == [["a", 1], ["a", 2], ["b", 1], ["b", 2]]


def test_without_fork_a_job_gets_processes_that_were_loaded_ahead(tmp_path):
    runner = Runner("support.toy_jobs", fork=False, variables={"TOY_SPARES": str(tmp_path)})
    runner.warm_up()
    [spares] = eventually(lambda: list(tmp_path.iterdir()))
    end = run(runner, "pool_and_race")
    runner.close()
    worker, squares, _ = json.loads(end.answer.text)
    assert spares.name in {f"{worker} {child}" for _, child, _ in squares}
    assert end.stdout.count("squaring") == 4


def test_a_missing_engine_is_not_logged_as_a_crash(make_runner, caplog):
    assert run(make_runner(), "lack_an_engine").findings[0].code == "engine_missing"
    assert not caplog.records


def test_a_missing_runtime_is_named(make_runner):
    assert "Visual C++" in run(make_runner(), "lack_the_runtime").findings[0].hint


def test_progress_reaches_the_caller(make_runner):
    async def scenario():
        heard = asyncio.Queue()
        with progress_to(heard.put):
            job = start(make_runner(), "hang")
        message = await heard.get()
        job.cancel()
        return message

    assert asyncio.run(scenario()) == "hanging"


@pytest.mark.parametrize(
    ("deed", "outcome", "words"),
    [
        ("refuse", Outcome.INVALID_INPUT, "no sense"),
        ("throw", Outcome.ERROR, "KeyError"),
        ("segfault", Outcome.ERROR, "signal 11"),
    ],
)
def test_a_failed_job_says_why_and_the_next_one_runs(make_runner, deed, outcome, words):
    runner = make_runner()
    with pytest.raises(Failure, match=words) as raised:
        run(runner, deed).require_answer()
    assert raised.value.outcome is outcome
    assert run(runner, "echo", "next").answer.text == "next"


def test_an_engine_that_cannot_be_imported_is_named(make_runner):
    end = run(make_runner("no_such_engine"), "echo")
    assert end.outcome_without_answer is Outcome.ERROR
    assert "no_such_engine" in end.findings[0].message


def test_the_queue_holds_what_it_may_and_turns_away_the_rest(make_runner, tmp_path):
    async def scenario():
        runner = make_runner(max_jobs=1, max_queue=2)
        running = start(runner, "wait_for", tmp_path / "go")
        patient = start(runner, "echo", "queued")
        hasty = start(runner, "echo", seconds=0.01)
        surplus = start(runner, "echo")
        turned_away = await asyncio.gather(surplus, hasty)
        (tmp_path / "go").touch()
        return [end.ending for end in (*turned_away, await running, await patient)]

    assert asyncio.run(scenario()) == [Ending.BUSY, Ending.BUSY, Ending.FINISHED, Ending.FINISHED]


def test_a_second_job_gets_half_the_cores(make_runner, tmp_path):
    async def scenario():
        runner = make_runner(cores=8)
        first = start(runner, "wait_for", tmp_path / "go")
        await appearance_of(tmp_path / "go.waiting")
        second = await start(runner, "report")
        (tmp_path / "go").touch()
        await first
        return second.answer.text.split()[0]

    assert asyncio.run(scenario()) == "4"


def test_a_fork_server_that_died_is_replaced():
    others = set(psutil.Process(os.getpid()).children())
    runner = Runner("support.toy_jobs")
    run(runner, "echo")
    (fork_server,) = set(psutil.Process(os.getpid()).children()) - others
    fork_server.kill()
    all_end([fork_server])
    assert run(runner, "echo", "again").answer.text == "again"
    runner.close()


DELIVERING = """
import json
import os
from mcp_shared.jobs import Handler
from support.toy_jobs import ACT, Said, segfault

def deliver(deed, context):
    for text in ("first", os.environ["LAST_WORD"]):
        context.deliver(Said(text=text))
    segfault("", context)

HANDLERS = [Handler(ACT, deliver)]
"""


@pytest.fixture
def delivering(tmp_path, monkeypatch):
    (tmp_path / "delivering.py").write_text(DELIVERING)
    monkeypatch.syspath_prepend(tmp_path)
    runner = Runner("delivering", variables={"LAST_WORD": "second"})
    yield lambda on_item: asyncio.run(runner.run(ACT, Deed(name=""), 60, on_item))
    runner.close()


def test_delivered_items_arrive_in_order_and_outlive_a_crash(delivering):
    items = []
    assert delivering(items.append).ending is Ending.CRASHED
    assert items == ['{"text":"first"}', '{"text":"second"}']


def test_a_fault_in_taking_an_item_reaches_the_caller(delivering):
    with pytest.raises(ValueError, match="first"):
        delivering(int)
