"""What a caller awaits, whether its job runs here or on a worker."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcp_shared.contract import Finding
from mcp_shared.jobs.events import Ending
from mcp_shared.jobs.inbox import Inbox
from mcp_shared.jobs.job import AnswerT, Job, JobEnd, LocalPart, RequestT
from mcp_shared.jobs.launch import CAN_FORK, ForkLauncher, Launcher, SpawnLauncher
from mcp_shared.jobs.local import LocalJobs
from mcp_shared.jobs.machine import JobSettings, QueueSettings
from mcp_shared.settings import bad_setting, load_settings, needing_the_queue_extra

if TYPE_CHECKING:
    from mcp_shared.jobs.remote.sending import RemoteJobs


class Runner:
    """Runs the jobs in `HANDLERS` of the named module, which this process never imports."""

    def __init__(
        self,
        module: str,
        settings: Callable[[], JobSettings] | None = None,
        *,
        env_file: Callable[[], Path | None] = lambda: None,
        fork: bool = CAN_FORK,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        """`variables` are added to the environment that jobs start in."""
        self._module, self._env_file = module, env_file
        self._local_parts: list[LocalPart[Any]] = []
        self._launcher: Launcher = (ForkLauncher if fork else SpawnLauncher)(module, variables)
        self._load_settings = settings or (lambda: load_settings(JobSettings, env_file()))
        self._jobs: LocalJobs | RemoteJobs | None = None
        self._lock = threading.Lock()

    @property
    def runs_jobs_here(self) -> bool:
        return isinstance(self._jobs, LocalJobs) or self._queue_url() is None

    def add_local_part(self, part: LocalPart[Any]) -> None:
        """Call it before the first job runs."""
        self._local_parts.append(part)

    def warm_up(self) -> None:
        """Begin loading the engines in the background, or load what reaches the workers."""
        if self.runs_jobs_here:
            self._launcher.warm_up()
        else:
            self._place()

    def close(self) -> None:
        self._launcher.close()

    async def run(
        self,
        job: Job[RequestT, AnswerT],
        request: RequestT,
        seconds: float,
        on_item: Callable[[str], None] | None = None,
        on_rerun: Callable[[], None] | None = None,
    ) -> JobEnd[AnswerT]:
        """`seconds` includes any wait in the queue. Cancelling this kills the job.

        `on_item` gets the JSON of each delivered item, in order, on another thread, and never
        after this call has ended. What it raises kills the job and is raised here. When a worker
        is lost the job starts over, and so do its items: `on_rerun` is called first.
        """
        deadline = time.monotonic() + seconds
        jobs, inbox = self._place(), Inbox(on_item, on_rerun)
        try:
            end = await jobs.serve(job.name, request.model_dump_json(), deadline, inbox.receive)
        finally:
            inbox.close()
        keeps_answer = inbox.answer and end.ending is not Ending.REFUSED
        answer = job.answer.model_validate_json(inbox.answer or "") if keeps_answer else None
        findings = end.findings
        if end.ending is Ending.DEADLINE:
            message = f"The time limit of {seconds:.3g} s was reached."
            hint = "Allow more time, or make the task smaller."
            findings = [Finding.warning("time_limit", message, hint), *findings]
        return JobEnd(end.ending, answer, findings, end.stdout, end.stderr)

    def work(self) -> None:
        """Run the jobs of other processes' runners, until SIGINT or SIGTERM."""
        if (url := self._queue_url()) is None:
            hint = "Set it as on the server, for example to redis://127.0.0.1:6379/0."
            raise bad_setting("A worker needs MCP_QUEUE_URL.", hint)
        settings = self._load_settings()
        self._launcher.warm_up()
        with needing_the_queue_extra("A worker"):
            from mcp_shared.jobs.remote.queue import Queue
            from mcp_shared.jobs.remote.working import work

        # A cancelled job frees its place in Redis a moment before it does here.
        roomy = settings.model_copy(update={"max_queue": settings.max_jobs})
        jobs = LocalJobs(self._launcher, roomy, self._local_parts)
        work(Queue(url, self._module), jobs, settings.max_jobs)

    def _queue_url(self) -> str | None:
        url = load_settings(QueueSettings, self._env_file()).queue_url
        return url.get_secret_value() if url else None

    def _place(self) -> "LocalJobs | RemoteJobs":
        with self._lock:
            self._jobs = self._jobs or self._choose_place()
            return self._jobs

    def _choose_place(self) -> "LocalJobs | RemoteJobs":
        if (url := self._queue_url()) is None:
            return LocalJobs(self._launcher, self._load_settings(), self._local_parts)
        with needing_the_queue_extra("MCP_QUEUE_URL"):
            from mcp_shared.jobs.remote.queue import Queue
            from mcp_shared.jobs.remote.sending import RemoteJobs
        return RemoteJobs(Queue(url, self._module), self._load_settings().capacity)
