"""Each server's main job, on a tiny input and on one that keeps its engines busy."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from support.pddl import example, inline, lamps_with_odd_parity
from support.stdio import EXAMPLES


@dataclass(frozen=True)
class MainJob:
    server: str
    tool: str
    tiny: Callable
    hard: Callable
    settings: dict = field(default_factory=dict)


def _prove(folder, texts, **more):
    files = {f"{part}_file": folder / f"{part}.pddl" for part in ("domain", "problem")}
    for path, text in zip(files.values(), texts, strict=True):
        path.write_text(text)
    return {**{key: str(path) for key, path in files.items()}, "output_dir": "proof", **more}


def _market_split(seconds):
    """Halve six sums of 50 numbers at once, which takes any exact solver hours."""
    draw = random.Random(0)
    rows = [[draw.randrange(100) for _ in range(6)] for _ in range(50)]
    rules = [
        {"id": f"half{k}", "type": "group_sum", "groupBy": "value.id"}
        | {"sumExpr": f"entity.attrs.sizes[{k}]", "max": (sum(row[k] for row in rows) + 1) // 2}
        for k in range(6)
    ]
    entities = [{"id": f"e{i}", "attrs": {"sizes": row}} for i, row in enumerate(rows)]
    spec = {"entities": entities, "values": [{"id": "left"}, {"id": "right"}], "constraints": rules}
    return {"spec": spec, "timeLimitSeconds": seconds}


MAIN_JOBS = [
    MainJob(
        "pddl-mcp",
        "generate_plan",
        lambda _: {"task": inline(example("ferry"))},
        lambda _, seconds: {"task": inline(lamps_with_odd_parity(), time_limit=seconds)},
    ),
    MainJob(
        "pytyr-mcp",
        "tyr.planning.prove_solvability",
        lambda folder: _prove(folder, example("ferry"), max_time_seconds=60),
        lambda folder, seconds: _prove(
            folder, lamps_with_odd_parity(), max_time_seconds=seconds, max_num_states=10**9
        ),
        {"PYTYR_MCP_ROLE": "all"},
    ),
    MainJob(
        "solver-mcp",
        "solve",
        lambda _: {
            "spec": json.loads((EXAMPLES / "solver-mcp/tasks-to-machines.json").read_text())
        },
        lambda _, seconds: _market_split(seconds),
    ),
]
