"""A worker: it takes jobs from the queue, runs them locally and passes their events back."""

import asyncio
import logging
import secrets
import signal
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from docket import Retry, TaskKey, Worker

from mcp_shared.contract import Failure, Outcome
from mcp_shared.jobs.events import End, Report
from mcp_shared.jobs.local import LocalJobs
from mcp_shared.jobs.remote.queue import (
    LEASE_SECONDS,
    OUTAGES,
    Keys,
    Queue,
    Ticket,
    heartbeat_key,
    run_job,
)
from mcp_shared.logs import as_run

logger = logging.getLogger(__name__)

REDELIVERY_SECONDS = 4
"""A worker that is silent for this long loses its jobs to others."""
_LEASE_CHECK_SECONDS = 1
_AFTER_A_LOST_CONNECTION = Retry(attempts=3)


def work(queue: Queue, jobs: LocalJobs, at_once: int) -> None:
    """SIGTERM lets the running jobs finish."""
    try:
        with suppress(asyncio.CancelledError):
            asyncio.run(_work(queue, jobs, at_once))
    except OUTAGES as outage:
        raise Failure(Outcome.ERROR, [queue.explain(outage)]) from None


async def _work(queue: Queue, jobs: LocalJobs, at_once: int) -> None:
    async with queue.connect() as (docket, redis):

        async def take(key: str = TaskKey(), _: Retry = _AFTER_A_LOST_CONNECTION) -> None:
            await _take(Keys.of(docket, key), redis, jobs)

        docket.register(take, names=[run_job.__name__])
        async with Worker(
            docket,
            concurrency=at_once,
            redelivery_timeout=timedelta(seconds=REDELIVERY_SECONDS),
            reconnection_delay=timedelta(seconds=1),
            message_batch=1,  # so that a burst of jobs spreads over the workers
        ) as worker:
            working = asyncio.create_task(worker.run_forever())

            def stop() -> None:
                logger.info("Stopping once the running jobs have ended")
                working.cancel()

            with suppress(NotImplementedError):  # on Windows
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
            logger.info("Working on %s at %s, %d jobs at once", queue.name, queue.address, at_once)
            beating = asyncio.create_task(_beat(heartbeat_key(docket), redis))
            try:
                await working
            finally:
                beating.cancel()


async def _beat(key: str, redis: Any) -> None:
    while True:
        with suppress(*OUTAGES):
            await redis.set(key, "", ex=REDELIVERY_SECONDS)
        await asyncio.sleep(_LEASE_CHECK_SECONDS)


async def _take(keys: Keys, redis: Any, jobs: LocalJobs) -> None:
    async with redis.pipeline() as commands:
        commands.exists(keys.lease).pttl(keys.ticket).get(keys.ticket)
        wanted, milliseconds, text = await commands.execute()
    if not (wanted and text):
        return
    ticket, deadline = Ticket.model_validate_json(text), time.monotonic() + milliseconds / 1000
    with as_run(ticket.run):
        logger.info("Job %s taken", ticket.job)
        ending = "stopped"
        try:
            ending = await _Relay(keys, redis).run(ticket, deadline, jobs)
        finally:
            logger.info("Job %s ended: %s", ticket.job, ending)


class _Relay:
    def __init__(self, keys: Keys, redis: Any) -> None:
        self._keys, self._redis = keys, redis
        self._attempt = {"attempt": secrets.token_hex(8)}
        self._loop = asyncio.get_running_loop()
        self._events: asyncio.Queue[Report | End] = asyncio.Queue()

    async def run(self, ticket: Ticket, deadline: float, jobs: LocalJobs) -> str:
        """How it ended, for the log."""
        await self._send([self._attempt])
        running = asyncio.create_task(self._run(ticket, deadline, jobs))
        try:
            while True:
                events = await self._gather()
                entries = [self._attempt | {"event": each.model_dump_json()} for each in events]
                wanted = await self._send(entries)
                if events and isinstance(end := events[-1], End):
                    return end.ending
                if not wanted:
                    return "its caller has gone"
                if running.done():
                    running.result()  # raises what kept it from sending an end
        finally:
            running.cancel()

    async def _run(self, ticket: Ticket, deadline: float, jobs: LocalJobs) -> None:
        self._post(await jobs.serve(ticket.job, ticket.request, deadline, self._post))

    def _post(self, event: Report | End) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    async def _gather(self) -> list[Report | End]:
        """The events that are waiting, up to the end. Empty after a quiet while."""
        events: list[Report | End] = []
        with suppress(TimeoutError):
            async with asyncio.timeout(_LEASE_CHECK_SECONDS):
                events.append(await self._events.get())
        while events and not isinstance(events[-1], End) and not self._events.empty():
            events.append(self._events.get_nowait())
        return events

    async def _send(self, entries: list[dict[str, str]]) -> bool:
        """Whether the job is still wanted."""
        async with self._redis.pipeline() as commands:
            for entry in entries:
                commands.xadd(self._keys.events, entry)
            commands.expire(self._keys.events, 6 * LEASE_SECONDS).exists(self._keys.lease)
            return bool((await commands.execute())[-1])
