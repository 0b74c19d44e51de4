"""The server's end of a job that a worker runs."""

import asyncio
import logging
import secrets
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from anyio import CancelScope
from docket import Docket
from redis.exceptions import RedisError

from mcp_shared.contract import Finding
from mcp_shared.jobs.events import (
    EVENTS,
    PATIENCE_SECONDS,
    End,
    Ending,
    Progress,
    Report,
    Rerun,
    Started,
    busy,
)
from mcp_shared.jobs.remote.queue import (
    LEASE_SECONDS,
    OUTAGES,
    REPLY_SECONDS,
    Keys,
    Queue,
    Ticket,
    heartbeat_key,
    run_job,
)
from mcp_shared.logs import run_id

logger = logging.getLogger(__name__)

T = TypeVar("T")

WORKER_WAIT_SECONDS = 5
"""How long a job waits for a first worker to appear."""
_WITHDRAW_SECONDS = 1


class RemoteJobs:
    def __init__(self, queue: Queue, capacity: int) -> None:
        self._queue, self._capacity = queue, capacity
        self._places = threading.Semaphore(capacity)

    async def serve(
        self, job: str, request: str, deadline: float, on_report: Callable[[Report], None]
    ) -> End:
        """`on_report` is called on another thread. Cancelling this kills the job."""
        if not self._places.acquire(blocking=False):
            return busy(self._capacity)
        ticket = Ticket(job=job, request=request, run=run_id())
        # In a task of its own it is cancelled once and can clear up. AnyIO would cancel each await.
        sending = asyncio.create_task(self._send(ticket, deadline, on_report))
        try:
            return await asyncio.shield(sending)
        finally:
            self._places.release()
            if sending.cancel():
                with CancelScope(shield=True):
                    await asyncio.wait([sending])

    async def _send(
        self, ticket: Ticket, deadline: float, on_report: Callable[[Report], None]
    ) -> End:
        try:
            async with self._queue.connect() as (docket, redis):
                job = _SentJob(docket, redis, deadline, on_report)
                try:
                    await _promptly(job.submit(ticket))
                    return await job.follow()
                finally:
                    with suppress(*OUTAGES):  # else its lease runs out
                        await asyncio.wait_for(job.withdraw(), _WITHDRAW_SECONDS)
        except OUTAGES as outage:
            finding = self._queue.explain(outage)
            logger.error("%s", finding.message)
            return End(ending=Ending.CRASHED, findings=[finding])


class _SentJob:
    def __init__(
        self, docket: Docket, redis: Any, deadline: float, on_report: Callable[[Report], None]
    ) -> None:
        self._docket, self._redis = docket, redis
        self._deadline, self._on_report = deadline, on_report
        self._key = secrets.token_hex(12)
        self._keys = Keys.of(docket, self._key)
        self._attempt: bytes | None = None
        self._last_entry = b"0"
        self._ended = False

    async def submit(self, ticket: Ticket) -> None:
        milliseconds = max(1, int(1000 * (self._deadline - time.monotonic())))
        async with self._redis.pipeline() as commands:
            commands.set(self._keys.ticket, ticket.model_dump_json(), px=milliseconds)
            commands.set(self._keys.lease, "", ex=LEASE_SECONDS)
            await commands.execute()
        await self._docket.add(run_job, key=self._key)()

    async def follow(self) -> End:
        workers_due = time.monotonic() + WORKER_WAIT_SECONDS
        while True:
            last_moment = self._deadline + PATIENCE_SECONDS
            if entries := await _promptly(self._read(last_moment - time.monotonic())):
                if end := await asyncio.to_thread(self._take, entries):
                    self._ended = True
                    return end
            elif time.monotonic() >= (last_moment if self._attempt else workers_due):
                if self._attempt:
                    return End(ending=Ending.DEADLINE)
                if not await self._has_worker():
                    return self._no_worker()
                workers_due += WORKER_WAIT_SECONDS
            if not self._attempt and time.monotonic() >= last_moment:
                return busy() if await self._has_worker() else self._no_worker()

    async def withdraw(self) -> None:
        await self._redis.delete(self._keys.ticket, self._keys.lease, self._keys.events)
        if not self._ended:
            await self._docket.cancel(self._key)

    async def _read(self, seconds: float) -> list[tuple[bytes, dict[bytes, bytes]]]:
        if not await self._redis.expire(self._keys.lease, LEASE_SECONDS):
            raise RedisError("it has lost the job, as after a restart")
        if self._attempt:
            await self._redis.xtrim(self._keys.events, minid=self._last_entry)
        wait = min(1000, max(1, int(1000 * seconds)))
        streams = await self._redis.xread({self._keys.events: self._last_entry}, 100, wait)
        return list(streams[0][1]) if streams else []

    def _take(self, entries: list[tuple[bytes, dict[bytes, bytes]]]) -> End | None:
        """Only the newest attempt counts: an earlier one's worker may be slow, and not dead."""
        for self._last_entry, fields in entries:
            if b"event" not in fields:
                if self._attempt:
                    logger.warning("A worker was lost; another has taken its job")
                    self._on_report(Rerun())
                    self._on_report(Progress(message="A worker was lost; starting again"))
                self._attempt = fields[b"attempt"]
            elif fields[b"attempt"] == self._attempt:
                event = EVENTS.validate_json(fields[b"event"])
                if isinstance(event, End):
                    return event
                if not isinstance(event, Started):
                    self._on_report(event)
        return None

    async def _has_worker(self) -> bool:
        return bool(await _promptly(self._redis.exists(heartbeat_key(self._docket))))

    def _no_worker(self) -> End:
        finding = Finding.error(
            "no_worker",
            f"No worker is serving the queue {self._docket.name}.",
            "Start one of this release with the command worker and the same MCP_QUEUE_URL.",
        )
        return End(ending=Ending.CRASHED, findings=[finding])


async def _promptly(reply: Awaitable[T]) -> T:
    async with asyncio.timeout(REPLY_SECONDS):
        return await reply
