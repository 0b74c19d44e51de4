import json
from pathlib import Path

import pytest

from support.stdio import StdioServer

SAMPLE = "tyr.planning.sample_generator"


def texts(result):
    return {each.name: each.read_text() for each in Path(result["problem_dir"]).glob("*.pddl")}


def codes(result):
    return [each["code"] for each in result["findings"]]


@pytest.fixture(scope="module")
def strict_server(own_tree, tmp_path_factory):
    """Another process, with one core and tight limits."""
    limits = {"MCP_CORES": 1, "MCP_MEMORY_LIMIT_MB": 500, "PYTYR_MCP_GENERATOR_TIMEOUT": 4}
    settings = {"PYTYR_MCP_ROLE": "all", "PYTYR_MCP_BENCHMARK_ROOT": own_tree} | limits
    with StdioServer("pytyr-mcp", tmp_path_factory.mktemp("strict"), **settings) as server:
        yield server


def test_a_reply_and_its_folder_hold_every_key_and_file(sample, workspace, own_tree):
    configs = [{"deed": "refuse", "seed": 4}, {"size": 2, "seed": 5}]
    result = sample("unruly", *configs, output_dir="s", batch_name="_a b/é", allow_invalid=True)
    folder, source = workspace / "pytyr-mcp-output/s", own_tree / "generators/classical/unruly"
    origin = {"generator_path": str(source / "generator.py")}
    signature = {"signature": "(size: int = 3, deed: str = '', seed: int = 0) -> str"}
    places = {"domain_path": str(folder / "domain.pddl"), "problem_dir": str(folder / "a_b")}
    files = {"output_dir": str(folder), "summary_json": "summary.json", "summary_md": "summary.md"}
    brief, counts = places | origin | signature, {"counts": {"generated": 1, "invalid": 1}}
    good = {"index": 2, "path": "a_b/a_b-002.pddl", "config": configs[1], "seed": 5}
    bad = {"index": 1, "config": configs[0], "seed": 4, "reason": "no such task"}
    bad |= {"error_type": "ValueError", "error_category": "invalid_config"}
    generated = [good | {"kind": "generated_problem", "name": "a_b-002.pddl"}]
    invalid = [bad | {"kind": "invalid_config"}]
    head = {"tool": SAMPLE, "status": "failure"}
    prompt = head | places | files | counts | {"successful": False, "invalid_count": 1}
    prompt |= {"generated": ["a_b-002.pddl"], "note": result["prompt_summary"]["note"]}
    summary = head | brief | counts | {"schema_version": 1}
    summary |= {"generated": generated, "invalid": invalid}
    verdict = {"outcome": "invalid_input", "verified": True, "findings": result["findings"]}
    assert result == head | verdict | brief | counts | {
        "schema_version": 1,
        "primary": brief
        | {"successful": False, "generated_count": 1, "invalid_count": 1, "prompt_summary": prompt},
        "summary": summary,
        "dropped": {},
        "artifacts": places
        | origin
        | files
        | {"configs_json": "a_b/configs.json", "report_html": "report.html"},
        "prompt_summary": prompt,
        "items": generated,
        "diagnostics": invalid,
        "licence": "not stated",
        "output_dir": str(folder),
        "summary_path": "summary.json",
        "summary_md_path": "summary.md",
    }
    assert [(f["code"], f["path"]) for f in result["findings"]] == [
        ("invalid_config", "configs[0]")
    ]
    assert {str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file()} == {
        *(".pytyr-mcp-output", "domain.pddl", "summary.json", "summary.md", "report.html"),
        *("a_b/configs.json", "a_b/a_b-002.pddl"),
    }
    assert (folder / "domain.pddl").read_text() == (source / "domain.pddl").read_text()
    assert json.loads((folder / "summary.json").read_text()) == summary | verdict
    assert json.loads((folder / "a_b/configs.json").read_text()) == origin | signature | {
        "schema_version": 1,
        "domain_name": "unruly",
        "generated": [good],
        "invalid": [bad],
    }


def test_sampling_stops_at_a_bad_config_and_keeps_earlier_files(sample):
    result = sample("unruly", {}, {"sise": 2}, {})
    assert (result["status"], list(texts(result))) == ("failure", ["b-001.pddl"])
    assert 'Did you mean "size"?' in result["diagnostics"][0]["reason"]


def test_an_empty_slug_is_batch_and_a_used_one_is_numbered(sample, workspace):
    (workspace / "pytyr-mcp-output/used/batch").mkdir(parents=True)
    (workspace / "pytyr-mcp-output/used/batch/mine").touch()
    result = sample("unruly", {}, output_dir="used", batch_name="../")
    assert result["items"][0]["path"] == "batch-002/batch-001.pddl"


