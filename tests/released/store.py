"""Makes a folder of what this version stores. Run it when a format changes; keep the old folders.

PYTHONPATH=tests uv run python -m released.store tests/released/format-N
"""

import shutil
import sys
from pathlib import Path

from support.stdio import EXAMPLES, StdioServer

PYTYR_SETTINGS = {
    "PYTYR_MCP_ROLE": "all",
    "PYTYR_MCP_OUTPUT_ROOT": "pytyr-mcp",
    "PYTYR_MCP_BENCHMARK_ROOT": EXAMPLES / "pytyr-mcp",
}
SAMPLE = {"domain_name": "rooms", "batch_name": "train", "configs": [{"num_rooms": 5}], "count": 3}


def store(root):
    root.mkdir()
    shutil.copytree(EXAMPLES / "pddl-mcp/ferry", ferry := root / "given")
    task = {f"{part}_path": str(ferry / f"{part}.pddl") for part in ("domain", "problem")}
    with StdioServer("pddl-mcp", root, OUTPUT_DIR="pddl-mcp") as server:
        server.call("generate_plan", task=task | {"task_id": "ferry"})
    shutil.rmtree(ferry)

    with StdioServer("pytyr-mcp", root, **PYTYR_SETTINGS) as server:
        sampled = server.call("tyr.planning.sample_generator", **SAMPLE, output_dir="sample")
        assert sampled["outcome"] == "ok", sampled
        tasks = {"domain_file": "pytyr-mcp/sample/domain.pddl", "problem_dir": "sample/train"}
        labelled = server.call(
            "tyr.planning.prove_batch", **tasks, output_dir="labels", optimal=True
        )
        assert labelled["verified"], labelled

    with StdioServer("solver-mcp", root, SOLVER_MCP_OUTPUT_DIR="solver-mcp") as server:
        for name in ("tasks-to-machines", "job-shop"):
            result = server.call("solve", specPath=str(EXAMPLES / f"solver-mcp/{name}.json"))
            folder = Path(result["artifacts"]["result"]).parent
            folder.rename(folder.with_name(name))

    for file in filter(Path.is_file, list(root.rglob("*"))):
        if file.name == "report.html":  # it needs no server to open, and is large
            file.unlink()
        else:
            moved = file.read_bytes().replace(bytes(root), b"/elsewhere")
            file.write_bytes(moved.replace(bytes(EXAMPLES), b"/elsewhere/examples"))


if __name__ == "__main__":
    store(Path(sys.argv[1]).resolve())
