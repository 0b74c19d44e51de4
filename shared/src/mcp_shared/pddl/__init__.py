"""Read, check and replay PDDL. Nothing here searches, and nothing here imports an engine."""

from mcp_shared.pddl.formulas import Number
from mcp_shared.pddl.plans import Plan, Step, read_pasted_plan, read_plan, write_plan
from mcp_shared.pddl.reading import (
    TaskReader,
    check_pddl,
    read_domain,
    read_task,
    refuse_extensions,
)
from mcp_shared.pddl.simulation.replay import Replay, replay
from mcp_shared.pddl.task import Kind, Task
from mcp_shared.pddl.writing import EngineCopy, engine_copy
from mcp_shared.pddl.writing.names import read_engine_plan

__all__ = [
    "EngineCopy",
    "Kind",
    "Number",
    "Plan",
    "Replay",
    "Step",
    "Task",
    "TaskReader",
    "check_pddl",
    "engine_copy",
    "read_domain",
    "read_engine_plan",
    "read_pasted_plan",
    "read_plan",
    "read_task",
    "refuse_extensions",
    "replay",
    "write_plan",
]
