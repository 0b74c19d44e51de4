"""Where a job's events arrive, wherever it runs."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress

from mcp_shared.jobs.events import Answer, Item, Progress, Report, Rerun
from mcp_shared.jobs.progress import report_progress


class Inbox:
    """Made on the caller's event loop. `receive` may block, and is for another thread."""

    def __init__(
        self, on_item: Callable[[str], None] | None, on_rerun: Callable[[], None] | None
    ) -> None:
        self.answer: str | None = None
        self._on_item, self._on_rerun = on_item, on_rerun
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[str] = asyncio.Queue()
        self._reporting = asyncio.create_task(self._report())
        self._lock = threading.Lock()
        self._closed = False

    def receive(self, report: Report) -> None:
        with self._lock:  # so that no item is still on its way once `close` has returned
            if self._closed:
                return
            match report:
                case Progress(message=message):
                    with suppress(RuntimeError):  # the caller's loop has closed
                        self._loop.call_soon_threadsafe(self._messages.put_nowait, message)
                case Answer(answer=answer):
                    self.answer = answer
                case Item(item=item) if self._on_item:
                    self._on_item(item)
                case Rerun() if self._on_rerun:
                    self._on_rerun()
                    self.answer = None  # it spoke of the items that are now thrown away

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._reporting.cancel()

    async def _report(self) -> None:
        while True:
            await report_progress(await self._messages.get())
