"""Fast Downward: its translator in a fork, then its search binary, with no driver in between."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mcp_shared.pddl import Task
from pddl_mcp.engines.costs import IntegerCosts, integer_costs
from pddl_mcp.engines.entrant import (
    Entrant,
    Found,
    GaveUp,
    Handover,
    NoneCheaper,
    NoPlan,
    Report,
    Shares,
)
from pddl_mcp.engines.files import new_folder, write_task
from pddl_mcp.engines.searches import Search
from pddl_mcp.engines.translation import translate

ENGINE = "fast-downward"

_PROVED_UNSOLVABLE = (10, 11)
_ENDED_WITHOUT_PLAN = 12
_STOPPED_AT_A_LIMIT = (12, 13, 20, 21, 22, 23, 24)
_TAKEN = "taken"
_F_LAYER = re.compile(r"\] f = (\d+),")


def bundled(task: Task, binary: Path, searches: Sequence[Search], shares: Shares) -> Entrant:
    return Entrant(ENGINE, "translator", partial(_translate, task, binary, searches), shares)


def through_driver(task: Task, command: list[str], search: Search) -> Entrant:
    run = partial(_run_driver, task, command, search)
    return Entrant(ENGINE, search.method, run, search.shares, starts_programs=True)


def _translate(task: Task, binary: Path, searches: Sequence[Search]) -> Iterator[Report]:
    task, costs = integer_costs(task)
    sas = new_folder() / "output.sas"
    features = translate(task, sas)
    yield Handover(
        tuple(
            Entrant(
                ENGINE,
                search.method,
                partial(_search, [str(binary)], sas, search, costs),
                search.shares,
                starts_programs=True,
            )
            for search in searches
            if features <= search.supports
        )
    )


def _run_driver(task: Task, command: list[str], search: Search) -> Iterator[Report]:
    task, costs = integer_costs(task)
    return _search([*command, *map(str, write_task(task))], None, search, costs)


def _search(
    command: list[str], sas: Path | None, search: Search, costs: IntegerCosts
) -> Iterator[Report]:
    folder = new_folder()
    admissible = search.admissible and costs.are_exact
    exhausted = False
    with (
        (sas or Path(os.devnull)).open("rb") as task,
        subprocess.Popen(
            [*command, "--search", search.configuration],
            cwd=folder,
            stdin=task,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as planner,
    ):
        last_words = ""
        for line in planner.stdout or ():
            print(f"[{search.method}] {line}", end="")
            exhausted |= "Completely explored state space" in line or "is a dead end" in line
            last_words = line.strip() if _is_complaint(line) else last_words
            if admissible and (layer := _F_LAYER.search(line)):
                yield NoneCheaper(costs.as_metric(int(layer[1])))
            if "Best solution cost so far" in line:  # an iterated search has written a plan
                yield from _take_plans(folder, proved_best=False)
    code = planner.returncode
    if plans := list(_take_plans(folder, admissible and code == 0)):
        yield from plans
    elif code or not (folder / _TAKEN).exists():
        yield _verdict_without_plan(search, code, exhausted, last_words)


def _verdict_without_plan(
    search: Search, code: int, exhausted: bool, last_words: str
) -> NoPlan | GaveUp:
    if code in _PROVED_UNSOLVABLE:
        return NoPlan()
    if code == _ENDED_WITHOUT_PLAN and exhausted:
        return NoPlan() if search.complete else GaveUp("its search is incomplete")
    if code in _STOPPED_AT_A_LIMIT:
        return GaveUp("it stopped at a limit of its own")
    return GaveUp(f"it ended with code {code} and no plan. {last_words}".strip(), is_fault=True)


def _is_complaint(line: str) -> bool:
    return bool(re.search(r"error|not support|undefined|unknown", line, re.IGNORECASE))


def _take_plans(folder: Path, proved_best: bool) -> Iterator[Found]:
    for file in sorted(folder.glob("sas_plan*")):
        yield Found(file.read_text(errors="replace"), proved_best)
        file.replace(folder / _TAKEN)
