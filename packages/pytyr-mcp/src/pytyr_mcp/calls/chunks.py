"""A folder of tasks goes to jobs a chunk at a time, so that memory does not grow with it."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mcp_shared.contract import Finding
from mcp_shared.jobs import Ending, Job, JobEnd
from mcp_shared.jobs.job import AnswerT, RequestT
from pytyr_mcp.runner import RUNNER

ItemT = TypeVar("ItemT")

MOST_TASKS_A_CHUNK = 500
_MOST_CHARACTERS = 4 * 2**20
_MOST_SECONDS_KEPT = 2


async def in_chunks(
    items: Iterable[ItemT], characters: Callable[[ItemT], int]
) -> AsyncIterator[list[ItemT]]:
    """`items` may read files as it goes: it is drawn on only when needed, and on a thread."""
    source = iter(items)
    while chunk := await asyncio.to_thread(_fill, source, characters):
        yield chunk


def _fill(source: Iterator[ItemT], characters: Callable[[ItemT], int]) -> list[ItemT]:
    chunk, size = [], 0
    for item in source:
        chunk.append(item)
        size += characters(item)
        if len(chunk) == MOST_TASKS_A_CHUNK or size >= _MOST_CHARACTERS:
            break
    return chunk


class JobSeries:
    """The jobs of one call, which share its time. A little is kept for writing the reply."""

    def __init__(self, cap: float, asked: float | None) -> None:
        seconds = min(cap, asked or cap)
        self._halfway = time.monotonic() + seconds / 2
        self._setting = "max_total_seconds" if seconds < cap else "PYTYR_MCP_TIMEOUT"
        self._deadline = time.monotonic() + seconds - min(_MOST_SECONDS_KEPT, seconds / 20)
        message = f"The time limit of {seconds:g} s was reached."
        self._overdue = Finding.warning("time_limit", message, f"{self._setting} sets it.")

    def keep_back(self, seconds: float) -> None:
        """For work that follows the jobs. They lose at most half of their time."""
        self._deadline = max(self._deadline - seconds, self._halfway)

    def how_to_go_on(self, folder: Path, *, has_advanced: bool = True) -> str:
        again = f"Repeat this call with resume set to {json.dumps(str(folder), ensure_ascii=False)}"
        if has_advanced:
            return f"{again}."
        return f"{again}. No new task ended in time, so raise {self._setting} or ask less of each."

    async def run(
        self,
        job: Job[RequestT, AnswerT],
        request: RequestT,
        on_item: Callable[[str], None] | None = None,
    ) -> JobEnd[AnswerT]:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            return JobEnd(Ending.DEADLINE, None, [self._overdue], "", "")
        end = await RUNNER.run(job, request, seconds, on_item)
        return replace(end, findings=[self._overdue]) if end.ending is Ending.DEADLINE else end
