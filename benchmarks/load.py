"""Many clients at once against the three servers, over loopback HTTP.

    python benchmarks/load.py [--clients 50] [--calls 1000]

Half the clients speak each protocol revision. It exits with 1 for any wrong or missing reply, any
process left over, or a server that grows by more than a tenth after the first quarter of the calls.
"""

import argparse
import asyncio
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path
from statistics import quantiles
from typing import Any, Self

import psutil
from fastmcp import Client

from client import ENVIRONMENT
from load_calls import SECONDS, Call, mixed_calls

NAMES = "pddl-mcp", "pytyr-mcp", "solver-mcp"
TOKEN = secrets.token_hex(16)
MOST_GROWTH = 0.1
CANCEL_AFTER_SECONDS = 1
SETTLING_SECONDS = 30


class HttpServer:
    def __init__(self, name: str, folder: Path) -> None:
        self._log = folder / f"{name}.log"
        self._mark = secrets.token_hex(8)
        settings = {"MCP_AUTH_TOKEN": TOKEN, "MCP_INPUT_ROOTS": str(folder)}
        settings |= {"PYTYR_MCP_ROLE": "all", "LOAD_TEST_MARK": self._mark}
        command = [str(Path(sys.executable).with_name(name)), "--transport", "http", "--port", "0"]
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stderr=log,
                cwd=folder,
                env=ENVIRONMENT | settings,
            )

    def url(self) -> str:
        while not (found := re.search(r"Serving at (\S+)", log := self._log.read_text())):
            if self.process.poll() is not None:
                raise SystemExit(log)
            time.sleep(0.1)
        return found[1]

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 2**20)

    def strays(self) -> int:
        """Processes that descend from it, orphans too, but for its own lasting helpers."""
        give_up = time.monotonic() + SETTLING_SECONDS
        while (count := sum(self._is_stray(each) for each in psutil.process_iter())) and (
            time.monotonic() < give_up
        ):
            time.sleep(0.2)
        return count

    def _is_stray(self, process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            is_ours = process.environ().get("LOAD_TEST_MARK") == self._mark
            return is_ours and self.process.pid not in (process.pid, process.ppid())
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()


class Load:
    def __init__(self, servers: dict[str, HttpServer], calls: list[Call]) -> None:
        self._servers, self._total = servers, len(calls)
        self._urls = {name: server.url() for name, server in servers.items()}
        self._calls: Iterator[Call] = iter(calls)
        self.verdicts: Counter[str] = Counter()
        self.seconds: list[float] = []
        self.megabytes: list[dict[str, float]] = []
        """After each quarter of the calls."""

    async def run(self, clients: int) -> None:
        await asyncio.gather(*(self._client(("auto", "legacy")[n % 2]) for n in range(clients)))

    async def _client(self, mode: Any) -> None:
        async with AsyncExitStack() as stack:
            clients = {
                name: await stack.enter_async_context(Client(url, auth=TOKEN, mode=mode))
                for name, url in self._urls.items()
            }
            for call in self._calls:
                verdict = await self._judge(clients[call.server], call)
                self.verdicts[verdict] += 1
                if 4 * self.verdicts.total() // self._total > len(self.megabytes):
                    self.megabytes.append({n: s.megabytes() for n, s in self._servers.items()})

    async def _judge(self, client: Client[Any], call: Call) -> str:
        started = time.perf_counter()
        try:
            async with asyncio.timeout(
                CANCEL_AFTER_SECONDS if call.kind == "cancelled" else SECONDS + 10
            ) as patience:
                reply = await client.call_tool_mcp(call.tool, call.arguments)
        except Exception as fault:
            if call.kind == "cancelled" and patience.expired():
                return "cancelled"
            print(f"missing: {call.tool}: {fault!r}", file=sys.stderr)
            return "missing"
        if not call.is_right(reply.structured_content):
            print(f"wrong: {call.tool}: {reply.structured_content}"[:600], file=sys.stderr)
            return "wrong"
        self.seconds.append(time.perf_counter() - started)
        return "refused" if call.kind == "malformed" else "answered"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--most-growth", type=float, default=MOST_GROWTH)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        servers = {each: running.enter_context(HttpServer(each, Path(name))) for each in NAMES}
        load = Load(servers, mixed_calls(options.calls, Path(name)))
        started = time.perf_counter()
        asyncio.run(load.run(options.clients))
        seconds = time.perf_counter() - started
        strays = sum(server.strays() for server in servers.values())
        running.close()
        strays += sum(server.strays() for server in servers.values())
    counts = ("answered", "refused", "cancelled", "wrong", "missing")
    print(", ".join(f"{load.verdicts[each]} {each}" for each in counts) + f", {strays} stray")
    cuts = quantiles(load.seconds, n=20)
    print(f"{seconds:.0f} s in all; a reply took {cuts[9]:.2f} s (median), {cuts[18]:.2f} s (95%)")
    for each in NAMES:
        sizes = " ".join(f"{quarter[each]:.0f}" for quarter in load.megabytes)
        print(f"{each}: {sizes} MB after each quarter")
    growth = max(load.megabytes[-1][each] / load.megabytes[0][each] - 1 for each in NAMES)
    faults = load.verdicts["wrong"] + load.verdicts["missing"] + strays
    return int(faults > 0 or growth > options.most_growth)


if __name__ == "__main__":
    sys.exit(main())
