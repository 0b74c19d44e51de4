"""A bare MCP client, so that tests see exactly what crosses the wire."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"

SETTING_PREFIXES = (
    *("MCP_", "PDDL_MCP_", "PYTYR_MCP_", "SOLVER_MCP_", "FAST_DOWNWARD_", "LLM_"),
    *("OUTPUT_DIR", "MAX_PLANNING_TIME", "LOG_LEVEL"),
)


def script(name):
    return str(Path(sys.executable).with_name(name))


def environment(**settings):
    """This process's environment, less any of our settings that the developer has made."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(SETTING_PREFIXES)}
    return kept | {name: str(value) for name, value in settings.items()}


class StdioServer:
    """A real server process. Every line it prints must be a frame, every result fit its schema."""

    capabilities = {}

    def __init__(self, command, cwd, **settings):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [script(command)] if isinstance(command, str) else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            cwd=cwd,
            env=environment(**settings),
            encoding="utf-8",
        )
        self.notifications = []
        self._replies = {}
        self._schemas = {}
        self._last_id = 0
        client = {"name": "tests", "version": "1"}
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": self.capabilities,
            "clientInfo": client,
        }
        self.info = self.reply(self.request("initialize", **hello))["result"]
        self._send(method="notifications/initialized")
        listed = self.reply(self.request("tools/list"))["result"]["tools"]
        self.tools = {tool["name"]: tool for tool in listed}

    def call(self, tool, /, **arguments):
        return self.result(self.start(tool, **arguments))

    def start(self, tool, /, **arguments):
        token = {"progressToken": self._last_id + 1}
        call = self.request("tools/call", name=tool, arguments=arguments, _meta=token)
        self._schemas[call] = self.tools.get(tool, {}).get("outputSchema", {})
        return call

    def result(self, call):
        result = self.reply(call)["result"]
        content = result["structuredContent"]
        jsonschema.validate(content, self._schemas[call])
        assert result.get("isError", False) == (content["outcome"] == "error")
        return content

    def cancel(self, call):
        self._send(method="notifications/cancelled", params={"requestId": call})

    def request(self, method, /, **params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def reply(self, request):
        while request not in self._replies:
            line = self.process.stdout.readline()
            assert line, f"the server ended:\n{self.stderr}"
            message = json.loads(line)
            if "id" in message:
                self._replies[message["id"]] = message
            else:
                self.notifications.append(message)
        return self._replies.pop(request)

    @property
    def stderr(self):
        if hasattr(os, "pread"):  # which leaves the server's place in the file alone
            return os.pread(self._stderr.fileno(), 2**24, 0).decode(errors="replace")
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._stderr, self.process:
            self.process.stdin.close()
            try:
                self.process.wait(30)
            finally:
                self.process.kill()
            for line in self.process.stdout:
                assert json.loads(line)["jsonrpc"] == "2.0"
