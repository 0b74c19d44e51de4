"""The handlers. The fork server preloads this module, and with it the engines."""

import os
from typing import Any

from mcp_shared.contract import Outcome
from mcp_shared.jobs import Handler
from solver_mcp.diagnosis import diagnose
from solver_mcp.engines.compiler import load_compiled_kernels
from solver_mcp.explaining import explain
from solver_mcp.guide import modeling_guide
from solver_mcp.requests import DIAGNOSE, EXPLAIN, GUIDE, SOLVE, VALIDATE
from solver_mcp.results import GuideResult
from solver_mcp.runner import PRELOAD
from solver_mcp.solving import solve
from solver_mcp.validating import validate

HANDLERS: list[Handler[Any, Any]] = [
    Handler(
        GUIDE, lambda asked, _: GuideResult(outcome=Outcome.OK, guide=modeling_guide(asked.topic))
    ),
    Handler(VALIDATE, validate),
    Handler(SOLVE, solve),
    Handler(EXPLAIN, lambda request, _: explain(request)),
    Handler(DIAGNOSE, diagnose),
]

if os.environ.pop(PRELOAD, None):
    load_compiled_kernels()