def test_an_unruly_generator_is_an_invalid_item_and_nothing_more(sample, strict_server):
    expected = {
        "refuse": ("invalid_config", "ValueError"),
        "none": ("invalid_config", "ValueError"),
        "number": ("invalid_config", "TypeError"),
        "throw": ("generator_error", "KeyError"),
        "exit": ("generator_error", "SystemExit"),
        "prose": ("generator_error", "InvalidPDDL"),
        "die": ("generator_error", "ProcessError"),
        "hang": ("generator_error", "TimeoutError"),
        "swell": ("generator_error", "MemoryError"),
    }
    configs = [{"deed": deed} for deed in (*expected, "print")]
    result = sample("unruly", *configs, on=strict_server, allow_invalid=True)
    faults = {each["config"]["deed"]: each for each in result["diagnostics"]}
    assert {deed: (f["kind"], f["error_type"]) for deed, f in faults.items()} == expected
    assert list(texts(result)) == ["b-010.pddl"]


@pytest.mark.parametrize("name", ["unruly", "plain"])
def test_the_same_call_gives_the_same_files_in_another_process(sample, strict_server, name):
    configs, options = ({"size": 9}, {"size": 9}), {"count": 3, "unique": True}
    first = texts(sample(name, *configs, **options))
    assert sorted(first) == [f"b-00{n}-00{k}.pddl" for n in (1, 2) for k in (1, 2, 3)]
    assert texts(sample(name, *configs, **options, on=strict_server)) == first
    assert texts(sample(name, *configs, **options, seed=1)) != first


def test_a_recorded_seed_makes_its_task_again_whatever_the_calls_seed(sample):
    first = sample("unruly", {"size": 30, "deed": "fussy"}, count=8)
    assert (first["outcome"], first["counts"]["generated"]) == ("ok", 8)
    assert first["dropped"]["refused"] > 0
    last = first["items"][-1]
    again = sample("unruly", last["config"] | {"seed": last["seed"]}, seed=99)
    assert texts(again)["b-001.pddl"] == texts(first)[last["name"]]


@pytest.mark.parametrize(("skip_trivial", "distinct"), [(False, 4), (True, 3)])
def test_a_shortfall_of_distinct_tasks_is_a_warning(sample, skip_trivial, distinct):
    result = sample("unruly", {"size": 3}, count=10, unique=True, skip_trivial=skip_trivial)
    assert (result["outcome"], codes(result)) == ("ok", ["shortfall"])
    assert f"gave {distinct} of 10" in result["findings"][0]["message"]
    switched_on = sorted(text.count("(on") - 3 for text in texts(result).values())
    assert switched_on == list(range(distinct))


def test_a_configs_own_seed_is_never_replaced(sample):
    result = sample("unruly", {"seed": 1}, {"seed": 1}, unique=True)
    assert ([each["seed"] for each in result["items"]], codes(result)) == ([1], ["shortfall"])


def test_excluded_tasks_do_not_return_under_other_names(sample, tmp_path):
    test_set = sample("unruly", {"size": 3}, count=3, unique=True)
    for name, text in texts(test_set).items():
        saved = "\ufeff" + text.replace("s0", "zero").upper().replace("\n", "\r\n")
        (tmp_path / name.upper()).write_text(saved, encoding="utf-8", newline="")
    (tmp_path / "stray.pddl").write_text("(define (problem p)")
    for folder, warnings in ((tmp_path, ["exclusion_unread"]), (test_set["output_dir"], [])):
        result = sample("unruly", {"size": 3}, count=2, seed=5, exclude_dirs=[str(folder)])
        assert codes(result) == warnings
        sizes = [
            {text.count("(on") for text in texts(each).values()} for each in (result, test_set)
        ]
        assert sizes[0] == {3, 4, 5, 6} - sizes[1]


def test_a_long_list_is_cut_in_the_reply_and_whole_on_disk(sample):
    result = sample("unruly", {}, count=120)
    assert (len(result["items"]), len(texts(result))) == (100, 120)
    assert "first 100 of 120" in result["findings"][0]["message"]
    assert len(json.dumps(result, separators=(",", ":"))) < 20_000
    assert (
        len(json.loads(Path(result["output_dir"], "summary.json").read_text())["generated"]) == 120
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"output_dir": "../out"}, "path_escapes_root"),
        ({"count": 10**6}, "too_many_tasks"),
        ({"exclude_dirs": ["nowhere"]}, "folder_not_found"),
    ],
)
def test_a_bad_call_is_refused(sample, arguments, code):
    assert codes(sample("unruly", {}, **arguments)) == [code]
