"""Brief replies, samples that are cut short, and whose runs a role may read."""

import json
from pathlib import Path

import pytest

from pytyr_mcp.config import Config

FERRY = {"num_cars": 3, "num_locations": 4}


def size(result):
    return len(json.dumps(result))


def test_a_brief_list_of_generators_is_their_names(server):
    full, brief = (server.call("tyr.planning.list_generators", detail=x) for x in ("full", "brief"))
    assert brief["items"] == [each["name"] for each in full["items"]]
    assert (size(brief) < size(full) / 5, brief["unusable"]) == (True, ["unloadable"])


def test_a_brief_sample_names_its_folder_and_repeats_nothing(sample):
    full, brief = (sample("ferry", FERRY, count=24, detail=x) for x in ("full", "brief"))
    assert size(brief) < size(full) / 5
    assert (next(iter(brief)), brief["dropped"], full["dropped"]) == ("outcome", {}, {})
    assert (
        len(list(Path(brief["problem_dir"]).glob("*.pddl"))) == brief["counts"]["generated"] == 24
    )


def test_a_brief_proof_keeps_its_verdict_and_its_faults(server, detour):
    prove = "tyr.planning.prove_solvability"
    brief = server.call(prove, **detour, detail="brief", include_plans=True, max_time_seconds=60)
    assert (brief["outcome"], brief["plan"], "primary" in brief) == (
        "solved",
        "(drive ash dale)",
        False,
    )
    assert server.call(prove, detail="brief")["findings"][0]["path"] == "domain_file"


def test_a_sample_that_is_cut_short_resumes_to_the_files_of_a_whole_one(sample):
    def files(result):
        return {each.name: each.read_text() for each in Path(result["problem_dir"]).glob("*.pddl")}

    configs = {"size": 1}, {"size": 30, "deed": "dawdle"}
    call = {"count": 8, "unique": True}
    whole = sample("unruly", *configs, **call)
    result = sample("unruly", *configs, **call, max_total_seconds=1e-9)
    assert (result["outcome"], result["remaining"]) == ("unknown", 16)
    refused = sample("unruly", *configs, **call, seed=1, resume=result["output_dir"])
    assert refused["findings"][0]["code"] == "resume_differs"
    seconds = 0.1
    while result["outcome"] == "unknown":
        [hint] = (x["hint"] for x in result["findings"] if x["code"] == "sample_unfinished")
        assert f'resume set to "{result["output_dir"]}"' in hint
        limits = {"resume": result["output_dir"], "max_total_seconds": (seconds := seconds * 1.5)}
        result = sample("unruly", *configs, **call, **limits)
    assert (files(result), result["dropped"]) == (files(whole), whole["dropped"])
    assert [x["code"] for x in result["findings"]] == [x["code"] for x in whole["findings"]]


@pytest.mark.parametrize(
    ("role", "name", "runs", "allowed"),
    [
        ("planning/solvability", "labels.csv", ["planning/solvability", "planning/sample"], True),
        ("planning/solvability", "labels.csv", ["planning/solvability", "all"], True),
        ("planning/solvability", "b-001.pddl", ["planning/solvability", "all"], False),
        ("planning/solvability", "summary.json", ["planning/sample"], False),
        ("planning/sample", "b-001.plan", ["planning/sample", "planning/solvability"], False),
        ("planning/sample", "states.parquet", ["all"], False),
    ],
)
def test_a_role_reads_its_own_run_inside_anothers_but_gains_nothing(role, name, runs, allowed):
    assert Config(role=role).may_read(Path(name), runs) == allowed


def test_a_run_whose_name_starts_with_a_dot_is_a_resource_but_its_hidden_files_are_not(
    server, detour
):
    folder = server.call("tyr.planning.prove_solvability", **detour | {"output_dir": ".dot"})[
        "output_dir"
    ]
    replies = [
        server.reply(server.request("resources/read", uri=f"artifact://{folder}/{name}"))
        for name in ("task.json", ".pytyr-mcp-output")
    ]
    assert ["result" in each for each in replies] == [True, False]
