import json
import subprocess
from pathlib import Path

import pytest

from pytyr_mcp.config import Config
from pytyr_mcp.tools.table import Toolbox
from support.stdio import StdioServer, environment, script

PROVE, INFO = "tyr.planning.prove_solvability", "pytyr_mcp.server_info"
SAMPLING = [
    f"tyr.planning.{n}" for n in ("list_generators", "describe_generator", "sample_generator")
]
PROVING = [PROVE, "tyr.planning.prove_batch", "tyr.planning.state_space"]
EVERY = [*SAMPLING, *PROVING, "tyr.planning.build_dataset"]
UNDERSCORED = "tyr_planning_prove_solvability"


@pytest.mark.parametrize(
    ("role", "tools"),
    [
        ("planning/sample", SAMPLING),
        ("planning.sample", SAMPLING),
        ("planning/solvability", PROVING),
        ("planning.solvability", PROVING),
        ("planning", EVERY),
        ("all", EVERY),
    ],
)
def test_a_role_has_the_same_tools_in_both_programs(role, tools):
    config = Config(role=role, tool_names="dotted")
    assert [each.name for each in Toolbox.for_command_line(config, print).tools] == tools
    assert [each.name for each in Toolbox.for_server(config).tools] == [*tools, INFO]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({}, "PYTYR_MCP_ROLE"),
        ({"PYTYR_MCP_ROLE": "planning/"}, "PYTYR_MCP_ROLE"),
        ({"PYTYR_MCP_ROLE": "all", "PYTYR_MCP_TIMEOUT": "soon"}, "PYTYR_MCP_TIMEOUT"),
        ({"PYTYR_MCP_ROLE": "all", "PYTYR_MCP_TOOL_NAMES": "dashes"}, "PYTYR_MCP_TOOL_NAMES"),
    ],
)
def test_a_bad_setting_stops_the_start_and_no_env_file_supplies_a_role(tmp_path, settings, named):
    (tmp_path / ".env").write_text("PYTYR_MCP_ROLE=all\n")
    ended = subprocess.run(
        [script("pytyr-mcp")],
        cwd=tmp_path,
        env=environment(**settings),
        input="",
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stdout) == (2, "")
    assert named in ended.stderr


def test_the_sampling_role_can_obtain_no_plan_or_label(tmp_path, detour, sample):
    with StdioServer("pytyr-mcp", tmp_path, PYTYR_MCP_ROLE="planning/sample") as server:
        assert list(server.tools) == [*SAMPLING, INFO]
        for name in (*PROVING, EVERY[-1], *(each.replace(".", "_") for each in PROVING)):
            reply = server.reply(server.start(name, **detour))
            assert f"role, planning/sample, forbids {name}" in json.dumps(reply)
        assert "forbids" not in json.dumps(server.reply(server.start("no_such_tool")))
        assert server.call(INFO)["allowed_tools"] == SAMPLING
        listed = server.reply(server.request("resources/list"))["result"]["resources"]
        assert [each["uri"] for each in listed] == ["ui://report/app.html"]
        assert not list(tmp_path.iterdir())
        game = "game_2048", {"target": 128, "num_moves": 8}
        restricted, free = sample(*game, on=server), sample(*game)
    texts = [Path(each["problem_dir"], "b-001.pddl").read_text() for each in (restricted, free)]
    assert ["solution" in text for text in texts] == [False, True]


def test_server_info_gives_the_role_and_the_default_folders(server, workspace):
    assert server.info["serverInfo"]["name"] == "pytyr-mcp"
    assert list(server.tools) == [*EVERY, INFO]
    assert server.call(INFO) == {
        "outcome": "ok",
        "verified": False,
        "findings": [],
        "name": "pytyr-mcp",
        "role": "all",
        "allowed_tools": EVERY,
        "workspace_root": str(workspace),
        "output_root": str(workspace / "pytyr-mcp-output"),
    }


def test_a_tool_listed_with_dots_answers_to_underscores(server, detour):
    assert server.call(UNDERSCORED, **detour)["solved"]


def test_settings_choose_the_spelling_and_the_folders(tmp_path, detour):
    settings = {
        "PYTYR_MCP_ROLE": "planning.solvability",
        "PYTYR_MCP_TOOL_NAMES": "underscore",
        "PYTYR_MCP_WORKSPACE": tmp_path / "desk",
        "PYTYR_MCP_OUTPUT_ROOT": tmp_path / "shelf",
    }
    with StdioServer("pytyr-mcp", tmp_path, **settings) as server:
        assert list(server.tools) == [each.replace(".", "_") for each in (*PROVING, INFO)]
        info = server.call(INFO)
        results = [server.call(name, **detour) for name in (UNDERSCORED, PROVE)]
    assert info["allowed_tools"] == [each.replace(".", "_") for each in PROVING]
    assert info["workspace_root"] == str(tmp_path / "desk")
    assert [(each["tool"], each["output_dir"]) for each in results] == [
        (PROVE, str(tmp_path / "shelf/out")),
        (PROVE, str(tmp_path / "shelf/out/run-002")),
    ]
