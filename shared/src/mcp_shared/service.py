"""Starting a server on stdio, over HTTP or as a worker. Each way loads only what it needs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mcp_shared.contract import Failure
from mcp_shared.jobs import Runner
from mcp_shared.logs import log_to_stderr
from mcp_shared.settings import Settings, bad_setting, load_settings, needing_the_queue_extra
from mcp_shared.startup import long_lived_imports

if TYPE_CHECKING:
    from fastmcp import FastMCP

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


class _TaskSettings(Settings):
    mcp_tasks: bool | None = None


@dataclass(frozen=True)
class Service:
    """`serve` and `worker` are commands: their docstrings are the command line's help."""

    name: str
    runner: Runner
    build: "Callable[[], FastMCP]"
    output_folder: Callable[[], Path]
    prepare: Callable[[], None] = lambda: None
    """Runs first in a process that will run jobs."""
    env_file: Callable[[], Path | None] = lambda: None
    log_level: Callable[[], str] = lambda: "INFO"

    def serve(
        self,
        *,
        transport: Literal["stdio", "http"] = "stdio",
        host: str = DEFAULT_HOST,
        port: int = DEFAULT_PORT,
    ) -> None:
        """Serve MCP.

        Parameters
        ----------
        transport
            http serves /mcp and /health.
        host
            The address to bind. Any but loopback needs MCP_AUTH_TOKEN.
        port
            0 takes a free one.
        """
        with self._as_program():
            if transport == "stdio" and (host, port) != (DEFAULT_HOST, DEFAULT_PORT):
                raise bad_setting("--host and --port are for HTTP.", "Add --transport http.")
            if self.runner.runs_jobs_here:
                self.prepare()
            self.runner.warm_up()  # the engines load in their own process while FastMCP does here
            with long_lived_imports():
                from mcp_shared.serving import serve_stdio

                server = self.build()
                self._offer_tasks(server, by_default=transport == "http")
            log_to_stderr(self.log_level())
            if transport == "stdio":
                serve_stdio(server)
                return
            from mcp_shared.serving.http import HttpSettings, serve_http

            settings = load_settings(HttpSettings, self.env_file())
            serve_http(server, host, port, settings, self.output_folder())

    def worker(self) -> None:
        """Run the jobs of the servers that have the same MCP_QUEUE_URL."""
        with self._as_program():
            log_to_stderr(self.log_level())
            if not self.runner.runs_jobs_here:  # else `work` says what is missing
                self.prepare()
            self.runner.work()

    def _offer_tasks(self, server: "FastMCP", by_default: bool) -> None:
        """Loading them would slow each start of a desktop client's server, so stdio must ask."""
        wanted = load_settings(_TaskSettings, self.env_file()).mcp_tasks
        if wanted or (wanted is None and by_default and find_spec("fastmcp_tasks")):
            with needing_the_queue_extra("MCP_TASKS"):
                from mcp_shared.serving.tasks import enable_tasks

            enable_tasks(server)

    @contextmanager
    def _as_program(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            print(f"{self.name}: {failure}", file=sys.stderr)
            raise SystemExit(2) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None
