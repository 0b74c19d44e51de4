"""A stdio client that adds as little as it can to the times that it takes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).parents[1]
# Servers and peers alike cache their bytecode, as they do on a user's machine.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


class Server:
    """`seconds` is how long the last call took, or at first from start to tool list."""

    def __init__(self, command: str | list[str], **settings: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(Path(sys.executable).with_name(command))] if isinstance(command, str) else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._folder.name,
            env=ENVIRONMENT | settings,
            encoding="utf-8",
        )
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")
        self.tools: list[dict[str, Any]] = self._ask("tools/list")["tools"]
        self.seconds = time.perf_counter() - started

    def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        started = time.perf_counter()
        result = self._ask("tools/call", name=tool, arguments=arguments)
        self.seconds = time.perf_counter() - started
        return dict(result["structuredContent"])

    def _ask(self, method: str, /, **params: Any) -> Any:
        self._send(id=time.perf_counter_ns() % 2**50, method=method, params=params)
        replies = (json.loads(line) for line in self.process.stdout or ())
        return next(reply for reply in replies if "id" in reply)["result"]

    def _send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()
        self._folder.cleanup()
