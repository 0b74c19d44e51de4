import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.stdio import EXAMPLES, StdioServer, environment, script

PDDL = Path(__file__).with_name("pddl")


@pytest.fixture(scope="session")
def pddl():
    """The text of a file in pddl/."""
    return lambda name: (PDDL / f"{name}.pddl").read_text()


@pytest.fixture
def detour():
    """Arguments for a task with a plan of one step, and a cheaper one of three."""
    files = {"domain_file": PDDL / "roads.pddl", "problem_file": PDDL / "detour.pddl"}
    return {name: str(path) for name, path in files.items()} | {"output_dir": "out"}


@pytest.fixture(scope="session")
def lamps(pddl):
    """The task of lighting so many lamps, which has a plan if their number is even."""

    def task(count):
        names = [f"lamp{i}" for i in range(count)]
        goal = " ".join(f"(lit {name})" for name in names)
        body = f"(:objects {' '.join(names)}) (:init) (:goal (and {goal}))"
        return pddl("lamps"), f"(define (problem p) (:domain lamps) {body})"

    return task


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("workspace").resolve()


@pytest.fixture(scope="session")
def own_tree(workspace):
    """A user's generators, where the server of this workspace looks by default."""
    root, sources = workspace / "data/planning-benchmarks", PDDL.with_name("own_generators")
    shutil.copytree(EXAMPLES / "pytyr-mcp/generators", root / "generators")
    for name in ("unruly", "nested/plain", "unloadable"):
        folder = root / "generators/classical" / name
        folder.mkdir(parents=True)
        shutil.copy(PDDL / "switches.pddl", folder / "domain.pddl")
        shutil.copy(sources / "wording.py", folder)
        source = sources / f"{folder.name}.py"
        (folder / "generator.py").write_text(source.read_text() if source.exists() else "def (")
    return root


@pytest.fixture(scope="session")
def server(workspace, own_tree):
    with StdioServer("pytyr-mcp", workspace, PYTYR_MCP_ROLE="all", MCP_CORES=2) as server:
        yield server


@pytest.fixture(scope="session")
def sample(server, tmp_path_factory):
    def call(name, *configs, on=server, **arguments):
        defaults = {"output_dir": tmp_path_factory.mktemp("sample").name, "batch_name": "b"}
        arguments = defaults | {"domain_name": name, "configs": list(configs)} | arguments
        return on.call("tyr.planning.sample_generator", **arguments)

    return call


@pytest.fixture(scope="session")
def prove(server, tmp_path_factory):
    """Prove a task given as text, in a folder of its own and with time to spare."""

    def call(domain, problem, tool="prove_solvability", **arguments):
        folder = tmp_path_factory.mktemp("task")
        for name, text in (("domain", domain), ("problem", problem)):
            file = folder / f"{name}.pddl"
            file.write_text(text, encoding="utf-8", newline="")
            arguments.setdefault(f"{name}_file", str(file))
        defaults = {"output_dir": folder.name, "max_time_seconds": 30}
        return server.call(f"tyr.planning.{tool}", **defaults | arguments)

    return call


@pytest.fixture
def invoke(tmp_path):
    def run(tool, arguments, *options, role="all", command=None, **settings):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return subprocess.run(
            [*(command or [script("pytyr-mcp-invoke")]), tool, "--args-json", text, *options],
            cwd=tmp_path,
            env=environment(PYTYR_MCP_ROLE=role, **settings),
            capture_output=True,
            text=True,
            check=False,
        )

    return run
