"""What must work on every platform. Elsewhere than on Windows, it runs as if there were no fork."""

import json
import subprocess
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath

import pytest

from support.processes import eventually
from support.servers import MAIN_JOBS, MainJob
from support.stdio import StdioServer, environment

SAMPLE = {"domain_name": "gripper", "output_dir": "tasks", "batch_name": "train"}
SAMPLING = MainJob(
    "pytyr-mcp",
    "tyr.planning.sample_generator",
    lambda _: SAMPLE | {"configs": [{"num_balls": 2}]},
    lambda *_: SAMPLE | {"configs": [{"num_balls": 200}], "count": 10_000},
    {"PYTYR_MCP_ROLE": "all", "PYTYR_MCP_TIMEOUT": 20},
)
JOBS = [SAMPLING if x.server == "pytyr-mcp" and not find_spec("pytyr") else x for x in MAIN_JOBS]
NO_FORK = {"MCP_START_METHOD": "spawn"} if sys.platform == "linux" else {}


def command(name):
    [entry] = entry_points(group="console_scripts", name=name)
    return [sys.executable, "-c", f"from {entry.module} import {entry.attr}; {entry.attr}()"]


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.server)
def test_early_cancels_and_a_deadline_leave_the_server_to_do_its_main_job(job, tmp_path):
    settings = job.settings | NO_FORK | {"MCP_MAX_JOBS": 1}
    with StdioServer(command(job.server), tmp_path, **settings) as server:
        for _ in range(2):
            call = server.start(job.tool, **job.hard(tmp_path, 60))
            server.reply(server.request("ping"))
            server.cancel(call)
        assert server.call(job.tool, **job.hard(tmp_path, 1))["outcome"] == "unknown"
        patience = {"timeLimitSeconds": 100} if job.server == "solver-mcp" else {}
        result = server.call(job.tool, **job.tiny(tmp_path), **patience)
        assert result["outcome"] in ("optimal", "solved", "ok"), result["findings"]
        page = max(tmp_path.rglob("report.html"), key=lambda path: path.stat().st_mtime)
        for path in (page, PureWindowsPath(page.drive or "C:", page)):
            reply = server.reply(server.request("resources/read", uri=f"artifact://{path}"))
            assert "<html" in reply["result"]["contents"][0]["text"]


@pytest.mark.cold
def test_a_short_command_exits_and_a_search_is_compiled(tmp_path):
    spec = JOBS[-1].hard(tmp_path, 2)["spec"]
    Path(tmp_path, "spec.json").write_text(json.dumps(spec))
    settings = {"SOLVER_MCP_CACHE_DIR": tmp_path / "cache", "MCP_CORES": 1}
    words = [*command("solver-mcp"), "solve", "spec.json", "--time-limit", "2"]
    ran = subprocess.run(
        words, cwd=tmp_path, env=environment(**settings), capture_output=True, timeout=120
    )
    assert ran.returncode == 4, ran.stderr
    with StdioServer(command("solver-mcp"), tmp_path, **settings):
        assert eventually(lambda: list(tmp_path.glob("cache/annealing-*/ready")), patience=300)
