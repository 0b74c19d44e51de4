"""HTML and SVG elements. Whatever is not `Markup` already is escaped, so text stays text."""

import math
from collections import defaultdict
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
    width: float,
    height: float,
    label: str,
    shapes: Iterable[Markup],
    *,
    least: float = 0.9,
    most: float = 1.15,
) -> Markup:
    """It is scaled between `least` and `most`, and then scrolls. Text never gets too small."""
    style = f"max-width:{width * most:.0f}px;min-width:{width * least:.0f}px"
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
    """Without its middle if it is too wide, or nothing where too little would be left."""
    kept = _letters_in(words, room, size)
    return abridged(words, kept) if kept >= min(len(words), 5) else ""


def told_apart(names: Iterable[str], room: float, size: float = 12) -> dict[str, str]:
    """A label that fits for each name. Names that would look alike show where they differ."""
    names, alike = list(dict.fromkeys(names)), defaultdict(list)
    for name in names:
        alike[abridged(name, _letters_in(name, room, size))].append(name)
    labels = dict.fromkeys(names, "")
    for label, group in alike.items():
        if len(group) == 1:
            labels[group[0]] = label
            continue
        start, width = max(0, _shared_start(group) - len(label) // 3), len(label) - 2
        parts = [name[start : start + width] for name in group]
        for n, (name, part) in enumerate(zip(group, parts, strict=True), 1):
            labels[name] = f"…{part}…" if len(set(parts)) == len(parts) else f"…{part[:-2]}…{n}"
    return labels


def abridged(name: str, most: int = 40) -> str:
    """Names differ at the end as often as at the start, so the middle goes."""
    if len(name) <= (most := max(most, 3)):
        return name
    return f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def _shared_start(names: list[str]) -> int:
    differing = (n for n, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, names)))


def _letters_in(words: str, room: float, size: float) -> int:
    return int(len(words) * (room + 0.01) / (width_of(words, size) or 1))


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
