"""Each server alone, installed by plain pip outside the checkout. Run with `pytest -m install`."""

import shutil
import sys
from importlib.metadata import distributions

import pytest

from support.checkout import clone_working_tree, run
from support.stdio import StdioServer

pytestmark = pytest.mark.install

ENGINES = {"pddl-mcp": "up-fast-downward", "pytyr-mcp": "pytyr", "solver-mcp": "ortools"}
# pip is slow to fetch other people's packages. It does for one server, and uv for the others.
BY_PIP_ALONE = "pddl-mcp"


def installed(environment):
    folders = [str(each) for each in environment.glob("lib/*/site-packages")]
    return {each.name.replace("_", "-"): each for each in distributions(path=folders)}


def contents(distribution):
    """All but the installer's own record of where it came from."""
    own = (file for file in distribution.files if file.name not in ("direct_url.json", "RECORD"))
    return {str(file): file.read_binary() for file in own}


def test_a_server_installed_alone_is_the_same_from_every_source_and_does_its_main_job(
    job, tmp_path
):
    clone, environment = clone_working_tree(tmp_path / "clone"), tmp_path / "environment"
    folder, python = clone / "packages" / job.server, environment / "bin" / "python"
    run("uv", "venv", "--seed", "--python", sys.executable, environment, cwd=tmp_path)
    if job.server != BY_PIP_ALONE:
        requirements = folder / "pyproject.toml"
        run("uv", "pip", "install", "--python", python, "-r", requirements, cwd=tmp_path)

    # uv builds the wheel from the source distribution, so that is tested too.
    run("uv", "build", "--package", job.server, "--python", python, "-o", "dist", cwd=clone)
    (wheel,) = clone.glob("dist/*.whl")
    git_url = f"git+{clone.as_uri()}#subdirectory=packages/{job.server}"
    versions = []
    for source in (git_url, folder, wheel):
        run(python, "-m", "pip", "uninstall", "--yes", job.server)
        run(python, "-m", "pip", "install", "--no-compile", source, cwd=tmp_path)
        present = installed(environment)
        assert present.keys() & {*ENGINES, "mcp-shared"} == {job.server}
        assert present.keys() & set(ENGINES.values()) == {ENGINES[job.server]}
        versions.append(contents(present[job.server]))
    assert versions[0] == versions[1] == versions[2]

    shutil.rmtree(clone)
    with StdioServer([environment / "bin" / job.server], tmp_path, **job.settings) as server:
        assert server.call(job.tool, **job.tiny(tmp_path))["verified"]
    shutil.rmtree(environment)
