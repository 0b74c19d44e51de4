"""Assignments that a caller gives: to explain, to try, or to start from."""

from collections import Counter
from collections.abc import Iterator, Mapping

from mcp_shared.contract import Finding, InvalidInput, Severity, did_you_mean
from solver_mcp.expr.values import EvaluationError, Number
from solver_mcp.inputs import Solution
from solver_mcp.results import name_some
from solver_mcp.spec import Problem
from solver_mcp.tools.itineraries import pause_codes

Given = Mapping[str, str | None]


def check_ids(
    problem: Problem, given: Given, path: str, *, entities: Severity, values: Severity
) -> Iterator[Finding]:
    """`entities` and `values` say how grave an unknown id of each kind is."""
    known, options = problem.entity_index, problem.data.value_index
    chosen = {name: value for name, value in given.items() if value is not None and name in known}
    if wrong := [name for name, value in chosen.items() if value not in options]:
        message = f"No such value: {name_some([f'{chosen[name]} (for {name})' for name in wrong])}."
        hint = did_you_mean(chosen[wrong[0]], options) or "Use the ids of the spec's values."
        place = f"{path}.{wrong[0]}"
        yield Finding(severity=values, code="unknown_value", message=message, hint=hint, path=place)
    if strangers := [name for name in given if name not in known]:
        message = f"No such entity: {name_some(strangers)}."
        hint = did_you_mean(strangers[0], known)
        yield Finding(
            severity=entities, code="unknown_entity", message=message, hint=hint, path=path
        )
    pins = problem.data.pins
    if moved := [name for name in given if name in pins and given[name] != pins[name]["id"]]:
        message = f"Pinned, so kept on the pinned value: {name_some(moved)}."
        yield Finding.warning("pin_wins", message, "Unpin them to move them.", path=path)


def assignments_of(problem: Problem, solution: Solution, path: str) -> Given:
    """Where entities may stay unassigned, those in no sequence are."""
    if problem.activities and len(problem.data.values) == 1:
        return dict.fromkeys(solution.starts, problem.data.values[0]["id"]) | solution.assignments
    if solution.sequences is None:
        return solution.assignments
    listed = [(name, value) for value, names in solution.sequences.items() for name in names]
    if twice := [name for name, count in Counter(name for name, _ in listed).items() if count > 1]:
        message = f"Listed more than once: {name_some(twice)}."
        hint = "Each entity stands once in one list. Leave out the depot: it is the list's value."
        raise InvalidInput(Finding.error("duplicate_entity", message, hint, path=path))
    free = (x for x in problem.entity_index if x not in problem.data.pins)
    return dict.fromkeys(free if problem.data.allow_unassigned else ()) | dict(listed)


def known_choices(problem: Problem, solution: Solution, path: str) -> dict[int, int]:
    """The part of a choice, as `Problem.place` takes it, that is given or pinned.

    Pins win, and unknown ids are left out. An entity without a place stands last in its list.
    """
    data, given = problem.data, assignments_of(problem, solution, path)
    lists = (solution.sequences or {}).values()
    places = {name: place for names in lists for place, name in enumerate(names)}
    choices = {}
    for name, entity in problem.entity_index.items():
        value = data.pins[name]["id"] if name in data.pins else given.get(name)
        if value in data.value_index:
            last = len(places)
            place = places.get(name, last) if given.get(name) == value else last
            choices[entity] = data.value_index[value] + bool(problem.clock) * place * (
                len(data.values) + 1
            )
        elif name in given and value is None and data.allow_unassigned:
            choices[entity] = len(data.values)
    if activities := problem.activities:
        count, starts = len(data.entities), starts_of(problem, solution.starts, path)
        choices |= {
            count + x: activities.first_step for x, y in choices.items() if y == len(data.values)
        }
        for name, start in starts.items():
            steps = max(activities.first_step, activities.in_steps(start))
            choices[count + problem.entity_index[name]] = steps
    return choices | pause_codes(problem, solution.itinerary, choices, path)


def starts_of(problem: Problem, given: Mapping[str, object], path: str) -> dict[str, Number]:
    """Of the entities that a SCHEDULE has."""
    starts = {}
    for name, text in given.items():
        try:
            if problem.activities and name in problem.entity_index:
                starts[name] = problem.activities.read_time(str(text))
        except EvaluationError as fault:
            message, place = f'The start of "{name}": {fault}.', f"{path}.{name}"
            finding = Finding.error("invalid_argument", message, fault.hint, path=place)
            raise InvalidInput(finding) from None
    return starts


def read_start(problem: Problem, initial: Solution) -> tuple[dict[int, int], list[Finding]]:
    """With warnings of stale ids."""
    given, warning = assignments_of(problem, initial, "initial"), Severity.WARNING
    stale = check_ids(problem, given, "initial", entities=warning, values=warning)
    return known_choices(problem, initial, "initial"), list(stale)
