"""What servers and workers agree on: the queue's name, and a job's keys and their contents."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import PackageNotFoundError, version
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from docket import Docket
from pydantic import BaseModel
from redis.exceptions import AuthenticationError, RedisError

from mcp_shared.contract import Finding
from mcp_shared.logs import keep_secret

LEASE_SECONDS = 10
"""A job whose server has not renewed its lease for this long is no longer wanted."""
REPLY_SECONDS = 5
"""Redis is taken to be down when it is silent for this long."""

OUTAGES = (RedisError, OSError)


async def run_job() -> None:
    """The task as a server knows it: by name. Workers register their own under that name."""


def heartbeat_key(docket: Docket) -> str:
    """Workers renew it, and Redis expires it. Docket's own list compares machines' clocks."""
    return docket.key("workers:alive")


class Ticket(BaseModel):
    job: str
    request: str
    run: str
    """For the log."""


@dataclass(frozen=True)
class Keys:
    ticket: str
    """It expires at the deadline, so machines need not agree on the time."""
    lease: str
    events: str
    """A stream. Each entry has the `attempt` that it is from and, but for the first, an `event`."""

    @classmethod
    def of(cls, docket: Docket, key: str) -> "Keys":
        return cls(*(docket.key(f"job:{key}:{part}") for part in ("ticket", "lease", "events")))


class Queue:
    def __init__(self, url: str, module: str) -> None:
        self._url, parts = url, urlsplit(url)
        password = parts.password or ""
        keep_secret(password, unquote(password), *parse_qs(parts.query).get("password", ()))
        self.address = parts.netloc.rpartition("@")[2] or parts.path
        self.name = _with_release(module.partition(".")[0].replace("_", "-"))

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[tuple[Docket, Any]]:
        """The docket and its Redis client. Raises one of OUTAGES unless Redis answers."""
        docket = Docket(self.name, self._url, execution_ttl=timedelta(0))
        async with docket, docket.redis() as client:
            redis: Any = client  # Docket's protocol lists only the commands that it uses itself
            async with asyncio.timeout(REPLY_SECONDS):
                await redis.ping()
            yield docket, redis

    def explain(self, outage: Exception) -> Finding:
        if isinstance(outage, AuthenticationError):
            problem = "refused the user or password"
        elif isinstance(outage, TimeoutError):
            problem = f"gave no reply in {REPLY_SECONDS} s"
        else:
            problem = f"cannot be used: {str(outage)[:200].rstrip('.')}"
        hint = "Check Redis and MCP_QUEUE_URL, then try again."
        return Finding.error("queue_unavailable", f"Redis at {self.address} {problem}.", hint)


def _with_release(distribution: str) -> str:
    """Each release has its own queue, since another's requests may differ."""
    try:
        return f"{distribution}-{version(distribution)}"
    except PackageNotFoundError:
        return distribution
