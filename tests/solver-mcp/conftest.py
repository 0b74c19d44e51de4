import json
import time

import pytest

from mcp_shared.jobs import JobContext
from solver_mcp.requests import SolveRequest, SpecRequest
from solver_mcp.solving import solve as solve_job
from support.stdio import StdioServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solver")
    with StdioServer("solver-mcp", folder) as running:
        running.output = folder / "solver-mcp-output"
        yield running


@pytest.fixture(scope="session")
def make_spec():
    """Entities and values as `{id: attrs}`, or as a string of one-letter ids."""

    def elements(given):
        given = given if isinstance(given, dict) else {name: {} for name in given}
        return [{"id": name, "attrs": attrs} for name, attrs in given.items()]

    def make(entities, values, *rules, **more):
        return {
            "entities": elements(entities),
            "values": elements(values),
            "constraints": [{"id": f"r{index}", **rule} for index, rule in enumerate(rules)],
            **more,
        }

    return make


@pytest.fixture(scope="session")
def solve(tmp_path_factory):
    """The real solve job, run in this process."""
    scratch = tmp_path_factory.mktemp("scratch")

    def run(spec, seconds=20, memory=2**31):
        context = JobContext(time.monotonic() + seconds, 1, memory, scratch, lambda event: None)
        request = SolveRequest(spec=SpecRequest(text=json.dumps(spec)), seconds=seconds)
        return solve_job(request, context)

    return run
