"""Bars along a time axis, in named rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.axes import Scale, upright_rules
from mcp_shared.pages.markup import box, fitted, line, number, tag, text, told_apart, width_of

WIDTH = 960
_AXIS, _CAPTION = 26, 13
_WIDEST_NAME, _WIDEST_CAPTION = 130, 240
_MOST_CAPTIONED, _CAPTION_LINES = 300, 3
_CLOCK_STEPS = (1, 5, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10080)
_FIRST_MONDAY = 4 * 1440


class Span(NamedTuple):
    start: float
    end: float
    label: str
    tip: str
    look: str
    number: int | None = None
    """Its place in a list. It stands in a bar that is too short for the label."""
    step: int | None = None
    """The step of a plan that a click on it leads to."""


class _Bar(NamedTuple):
    span: Span
    left: float
    width: float
    inside: str
    caption: tuple[float, int, str] | None
    """Where it begins, its line below the bar, and its words."""


class Gantt:
    """Spans of one row that overlap get a lane each. A label too long for its bar goes below."""

    def __init__(
        self,
        rows: Mapping[str, Sequence[Span]],
        clock: Callable[[float], str] | None = None,
        links: Mapping[str, Sequence[tuple[float, float]]] | None = None,
        alarms: Collection[str] = (),
        names_below: Collection[str] = (),
    ) -> None:
        """With a `clock` to spell them, times are minutes. `links` are lines between the bars."""
        self._links, self._alarms, self._spell = links or {}, alarms, clock or number
        self._names = told_apart([*rows, *names_below], _WIDEST_NAME)
        spans = [span for each in rows.values() for span in each]
        times = [time for span in spans for time in (span.start, span.end)]
        times += [time for links in self._links.values() for link in links for time in link]
        left = 34 + max(map(width_of, self._names.values()))
        self.x = Scale.over(times, left, WIDTH - 40, 7 if clock else 10)
        if clock:
            step = next((each for each in _CLOCK_STEPS if each >= self.x.step), 0)
            step = step or _CLOCK_STEPS[-1] * round(self.x.step / _CLOCK_STEPS[-1])
            self.x = replace(self.x, step=step, origin=_FIRST_MONDAY * (step >= _CLOCK_STEPS[-1]))
        labels = (span.label for span in spans if len(spans) <= _MOST_CAPTIONED)
        self._captions = told_apart(labels, _WIDEST_CAPTION, 11)
        self._rows = {name: list(map(self._bars, _in_lanes(each))) for name, each in rows.items()}
        lanes = [lane for each in self._rows.values() for lane in each]
        self._pitch = 28 if len(lanes) <= 24 else 18
        self.middles: dict[Span, float] = {}
        """The height at which each span is drawn."""
        self._tops, top = {}, _AXIS
        for name, own in self._rows.items():
            self._tops[name] = top
            for lane in own:
                self.middles |= {bar.span: top + self._pitch / 2 for bar in lane}
                top += self._height_of(lane)
        self.height = top + _AXIS

    def shapes(self) -> Iterator[Markup]:
        x, names = self.x, []
        yield from upright_rules(x, _AXIS, self.height - _AXIS, self._spell)
        for name, lanes in self._rows.items():
            top = self._tops[name]
            names.append(self.name(name, middle := top + self._pitch / 2))
            if links := self._links.get(name):
                course = "".join(f"M{x(a):.1f} {middle}H{x(b):.1f}" for a, b in links)
                yield tag("path", d=course, class_="line", data_find=name)
            for lane in lanes:
                for bar in lane:
                    yield from self._drawn(bar, top)
                top += self._height_of(lane)
            yield line([(x.start, top), (x.end, top)], "rule")
        ticks = (text(x(tick), _AXIS / 2, self._spell(tick), "faint") for tick in x.ticks)
        yield tag("g", box(0, -1, WIDTH, _AXIS - 2, "paper"), *ticks, class_="stays-top")
        yield self.margin(names, _AXIS - 2, self.height - 2 * _AXIS + 4)

    def name(self, row: str, y: float) -> Markup:
        is_marked = row in self._alarms
        label, look = "! " * is_marked + self._names[row], "end" + " alarm" * is_marked
        return tag("text", label, x=self.x.start - 18, y=y, class_=look)

    def margin(self, names: Sequence[Markup], top: float, height: float) -> Markup:
        """It stays in view while the chart scrolls."""
        return tag(
            "g", box(-1, top, self.x.start - 11, height, "paper"), *names, class_="stays-left"
        )

    def _bars(self, lane: Sequence[Span]) -> list[_Bar]:
        bars, free_from = [], [0.0] * _CAPTION_LINES
        for span in lane:
            left, inside, caption = self.x(span.start), span.label, None
            width = max(3, self.x(span.end) - left)
            if width_of(inside, 11) > width - 2:
                words = self._captions.get(span.label, "")
                start = min(left, WIDTH - width_of(words, 11))
                level = next((n for n, free in enumerate(free_from) if free <= start), None)
                if words and level is not None:
                    caption, free_from[level] = (
                        (start, level, words),
                        start + width_of(words, 11) + 6,
                    )
                inside = fitted(str(span.number or ""), width, 11)
                if not (inside or caption) and width > 80:
                    inside = fitted(span.label, width - 4, 11)
            bars.append(_Bar(span, left, width, inside, caption))
        return bars

    def _height_of(self, lane: Sequence[_Bar]) -> int:
        lines = max((bar.caption[1] + 1 for bar in lane if bar.caption), default=0)
        return self._pitch + lines * _CAPTION + 2 * bool(lines)

    def _drawn(self, bar: _Bar, top: float) -> Iterator[Markup]:
        span, pitch = bar.span, self._pitch
        size = {"x": bar.left, "y": top + 3, "width": bar.width, "height": pitch - 6, "rx": 3}
        yield tag(
            "rect", **size, class_=f"tint {span.look}", data_tip=span.tip, data_step=span.step
        )
        if bar.inside:
            yield text(bar.left + bar.width / 2, top + pitch / 2, bar.inside, "small its-label")
        if bar.caption:
            start, level, words = bar.caption
            y = top + pitch + level * _CAPTION + 5
            stem = line([(bar.left, top + pitch - 4), (bar.left, y + 4)], "thin")
            yield tag("g", stem, text(start + 3, y, words, "small start halo"), class_="its-label")


def _in_lanes(spans: Sequence[Span]) -> list[list[Span]]:
    busy: list[tuple[float, int]] = []
    free: list[int] = []
    lanes: list[list[Span]] = [[]]
    for span in sorted(spans, key=lambda each: (each.start, each.end)):
        while busy and busy[0][0] <= span.start:
            heappush(free, heappop(busy)[1])
        lane = heappop(free) if free else len(busy)
        heappush(busy, (span.end, lane))
        if lane == len(lanes):
            lanes.append([])
        lanes[lane].append(span)
    return lanes
