"""A folder of tasks goes to jobs a parcel at a time, so that memory does not grow with it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from mcp_shared.contract import Finding
from mcp_shared.jobs import Ending, Job, JobEnd
from mcp_shared.jobs.job import AnswerT, RequestT
from pytyr_mcp.runner import RUNNER

ItemT = TypeVar("ItemT")

MOST_TASKS_A_PARCEL = 500
_MOST_CHARACTERS = 4 * 2**20


async def in_parcels(
    items: Iterable[ItemT], characters: Callable[[ItemT], int]
) -> AsyncIterator[list[ItemT]]:
    """`items` may read files as it goes: it is drawn on only when needed, and on a thread."""
    source = iter(items)
    while parcel := await asyncio.to_thread(_fill, source, characters):
        yield parcel


def _fill(source: Iterator[ItemT], characters: Callable[[ItemT], int]) -> list[ItemT]:
    parcel, size = [], 0
    for item in source:
        parcel.append(item)
        size += characters(item)
        if len(parcel) == MOST_TASKS_A_PARCEL or size >= _MOST_CHARACTERS:
            break
    return parcel


class JobSeries:
    """The jobs of one call, which share its time."""

    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        message = f"The time limit of {seconds:g} s was reached."
        self._overdue = Finding.warning("time_limit", message, "PYTYR_MCP_TIMEOUT sets it.")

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
