"""Asking the engines about variants of a task."""

import io
import time
from contextlib import redirect_stdout
from dataclasses import dataclass

from mcp_shared.pddl import Task
from pddl_mcp.engines.search import Means, Standing, settle

_PART_OF_THE_TIME_LEFT = 0.3


@dataclass(frozen=True)
class Oracle:
    means: Means
    until: float

    def ask(self, variant: Task) -> Standing:
        now = time.monotonic()
        with redirect_stdout(io.StringIO()):  # the log is about the task itself
            return settle(variant, self.means, now + (self.until - now) * _PART_OF_THE_TIME_LEFT)
