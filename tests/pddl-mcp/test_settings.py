"""Settings, through the Python API, which reads them on every call."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pddl_mcp import generate_plan_response, plan_from_text_response, server
from pddl_mcp.config import Config
from pddl_mcp.engines.installation import bundled_fast_downward
from support.pddl import example, inline, lamps_with_odd_parity
from support.stdio import ROOT, SETTING_PREFIXES, StdioServer, environment

FERRY = inline(example("ferry"))
DRIVER = bundled_fast_downward().parents[3] / "fast-downward.py"


@pytest.fixture(autouse=True)
def bare_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(SETTING_PREFIXES):
            monkeypatch.delenv(name)


def test_the_defaults(tmp_path):
    result = server.validate_config()
    assert (result["success"], result["warnings"]) == (True, [])
    assert (
        result["config"].items()
        >= {
            "project_root": str(tmp_path),
            "output_dir": str(tmp_path / "output"),
            "fast_downward_path": "",
            "fast_downward_configured": True,
            "fast_downward_exists": True,
            "fast_downward_resolved": str(bundled_fast_downward()),
            "llm_configured": False,
            "llm_api_url": "",
            "llm_model": "gpt-4o-mini",
            "llm_timeout": 30,
            "llm_retries": 1,
            "max_planning_time": 300,
            "log_level": "INFO",
        }.items()
    )


def test_system_info_lists_the_tools_that_are_served(tmp_path):
    with StdioServer([sys.executable, "-m", "pddl_mcp.server"], tmp_path) as running:
        result = running.call("get_system_info")
        assert result["server_info"]["capabilities"] == list(running.tools)
        assert result["server_info"]["name"] == running.info["serverInfo"]["name"] == "PDDL Planner"
    assert result["system_info"].keys() == {
        "platform",
        "python_version",
        "project_root",
        "output_dir",
    }


def test_the_environment_wins_over_dotenv_which_can_be_turned_off(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfLLM_MODEL=small\r\nLLM_RETRIES=5\r\nOTHER=1\r\n")
    monkeypatch.setenv("LLM_RETRIES", "2")
    config = server.validate_config()["config"]
    assert (config["llm_model"], config["llm_retries"]) == ("small", 2)
    monkeypatch.setenv("PDDL_MCP_DISABLE_DOTENV", "1")
    assert server.validate_config()["config"]["llm_model"] == "gpt-4o-mini"


def test_the_example_dotenv_names_every_setting_and_changes_none(tmp_path):
    defaults = server.validate_config()
    text = (ROOT / ".env.example").read_text()
    (tmp_path / ".env").write_text(text)
    assert server.validate_config() == defaults
    assert all(f"{name.upper()}=" in text for name in Config.model_fields)


def test_a_bad_setting_is_named_by_a_server_that_still_starts(tmp_path):
    with StdioServer("pddl-mcp", tmp_path, MAX_PLANNING_TIME="soon") as running:
        for result in running.call("validate_config"), running.call("generate_plan", task=FERRY):
            assert result["outcome"] == "error"
            assert result["findings"][0]["message"].startswith("MAX_PLANNING_TIME")


def test_secrets_reach_no_result(monkeypatch):
    monkeypatch.setenv("LLM_API_TOKEN", "hunter2")
    monkeypatch.setenv("LLM_API_URL", "http://me:hunter2@localhost/v1/chat?key=hunter2")
    result = server.validate_config()
    assert result["config"]["llm_api_url"] == "http://localhost/v1/chat"
    assert "hunter2" not in json.dumps(result)
    assert Config().llm_api_key.get_secret_value() == "hunter2"


def test_max_planning_time_caps_a_call(monkeypatch):
    monkeypatch.setenv("MAX_PLANNING_TIME", "0.5")
    result = generate_plan_response(inline(lamps_with_odd_parity(), time_limit=3600))
    assert result["outcome"] == "unknown"
    assert "time_limit was cut to 0.5 s" in result["warnings"][-1]


def test_started_in_the_root_folder_it_writes_to_the_users_data_folder(tmp_path, monkeypatch):
    monkeypatch.chdir("/")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert Path(generate_plan_response(FERRY)["artifacts"]["plan_path"]).is_relative_to(tmp_path)


def test_an_output_folder_that_cannot_be_made_does_not_lose_the_plan(tmp_path):
    (tmp_path / "output").write_text("a file")
    result = generate_plan_response(FERRY)
    assert (result["cost"], result["artifacts"], len(result["warnings"])) == (13, {}, 1)


@pytest.mark.parametrize(
    "setting", [DRIVER, f'"{sys.executable}" "{DRIVER}" --build release', bundled_fast_downward()]
)
def test_fast_downward_path_replaces_the_bundled_planners(monkeypatch, setting):
    monkeypatch.setenv("FAST_DOWNWARD_PATH", str(setting))
    result = generate_plan_response(FERRY | {"quality": "optimal"})
    assert (result["outcome"], result["cost"]) == ("optimal", 13)
    assert result["engine"].startswith("fast-downward")


def test_a_fast_downward_path_that_names_nothing_is_an_error(monkeypatch):
    monkeypatch.setenv("FAST_DOWNWARD_PATH", "gone/fast-downward.py")
    assert "FAST_DOWNWARD_PATH" in generate_plan_response(FERRY)["error"]
    assert not server.validate_config()["config"]["fast_downward_exists"]


@pytest.mark.parametrize(
    ("search", "outcome"),
    [
        ("astar(lmcut())", "optimal"),
        ("astar(add())", "solved"),
        ("iterated([lazy_greedy([ff()]),astar(add())],repeat_last=false)", "solved"),
        ("astar(blind(),bound=5)", "unknown"),
        ("astar(nonsense())", "error"),
    ],
)
def test_the_operators_search_proves_only_what_it_can(monkeypatch, search, outcome):
    monkeypatch.setenv("FAST_DOWNWARD_SEARCH", search)
    assert generate_plan_response(FERRY)["outcome"] == outcome


def test_the_python_api_works_inside_an_event_loop():
    async def notebook_cell():
        return generate_plan_response(FERRY)

    assert asyncio.run(notebook_cell())["cost"] == 13


def test_the_python_api_runs_a_script_without_a_main_guard_once(tmp_path):
    lines = "from pddl_mcp import *", f"print(generate_plan_response({FERRY!r})['cost'])"
    (tmp_path / "script.py").write_text("\n".join(lines))
    ran = subprocess.run(
        [sys.executable, "script.py"], capture_output=True, text=True, env=environment()
    )
    assert (ran.stdout, ran.stderr) == ("13\n", "")


def test_words_that_are_not_understood_get_no_plan():
    result = plan_from_text_response("Compose a sonnet.", {"task_id": "poem"})
    assert (result["outcome"], result["plan"], result["task_id"]) == ("invalid_input", [], "poem")
