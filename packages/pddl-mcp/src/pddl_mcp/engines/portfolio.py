"""Which searches race for a task, and for what share of the time."""

import re
from dataclasses import replace
from pathlib import Path

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.pddl import Kind, Task
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import enumeration, fast_downward, kairos, lifted
from pddl_mcp.engines.entrant import Entrant, Shares
from pddl_mcp.engines.installation import bundled_fast_downward, is_installed
from pddl_mcp.engines.searches import BLIND, LAMA, PORTFOLIO, Search

_BINARY = bundled_fast_downward()
_HAS_KAIROS = is_installed("kairos")
_HAS_PYTYR = is_installed("pytyr")

_MOST_PARAMETERS_TO_GROUND = 10
_ADMISSIBLE = re.compile(r"astar\((blind|lmcut|ipdb|cpdbs|cegar)\(\)\)")


def entrants(task: Task, quality: Quality, own: OwnPlanner, cores: int) -> list[Entrant]:
    if task.kind is not Kind.CLASSICAL:
        if not _HAS_KAIROS:
            raise _no_engine(
                f"{task.kind.capitalize()} tasks need Kairos", "Run the server on Linux."
            )
        exact = [enumeration.optimiser(task, Shares(0, 1))] if task.kind is Kind.NUMERIC else []
        return [kairos.entrant(kairos.Brief.of(task), "auto", Shares(1, 1), threads=cores), *exact]
    if own.command or own.search:
        return _operators_choice(task, own)
    field = []
    arity = max((len(action.parameters) for action in task.actions.values()), default=0)
    is_easy_to_ground = arity <= _MOST_PARAMETERS_TO_GROUND
    if _HAS_KAIROS:
        # It grounds many times faster than Fast Downward, so it has the first turns.
        # But its heuristics see little through derived predicates.
        trust = 0.3 if task.strata else 1
        improving = 2 if quality is Quality.BALANCED else 0.2
        goals = Shares(6 * trust, improving / 2)
        brief = kairos.Brief.of(task)
        field += [
            kairos.entrant(brief, "goals", goals, always_ground=is_easy_to_ground),
            kairos.entrant(brief, "lama", Shares(4 * trust, improving)),
            kairos.entrant(brief, "novelty", Shares(0.5), always_ground=True),
        ]
    if _BINARY:
        field.append(fast_downward.bundled(task, _BINARY, PORTFOLIO, Shares(2, 10)))
    if _HAS_PYTYR:
        field.append(lifted.entrant(task, Shares(0.2 if is_easy_to_ground else 3)))
    if not field:
        raise _no_fast_downward()
    return field


def _operators_choice(task: Task, own: OwnPlanner) -> list[Entrant]:
    searches = [LAMA, replace(BLIND, shares=Shares(4, 4))]
    if own.search:
        admissible = bool(_ADMISSIBLE.fullmatch(own.search.replace(" ", "")))
        searches = [
            Search(own.search, own.search, Shares(1, 1), complete=admissible, admissible=admissible)
        ]
    is_binary = len(own.command) == 1 and Path(own.command[0]).stem == "downward"
    if own.command and not is_binary:
        return [fast_downward.through_driver(task, own.command, search) for search in searches]
    binary = Path(own.command[0]) if own.command else _BINARY
    if binary is None:
        raise _no_fast_downward()
    return [fast_downward.bundled(task, binary, searches, Shares(1, 1))]


def _no_fast_downward() -> Failure:
    return _no_engine("This task needs Fast Downward", "Build it, and set FAST_DOWNWARD_PATH.")


def _no_engine(need: str, hint: str) -> Failure:
    message = f"{need}, which has no build for this platform."
    return Failure(Outcome.ERROR, [Finding.error("engine_missing", message, hint)])
