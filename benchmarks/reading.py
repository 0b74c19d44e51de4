"""Reading a large problem and replaying a long plan, at two sizes, beside Kairos's validator."""

import time
from collections.abc import Callable
from functools import partial

import kairos

from client import ROOT, Server

DOMAIN = (ROOT / "examples/pddl-mcp/ferry/domain.pddl").read_text()


def chain(islands: int) -> str:
    names = [f"island-{number}" for number in range(islands)]
    legs = [f"{names[n]} {names[(n + 1) % islands]}" for n in range(islands)]
    routes = "\n".join(f"(route {leg}) (= (toll {leg}) 2)" for leg in legs)
    return f"""(define (problem chain) (:domain ferry) (:objects {" ".join(names)} - island)
      (:init (docked island-0) {routes})
      (:goal (docked island-0)) (:metric minimize (total-cost)))"""


def voyage(steps: int, islands: int) -> str:
    return "\n".join(
        f"(sail island-{n % islands} island-{(n + 1) % islands})" for n in range(steps)
    )


def with_kairos(problem: str, plan: str) -> bool:
    task = kairos.parse_problem(problem, kairos.parse_domain(DOMAIN))
    return bool(kairos.validate(task, kairos.parse_plan(plan)).valid)


def with_ours(server: Server, problem: str, plan: str) -> bool:
    tool, more = ("validate_plan", {"plan": plan}) if plan else ("validate_pddl", {})
    return bool(server.call(tool, domain=DOMAIN, problem=problem, **more)["valid"])


def best_seconds(check: Callable[[], bool]) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        if not check():
            raise SystemExit("Valid input was refused.")
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    cases = [(chain(islands), "") for islands in (12_000, 120_000)]
    cases += [(chain(100), voyage(steps, 100)) for steps in (10_000, 100_000)]
    print("| Input | pddl-mcp, over stdio | Kairos, in process |\n|---|---|---|")
    with Server("pddl-mcp") as server:
        for problem, plan in cases:
            size = f"{len(plan.splitlines()):,} steps" if plan else f"{len(problem) / 1e6:.1f} MB"
            ours = best_seconds(partial(with_ours, server, problem, plan))
            theirs = best_seconds(partial(with_kairos, problem, plan))
            print(f"| {size} | {ours:.2f} s | {theirs:.2f} s |")


if __name__ == "__main__":
    main()
