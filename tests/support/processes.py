"""Watching the processes that a server starts."""

import time
from contextlib import suppress

import psutil


def eventually(condition, patience=30):
    """The first true value of `condition`. The patience only stops a broken test from hanging."""
    give_up = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < give_up, f"{condition} never held"
        time.sleep(0.02)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(pid):
    return [each for each in psutil.Process(pid).children(recursive=True) if is_alive(each)]


def job_processes(server_pid):
    """Everything below the server but its fork server."""
    fork_servers = psutil.Process(server_pid).children()
    return [each for each in descendants(server_pid) if each not in fork_servers]


def searching(server_pid):
    """The job's processes, once one of them has computed long enough to be inside an engine."""

    def busy():
        with suppress(psutil.NoSuchProcess):
            processes = job_processes(server_pid)
            return any(each.cpu_times().user > 0.5 for each in processes) and processes

    return eventually(busy)


def all_end(processes):
    return eventually(lambda: not any(map(is_alive, processes)))
