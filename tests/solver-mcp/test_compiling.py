"""The kernels' cache: cold, damaged, or impossible to fill."""

import json
import random
import shutil
import subprocess

import pytest

from solver_mcp.engines.kernel_cache import KERNELS, cache_folder
from support.processes import all_end, descendants, eventually
from support.stdio import StdioServer, environment, script


@pytest.fixture
def cache(tmp_path):
    """A copy of the filled one."""
    for folder in map(cache_folder, KERNELS):
        shutil.copytree(folder, tmp_path / "cache" / folder.name, ignore=lambda *_: ["wanted"])
    return tmp_path / "cache"


@pytest.fixture
def tour(make_spec):
    rng = random.Random(0)
    stops = {f"s{n}": {"x": rng.randrange(999), "y": rng.randrange(999)} for n in range(150)}
    travel = "abs(a.attrs.x - b.attrs.x) + abs(a.attrs.y - b.attrs.y)"
    clock = {"archetype": "SEQUENCE", "sequence": {"travel": travel, "closed": True}}
    return make_spec(stops, {"van": {"x": 0, "y": 0}}, {"type": "travel"}, **clock)


def test_a_damaged_kernel_is_rebuilt_and_that_outlives_a_short_command(cache, tour, tmp_path):
    [code] = cache.glob("tours-*/*/*.nbc")
    code.write_bytes(damaged := code.read_bytes()[:999])
    [ready] = cache.glob("tours-*/ready")
    before = ready.stat().st_mtime_ns
    (tmp_path / "tour.json").write_text(json.dumps(tour))
    (ready.parent / "wanted").touch()  # as the job does, if it starts within so short a limit
    command = [script("solver-mcp"), "solve", "tour.json", "--time-limit", "2"]
    env = environment(SOLVER_MCP_CACHE_DIR=cache)
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "Unpickling" not in ran.stdout + ran.stderr
    assert eventually(lambda: ready.stat().st_mtime_ns != before, patience=120)
    assert len(code.read_bytes()) > len(damaged)


def test_a_failed_compile_is_reported_as_such(cache, tour, tmp_path):
    [ready] = cache.glob("tours-*/ready")
    ready.unlink()
    (ready.parent / "lock").unlink(missing_ok=True)
    (ready.parent / "lock").mkdir()
    with StdioServer("solver-mcp", tmp_path, SOLVER_MCP_CACHE_DIR=cache) as server:
        eventually((ready.parent / "failed").exists)
        server.call("modeling_guide")  # so that loading the engines is not part of the limit
        result = server.call("solve", spec=tour, timeLimitSeconds=2)
    [note] = [each for each in result["findings"] if each["code"] == "engine_skipped"]
    assert "could not be compiled (IsADirectoryError" in note["message"]
    assert result["outcome"] == "solved"


def test_what_a_job_waits_for_displaces_the_rest_which_ends_with_the_server(tmp_path):
    def compiling():
        lines = {each: each.cmdline() for each in descendants(server.process.pid)}
        return {line[-1]: each for each, line in lines.items() if "precompile" in str(line)}

    cache, settings = tmp_path / "cache", {"MCP_CORES": 2}
    with StdioServer("solver-mcp", tmp_path, SOLVER_MCP_CACHE_DIR=cache, **settings) as server:
        first = eventually(lambda: len(found := compiling()) == 2 and found)
        (wanted := cache / cache_folder("shops").name / "wanted").touch()
        assert all_end(first.values())
        last = eventually(lambda: compiling().get("shops"))
        wanted.unlink()
    assert all_end([last])
    assert not (wanted.parent / "ready").exists()
