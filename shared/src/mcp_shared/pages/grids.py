"""A table of many columns, in as many blocks as it takes to fit a screen and a sheet of paper."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from mcp_shared.pages.markup import joined, tag

_ON_SCREEN, _ON_PAPER = 1000, 700
"""In pixels. The second is across A4."""


class Heading(NamedTuple):
    label: str
    width: float
    """An estimate of the column's, in pixels."""
    group: str = ""
    """Such as its week. It stands above the columns that share it, and a line sets them off."""
    look: str = ""


def grid(
    corner: Heading,
    headings: Sequence[Heading],
    rows: Sequence[tuple[str, Sequence[Markup]]],
    look: str = "",
) -> Markup:
    """Each row is its name and a cell for each heading."""
    blocks = _blocks(headings, _ON_SCREEN - corner.width)
    return joined(_block(corner, headings, rows, block, look) for block in blocks)


def _blocks(headings: Sequence[Heading], room: float) -> Iterator[list[int]]:
    """A group is divided only if it is too wide by itself."""

    def width(columns: Sequence[int]) -> float:
        return sum(headings[n].width for n in columns)

    block: list[int] = []
    for _, members in groupby(range(len(headings)), lambda n: headings[n].group):
        group = list(members)
        for part in [group] if width(group) <= room else [[n] for n in group]:
            if block and width([*block, *part]) > room:
                yield block
                block = []
            block += part
    yield block


def _block(
    corner: Heading,
    headings: Sequence[Heading],
    rows: Sequence[tuple[str, Sequence[Markup]]],
    columns: Sequence[int],
    look: str,
) -> Markup:
    looks, groups = {}, []
    for name, members in groupby(columns, lambda n: headings[n].group):
        first, *rest = members
        looks[first] = f"{headings[first].look} {'first' * bool(name)}".strip()
        looks |= {n: headings[n].look for n in rest}
        groups.append(tag("th", name, colspan=1 + len(rest), class_="first"))
    head = [[tag("th", headings[n].label, class_=looks[n] or None) for n in columns]]
    if any(headings[n].group for n in columns):
        head.insert(0, groups)
    head[0].insert(0, tag("th", corner.label, rowspan=len(head), class_="corner"))
    opening = {n: f'<td class="{x}">' if x else "<td>" for n, x in looks.items()}
    body = (
        tag(
            "tr",
            tag("th", name, scope="row"),
            Markup("".join([f"{opening[n]}{cells[n]}</td>" for n in columns])),
        )
        for name, cells in rows
    )
    width = corner.width + sum(headings[n].width for n in columns)
    style = f"--on-paper:{min(1, _ON_PAPER / width):.2f}"
    parts = tag("thead", *(tag("tr", *each) for each in head)), tag("tbody", *body)
    return tag("div", tag("table", *parts, class_=f"grid {look}", style=style), class_="scroll")
