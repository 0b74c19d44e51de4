"""A real Redis and real workers."""

import socket
import subprocess
import sys

import redis

from support.http import Program
from support.processes import eventually
from support.programs import program
from support.stdio import ROOT, script

PASSWORD = "open-sesame"


class Redis:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        self._folder = folder

    def start(self):
        options = {"port": self.port, "bind": "127.0.0.1", "save": "", "requirepass": PASSWORD}
        words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
        self.process = subprocess.Popen(
            [program("redis-server"), *words], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def stop(self):
        self.process.kill()
        self.process.wait()
        self.client.close()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Worker(Program):
    def __init__(self, name, cwd, **settings):
        super().__init__([script(name), "worker"], cwd, **settings)

    def ready(self):
        self.logged("Working on")
        return self


class ToyWorker(Worker):
    _CODE = (
        "from mcp_shared.jobs import Runner; from mcp_shared.logs import log_to_stderr;"
        "log_to_stderr('INFO'); Runner('support.toy_jobs').work()"
    )

    def __init__(self, prelude="", **settings):
        Program.__init__(
            self, [sys.executable, "-c", prelude + self._CODE], ROOT / "tests", **settings
        )
