"""However a call ends, no process of its engines stays."""

import os
import signal

import psutil
import pytest

from support.processes import all_end, descendants, eventually, job_processes, searching
from support.stdio import StdioServer


@pytest.fixture
def start(job, tmp_path):
    return lambda **more: StdioServer(job.server, tmp_path, **job.settings, **more)


def assert_idle_and_well(server, job, tmp_path):
    eventually(lambda: not job_processes(server.process.pid))
    assert server.call(job.tool, **job.tiny(tmp_path))["verified"]


def test_a_deadline_and_a_cancel(start, job, tmp_path):
    with start() as server:
        assert_idle_and_well(server, job, tmp_path)
        call = server.start(job.tool, **job.hard(tmp_path, 5))
        processes = searching(server.process.pid)
        assert server.result(call)["outcome"] == "unknown"
        assert all_end(processes)
        assert_idle_and_well(server, job, tmp_path)

        call = server.start(job.tool, **job.hard(tmp_path, 300))
        processes = searching(server.process.pid)
        server.cancel(call)
        assert all_end(processes)
        assert_idle_and_well(server, job, tmp_path)


def test_a_memory_cap(start, job, tmp_path):
    with start(MCP_MEMORY_LIMIT_MB=60) as server:
        result = server.call(job.tool, **job.hard(tmp_path, 300))
        assert result["outcome"] == "unknown"
        assert "memory_limit" in [finding["code"] for finding in result["findings"]]
        assert eventually(lambda: not job_processes(server.process.pid))


@pytest.mark.parametrize("how", ["SIGKILL", "SIGTERM", "disconnect"])
def test_the_end_of_the_server(start, job, tmp_path, how):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with start(TMPDIR=scratch) as server:
        pid = server.process.pid
        server.start(job.tool, **job.hard(tmp_path, 300))
        searching(pid)
        processes = [psutil.Process(pid), *descendants(pid)]
        assert list(scratch.iterdir())
        if how == "disconnect":
            server.process.stdin.close()
        else:
            os.kill(pid, signal.Signals[how])
        assert all_end(processes)
        assert list(scratch.iterdir()) == []
