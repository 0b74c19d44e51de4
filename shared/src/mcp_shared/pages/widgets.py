"""The parts of a page that are made of text."""

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from mcp_shared.pages.markup import clipped, number, tag

Cell = Markup | str | float | None


def table(head: Sequence[str], rows: Iterable[Sequence[Cell]], look: str = "") -> Markup:
    """Each row's first cell names it. Numbers are set flush right."""
    rows = list(rows)
    numeric = [any(_is_number(row[n]) for row in rows) for n in range(len(head))]
    sides = ["number" if each else None for each in numeric]
    titles = (tag("th", _shown(x), class_=side) for x, side in zip(head, sides, strict=True))
    body = (
        tag(
            "tr",
            tag("th", _shown(row[0]), scope="row", class_=sides[0]),
            *(
                tag("td", _shown(x), class_=side)
                for x, side in zip(row[1:], sides[1:], strict=True)
            ),
        )
        for row in rows
    )
    whole = tag("table", tag("thead", tag("tr", *titles)), tag("tbody", *body), class_=look or None)
    return tag("div", whole, class_="scroll")


def bar(share: float, look: str, *marks: float) -> Markup:
    """Filled to `share` of its length, with a tick at each of `marks`."""
    ticks = (tag("u", style=f"left:{mark:.1%}") for mark in marks)
    return tag("span", tag("i", style=f"width:{share:.1%}"), *ticks, class_=f"bar {look}")


def tally(what: str, unit: str, counts: Mapping[str, tuple[int, str]]) -> Markup:
    """Each count comes with its colour, and is drawn as its share of all."""
    total = sum(count for count, _ in counts.values()) or 1
    rows = ((name, count, bar(count / total, look)) for name, (count, look) in counts.items())
    return table([what, unit, ""], rows)


def legend(looks: Mapping[str, str]) -> Markup:
    keys = (tag("li", clipped(name, 40), class_=look) for name, look in looks.items())
    return tag("ul", *keys, class_="legend")


def folded(summary: str, body: Markup, *, is_open: bool = False) -> Markup:
    return tag("details", tag("summary", summary), body, open="" if is_open else None)


def explorable(body: Markup, *, searchable: bool = False) -> Markup:
    """The pointer and the arrow keys show the `data-tip` of each thing in `body`."""
    search = Markup('<input type="search" placeholder="Find…" aria-label="Find">')
    label = "The arrow keys go from item to item"
    return tag(
        "div",
        search if searchable else "",
        tag("div", body, tabindex=0, role="group", aria_label=label),
        tag("output", "Point at an item, or use the arrow keys."),
        class_="explorable",
    )


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float)


def _shown(cell: Cell) -> str:
    if isinstance(cell, int | float):
        return number(cell)
    return cell if isinstance(cell, Markup) else clipped(cell or "")
