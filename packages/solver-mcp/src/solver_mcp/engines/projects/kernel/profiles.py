"""The load of each bank over time. The work depends on the tasks, not on the horizon."""

from typing import Any

from solver_mcp.engines.jit import helper
from solver_mcp.engines.projects.records import EDGE, FAMILY, FAR, LINK, LOAD, SEQUENCE, State
from solver_mcp.engines.records import Array


@helper
def empty(state: State) -> None:
    segments = state.segments
    for number in range(len(state.banks)):
        state.banks[number].finger, segments[number, LOAD] = number, 0
        for side in range(2):
            segments[number, EDGE + side], segments[number, LINK + side] = 2 * FAR, -1
    state.control[0].used_segments, state.control[0].free_segment = len(state.banks), -1


@helper
def locate(segments: Array, segment: int, side: int, time: int) -> int:
    while segments[segment, EDGE + side] <= time:
        segment = segments[segment, LINK + side]
    while -segments[segment, EDGE + 1 - side] > time:
        segment = segments[segment, LINK + 1 - side]
    return segment


@helper
def first_room(state: State, use: Any, side: int, start: int, end: int, duration: int) -> int:
    """`start` if it fits; else a later time, before which nothing of this duration does."""
    segments, bank = state.segments, state.banks[use.bank]
    segment = first = locate(segments, bank.finger, side, start)
    while bank.kind == SEQUENCE:
        if not segments[segment, LOAD]:
            before = changeover(state, bank, segments[segment, LINK + 1 - side], use, 1 - side)
            after = changeover(state, bank, segments[segment, LINK + side], use, side)
            ready = max(0, before) - segments[segment, EDGE + 1 - side]
            if ready > start:
                start, end = ready, ready + duration
            is_last = segments[segment, LINK + side] < 0
            if is_last or (
                min(before, after) >= 0 and end + after <= segments[segment, EDGE + side]
            ):
                bank.finger = segment
                return start
        segment = segments[segment, LINK + side]
    while True:
        edge, beyond = segments[segment, EDGE + side], segments[segment, LINK + side]
        if (segments[segment, LOAD] + use.probe) & bank.guard:
            start, end, first = edge, edge + duration, beyond
        elif edge >= end:
            bank.finger = first
            return start
        segment = beyond


@helper
def changeover(state: State, bank: Any, segment: int, use: Any, side: int) -> int:
    """With the segment's task on that side of it."""
    if segment < 0:
        return 0
    other = state.segments[segment, LOAD] & FAMILY
    cell = other * bank.families + use.family if side else use.family * bank.families + other
    return int(state.changeovers[bank.table + cell])


@helper
def book(state: State, use: Any, side: int, start: int, end: int, sign: int) -> None:
    segments, bank = state.segments, state.banks[use.bank]
    first = locate(segments, bank.finger, side, start)
    if -segments[first, EDGE + 1 - side] < start:
        _split(state, first, 1 - side, -start)
    last = first
    while segments[last, EDGE + side] < end:
        segments[last, LOAD] += sign * use.load
        last = segments[last, LINK + side]
    if segments[last, EDGE + side] > end:
        _split(state, last, side, end)
    segments[last, LOAD] += sign * use.load
    _absorb(state, last, side)
    _absorb(state, first, 1 - side)
    bank.finger = first


@helper
def _split(state: State, segment: int, side: int, time: int) -> None:
    """What lies past that time becomes a segment of its own."""
    segments, control = state.segments, state.control[0]
    new = control.free_segment
    if new >= 0:
        control.free_segment = segments[new, LINK]
    else:
        new = control.used_segments
        control.used_segments += 1
    beyond = segments[segment, LINK + side]
    segments[new, EDGE + side], segments[new, EDGE + 1 - side] = (
        segments[segment, EDGE + side],
        -time,
    )
    segments[new, LINK + side], segments[new, LINK + 1 - side] = beyond, segment
    segments[new, LOAD] = segments[segment, LOAD]
    segments[segment, EDGE + side], segments[segment, LINK + side] = time, new
    if beyond >= 0:
        segments[beyond, LINK + 1 - side] = new


@helper
def _absorb(state: State, segment: int, side: int) -> None:
    """Its neighbour on that side, if their loads are equal."""
    segments, control = state.segments, state.control[0]
    other = segments[segment, LINK + side]
    if other >= 0 and segments[other, LOAD] == segments[segment, LOAD]:
        beyond = segments[other, LINK + side]
        segments[segment, EDGE + side] = segments[other, EDGE + side]
        segments[segment, LINK + side] = beyond
        if beyond >= 0:
            segments[beyond, LINK + 1 - side] = segment
        segments[other, LINK], control.free_segment = control.free_segment, other
