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
    """The working tree as a repository of its own, which a test can delete."""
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


@pytest.mark.parametrize("source", [from_folder, from_wheel, from_git])
def test_a_server_installed_alone_does_its_main_job(job, source, clone, tmp_path):
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", environment)
    pip = environment / "bin" / "pip"
    run(pip, "install", "--no-compile", source(clone, job.server), cwd=tmp_path)
    shutil.rmtree(clone)

    installed = {
        each["name"].replace("_", "-") for each in json.loads(run(pip, "list", "--format=json"))
    }
    assert {name for name in installed if name.endswith("-mcp") or name.startswith("mcp-sh")} == {
        job.server
    }
    engines = {"pddl-mcp": "up-fast-downward", "pytyr-mcp": "pytyr", "solver-mcp": "ortools"}
    assert installed & set(engines.values()) == {engines[job.server]}
    with StdioServer([environment / "bin" / job.server], tmp_path, **job.settings) as server:
        assert server.call(job.tool, **job.tiny(tmp_path))["verified"]
    shutil.rmtree(environment)
