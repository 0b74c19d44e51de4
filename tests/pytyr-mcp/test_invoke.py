import json
import sys

import pytest

PROVE = "tyr.planning.prove_solvability"


def test_a_result_is_sorted_indented_json_and_output_is_not_confined(invoke, detour, tmp_path):
    outside = f"../{tmp_path.name}-outside"
    ended = invoke(PROVE, detour | {"output_dir": outside}, PYTYR_MCP_OUTPUT_ROOT="unused")
    result = json.loads(ended.stdout)
    assert (ended.returncode, result["outcome"]) == (0, "solved")
    assert ended.stdout == json.dumps(result, indent=2, sort_keys=True) + "\n"
    assert result["output_dir"] == str((tmp_path / outside).resolve())


def test_a_failure_is_a_result_too_and_can_go_to_a_new_file(invoke, tmp_path):
    ended = invoke("tyr_planning_prove_solvability", {}, "--result-json", "new/result.json")
    assert (ended.returncode, ended.stdout) == (0, "")
    assert json.loads((tmp_path / "new/result.json").read_text())["status"] == "failure"


def test_an_existing_result_file_is_refused_before_any_work(invoke, detour, tmp_path):
    (tmp_path / "result.json").write_text("mine")
    assert invoke(PROVE, detour, "--result-json", "result.json").returncode == 2
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("role", "tool", "arguments", "cause"),
    [
        ("", PROVE, {}, "PYTYR_MCP_ROLE"),
        ("admin", PROVE, {}, "PYTYR_MCP_ROLE"),
        ("planning/sample", PROVE, {}, "has no tool"),
        ("planning.sample", "tyr_planning_prove_solvability", {}, "has no tool"),
        ("planning/solvability", "tyr.planning.sample_generator", {}, "has no tool"),
        ("all", "pytyr_mcp.server_info", {}, "has no tool"),
        ("all", PROVE, "{", "not JSON"),
        ("all", PROVE, "[]", "must be a JSON object"),
    ],
)
def test_usage_and_role_errors_exit_with_2(invoke, role, tool, arguments, cause):
    ended = invoke(tool, arguments, role=role)
    assert (ended.returncode, ended.stdout) == (2, "")
    assert cause in ended.stderr


def test_an_exception_exits_with_1_and_a_traceback(invoke, tmp_path):
    (tmp_path / "file").touch()
    ended = invoke(PROVE, {}, "--result-json", "file/result.json")
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "Traceback" in ended.stderr


def test_the_timeout_setting_caps_a_call(invoke, lamps, tmp_path):
    for name, text in zip(("domain", "problem"), lamps(41), strict=True):
        (tmp_path / name).write_text(text)
    arguments = {"domain_file": "domain", "problem_file": "problem", "output_dir": "out"}
    arguments |= {"max_time_seconds": 1e300, "max_num_states": 10**30}
    result = json.loads(invoke(PROVE, arguments, PYTYR_MCP_TIMEOUT=1).stdout)
    assert (result["outcome"], result["task_status"]) == ("unknown", "OUT_OF_TIME")
    assert [each["code"] for each in result["findings"]] == ["time_limit", "time_capped"]


def test_sampling_has_defaults_here_and_shows_what_a_generator_prints(invoke, own_tree, tmp_path):
    def sample(**more):
        arguments = {"domain_name": "unruly", "output_dir": "out"} | more
        ended = invoke(
            "tyr.planning.sample_generator", arguments, PYTYR_MCP_BENCHMARK_ROOT=own_tree
        )
        return json.loads(ended.stdout)

    talkative, empty = sample(configs=[{"deed": "print"}]), sample()
    assert talkative["_tool_stdout"] == "chatter\n"
    assert (tmp_path / "out/sample/sample-001.pddl").is_file()
    assert (empty["status"], empty["items"]) == ("success", [])
    assert "_tool_stdout" not in empty


def without(module):
    code = f"import sys; sys.modules[{module!r}] = None; import pytyr_mcp.invoke as it; it.main()"
    return [sys.executable, "-c", code]


@pytest.mark.parametrize("module", ["fastmcp", "pyyggdrasil"])
def test_the_calling_process_needs_neither_fastmcp_nor_native_code(invoke, detour, module):
    assert json.loads(invoke(PROVE, detour, command=without(module)).stdout)["solved"]


def test_a_machine_without_pytyr_is_told_so(invoke, detour):
    result = json.loads(invoke(PROVE, detour, command=without("pytyr")).stdout)
    assert (result["outcome"], result["findings"][0]["code"]) == ("error", "engine_unavailable")
