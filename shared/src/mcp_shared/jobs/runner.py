"""The queue of jobs, and what a caller awaits."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from mcp_shared.contract import Finding
from mcp_shared.jobs.attempt import Attempt
from mcp_shared.jobs.events import GRACE_SECONDS, End, Ending, Order
from mcp_shared.jobs.job import AnswerT, Job, JobEnd, RequestT
from mcp_shared.jobs.launch import CAN_FORK, ForkLauncher, Launcher, SpawnLauncher
from mcp_shared.jobs.machine import JobSettings
from mcp_shared.progress import report_progress
from mcp_shared.settings import load_settings

logger = logging.getLogger(__name__)

_CLEAR_UP_SECONDS = 0.4


class Runner:
    """Runs the jobs in `HANDLERS` of the named module, which this process never imports."""

    def __init__(
        self,
        module: str,
        settings: Callable[[], JobSettings] = lambda: load_settings(JobSettings),
        *,
        fork: bool = CAN_FORK,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`variables` are added to the environment that jobs start in."""
        self._launcher: Launcher = (ForkLauncher if fork else SpawnLauncher)(module, variables)
        self._load_settings = settings
        self._queue: _Queue | None = None
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Begin loading the engines in the background."""
        self._launcher.warm_up()

    def close(self) -> None:
        self._launcher.close()

    async def run(
        self,
        job: Job[RequestT, AnswerT],
        request: RequestT,
        seconds: float,
        on_item: Callable[[str], None] | None = None,
    ) -> JobEnd[AnswerT]:
        """`seconds` includes any wait in the queue. Cancelling this kills the job.

        `on_item` gets the JSON of each delivered item, in order, on another thread, and never
        after this call has ended. What it raises kills the job and is raised here.
        """
        deadline = time.monotonic() + seconds
        with self._lock:
            queue = self._queue = self._queue or _Queue(self._load_settings())
        loop = asyncio.get_running_loop()
        messages: asyncio.Queue[str] = asyncio.Queue()

        def on_progress(message: str) -> None:
            with suppress(RuntimeError):  # the caller's loop has closed
                loop.call_soon_threadsafe(messages.put_nowait, message)

        attempt = Attempt(on_progress, on_item)

        def follow(cores: int) -> End:
            order = Order(
                job=job.name,
                request=request.model_dump_json(),
                deadline=deadline,
                cores=cores,
                memory_bytes=queue.settings.memory_limit_mb * 2**20,
            )
            return attempt.follow(self._launcher, order)

        reporting = asyncio.create_task(_report(messages))
        try:
            end = await queue.serve(follow, deadline)
        finally:
            attempt.abandon()
            reporting.cancel()
        if end.ending is Ending.CRASHED:
            logger.error("Job %s crashed:\n%s", job.name, end.stderr[-4000:])
        keeps_answer = attempt.answer and end.ending is not Ending.REFUSED
        answer = job.answer.model_validate_json(attempt.answer or "") if keeps_answer else None
        findings = end.findings or _limit_reached(end.ending, seconds, queue.settings)
        return JobEnd(end.ending, answer, findings, end.stdout, end.stderr)


class _Queue:
    """First come, first served, and shared by every thread and event loop of the process."""

    def __init__(self, settings: JobSettings) -> None:
        self.settings = settings
        self._threads = ThreadPoolExecutor(settings.max_jobs, "job")
        self._lock = threading.Lock()
        self._admitted = 0

    async def serve(self, follow: Callable[[int], End], deadline: float) -> End:
        with self._lock:
            if self._admitted >= self.settings.max_jobs + self.settings.max_queue:
                return End(ending=Ending.BUSY)
            self._admitted += 1
        turn = self._threads.submit(lambda: follow(self._share_of_cores()))
        turn.add_done_callback(self._leave)
        # The keeper enforces the deadline; this covers a job that never got as far as one.
        patience = deadline - time.monotonic() + GRACE_SECONDS + _CLEAR_UP_SECONDS
        try:
            return await asyncio.wait_for(asyncio.wrap_future(turn), patience)
        except TimeoutError:
            return End(ending=Ending.BUSY if turn.cancel() else Ending.DEADLINE)

    def _share_of_cores(self) -> int:
        return max(1, self.settings.cores // min(self._admitted, self.settings.max_jobs))

    def _leave(self, _turn: object) -> None:
        with self._lock:
            self._admitted -= 1


async def _report(messages: asyncio.Queue[str]) -> None:
    while True:
        await report_progress(await messages.get())


def _limit_reached(ending: Ending, seconds: float, settings: JobSettings) -> list[Finding]:
    explanations = {
        Ending.DEADLINE: Finding.warning(
            "time_limit",
            f"The time limit of {seconds:.3g} s was reached.",
            "Allow more time, or make the task smaller.",
        ),
        Ending.MEMORY: Finding.warning(
            "memory_limit",
            f"The job ran out of memory; its limit is {settings.memory_limit_mb} MB.",
            "Make the task smaller, or raise MCP_MEMORY_LIMIT_MB.",
        ),
        Ending.BUSY: Finding.warning(
            "busy",
            f"The server is busy with {settings.max_jobs} other jobs, so this one never started.",
            "Call again when they have ended.",
        ),
    }
    return [explanations[ending]] if ending in explanations else []
