"""How long a request in words takes beside the same task as PDDL, and how reading time grows."""

from pathlib import Path
from statistics import median
from typing import Any

from client import Server

RUNS = 15
SMALL = {
    "river": "A man must get a fox, a hen and some corn over a river. The boat holds him and one "
    "item. The fox eats the hen, and the hen eats the corn.",
    "delivery": "Robot r1 is in the hall. Bring parcel p1 from the lab to the shop.",
    "blocks": "Block Z is on block X. X and Y are on the table. Put X on Y and Y on Z.",
    "jugs": "Measure 6 litres with a 4 litre jug and a 9 litre jug.",
}
# Each is repeated to the length wanted. Small talk names two subjects, so two readers try it.
PIECES = {
    "sentences": "Block {n} is on the table. ",
    "one sentence": "block {n} is on the table, ",
    "long lists": ", ".join(f"b{{n}}-{k}" for k in range(60)) + " are blocks. ",
    "small talk": "the blocks in the city and ",
}
LENGTHS = (2_500, 5_000, 10_000, 20_000)


def milliseconds(server: Server, tool: str, **arguments: Any) -> float:
    times = []
    for _ in range(RUNS):
        assert server.call(tool, **arguments)["verified"]
        times.append(server.seconds * 1000)
    return median(times)


def reading_milliseconds(server: Server, piece: str, length: int) -> float:
    text = "".join(piece.format(n=n) for n in range(length))[:length]
    steps = server.call("plan_from_text", text=text, options={"quality": "fast"})["workflow_steps"]
    return float(steps[0]["duration_sec"]) * 1000


def main() -> None:
    with Server("pddl-mcp", LLM_API_URL="") as server:
        print(f"Warm calls, median of {RUNS}, ms\n{'':14}{'words':>8}{'PDDL':>8}")
        for name, text in SMALL.items():
            files = server.call("plan_from_text", text=text)["artifacts"]
            task = {key: Path(files[f"{key}_path"]).read_text() for key in ("domain", "problem")}
            words = milliseconds(server, "plan_from_text", text=text)
            print(f"{name:14}{words:8.0f}{milliseconds(server, 'generate_plan', task=task):8.0f}")
        print(f"\nReading, ms, by characters\n{'':14}" + "".join(f"{n:8}" for n in LENGTHS))
        for name, piece in PIECES.items():
            times = (reading_milliseconds(server, piece, length) for length in LENGTHS)
            print(f"{name:14}" + "".join(f"{time:8.0f}" for time in times), flush=True)


if __name__ == "__main__":
    main()
