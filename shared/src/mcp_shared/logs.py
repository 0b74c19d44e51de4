"""The log on stderr: each line names the run that it belongs to, and holds no secret."""

import logging
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_FORMAT = "%(asctime)s %(levelname)s %(name)s [%(run)s] %(message)s"
_CHATTY = ("docket", "httpx2", "mcp", "uvicorn")

_run: ContextVar[str] = ContextVar("run_id", default="-")
_secrets: set[str] = set()


def run_id() -> str:
    return _run.get()


@contextmanager
def as_run(identifier: str | None = None) -> Iterator[None]:
    token = _run.set(identifier or secrets.token_hex(4))
    try:
        yield
    finally:
        _run.reset(token)


def keep_secret(*values: str | None) -> None:
    _secrets.update(filter(None, values))


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.run = run_id()
        line = super().format(record)
        for secret in sorted(_secrets, key=len, reverse=True):
            line = line.replace(secret, "<secret>")
        return line


def log_to_stderr(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(_FORMAT))
    logging.basicConfig(level=level, handlers=[handler], force=True)
    fastmcp = logging.getLogger("fastmcp")  # it sets up a handler of its own
    fastmcp.handlers.clear()
    fastmcp.propagate = True
    fastmcp.setLevel(level)
    if level == "INFO":
        for library in _CHATTY:
            logging.getLogger(library).setLevel("WARNING")
