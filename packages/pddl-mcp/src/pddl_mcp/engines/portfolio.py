"""Which searches race for a task, and for what share of the time."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from mcp_shared.contract import Failure, Finding, Outcome
from mcp_shared.pddl import Kind, Task
from mcp_shared.planning import pytyr_adapter
from mcp_shared.planning.evidence import EXACT
from mcp_shared.planning.exact_search import exact_search, unreachable_goal
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.planning.pytyr_adapter import Algorithm
from mcp_shared.processes import single_report
from pddl_mcp.config import OwnPlanner, Quality
from pddl_mcp.engines import fast_downward, patterns
from pddl_mcp.engines.compiled import needs_compiling, on_compilation
from pddl_mcp.engines.fast_downward.configurations import BLIND, LAMA, PORTFOLIO, Configuration
from pddl_mcp.engines.installation import bundled_fast_downward, is_installed
from pddl_mcp.engines.kairos import LARGEST, Kairos, uncompiled
from pddl_mcp.engines.patterns.planner import PatternPlanner
from pddl_mcp.engines.race import Search, Shares

_BINARY = bundled_fast_downward()
_HAS_KAIROS = is_installed("kairos")
_HAS_PYTYR = is_installed("pytyr")

REACHABILITY = "reachability analysis"

_MOST_STATES_ENUMERATED, _REACHABILITY_EFFORT = 20_000, 500_000
_MOST_PARAMETERS_TO_GROUND = 10
_ADMISSIBLE = re.compile(r"astar\((blind|lmcut|ipdb|cpdbs|cegar)\(\)\)")


def searches_for(task: Task, quality: Quality, own: OwnPlanner, cores: int) -> list[Search]:
    if needs_compiling(task):
        compiled = on_compilation(task, lambda plain: searches_for(plain, quality, own, cores))
        return [*(uncompiled(task) if _HAS_KAIROS else []), *compiled]
    if _HAS_KAIROS and (task.timed or task.constraints):
        # It may never run out of schedules to try, so ours looks for a missed deadline at once.
        reachability = partial(unreachable_goal, task, _REACHABILITY_EFFORT)
        return [*_temporal(task, cores), Search(REACHABILITY, "", reachability, Shares(1))]
    if task.kind is Kind.TEMPORAL:
        if not _HAS_KAIROS:
            raise _no_engine("Temporal tasks need Kairos", "Run the server on Linux.")
        return _temporal(task, cores)
    if task.kind is Kind.NUMERIC:
        return _numeric(task, quality, cores)
    return _operators_choice(task, own) if own.command or own.search else _classical(task, quality)


def _temporal(task: Task, cores: int) -> list[Search]:
    """Whether one search finds a plan can turn on the mere order of the objects."""
    kairos = Kairos(EngineTask.of(task, LARGEST))
    return [
        kairos.search("auto", Shares(10, 2), threads=max(1, cores - 1)),
        kairos.search("ff", Shares(7, 1)),
        kairos.search("novelty", Shares(3)),
    ]


def _numeric(task: Task, quality: Quality, cores: int) -> list[Search]:
    searches = [
        _patterns(task, "patterns", PatternPlanner.all_at_once, Shares(1, 1)),
        _patterns(task, "patterns, goal by goal", PatternPlanner.goal_by_goal, Shares(1.5, 0.5)),
    ]
    if not _HAS_KAIROS:
        return [*searches, *fallback(task, quality)]
    given, threads = EngineTask.of(task, LARGEST), max(1, cores - 1)
    auto = Kairos(given).search("auto", Shares(3, 2), threads=threads)
    return [auto, *searches, *enumeration(task, Shares(0, 2), optimise=True)]


def _classical(task: Task, quality: Quality) -> list[Search]:
    searches, given = [], EngineTask.of(task, LARGEST)
    arity = max((len(action.parameters) for action in task.actions.values()), default=0)
    is_easy_to_ground = arity <= _MOST_PARAMETERS_TO_GROUND
    if _HAS_KAIROS:
        # It grounds many times faster than Fast Downward, so it has the first turns.
        # But its heuristics see little through derived predicates.
        trust = 0.3 if task.strata else 1
        improving = 2 if quality is Quality.BALANCED else 0.2
        goals = Shares(6 * trust, improving / 2)
        kairos = Kairos(given)
        searches += [
            kairos.search("goals", goals, always_ground=is_easy_to_ground),
            kairos.search("lama", Shares(4 * trust, improving)),
            kairos.search("novelty", Shares(0.5), always_ground=True),
        ]
    if _BINARY:
        translating = Shares(5 if quality is Quality.OPTIMAL else 2, 10)
        searches.append(fast_downward.bundled(task, _BINARY, PORTFOLIO, translating))
    if _HAS_PYTYR:
        lifted = partial(single_report, pytyr_adapter.search, given, Algorithm.GREEDY_GOAL_COUNT)
        shares = Shares(0.2 if is_easy_to_ground else 3)
        searches.append(Search(pytyr_adapter.ENGINE, "lifted goal count", lifted, shares))
    if not searches:
        raise _no_fast_downward()
    if is_easy_to_ground and not task.strata:
        searches.append(_patterns(task, "patterns", PatternPlanner.briefly, Shares(1.5)))
    return searches


def _patterns(task: Task, name: str, method: patterns.Method, shares: Shares) -> Search:
    return Search(patterns.ENGINE, name, partial(patterns.search, task, method), shares)


def enumeration(task: Task, shares: Shares, *, optimise: bool = False) -> list[Search]:
    if needs_compiling(task):
        return on_compilation(task, lambda plain: enumeration(plain, shares, optimise=optimise))
    run = partial(exact_search, task, _MOST_STATES_ENUMERATED, optimise=optimise)
    return [] if task.kind is Kind.TEMPORAL else [Search(EXACT, "every state", run, shares)]


def fallback(task: Task, quality: Quality) -> list[Search]:
    """Our own methods, for where Kairos is missing, or has ended with neither plan nor proof."""
    reachability = partial(unreachable_goal, task, _REACHABILITY_EFFORT)
    exact = enumeration(task, Shares(1, 1), optimise=quality is not Quality.FAST)
    return [Search(REACHABILITY, "", reachability, Shares(2)), *exact]


def _operators_choice(task: Task, own: OwnPlanner) -> list[Search]:
    configs = [LAMA, replace(BLIND, shares=Shares(4, 4))]
    if own.search:
        admissible = bool(_ADMISSIBLE.fullmatch(own.search.replace(" ", "")))
        configs = [
            Configuration(
                own.search, own.search, Shares(1, 1), complete=admissible, admissible=admissible
            )
        ]
    is_binary = len(own.command) == 1 and Path(own.command[0]).stem == "downward"
    if own.command and not is_binary:
        return [fast_downward.through_driver(task, own.command, each) for each in configs]
    binary = Path(own.command[0]) if own.command else _BINARY
    if binary is None:
        raise _no_fast_downward()
    return [fast_downward.bundled(task, binary, configs, Shares(1, 1))]


def _no_fast_downward() -> Failure:
    return _no_engine("This task needs Fast Downward", "Build it, and set FAST_DOWNWARD_PATH.")


def _no_engine(need: str, hint: str) -> Failure:
    message = f"{need}, which has no build for this platform."
    return Failure(Outcome.ERROR, [Finding.error("engine_missing", message, hint)])
