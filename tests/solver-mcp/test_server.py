"""The tools, through a real server on stdio."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from solver_mcp.primitives import PRIMITIVES
from solver_mcp.spec.schema import spec_schema
from solver_mcp.tools.modeling_guide.job import TOPICS
from support.stdio import EXAMPLES, ROOT, StdioServer, environment, script

MACHINES = EXAMPLES / "solver-mcp/tasks-to-machines.json"
SPEC = json.loads(MACHINES.read_text())


def test_solve_proves_the_optimum_and_saves_the_run(server):
    result = server.call("solve", spec=SPEC)
    assert (result["outcome"], result["status"]) == ("optimal", "FEASIBLE_BEST_FOUND")
    assert result["verified"]
    assert (result["score"], result["bound"]) == ({"hard": 0, "medium": 0, "soft": -1100}, -1100)
    assert [rule["id"] for rule in result["perConstraint"]] == ["capable", "capacity", "cost"]
    assert result["validationErrors"] == result["validationWarnings"] == []
    assert result["solverStats"]["timeLimitSeconds"] == 10
    files = {key: Path(path).read_bytes() for key, path in result["artifacts"].items()}
    assert json.loads(files["spec"]) == SPEC
    assert json.loads(files["result"]) == {"schema_version": 1, **result}
    assert (
        dict(list(csv.reader(files["assignments"].decode().splitlines()))[1:])
        == result["assignments"]
    )


@pytest.mark.parametrize("path", sorted(MACHINES.parent.glob("*.json")), ids=lambda path: path.stem)
def test_every_example_is_clean_and_solved(server, path):
    assert faults(server.call("validate_spec", specPath=str(path))) == []
    assert server.call("solve", specPath=str(path))["outcome"] == "optimal"


def test_the_guides_examples_run(server):
    guide = server.call("modeling_guide")["guide"]
    shown = []
    for part in guide.split("## SEQUENCE"):
        spec, *rules = map(json.loads, re.findall(r"```json\n(.*?)```", part, re.DOTALL))
        shown += [rule["type"] for rule in rules]
        result = server.call("solve", spec=spec | {"constraints": rules})
        assert (result["outcome"], faults(result)) == ("optimal", [])
    assert shown == list(PRIMITIVES)


def faults(result):
    return [each for each in result["findings"] if each["code"] != "slower_engine"]


@pytest.mark.parametrize("topic", TOPICS)
def test_each_topics_examples_run(server, topic):
    page = server.call("modeling_guide", topic=topic)["guide"]
    assert page.startswith("# ")
    for spec in re.findall(r"```json\n(.*?)```", page, re.DOTALL):
        result = server.call("solve", spec=spec)
        assert (result["outcome"], faults(result)) == ("optimal", [])


def test_the_schema_is_current_and_admits_the_examples():
    schema = json.loads((ROOT / "packages/solver-mcp/spec-schema.json").read_text())
    assert schema == spec_schema(), "python -m solver_mcp.spec.schema prints the new one"
    for path in MACHINES.parent.rglob("*.json"):
        jsonschema.validate(json.loads(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(SPEC | {"constraints": [{"id": "x", "type": "require"}]}, schema)


def test_a_file_saved_on_windows_and_json_text_read_alike(server, tmp_path):
    path = tmp_path / "spec.json"
    path.write_text(MACHINES.read_text(), encoding="utf-8-sig", newline="\r\n")
    for arguments in ({"specPath": str(path)}, {"spec": MACHINES.read_text()}):
        assert server.call("solve", **arguments)["score"]["soft"] == -1100


def test_explain_lists_the_worst_first_and_says_when_it_cuts(server):
    on_lathe = {entity["id"]: "lathe" for entity in SPEC["entities"]}
    result = server.call("explain_solution", spec=SPEC, assignments=json.dumps(on_lathe), topN=2)
    _, capacity, cost = result["perConstraint"]
    assert result["score"] == {"hard": -14, "medium": 0, "soft": -720}
    assert capacity["matches"][0]["involved"] == ["group:lathe", "value:18"]
    assert [x["text"] for x in cost["matches"]] == ["entity:housing->lathe", "entity:axle->lathe"]
    assert cost["matchCount"] == 6
    assert "cut to the worst 2" in result["summary"]


def test_explain_reports_missing_and_unknown_ids(server):
    partial = server.call("explain_solution", spec=SPEC, assignments={"axel": "cnc", "plate": None})
    assert [each["code"] for each in partial["findings"]] == ["unknown_entity", "missing_entity"]
    assert not partial["verified"]
    wrong = server.call("explain_solution", spec=SPEC, assignments={"axle": "lath"})
    assert wrong["outcome"] == "invalid_input"
    assert wrong["findings"][0]["hint"] == 'Did you mean "lathe"?'


def test_an_invalid_spec_is_invalid_input_from_every_tool(server):
    spec = json.loads(MACHINES.read_text().replace("attrs.rate", "attrs.rat"))
    checked, solved = server.call("validate_spec", spec=spec), server.call("solve", spec=spec)
    explained = server.call("explain_solution", spec=spec, assignments={})
    assert {each["outcome"] for each in (checked, solved, explained)} == {"invalid_input"}
    assert (checked["valid"], solved["status"], solved["score"]) == (False, "ERROR", None)
    [error] = checked["errors"]
    assert (error["path"], error["code"]) == ("constraints[2].expr", "unknown_attr")
    assert solved["validationErrors"] == [error]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({}, "missing_argument"),
        ({"spec": SPEC, "specPath": str(MACHINES)}, "invalid_argument"),
        ({"spec": 7}, "invalid_argument"),
        ({"spec": SPEC, "timeLimitSeconds": "soon"}, "invalid_argument"),
        ({"spec": SPEC, "seed": True}, "invalid_argument"),
        ({"spec": SPEC, "start": {}}, "unknown_argument"),
        ({"spec": SPEC, "initial": "absent.json"}, "invalid_argument"),
        ({"specPath": "absent.json"}, "file_not_found"),
        ({"spec": '{"entities": [,]}'}, "spec_parse"),
        ({"spec": "[]"}, "spec_parse"),
        ({"spec": "[" * 100_000}, "spec_parse"),
        ({"spec": '{"name": 1e999999999}'}, "spec_parse"),
        ({"spec": '{"name": NaN}'}, "spec_parse"),
        ({"spec": '{"name": "a", "name": "b"}'}, "spec_parse"),
        ({"spec": r'{"name": "\ud800"}'}, "spec_parse"),
    ],
)
def test_bad_input_names_its_cause(server, arguments, code):
    result = server.call("solve", **arguments)
    assert (result["outcome"], result["findings"][0]["code"]) == ("invalid_input", code)


def test_users_text_stays_in_the_output_folder_and_stays_text(server, make_spec):
    result = server.call("solve", spec=make_spec({"=1+1": {}}, "v", name="../x"))
    table = Path(result["artifacts"]["assignments"])
    assert table.parent.parent == server.output.resolve()
    assert table.read_text().splitlines()[1] == "'=1+1,v"


def test_twenty_concurrent_solves_overwrite_nothing(server):
    calls = [server.start("solve", spec=SPEC, timeLimitSeconds=30 + each) for each in range(20)]
    results = [server.result(call) for call in calls]
    assert len({result["artifacts"]["result"] for result in results}) == 20
    for result in results:
        assert result["outcome"] == "optimal"
        saved = json.loads(Path(result["artifacts"]["result"]).read_text())
        assert saved == {"schema_version": 1, **result}


def test_the_module_serves_and_keeps_an_answer_that_it_cannot_save(tmp_path):
    (tmp_path / "file").touch()
    settings = {"SOLVER_MCP_OUTPUT_DIR": tmp_path / "file", "SOLVER_MCP_MAX_TIME_LIMIT": 30}
    with StdioServer([sys.executable, "-m", "solver_mcp.server"], tmp_path, **settings) as server:
        result = server.call("solve", spec=SPEC, timeLimitSeconds=99)
    assert (result["outcome"], result["artifacts"]) == ("optimal", {})
    assert result["solverStats"]["timeLimitSeconds"] == 30
    assert [each["code"] for each in result["findings"]] == ["time_limit_clamped", "bad_folder"]


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("tools.table", {"numpy", "numba", "ortools"}),
        ("terminal.commands", {"fastmcp", "ortools"}),
        ("jobs", {"fastmcp", "numba"}),
    ],
)
def test_each_process_loads_only_what_it_needs(module, unwanted):
    code = f"import sys, solver_mcp.{module}; print(*sys.modules)"
    assert not unwanted & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


@pytest.mark.parametrize(
    ("text", "exit_code", "words"),
    [
        (MACHINES.read_text(), 0, "optimal, verified"),
        (MACHINES.read_text().replace('"hours": 8', '"hours": 1'), 3, "unsolvable, verified"),
        ("{", 2, "spec.json:1:2"),
    ],
    ids=["answer", "unsolvable", "invalid"],
)
def test_the_command_line(tmp_path, text, exit_code, words):
    (tmp_path / "spec.json").write_text(text)
    command = [script("solver-mcp"), "solve", "spec.json", "--time-limit", "30"]
    run = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert run.returncode == exit_code
    assert words in run.stdout + run.stderr


def test_the_other_commands(tmp_path):
    def run(*words):
        command = [script("solver-mcp"), *map(str, words)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment(), capture_output=True, text=True
        )
        return done.returncode, done.stdout

    (tmp_path / "tight.json").write_text(MACHINES.read_text().replace('"hours": 8', '"hours": 1'))
    on_cnc = json.dumps({entity["id"]: "cnc" for entity in SPEC["entities"]})
    assert run("validate", MACHINES) == (0, "ok\n")
    code, text = run("explain", MACHINES, on_cnc, "--what-if", "axle=lathe")
    assert (code, "With the moves, cost: soft 200" in text) == (0, True)
    code, text = run("diagnose", "tight.json", "--json")
    assert (code, json.loads(text)["feasibleSingleRelaxations"]) == (3, ["capacity"])
