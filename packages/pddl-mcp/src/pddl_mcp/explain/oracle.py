"""Asking the engines about variants of a task."""

import io
import time
from collections import deque
from contextlib import redirect_stdout
from dataclasses import dataclass

from mcp_shared.pddl import Task
from mcp_shared.planning.evidence import Evidence
from pddl_mcp.config import Quality
from pddl_mcp.engines.search import Planner, Resources

_PART_OF_THE_TIME_LEFT = 0.3


@dataclass(frozen=True)
class Oracle:
    resources: Resources
    until: float

    def ask(self, variant: Task) -> Evidence:
        """Whether it has any plan."""
        now, planner = time.monotonic(), Planner(variant, Quality.FAST, self.resources)
        with planner.race, redirect_stdout(io.StringIO()):  # the log is about the task itself
            deque(planner.run(now + (self.until - now) * _PART_OF_THE_TIME_LEFT), maxlen=0)
        return planner.evidence
