"""What the page and the files add to a call, beside what checking the same answer takes."""

import json
import math
import random
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from assignment_roster import repeated
from client import Server
from mcp_shared.files.spreadsheets import csv_text
from mcp_shared.pages.allowance import Allowance
from mcp_shared.pages.page import Page
from mcp_shared.pages.rendering import body_of, document
from mcp_shared.pages.tracing import trace_plan
from mcp_shared.pddl import read_plan, read_task, replay
from pddl_mcp.tools.generate_plan.page import Exhibits, plan_page
from pddl_mcp.tools.generate_plan.schema import PlanResult
from solver_mcp.handouts.calendars import calendars
from solver_mcp.handouts.table import assignment_rows
from solver_mcp.handouts.workbook import workbook
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.cataloguing import catalogue
from solver_mcp.pictures.lists import Lists
from solver_mcp.pictures.page import answer_page
from solver_mcp.pictures.sketch import Delivery
from solver_mcp.pictures.sketching import sketch
from solver_mcp.score import score
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.spec import read_spec
from solver_mcp.tools.solve.verdict import verdict


def milliseconds(work: Callable[[], object]) -> str:
    """Of processor time, the median of five."""
    times = []
    for _ in range(5):
        started = time.thread_time()
        work()
        times.append(1000 * (time.thread_time() - started))
    return f"{median(times):,.0f} ms"


def row(name: str, page: str, *works: Callable[[], object] | None) -> None:
    times = " | ".join(milliseconds(work) if work else "" for work in works)
    print(f"| {name} | {times} | {len(page.encode()) / 1000:,.0f} kB |", flush=True)


def html(page: Page) -> str:
    return document(page.title, body_of(page))


def hanoi(planner: Server, disks: int) -> None:
    task = {"template": "hanoi", "facts": {"disks": disks}, "quality": "fast"}
    result = PlanResult.model_validate(planner.call("generate_plan", task=task))
    files = (Path(result.artifacts[f"{part}_path"]) for part in ("domain", "problem"))
    model, _ = read_task(*(file.read_text() for file in files))
    plan = read_plan(result.plan_content)

    def gather() -> str:
        return trace_plan(model, plan, math.inf).model_dump_json()

    def draw(trace: str = gather()) -> str:
        return html(plan_page(result, Exhibits(traces=[trace])))

    name = f"Hanoi, {len(result.plan):,} steps"
    row(name, draw(), lambda: replay(model, plan), gather, draw, None, None, None)


def first_answer(name: str, spec: str) -> None:
    """It breaks many rules, which makes the most work. The files reuse what the page has read."""
    problem = read_spec(spec)
    incumbent = Incumbent(problem, {})
    result = verdict(incumbent, 1)

    def gather() -> list[str]:
        drawn = sketch(problem, incumbent.best, incumbent.history, Allowance(math.inf))
        parts = Delivery(catalogue=catalogue(problem)), Delivery(sketch=drawn)
        return [each.model_dump_json() for each in parts]

    delivered = gather()
    lists = Lists(Answer.read(result, delivered))
    row(
        name,
        html(answer_page(lists)),
        lambda: score(problem, problem.place(incumbent.choice)),
        gather,
        lambda: html(answer_page(Lists(Answer.read(result, delivered)))),
        lambda: csv_text(assignment_rows(lists)),
        lambda: workbook(lists),
        (lambda: list(calendars(lists))) if lists.has_dates else None,
    )


def routing(stops: int) -> str:
    draw = random.Random(0)
    places = [{"x": draw.randrange(1000), "y": draw.randrange(1000)} for _ in range(stops)]
    travel = "round(hypot(a.attrs.x - b.attrs.x, a.attrs.y - b.attrs.y))"
    load = {"id": "load", "type": "running_sum", "sumExpr": "1", "max": 20}
    spec = {
        "archetype": "SEQUENCE",
        "sequence": {
            "travel": travel,
            "duration": "10",
            "closed": True,
            "start": "minutes('08:00')",
        },
        "entities": [{"id": f"stop{n}", "attrs": place} for n, place in enumerate(places)],
        "values": [{"id": f"van{n}", "attrs": places[0]} for n in range(stops // 25)],
        "constraints": [{"id": "km", "type": "travel"}, load],
    }
    return json.dumps(spec)


def main() -> None:
    print("| Answer | Checking it | Gathering | Page | CSV | Workbook | Calendars | Page's size |")
    print("|---" * 8 + "|")
    with Server("pddl-mcp") as planner:
        for disks in (3, 9):
            hanoi(planner, disks)
    first_answer("Roster, 501 shifts", repeated(1))
    first_answer("Roster, 5,010 shifts", repeated(10))
    for stops in (100, 1000, 5000):
        first_answer(f"Routes, {stops:,} stops", routing(stops))


if __name__ == "__main__":
    main()
