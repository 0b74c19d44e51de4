import json
import subprocess

import pytest

from support.pddl import example, lamps_with_odd_parity
from support.stdio import environment, script


@pytest.fixture
def run(tmp_path):
    def command(texts, verb, *more):
        for name, text in zip(("d.pddl", "p.pddl"), texts, strict=True):
            (tmp_path / name).write_text(text)
        words = [script("pddl-mcp"), verb, "d.pddl", "p.pddl", *more]
        return subprocess.run(
            words, cwd=tmp_path, env=environment(), capture_output=True, text=True
        )

    return command


def test_what_plan_prints_is_a_plan_file_that_validate_accepts(run, tmp_path):
    planned = run(example("ferry"), "plan")
    (tmp_path / "plan.txt").write_text(planned.stdout)
    checked = run(example("ferry"), "validate", "plan.txt")
    assert (planned.returncode, checked.returncode, checked.stdout) == (0, 0, "valid, cost 13\n")
    assert run(example("ferry", ("post far", "post near")), "validate", "plan.txt").returncode == 3


def test_check_points_an_editor_at_the_fault(run):
    checked = run(example("ferry", ("post far", "pots far")), "check")
    assert checked.returncode == 2
    assert checked.stderr.startswith("error: p.pddl:13:23: ")


def test_exit_codes_tell_no_from_do_not_know(run):
    refused = run(example("ferry", ("home) (empty)", "home)")), "plan", "--json")
    assert (refused.returncode, json.loads(refused.stdout)["outcome"]) == (3, "unsolvable")
    assert run(lamps_with_odd_parity(), "plan", "--time-limit", "0.5").returncode == 4
    assert run(example("ferry"), "plan", "--no-such-flag").returncode == 2
