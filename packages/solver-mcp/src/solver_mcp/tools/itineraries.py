"""A caller's trips, breaks and times: as the rest of a choice, and as a past to keep."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from solver_mcp.expr.values import EvaluationError, Number, simplest, text_of
from solver_mcp.inputs import Solution
from solver_mcp.inputs.itineraries import GivenBreak, Itinerary
from solver_mcp.primitives.clock import Pauses, Record
from solver_mcp.primitives.clock.hours import as_time
from solver_mcp.primitives.schedule import SKIPPED, UNPLACED, Route, Schedule
from solver_mcp.results import name_some
from solver_mcp.spec import Problem
from solver_mcp.spec.freezing import frozen

_PLACES_AFTER_A_STOP = 4
"""There, at the depot before and after reloading, and at the next stop."""


def pause_codes(
    problem: Problem, given: Itinerary, known: Mapping[int, int], path: str
) -> dict[int, int]:
    """What follows the entities' codes in a choice, for the lists that these make."""
    clock, count = problem.clock, len(problem.data.entities)
    for key, field, is_allowed in (
        ("trips", "reload", clock and clock.reloads),
        ("breaks", "breaks", clock and clock.breaks),
    ):
        most = max(map(len, (getattr(given, key) or {}).values()), default=0)
        if not is_allowed and most > (key == "trips") and path != "initial":
            message = f"There are {key}, but the spec has no sequence.{field}."
            raise InvalidInput(Finding.error("invalid_argument", message, "Add that.", path=key))
    if not clock or not clock.has_choices or not (given.trips or given.breaks):
        return {}
    plan = _plan(problem, given, known, path)
    return dict(enumerate(problem.choice_of(plan)[count:], count))


def frozen_until(
    problem: Problem, initial: Solution, known: Mapping[int, int], time: str
) -> Problem:
    if not problem.clock:
        message = "freezeUntil needs times, and this spec is an ASSIGNMENT."
        hint = "Pin the entities that must keep their values."
        raise InvalidInput(Finding.error("needs_sequence", message, hint, path="freezeUntil"))
    try:
        now = as_time(
            time, 'Give a number, "11:00" or "2027-03-01T11:00", as the spec counts time.'
        )
    except EvaluationError as fault:
        finding = Finding.error(
            "invalid_argument", f"In freezeUntil, {fault}.", fault.hint, path="freezeUntil"
        )
        raise InvalidInput(finding) from None
    if initial.sequences is None:
        message = "freezeUntil needs the plan that has been followed so far, with its sequences."
        hint = "Give the earlier result, or its path, as initial."
        raise InvalidInput(Finding.error("missing_argument", message, hint, path="initial"))
    given, data = initial.itinerary, problem.data
    listed = {name for names in initial.sequences.values() for name in names}
    known = {
        x: code
        for x, code in known.items()
        if x < len(data.entities) and data.entities[x]["id"] in listed
    }
    spans = {name: x for name, x in (given.schedule or {}).items() if x.end is not None}
    for value in initial.sequences.keys() - data.value_index.keys():
        stops = (x for x in initial.sequences[value] if x in problem.entity_index)
        if begun := [x for x in stops if x not in spans or spans[x].start < now]:
            message = f'"{value}" is no longer a value, but it may have begun {name_some(begun)}.'
            hint = f"Keep it, and bar it from further work: forbid \"value.id == '{value}'\"."
            raise InvalidInput(Finding.error("unknown_value", message, hint, path="initial"))
    plan = _plan(problem, given, known, "initial")
    times = {x["id"]: (float(x.start), float(x.end)) for route in plan.routes for x in route.stops}
    if any((x.start, x.end) != times.get(name, (x.start, x.end)) for name, x in spans.items()):
        record = Record(
            {name: (_exact(x.start), _exact(x.end or 0)) for name, x in spans.items()},
            {value: _exact(x.start) for value, x in (given.shifts or {}).items()},
        )
        plan = _plan(problem, given, known, "initial", record)
    problem, starts = frozen(problem, plan, now), [route.owner.start for route in plan.routes]
    if not min(starts) < now <= max(route.owner.end for route in plan.routes):
        span = f"{text_of(min(starts))} to {text_of(max(x.owner.end for x in plan.routes))}"
        message = f"freezeUntil is {text_of(now)}, and the plan runs from {span}."
        hint = "A time without a date counts from midnight, and one with a date from 1970."
        problem.warnings.append(
            Finding.warning("outside_the_plan", message, hint, path="freezeUntil")
        )
    return problem


def _plan(
    problem: Problem,
    given: Itinerary,
    known: Mapping[int, int],
    path: str,
    record: Record | None = None,
) -> Schedule:
    none = len(problem.data.values)
    lists = problem.lists_of([known.get(x, none) for x in range(len(problem.data.entities))])
    reloads = {trip[0] for trips in (given.trips or {}).values() for trip in trips if trip}
    plan = problem.arrange(lists, Pauses(reloads), record)
    if not given.breaks:
        return plan
    options = [list(_places(x, given.breaks.get(x.owner["id"]), path)) for x in plan.routes]
    chosen = {value: [own[0] for own, _ in row] for value, row in enumerate(options)}
    least: dict[tuple[int, int], float] = {}
    # Where the entry leaves a choice of place, the one that gives its start is taken.
    for turn in range(
        min(_PLACES_AFTER_A_STOP, max((len(x) for y in options for x, _ in y), default=0))
    ):
        places = {
            value: [own[min(turn, len(own) - 1)] for own, _ in row]
            for value, row in enumerate(options)
        }
        for value, route in enumerate(
            problem.arrange(lists, Pauses(reloads, places), record).routes
        ):
            for number, (pause, (_, start)) in enumerate(
                zip(route.breaks, options[value], strict=True)
            ):
                miss = 0 if start is None else abs(float(pause.start) - start)
                if miss < least.get((value, number), inf):
                    least[value, number], chosen[value][number] = miss, places[value][number]
    return problem.arrange(lists, Pauses(reloads, chosen), record)


def _places(
    route: Route, entries: Sequence[GivenBreak] | None, path: str
) -> Iterator[tuple[list[int], float | None]]:
    """For each break that is due: the places that its entry allows, and the entry's start."""
    left = sorted(entries or (), key=lambda each: each.start or 0)
    for number, pause in enumerate(route.breaks):
        later = [each.windows[0] for each in route.breaks[number + 1 :]]
        start = left[0].start if left else None
        is_for_a_later = (
            start is not None and start > pause.windows[0][1] and 0 < len(left) <= len(later)
        )
        if not left or is_for_a_later:
            yield [UNPLACED if entries is None else SKIPPED], None
            continue
        entry, names = left.pop(0), [stop["id"] for stop in route.stops]
        places = [
            place
            for place, (done, here) in enumerate(route.whereabouts())
            if (done and done["id"]) == entry.after and entry.at in (None, here["id"])
        ]
        if not places and path != "initial":
            where = f"after {entry.after or 'leaving'}" + f", at {entry.at}" * bool(entry.at)
            message = f'The list of "{route.owner["id"]}" has no place for a break {where}.'
            hint = (
                did_you_mean(entry.after or "", names)
                or '"after" is the last entity done, or null.'
            )
            raise InvalidInput(Finding.error("invalid_argument", message, hint, path="breaks"))
        yield places or [UNPLACED], entry.start


def _exact(time: float) -> Number:
    return simplest(Fraction(repr(time)))
