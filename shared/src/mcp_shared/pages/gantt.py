"""Bars along a time axis, in named rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.axes import Scale, upright_rules
from mcp_shared.pages.markup import box, fitted, line, number, tag, text, width_of

WIDTH = 960
_TOP, _AXIS, _TALL = 8, 26, 500
_WIDEST_NAME = 190
_CLOCK_STEPS = (1, 5, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080)


class Span(NamedTuple):
    start: float
    end: float
    label: str
    tip: str
    look: str


class Gantt:
    """Spans of one row that overlap get a lane each."""

    def __init__(
        self,
        rows: Mapping[str, Sequence[Span]],
        clock: Callable[[float], str] | None = None,
        links: Mapping[str, Sequence[tuple[float, float]]] | None = None,
    ) -> None:
        """With a `clock` to spell them, times are minutes. `links` are lines between the bars."""
        self._links = links or {}
        self._rows = {name: _in_lanes(spans) for name, spans in rows.items()}
        self._spell = clock or number
        lanes = sum(map(_lanes, self._rows.values()))
        self._pitch = 28 if lanes <= 24 else 18
        # A chart so tall that it scrolls has its times at the top too.
        self._top = _AXIS if lanes * self._pitch > _TALL else _TOP
        self.height = self._top + lanes * self._pitch + _AXIS
        times = [time for spans in rows.values() for span in spans for time in span[:2]]
        times += [time for links in self._links.values() for link in links for time in link]
        left = 22 + min(_WIDEST_NAME, max(map(width_of, rows)))
        self.x = Scale.over(times, left, WIDTH - 40, 7 if clock else 10)
        if clock:
            step = next((each for each in _CLOCK_STEPS if each >= self.x.step), self.x.step)
            self.x = replace(self.x, step=step)

    def shapes(self) -> Iterator[Markup]:
        x, pitch, top = self.x, self._pitch, self._top
        yield from upright_rules(x, top, self.height - _AXIS, self._spell)
        if top > _TOP:
            yield from (text(x(tick), top - 13, self._spell(tick), "faint") for tick in x.ticks)
        for name, placed in self._rows.items():
            yield text(x.start - 12, top + pitch / 2, fitted(name, _WIDEST_NAME), "end")
            if links := self._links.get(name):
                course = "".join(f"M{x(a):.1f} {top + pitch / 2}H{x(b):.1f}" for a, b in links)
                yield tag("path", d=course, class_="line")
            for lane, span in placed:
                left, y = x(span.start), top + lane * pitch
                width = max(3, x(span.end) - left)
                look = f"tint {span.look}"
                yield box(left, y + 3, width, pitch - 6, look, rx=3, data_tip=span.tip)
                if label := fitted(span.label, width - 4, 11):
                    yield text(left + width / 2, y + pitch / 2, label, "small")
            top += pitch * _lanes(placed)
            yield line([(x.start, top), (x.end, top)], "rule")


def _lanes(placed: Sequence[tuple[int, Span]]) -> int:
    return 1 + max((lane for lane, _ in placed), default=0)


def _in_lanes(spans: Sequence[Span]) -> list[tuple[int, Span]]:
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    placed = []
    for span in sorted(spans):
        while busy and busy[0][0] <= span.start:
            heappush(free, heappop(busy)[1])
        lane = heappop(free) if free else len(busy)
        heappush(busy, (span.end, lane))
        placed.append((lane, span))
    return placed
