"""Starts that suit the step and the open times."""

from typing import Any

from solver_mcp.engines.jit import helper, subroutine
from solver_mcp.engines.projects.records import FORWARD
from solver_mcp.engines.records import Array


@subroutine
def aligned(
    stretches: Array, option: Any, side: int, step: int, start: int, least_end: int
) -> tuple[int, int]:
    """The first start from then on whose end is no earlier than that; and its end."""
    work, first, last = option.duration, option.first_stretch, option.last_stretch
    while True:
        start = -(-start // step) * step if side == FORWARD else start
        end = start + work
        if first < last:
            needed = 1 if option.pauses else work
            stretch = stretches[side, _holding(stretches, side, first, last, start + needed, False)]
            if stretch.opens > start:
                start = stretch.opens
                continue
            if option.pauses:
                end = _moment(stretches, side, first, last, stretch.before + end - stretch.opens)
        wanted = max(end, least_end)
        wanted = wanted if side == FORWARD else -(-wanted // step) * step
        if wanted == end:
            return start, end
        if option.pauses:
            stretch = stretches[side, _holding(stretches, side, first, last, wanted, False)]
            worked = stretch.before + max(0, wanted - 1 - stretch.opens)
            start = _moment(stretches, side, first, last, worked + 2 - work) - 1
        else:
            start = wanted - work


@helper
def _moment(stretches: Array, side: int, first: int, last: int, worked: int) -> int:
    """By when that much has been worked."""
    stretch = stretches[side, _holding(stretches, side, first, last, worked, True)]
    return int(stretch.opens + worked - stretch.before)


@helper
def _holding(stretches: Array, side: int, first: int, last: int, time: int, worked: bool) -> int:
    """The first stretch that closes no sooner; on the clock, or in time worked."""
    while first < last - 1:
        middle = (first + last - 1) // 2
        stretch = stretches[side, middle]
        if stretch.closes + (stretch.before - stretch.opens) * worked < time:
            first = middle + 1
        else:
            last = middle + 1
    return first
