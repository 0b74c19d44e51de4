import json
import time

import pytest

from mcp_shared.jobs import JobContext
from solver_mcp.engines.precompile import compile_kernels
from solver_mcp.inputs import SpecRequest
from solver_mcp.tools.diagnose_infeasible.job import diagnose as diagnose_job
from solver_mcp.tools.diagnose_infeasible.schema import DiagnoseRequest
from solver_mcp.tools.solve.job import solve as solve_job
from solver_mcp.tools.solve.schema import SolveArguments, SolveRequest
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


@pytest.fixture(scope="session", autouse=True)
def compiled_kernel():
    """Once for all servers, so that none of them compiles beside a test."""
    compile_kernels()


@pytest.fixture(scope="session")
def context(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    return lambda seconds, memory=2**31: JobContext(
        time.monotonic() + seconds, 1, memory, scratch, lambda event: None
    )


@pytest.fixture(scope="session")
def solve(context):
    """The real solve job, run in this process."""

    def run(spec, seconds=20, memory=2**31, initial=None, freeze_until=None):
        given = SolveArguments(initial=initial or {}, freezeUntil=freeze_until)
        text = json.dumps(spec)
        request = SolveRequest(
            spec=SpecRequest(text=text),
            seconds=seconds,
            initial=given.initial,
            freeze_until=given.freeze_until,
        )
        return solve_job(request, context(seconds, memory))

    return run


@pytest.fixture(scope="session")
def diagnose(context):
    def run(spec, seconds=30):
        request = DiagnoseRequest(spec=SpecRequest(text=json.dumps(spec)))
        return diagnose_job(request, context(seconds))

    return run


@pytest.fixture(scope="session")
def patched():
    """A spec with one of `localRepairs` applied, as the guide says."""

    def apply(spec, repair):
        spec = json.loads(json.dumps(spec))
        for step in repair["patch"]:
            *way, last = step["path"].split("/")[1:]
            part = spec
            for key in way:
                part = part[int(key) if isinstance(part, list) else key]
            part.append(step["value"]) if last == "-" else part.update({last: step["value"]})
        return spec

    return apply
