"""Starting a server on stdio, over HTTP or as a worker. Each way loads only what it needs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from mcp_shared.contract import Failure
from mcp_shared.jobs import Runner
from mcp_shared.logs import log_to_stderr
from mcp_shared.settings import bad_setting, load_settings
from mcp_shared.startup import long_lived_imports

if TYPE_CHECKING:
    from fastmcp import FastMCP

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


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
            self.prepare()
            self.runner.warm_up()  # the engines load in their own process while FastMCP does here
            with long_lived_imports():
                from mcp_shared.serving import serve_stdio

                server = self.build()
            log_to_stderr(self.log_level())
            if transport == "stdio":
                serve_stdio(server)
                return
            from mcp_shared.serving.http import HttpSettings, serve_http

            settings = load_settings(HttpSettings, self.env_file())
            serve_http(server, host, port, settings, self.output_folder())

    @contextmanager
    def _as_program(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            print(f"{self.name}: {failure}", file=sys.stderr)
            raise SystemExit(2) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None
