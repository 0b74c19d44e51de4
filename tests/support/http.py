"""A real server over HTTP, on a port that it picks itself."""

import os
import re
import subprocess
import tempfile

from support.processes import eventually
from support.stdio import environment, script


class Program:
    """One of our commands, left running, with its log at hand."""

    def __init__(self, command, cwd, **settings):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stderr=self._stderr,
            cwd=cwd,
            env=environment(**settings),
        )

    @property
    def stderr(self):
        return os.pread(self._stderr.fileno(), 2**24, 0).decode(errors="replace")

    def logged(self, pattern):
        def match():
            found = re.search(pattern, self.stderr)
            assert found or self.process.poll() is None, f"it ended:\n{self.stderr}"
            return found

        return eventually(match, patience=120)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._stderr, self.process:
            self.process.terminate()
            try:
                self.process.wait(30)
            finally:
                self.process.kill()


class HttpServer(Program):
    def __init__(self, name, cwd, **settings):
        super().__init__([script(name), "--transport", "http", "--port", "0"], cwd, **settings)
        self._token = settings.get("MCP_AUTH_TOKEN")

    @property
    def url(self):
        return self.logged(r"Serving at (\S+)")[1]

    def client(self, **options):
        from fastmcp import Client

        return Client(self.url, auth=self._token, **options)
