import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_shared.contract import Failure, InvalidInput, Outcome
from mcp_shared.files.runs import Run, claim_run, confine
from mcp_shared.settings import output_base


def claim(folder):
    return claim_run(folder, ".marker", ["result.json"], "folder").folder


@pytest.mark.parametrize(
    "name", ["..", "a/../../b", "/elsewhere", "../root-sibling", "link/x", "a\0"]
)
def test_no_name_leaves_the_root(tmp_path, name):
    root = tmp_path / "root"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(InvalidInput) as raised:
        confine(root, name, "folder")
    assert raised.value.findings[0].path == "folder"


def test_a_name_may_be_nested_or_absolute_within_the_root(tmp_path):
    assert confine(tmp_path, "a/../b/c", "x") == confine(tmp_path, tmp_path / "b/c", "x")


def test_only_the_marker_or_an_artifact_takes_a_folder(tmp_path):
    for name, file in ("free", "notes.txt"), ("taken", "result.json"):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).touch()
    assert claim(tmp_path / "free") == tmp_path / "free"
    assert claim(tmp_path / "taken") == tmp_path / "taken" / "run-002"


def test_a_child_that_is_a_link_or_a_file_is_passed_over(tmp_path):
    (tmp_path / "outside").mkdir()
    folder = claim(tmp_path / "run")
    (folder / "run-002").symlink_to(tmp_path / "outside")
    (folder / "run-003").touch()
    assert claim(folder) == folder / "run-004"


def test_concurrent_claims_each_get_a_folder_of_their_own(tmp_path):
    with ThreadPoolExecutor(16) as threads:
        assert len(set(threads.map(claim, [tmp_path / "run"] * 100))) == 100


def test_json_is_versioned_and_no_partial_file_stays(tmp_path):
    path = claim_run(tmp_path, ".marker", [], "x").write_json("raw/result.json", {"name": "é"})
    assert json.loads(path.read_text("utf-8")) == {"schema_version": 1, "name": "é"}
    assert list(path.parent.iterdir()) == [path]


def test_a_name_that_cannot_be_a_folder_is_the_callers_fault_and_a_failed_write_is_not(tmp_path):
    with pytest.raises(InvalidInput, match="too long"):
        claim(tmp_path / ("x" * 300))
    (tmp_path / "blocked").touch()
    with pytest.raises(Failure) as raised:
        claim_run(tmp_path, ".marker", [], "x").write_text("blocked/file", "")
    assert raised.value.outcome is Outcome.ERROR


def test_appended_lines_follow_each_other_unchanged(tmp_path):
    for line in ("é\r\n", "b\n"):
        Run(tmp_path).append_text("lines", line)
    assert (tmp_path / "lines").read_bytes() == "é\r\nb\n".encode()


def test_output_stays_out_of_a_folder_that_only_seems_writable_or_is_the_systems(
    tmp_path, monkeypatch
):
    monkeypatch.chdir("/proc")  # which os.access calls writable for root
    assert output_base("x").name == "x"
    (system := tmp_path / "System32").mkdir()
    monkeypatch.chdir(system)
    assert output_base("x") == system
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    assert output_base("x").name == "x"
