"""A calendar written out in whole ticks, over the times that a search can reach."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate

import numpy as np

from solver_mcp.expr.vector import Integers
from solver_mcp.model.project import WorkingHours

FAR = 2**55
"""Beyond every time."""


class OpenTimes:
    """From `first` to `last`. All other times count as open."""

    def __init__(self, calendar: WorkingHours, tick: Fraction, first: int, last: int) -> None:
        closed = [(math.floor(x / tick), math.ceil(y / tick)) for x, y in calendar.closed]
        if hours := calendar.hours:
            period, monday = int(calendar.period / tick), calendar.monday
            edges = zip([y for _, y in hours], [x for x, _ in hours[1:]], strict=False)
            nights = [*edges, (hours[-1][1], hours[0][0] + calendar.period)]
            ticks = [
                (math.floor((monday + x) / tick), math.ceil((monday + y) / tick)) for x, y in nights
            ]
            weeks = range((first - ticks[-1][1]) // period, (last - ticks[0][0]) // period + 1)
            closed += [(x + z * period, y + z * period) for z in weeks for x, y in ticks if x < y]
        self.opens, self.closes = [-FAR], []
        for begins, ends in sorted(closed):
            if begins > self.opens[-1]:
                self.closes.append(begins)
                self.opens.append(ends)
            self.opens[-1] = max(ends, self.opens[-1])
        self.closes.append(FAR)
        lengths = (y - x for x, y in zip(self.opens, self.closes, strict=True))
        self.before = list(accumulate(lengths, initial=-FAR))
        """The open time before each stretch, from a point of its own."""

    def worked(self, time: int) -> int:
        stretch = bisect_right(self.opens, time) - 1
        return self.before[stretch] + min(time, self.closes[stretch]) - self.opens[stretch]

    def ends_of(self, start: int, works: Integers) -> Integers:
        """By when each of these, all above 0, can have been worked."""
        totals = self.worked(start) + works
        last = np.searchsorted(self.before[:-1], totals) - 1
        return np.asarray(np.take(self.opens, last) + totals - np.take(self.before, last))

    def fit(self, start: int, work: int, step: int, *, pauses: bool) -> tuple[int, int]:
        """The first start from then on, and its end."""
        needed = 1 if pauses else work
        stretch = bisect_left(self.closes, start + needed)
        while (start := rounded_up(max(start, self.opens[stretch]), step)) + needed > self.closes[
            stretch
        ]:
            stretch += 1
        if not pauses:
            return start, start + work
        total = self.worked(start) + work
        last = bisect_left(self.before, total) - 1
        return start, self.opens[last] + total - self.before[last]

    def starts(
        self, work: int, first: int, last: int, *, pauses: bool
    ) -> dict[int, list[list[int]]]:
        """By the time from start to end, the ranges of starts, both ends included."""
        found = defaultdict(list)
        for stretch in range(bisect_left(self.closes, first), bisect_right(self.opens, last)):
            start = max(first, self.opens[stretch])
            limit = min(last, self.closes[stretch] - (1 if pauses else work))
            while start <= limit:
                end = self.fit(start, work, 1, pauses=pauses)[1]
                until = min(limit, start + self.closes[bisect_left(self.closes, end)] - end)
                found[end - start].append([start, until])
                start = until + 1
        return found


def rounded_up(time: int, step: int) -> int:
    return -(-time // step) * step
