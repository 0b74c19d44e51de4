"""HTML and SVG elements. Whatever is not `Markup` already is escaped, so text stays text."""

import math
from collections.abc import Iterable
from functools import cache
from unicodedata import east_asian_width

from markupsafe import Markup, escape

COLOURS = 8
_EM_A_LETTER = 0.6


def tag(name: str, /, *children: object, **attributes: str | float | None) -> Markup:
    """`class_` is written `class`, and `data_tip` `data-tip`. None leaves an attribute out."""
    written = "".join(
        [
            f' {_attribute(key)}="{round(value, 3) if type(value) is float else escape(value)}"'
            for key, value in attributes.items()
            if value is not None
        ]
    )
    return Markup(f"<{name}{written}>{''.join(map(escape, children))}</{name}>")


def joined(parts: Iterable[str]) -> Markup:
    return Markup("").join(parts)


def drawing(
    width: float, height: float, label: str, shapes: Iterable[Markup], *, whole: bool = False
) -> Markup:
    """It shrinks until its text would be too small and then scrolls, unless it must be `whole`."""
    style = f"max-width:{width * 1.15:.0f}px;min-width:{width * (0.3 if whole else 0.66):.0f}px"
    box = f"0 0 {width:.0f} {height:.0f}"
    svg = tag("svg", *shapes, viewBox=box, role="img", aria_label=label, style=style)
    return tag("div", svg, class_="drawing")


def text(x: float, y: float, words: object, look: str = "") -> Markup:
    """Centred on the point, unless `look` has `start` or `end`."""
    return tag("text", words, x=x, y=y, class_=look or None)


def box(x: float, y: float, width: float, height: float, look: str, **more: str | float) -> Markup:
    return tag("rect", x=x, y=y, width=width, height=height, class_=look, **more)


def line(points: Iterable[tuple[float, float]], look: str, **more: str | float) -> Markup:
    spelt = " ".join([f"{x:.1f},{y:.1f}" for x, y in points])
    return tag("polyline", points=spelt, class_=f"line {look}", **more)


def arrowhead(
    at: tuple[float, float],
    start: tuple[float, float],
    end: tuple[float, float],
    look: str,
    size: float = 5,
) -> Markup:
    """It points the way from `start` to `end`."""
    angle = math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))
    turn = f"translate({at[0]:.1f} {at[1]:.1f})rotate({angle:.0f})scale({size})"
    return tag("path", d="M1 0L-1 .7V-.7z", transform=turn, class_=look)


def colour(index: int) -> str:
    return f"c{index % COLOURS}"


def width_of(words: str, size: float = 12) -> float:
    """An estimate, since the font is the reader's."""
    wide = 0 if words.isascii() else sum(east_asian_width(each) in "WF" for each in words)
    return size * (wide + (len(words) - wide) * _EM_A_LETTER)


def fitted(words: str, room: float, size: float = 12) -> str:
    """As much as fits, or nothing where too little would."""
    needed = width_of(words, size)
    if needed <= room + 0.01:
        return words
    kept = int(len(words) * room / needed) - 1
    return f"{words[:kept]}…" if kept > 2 else ""


def clipped(words: str, most: int = 200) -> str:
    return words if len(words) <= most else f"{words[: most - 1]}…"


def number(value: float) -> str:
    if abs(value) >= 10**15 or 0 < abs(value) < 0.001:
        return f"{value:.3g}" if abs(value) < 10**300 else f"{'-' * (value < 0)}∞"
    return f"{value + 0:,.3f}".rstrip("0").removesuffix(".")


def first_of(shown: int, total: int, what: str) -> str:
    """The remark that a list was cut, if it was."""
    return f"Showing {shown:,} of {total:,} {what}." if shown < total else ""


@cache
def _attribute(key: str) -> str:
    return key.rstrip("_").replace("_", "-")
