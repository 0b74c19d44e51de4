"""The example nurse roster: how soon it is staffed, and how grounding grows with its length."""

import argparse
import json
import time
import tracemalloc
from datetime import datetime, timedelta
from typing import Any

from client import ROOT, Server
from solver_mcp.engines.precompile import compile_kernels
from solver_mcp.grounding import ground
from solver_mcp.inputs.attachments import attach_files
from solver_mcp.model import Costs, Pairs, Term
from solver_mcp.spec import read_spec

ROSTER = ROOT / "examples/solver-mcp/nurse-roster/roster.json"


def repeated(months: int) -> str:
    """The same four weeks again and again."""
    text = ROSTER.read_text()
    data = read_spec(text, None, attach_files(text, ROSTER.parent)).data

    def later(attrs: dict[str, Any], month: int) -> dict[str, Any]:
        moved = {
            key: (datetime.fromisoformat(attrs[key]) + timedelta(28 * month)).isoformat()
            for key in ("start", "end")
        }
        return attrs | moved | {"day": attrs["day"] + 28 * month, "week": attrs["week"] + 4 * month}

    shifts = [
        {"id": f"m{month}-{shift['id']}", "attrs": later(shift["attrs"], month)}
        for month in range(months)
        for shift in data.entities
    ]
    return json.dumps(json.loads(text) | {"entities": shifts, "values": data.values})


def possible_matches(term: Term) -> int:
    if isinstance(term, Costs):
        return int((term.table != 0).sum())
    return len(term.first if isinstance(term, Pairs) else term.groups.entity)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, nargs="*", default=[1, 2, 5])
    options = parser.parse_args()
    print("| Shifts | Possible matches | Reading and grounding | Peak memory |\n|---|---|---|---|")
    for months in (1, 2, 10):
        text, started = repeated(months), time.perf_counter()
        model = ground(read_spec(text)).model
        seconds = time.perf_counter() - started
        tracemalloc.start()
        ground(read_spec(text))
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        matches = sum(possible_matches(penalty.term) for penalty in model.penalties)
        print(f"| {model.entities:,} | {matches:,} | {seconds:.2f} s | {peak:.0f} MB |")
    compile_kernels()
    print("\n| Limit | Outcome | Open shifts | Soft | Bound | Time |\n|---|---|---|---|---|---|")
    with Server("solver-mcp") as server:
        server.call("modeling_guide")
        for limit in options.seconds:
            result = server.call("solve", specPath=str(ROSTER), timeLimitSeconds=limit)
            score = result["score"]
            print(
                f"| {limit:g} s | {result['outcome']} | {-score['medium']} | {score['soft']} "
                f"| {result['bound']} | {server.seconds:.1f} s |"
            )


if __name__ == "__main__":
    main()
