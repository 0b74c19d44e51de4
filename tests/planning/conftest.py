import time

import pytest

from mcp_shared.jobs import JobContext
from mcp_shared.pddl import read_task
from pddl_mcp.config import Quality
from pddl_mcp.tools.generate_plan.job import solve
from pddl_mcp.tools.generate_plan.schema import PlanRequest
from pytyr_mcp.proving.proof import Effort
from pytyr_mcp.proving.prover import prove_task


@pytest.fixture
def context(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda: JobContext(time.monotonic() + 60, 2, 2**33, tmp_path, lambda _event: None)


@pytest.fixture(params=["pddl-mcp", "pytyr-mcp"])
def best_plan(request, context):
    """Each server's job, in this process: its result, and the cost of its plan."""

    def by_pddl_mcp(domain, problem):
        asked = PlanRequest(domain=domain, problem=problem, quality=Quality.OPTIMAL)
        return (result := solve(asked, context())), result.cost

    def by_pytyr_mcp(domain, problem):
        effort = Effort(optimal=True, max_states=2000, threads=1)
        proof = prove_task(read_task(domain, problem)[0], [], effort, context())
        return proof, proof.plan_cost

    pytest.importorskip("kairos" if request.param == "pddl-mcp" else "pytyr")
    return by_pddl_mcp if request.param == "pddl-mcp" else by_pytyr_mcp
