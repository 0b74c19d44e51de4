"""How long a job may spend on the data for a picture, once it has offered its answer."""

import time

from mcp_shared.jobs.events import GRACE_SECONDS

_CPU_SECONDS = 0.15


class Allowance:
    def __init__(self, deadline: float) -> None:
        self._until = deadline + GRACE_SECONDS / 2
        self._until_cpu = time.thread_time() + _CPU_SECONDS

    @property
    def is_spent(self) -> bool:
        return time.thread_time() > self._until_cpu or time.monotonic() > self._until
