"""Which searches race for a task, and for what share of the time."""

import re
from dataclasses import replace
from pathlib import Path

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.pddl import Kind, Task
from pddl_mcp.engines import fast_downward, kairos, lifted
from pddl_mcp.engines.entrant import Entrant, Shares
from pddl_mcp.engines.fast_downward import Search
from pddl_mcp.installation import bundled_fast_downward, is_installed
from pddl_mcp.messages import OwnPlanner, Quality

_BINARY = bundled_fast_downward()
_HAS_KAIROS = is_installed("kairos")
_HAS_PYTYR = is_installed("pytyr")

_FF = "eval_modify_costs(ff(),cost_type=one)"
_LANDMARKS = (
    "eval_modify_costs(landmark_sum(lm_reasonable_orders_hps(lm_rhw()),pref=false),cost_type=one)"
)
_LAMA = Search(
    "lama-first",
    f"let(lm,{_LANDMARKS},let(ff,{_FF},lazy_greedy([ff,lm],preferred=[ff,lm],cost_type=one)))",
    Shares(4),
)
_BLIND = Search("A* blind", "astar(blind())", Shares(0.5, 2), admissible=True)
_LMCUT = Search(
    "A* LM-cut", "astar(lmcut())", Shares(0, 4), admissible=True, needs_plain_operators=True
)
_ADMISSIBLE = re.compile(r"astar\((blind|lmcut|ipdb|cpdbs|cegar)\(\)\)")


def entrants(task: Task, quality: Quality, own: OwnPlanner, cores: int) -> list[Entrant]:
    if task.kind is not Kind.CLASSICAL:
        if not _HAS_KAIROS:
            raise _no_engine(
                f"{task.kind.capitalize()} tasks need Kairos", "Run the server on Linux."
            )
        return [kairos.entrant(task, "auto", Shares(1, 1), threads=cores)]
    if own.command or own.search:
        return _operators_choice(task, own)
    field = []
    if _HAS_KAIROS:
        field.append(kairos.entrant(task, "auto", Shares(4, 1)))
    if _BINARY:
        field.append(fast_downward.bundled(task, _BINARY, [_LAMA, _BLIND, _LMCUT], Shares(4, 4)))
    if _HAS_PYTYR:
        field.append(lifted.entrant(task, Shares(0.5)))
    if not field:
        raise _no_fast_downward()
    return field


def _operators_choice(task: Task, own: OwnPlanner) -> list[Entrant]:
    searches = [_LAMA, replace(_BLIND, shares=Shares(4, 4))]
    if own.search:
        admissible = bool(_ADMISSIBLE.fullmatch(own.search.replace(" ", "")))
        searches = [Search(own.search, own.search, Shares(1, 1), admissible, admissible)]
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
