"""Each server alone, installed by plain pip outside the checkout. Run with `pytest -m install`."""

import json
import shutil
import subprocess
import sys

import pytest

from support.stdio import ROOT, StdioServer

pytestmark = pytest.mark.install


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """The working tree as a repository of its own, which a test can move away."""
    folder = tmp_path / "clone"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-m",
        "Copy",
        cwd=folder,
    )
    return folder


def from_folder(clone, name):
    return clone / "packages" / name


def from_wheel(clone, name):
    # uv builds the wheel from the source distribution, so that is tested too.
    run("uv", "build", "--package", name, "--out-dir", clone / "dist", cwd=clone)
    return next((clone / "dist").glob("*.whl"))


def from_git(clone, name):
    return f"git+{clone.as_uri()}#subdirectory=packages/{name}"


def test_a_server_installed_alone_does_its_main_job(job, clone, tmp_path):
    """One new environment a server. Between sources the server goes and its engines stay."""
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", environment)
    pip = environment / "bin" / "pip"
    engines = {"pddl-mcp": "up-fast-downward", "pytyr-mcp": "pytyr", "solver-mcp": "ortools"}
    for source in (from_git, from_folder, from_wheel):
        run(pip, "install", "--no-compile", source(clone, job.server), cwd=tmp_path)
        listed = json.loads(run(pip, "list", "--format=json"))
        installed = {each["name"].replace("_", "-") for each in listed}
        assert installed & {*engines, "mcp-shared"} == {job.server}
        assert installed & set(engines.values()) == {engines[job.server]}

        hidden = clone.rename(tmp_path / "hidden")
        with StdioServer([environment / "bin" / job.server], tmp_path, **job.settings) as server:
            assert server.call(job.tool, **job.tiny(tmp_path))["verified"], source.__name__
        hidden.rename(clone)
        run(pip, "uninstall", "--yes", job.server)
    shutil.rmtree(environment)
