"""Jobs on this machine: first come, first served, and shared by every thread and event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from mcp_shared.contract import Failure, Finding
from mcp_shared.jobs.attempt import Attempt
from mcp_shared.jobs.events import CRASH, PATIENCE_SECONDS, End, Ending, Order, Report, busy
from mcp_shared.jobs.job import LocalPart
from mcp_shared.jobs.launch import Launcher
from mcp_shared.jobs.machine import JobSettings

logger = logging.getLogger(__name__)


class LocalJobs:
    def __init__(
        self, launcher: Launcher, settings: JobSettings, parts: Iterable[LocalPart[Any]]
    ) -> None:
        self._launcher, self._settings = launcher, settings
        self._parts = {part.job.name: part for part in parts}
        self._threads = ThreadPoolExecutor(settings.max_jobs, "job")
        self._lock = threading.Lock()
        self._admitted = 0

    async def serve(
        self, job: str, request: str, deadline: float, on_report: Callable[[Report], None]
    ) -> End:
        """`on_report` is called on another thread. Cancelling this kills the job."""
        try:
            request = self._parts[job].add_to(request) if job in self._parts else request
        except Failure as failure:
            return End(ending=Ending.CRASHED, findings=failure.findings)
        attempt, megabytes = Attempt(on_report), self._settings.memory_limit_mb

        def follow() -> End:
            order = Order(
                job=job,
                request=request,
                deadline=deadline,
                cores=self._share_of_cores(),
                memory_bytes=megabytes * 2**20,
            )
            return attempt.follow(self._launcher, order)

        try:
            end = await self._in_turn(follow, deadline)
        finally:
            attempt.abandon()
        if any(finding.code == CRASH for finding in end.findings):
            logger.error("Job %s crashed:\n%s", job, end.stderr[-4000:])
        if end.ending is Ending.MEMORY:
            message = f"The job ran out of memory; its limit is {megabytes} MB."
            hint = "Make the task smaller, or raise MCP_MEMORY_LIMIT_MB."
            end.findings = [Finding.warning("memory_limit", message, hint)]
        return end

    async def _in_turn(self, follow: Callable[[], End], deadline: float) -> End:
        with self._lock:
            if self._admitted >= self._settings.capacity:
                return busy(self._admitted)
            self._admitted += 1
        turn = self._threads.submit(copy_context().run, follow)
        turn.add_done_callback(self._leave)
        # The keeper enforces the deadline; this covers a job that never got as far as one.
        patience = deadline - time.monotonic() + PATIENCE_SECONDS
        try:
            return await asyncio.wait_for(asyncio.wrap_future(turn), patience)
        except TimeoutError:
            return busy(self._admitted) if turn.cancel() else End(ending=Ending.DEADLINE)

    def _share_of_cores(self) -> int:
        return max(1, self._settings.cores // min(self._admitted, self._settings.max_jobs))

    def _leave(self, _turn: object) -> None:
        with self._lock:
            self._admitted -= 1
