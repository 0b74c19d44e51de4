"""The parts of a page that are made of text."""

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup, escape

from mcp_shared.pages.markup import abridged, clipped, joined, number, tag

Cell = Markup | str | float | None

_FIND = Markup('<input type="search" placeholder="Find…" aria-label="Find" autocomplete="off">')


def table(head: Sequence[str], rows: Iterable[Sequence[Cell]], look: str = "") -> Markup:
    """Each row's first cell names it. Numbers are set flush right."""
    rows = list(rows)
    numeric = [any(_is_number(row[n]) for row in rows) for n in range(len(head))]
    titles = (
        tag("th", _shown(title), class_="number" if is_numeric else None)
        for title, is_numeric in zip(head, numeric, strict=True)
    )
    first, *rest = (' class="number"' * each for each in numeric)
    # One format call a row: a table may have tens of thousands of cells.
    row = f'<tr><th scope="row"{first}>{{}}</th>{"".join(f"<td{x}>{{}}</td>" for x in rest)}</tr>'
    body = Markup("".join([row.format(*map(escape, map(_shown, cells))) for cells in rows]))
    whole = tag("table", tag("thead", tag("tr", *titles)), tag("tbody", body), class_=look or None)
    return tag("div", whole, class_="scroll")


def sortable(whole: Markup) -> Markup:
    """A `table` that is sorted by a click on a heading, and narrowed by Find."""
    return tag("div", tag("div", _FIND, tag("output"), class_="tools"), whole, class_="sortable")


def handout(title: str, body: Markup, *, is_open: bool = False) -> Markup:
    """A part with buttons that copy its table and print it alone."""
    buttons = (tag("button", word, class_=word.lower()) for word in ("Copy", "Print"))
    parts = joined([tag("p", *buttons, class_="buttons"), body])
    return tag("div", folded(title, parts, is_open=is_open), class_="handout")


def bar(share: float, look: str, *marks: float) -> Markup:
    """Filled to `share` of its length, with a tick at each of `marks`."""
    ticks = (tag("u", style=f"left:{mark:.1%}") for mark in marks)
    return tag("span", tag("i", style=f"width:{share:.1%}"), *ticks, class_=f"bar {look}")


def tally(what: str, unit: str, counts: Mapping[str, tuple[int, str]]) -> Markup:
    """Each count comes with its colour, and is drawn as its share of all."""
    total = sum(count for count, _ in counts.values()) or 1
    rows = ((name, count, bar(count / total, look)) for name, (count, look) in counts.items())
    return table([what, unit, ""], rows)


def legend(looks: Mapping[str, str], signs: Mapping[str, str] | None = None) -> Markup:
    """`signs` has the letters that stand for some of the names."""
    keys = (
        tag("li", abridged(name, 60), class_=look, data_sign=(signs or {}).get(name))
        for name, look in looks.items()
    )
    return tag("ul", *keys, class_="legend")


def folded(summary: str, body: Markup, *, is_open: bool = False) -> Markup:
    return tag("details", tag("summary", summary), body, open="" if is_open else None)


def explorable(body: Markup, *, searchable: bool = False, key: str = "") -> Markup:
    """The pointer and the arrow keys show the `data-tip` of each thing in `body`.

    Find reads those tips, and dims whatever has a `data-tip` or `data-find` that does not match.
    """
    label = "The arrow keys go from item to item"
    return tag(
        "div",
        tag("div", key, _FIND, class_="tools") if searchable else key,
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
