"""Fast Downward: its translator in a fork, then its search binary, with no driver in between."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from mcp_shared.pddl import Task
from mcp_shared.planning.claims import Claim, Found, GaveUp, LowerBound, NoPlan
from pddl_mcp.engines.fast_downward.configurations import LM_CUT, Configuration
from pddl_mcp.engines.fast_downward.translation import (
    IntegerCosts,
    features_of,
    integer_costs,
    new_folder,
    prune,
    translate,
    write_sas,
    write_task,
)
from pddl_mcp.engines.race import Handover, Search, Shares

ENGINE = "fast-downward"

_PROVED_UNSOLVABLE = (10, 11)
_ENDED_WITHOUT_PLAN = 12
_STOPPED_AT_A_LIMIT = (12, 13, 20, 21, 22, 23, 24)
_WORTH_A_RESTART = 0.1
_TAKEN = "taken"
_F_LAYER = re.compile(r"\] f = (\d+),")


def bundled(task: Task, binary: Path, configs: Sequence[Configuration], shares: Shares) -> Search:
    return Search(ENGINE, "translator", partial(_translate, task, binary, configs), shares)


def through_driver(task: Task, command: list[str], config: Configuration) -> Search:
    return _racing(config, partial(_run_driver, task, command, config))


def _translate(task: Task, binary: Path, configs: Sequence[Configuration]) -> Iterator[Handover]:
    task, costs = integer_costs(task)
    sas = translate(task)
    features = features_of(sas)
    usable = [each for each in configs if features <= each.supports]

    def handover(chosen: Sequence[Configuration]) -> Handover:
        run = partial(_search, [str(binary)], write_sas(sas), costs=costs)
        return Handover(tuple(_racing(each, partial(run, each)) for each in chosen))

    if not features and LM_CUT in usable:
        yield handover([LM_CUT])  # it often ends before the pruning does
    if not features and prune(sas) < _WORTH_A_RESTART:
        usable = [each for each in usable if each != LM_CUT]
    yield handover(usable)


def _racing(config: Configuration, run: Callable[[], Iterator[Claim]]) -> Search:
    return Search(ENGINE, config.method, run, config.shares, starts_programs=True)


def _run_driver(task: Task, command: list[str], config: Configuration) -> Iterator[Claim]:
    task, costs = integer_costs(task)
    return _search([*command, *map(str, write_task(task))], None, config, costs)


def _search(
    command: list[str], sas: Path | None, config: Configuration, costs: IntegerCosts
) -> Iterator[Claim]:
    folder = new_folder()
    admissible = config.admissible and costs.are_exact
    exhausted = False
    with (
        (sas or Path(os.devnull)).open("rb") as task,
        subprocess.Popen(
            [*command, "--search", config.option],
            cwd=folder,
            stdin=task,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as planner,
    ):
        last_words = ""
        for line in planner.stdout or ():
            print(f"[{config.method}] {line}", end="")
            exhausted |= "Completely explored state space" in line or "is a dead end" in line
            last_words = line.strip() if _is_complaint(line) else last_words
            if admissible and (layer := _F_LAYER.search(line)):
                yield LowerBound(costs.as_metric(int(layer[1])))
            if "Best solution cost so far" in line:  # an iterated search has written a plan
                yield from _take_plans(folder, claims_best=False)
    code = planner.returncode
    if plans := list(_take_plans(folder, admissible and code == 0)):
        yield from plans
    elif code or not (folder / _TAKEN).exists():
        yield _verdict_without_plan(config, code, exhausted, last_words)


def _verdict_without_plan(
    config: Configuration, code: int, exhausted: bool, last_words: str
) -> NoPlan | GaveUp:
    if code in _PROVED_UNSOLVABLE:
        return NoPlan()
    if code == _ENDED_WITHOUT_PLAN and exhausted:
        return NoPlan() if config.complete else GaveUp("its search is incomplete")
    if code in _STOPPED_AT_A_LIMIT:
        return GaveUp("it stopped at a limit of its own")
    return GaveUp(f"it ended with code {code} and no plan. {last_words}".strip(), is_fault=True)


def _is_complaint(line: str) -> bool:
    return bool(re.search(r"error|not support|undefined|unknown", line, re.IGNORECASE))


def _take_plans(folder: Path, claims_best: bool) -> Iterator[Found]:
    for file in sorted(folder.glob("sas_plan*")):
        yield Found(file.read_text(errors="replace"), claims_best)
        file.replace(folder / _TAKEN)
