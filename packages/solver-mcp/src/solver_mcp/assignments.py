"""Assignments that a caller gives: to explain, to try, or to start from."""

from collections.abc import Iterator, Mapping, Sequence

from mcp_shared.contract import Finding, Severity, did_you_mean
from solver_mcp.primitives.base import Placement
from solver_mcp.spec import Problem

Given = Mapping[str, str | None]

_IDS_NAMED = 10


def name_some(names: Sequence[str]) -> str:
    rest = len(names) - _IDS_NAMED
    return ", ".join(names[:_IDS_NAMED]) + (f" and {rest} more" if rest > 0 else "")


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


def placements_of(problem: Problem, given: Given) -> list[Placement]:
    """Pins win, and unknown ids are left out."""
    values = {value["id"]: value for value in problem.data.values}
    chosen = (
        (entity, problem.data.pins.get(entity["id"]) or values.get(given.get(entity["id"])))
        for entity in problem.data.entities
    )
    return [(entity, value) for entity, value in chosen if value]


def read_start(problem: Problem, given: Given) -> tuple[dict[int, int], list[Finding]]:
    """The index of the value for each entity whose start is known, and warnings of stale ids."""
    number, data = problem.entity_index, problem.data
    start = {number[x]: len(data.values) for x in given if given[x] is None and x in number}
    start = start if data.allow_unassigned else {}
    for entity, value in placements_of(problem, given):
        start[number[entity["id"]]] = data.value_index[value["id"]]
    stale = check_ids(problem, given, "initial", entities=Severity.WARNING, values=Severity.WARNING)
    return start, list(stale)
