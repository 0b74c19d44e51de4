"""The configurations in docs/clients.md, and what it says about platforms."""

import json
import re
import shlex
import sys
import tomllib
from itertools import pairwise

import pytest

from support.checkout import clone_working_tree
from support.servers import MAIN_JOBS
from support.stdio import ROOT, StdioServer

PAGE = (ROOT / "docs" / "clients.md").read_text()
CLONE = "/path/to/clone"
PLATFORM_TAGS = {
    "Linux x86-64": r"manylinux.*x86_64",
    "Linux Arm": r"manylinux.*aarch64",
    "macOS Arm": r"macosx.*(arm64|universal2)",
    "macOS Intel": r"macosx.*(x86_64|universal2)",
    "Windows x86-64": r"win_amd64",
}


def launches(entries):
    return {
        name: ([each["command"], *each["args"]], each.get("env", {}))
        for name, each in entries.items()
    }


def in_json(client, key):
    block = re.search(rf"## {client}\n.*?```json(.*?)```", PAGE, re.DOTALL)[1]
    return launches(json.loads(block)[key])


def for_claude_code():
    found = {}
    for name, options, command in re.findall(r"^claude mcp add (\S+) (.*) -- (.*)", PAGE, re.M):
        settings = (value.split("=") for flag, value in pairwise(options.split()) if flag == "-e")
        found[name] = (shlex.split(command), dict(settings))
    return found


def assert_serves_any_client(job, command, tmp_path, **settings):
    with StdioServer(command, tmp_path, **settings) as server:
        assert all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in server.tools)
        assert server.call(job.tool.replace(".", "_"), **job.tiny(tmp_path))["verified"]


def test_every_client_starts_a_server_by_one_command_that_names_its_folder():
    commands = for_claude_code()
    assert commands == in_json("Cursor", "mcpServers") == in_json("VS Code", "servers")
    assert commands.keys() == {job.server for job in MAIN_JOBS}
    for name, (command, _) in commands.items():
        assert ("--from", f"{CLONE}/packages/{name}") in pairwise(command)


def test_every_recipe_gives_names_that_work_and_calls_that_end_before_a_client_cancels():
    bundles = tomllib.loads((ROOT / "bundles/manifests.toml").read_text())
    in_clone = json.loads((ROOT / ".mcp.json").read_text())["mcpServers"]
    for recipes in (bundles, in_clone, {x: {"env": y[1]} for x, y in for_claude_code().items()}):
        assert recipes["pytyr-mcp"]["env"]["PYTYR_MCP_TOOL_NAMES"] == "underscore"
        for each in recipes.values():
            assert [int(y) < 60 for x, y in each["env"].items() if "TIME" in x] == [True]
    for page in ("README.md", "docs/containers.md", "docs/http.md"):
        assert "PYTYR_MCP_TOOL_NAMES=underscore" in (ROOT / page).read_text()


@pytest.mark.install
@pytest.mark.parametrize(
    ("job", "source"),
    list(zip(MAIN_JOBS, ["A git URL", "A clone", "A clone"], strict=True)),
    ids=[job.server for job in MAIN_JOBS],
)
def test_that_command_installs_a_server_that_does_its_main_job(job, source, tmp_path):
    clone = clone_working_tree(tmp_path / "clone")
    form = re.search(rf"\| {source} \| `(.+?)`", PAGE)[1].replace("pddl-mcp", job.server)
    origin = form.replace("URL", clone.as_uri()).replace(CLONE, str(clone))
    filled = {f"{CLONE}/packages/{job.server}": origin, "3.13": sys.executable}
    command, settings = for_claude_code()[job.server]
    command = [filled.get(word, word) for word in command]
    assert_serves_any_client(job, command, tmp_path, **settings)


@pytest.mark.install
def test_the_clone_s_own_configuration(job, tmp_path):
    entries = json.loads((ROOT / ".mcp.json").read_text())["mcpServers"]
    command, settings = launches(entries)[job.server]
    here = {"UV_PROJECT": ROOT, "UV_PROJECT_ENVIRONMENT": sys.prefix, "UV_NO_SYNC": 1}
    assert_serves_any_client(job, command, tmp_path, **settings, **here)


def test_the_table_of_platforms_is_what_the_lock_holds():
    lock = tomllib.loads((ROOT / "uv.lock").read_text())
    packages = {each["name"]: each for each in lock["package"]}
    table = re.search(r"^\| Package .*?\n\n", PAGE, re.DOTALL | re.MULTILINE)[0]
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.strip().splitlines())
    assert rows
    for name, _, *claims in rows:
        wheels = [each["url"].rpartition("/")[2] for each in packages[name.strip("`")]["wheels"]]
        covered = [any(re.search(PLATFORM_TAGS[on], each) for each in wheels) for on in header[2:]]
        assert claims == ["yes" if each else "no" for each in covered], name
