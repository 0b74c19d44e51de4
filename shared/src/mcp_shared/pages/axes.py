"""Scales with round ticks, and the frame that charts share."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from markupsafe import Markup

from mcp_shared.pages.markup import drawing, line, number, text, width_of


def round_step(span: float, parts: int) -> float:
    """The least of 1, 2, 5, 10 and so on that cuts `span` into at most `parts`."""
    rough = (span or 1) / parts
    power: float = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float
    step: float
    origin: float = 0
    """Ticks are whole steps from it."""

    @classmethod
    def over(cls, values: Collection[float], start: float, end: float, ticks: int = 6) -> "Scale":
        low, high = min(values), max(values)
        high = high if high > low else low + max(1, abs(low) / 1000)
        step = round_step(high - low, ticks)
        whole = all(value == int(value) for value in values)
        return cls(low, high, start, end, max(1, step) if whole else step)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    @property
    def ticks(self) -> list[float]:
        low, high = ((each - self.origin) / self.step for each in (self.low, self.high))
        steps = range(math.ceil(low), math.floor(high + 1e-9) + 1)
        return [self.origin + n * self.step for n in steps]


def upright_rules(
    x: Scale, top: float, bottom: float, spell: Callable[[float], str] = number
) -> Iterator[Markup]:
    for tick in x.ticks:
        yield line([(x(tick), top), (x(tick), bottom)], "rule")
        yield text(x(tick), bottom + 13, spell(tick), "faint")


class Frame:
    """The axes of a chart that is half a page wide."""

    WIDTH, HEIGHT = 470, 230

    def __init__(self, xs: Collection[float], ys: Collection[float], across: str, up: str) -> None:
        self.y = Scale.over(ys, self.HEIGHT - 44, 28, 5)
        left = 16 + max((width_of(number(tick), 14) for tick in self.y.ticks), default=0)
        self.x = Scale.over(xs, left, self.WIDTH - 26)
        self._across, self._up = across, up

    def around(self, *shapes: Markup) -> Markup:
        x, y = self.x, self.y
        axes = [
            *(line([(x.start, y(tick)), (x.end, y(tick))], "rule") for tick in y.ticks),
            *(text(x.start - 8, y(tick), number(tick), "faint end") for tick in y.ticks),
            *(text(x(tick), y.start + 14, number(tick), "faint") for tick in x.ticks),
            text((x.start + x.end) / 2, self.HEIGHT - 8, self._across, "faint"),
            text(2, 9, self._up, "faint start"),
        ]
        label = f"{self._up} by {self._across}"
        return drawing(self.WIDTH, self.HEIGHT, label, [*axes, *shapes], least=0.62)
