"""Plain backtracking on the direct evaluator: a second opinion on "this cannot be done"."""

import time
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import compress, product

from solver_mcp.expr import Element
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.clock import Clock, Pauses
from solver_mcp.primitives.schedule import SKIPPED, Schedule
from solver_mcp.score.scoring import score
from solver_mcp.score.timetables import OutOfTime, feasible_timetable
from solver_mcp.spec.problem import Problem


def find_feasible(
    problem: Problem, deadline: float, optional: Container[str] = ()
) -> list[Placement] | None:
    """An assignment that breaks no hard rule, or None. `optional` entities may be left out."""
    rules = [rule for rule in problem.rules if rule.level is Level.HARD]
    found = _assign(problem, [rule for rule in rules if not rule.is_ordered], deadline, optional)
    if found is not None and problem.activities:
        return feasible_timetable(replace(problem, rules=rules), deadline, optional)
    if found is None or not problem.clock:
        return found
    if not any(rule.is_ordered for rule in rules):
        return problem.place(problem.choice_of(found))
    problem = replace(problem, rules=rules)
    for schedule in every_order(problem, deadline, optional, only_feasible=True):
        left_out = [x for x in problem.unassigned(schedule) if x["id"] not in optional]
        if not score(problem, schedule, left_out).broken:
            return schedule
    return None


def every_order(
    problem: Problem, deadline: float, optional: Container[str] = (), *, only_feasible: bool = False
) -> Iterator[Schedule]:
    """With `only_feasible`, it skips those whose beginning already breaks a hard rule."""
    data = problem.data
    hard = [x for x in problem.rules if x.level is Level.HARD] if only_feasible else []
    if only_feasible and (
        problem.hard_precedences or problem.crews
    ):  # later stops may make earlier ones wait
        hard = [*problem.hard_precedences, *(rule for rule in hard if not rule.is_ordered)]
    if problem.clock and problem.clock.reads_ahead:  # later stops change the earlier ones' times
        hard = [rule for rule in hard if not rule.is_ordered or rule in problem.hard_precedences]
    hard = [rule for rule in hard if rule.id not in problem.excused]
    pins = data.pin_index.tolist()
    pasts = problem.clock.pasts if problem.clock else ()
    frozen = {problem.entity_index[name] for past in pasts for name in past.stops}
    spare = [data.allow_unassigned or entity["id"] in optional for entity in data.entities]

    def is_doomed(schedule: Schedule) -> bool:
        free = [each for each in schedule if each[0]["id"] not in data.pins]
        return any(
            rule.is_broken_by_beginning(schedule)
            if rule.is_ordered
            else rule.is_broken_for_good([*data.pinned, *free])
            for rule in hard
        )

    def extensions(lists: dict[int, list[int]]) -> Iterator[dict[int, list[int]]]:
        placed = frozen.union(*lists.values())
        for value in range(max(lists, default=0), len(data.values)):
            for entity, pin in enumerate(pins):
                if entity not in placed and pin in (-1, value):
                    yield lists | {value: [*lists.get(value, ()), entity]}

    untried: list[Iterator[dict[int, list[int]]]] = [iter([{}])]
    while untried:
        if time.monotonic() > deadline:
            raise OutOfTime
        if (lists := next(untried[-1], None)) is None:
            untried.pop()
            continue
        placed = frozen.union(*lists.values())
        is_whole = all(x in placed or (spare[x] and pin < 0) for x, pin in enumerate(pins))
        if is_whole or only_feasible:
            if is_doomed(schedule := problem.arrange(lists)):
                continue
            if is_whole and problem.clock and problem.clock.has_choices:
                for pauses in _every_pause(problem, problem.clock, lists):
                    if time.monotonic() > deadline:
                        raise OutOfTime
                    yield problem.arrange(lists, pauses)
            elif is_whole:
                yield schedule
        untried.append(extensions(lists))


def _every_pause(problem: Problem, clock: Clock, lists: dict[int, list[int]]) -> Iterator[Pauses]:
    """Every way to cut these lists into trips, and to place or skip their breaks."""
    later = [problem.data.entities[x]["id"] for own in lists.values() for x in own if clock.reloads]
    if not clock.pasts:  # a list's first stop begins a trip anyway
        firsts = {problem.data.entities[own[0]]["id"] for own in lists.values()}
        later = [name for name in later if name not in firsts]
    for cuts in product((False, True), repeat=len(later)):
        reloads = set(compress(later, cuts))
        cut = problem.arrange(lists, Pauses(reloads)).routes if clock.breaks else []
        options = [range(SKIPPED, len(route.steps)) for route in cut for _ in route.breaks]
        for places in map(iter, product(*options)):
            yield Pauses(reloads, {v: [next(places) for _ in x.breaks] for v, x in enumerate(cut)})


def _assign(
    problem: Problem, rules: Sequence[Rule], deadline: float, optional: Container[str]
) -> list[Placement] | None:
    data = problem.data
    may_mend = any(rule.may_be_mended for rule in rules)

    def may_extend(placements: list[Placement]) -> bool:
        if time.monotonic() > deadline:
            raise OutOfTime
        return not any(rule.is_broken_for_good([*data.pinned, *placements]) for rule in rules)

    def options_of(entity: Element) -> list[list[Placement]]:
        if entity["id"] in optional and not may_mend:
            return [[]]
        may_wait = data.allow_unassigned and not any(x.cost_if_unassigned(entity) for x in rules)
        placed = filter(may_extend, ([(entity, value)] for value in data.values))
        return [*([[]] if may_wait or entity["id"] in optional else []), *placed]

    options = [options_of(entity) for entity in data.entities if entity["id"] not in data.pins]
    options = sorted((each for each in options if each != [[]]), key=len) or [[[]]]
    chosen: list[list[Placement]] = []
    untried = [iter(options[0])]
    while untried:
        del chosen[len(untried) - 1 :]
        if (option := next(untried[-1], None)) is None:
            untried.pop()
            continue
        chosen.append(option)
        if not may_extend(placed := [placement for each in chosen for placement in each]):
            continue
        if len(chosen) < len(options):
            untried.append(iter(options[len(chosen)]))
        elif not any(rule.is_broken([*data.pinned, *placed]) for rule in rules):
            return [*data.pinned, *placed]
    return None
