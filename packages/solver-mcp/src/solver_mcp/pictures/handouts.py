"""Each van's or person's own list, to copy or print."""

from collections.abc import Iterator

from mcp_shared.pages.markup import abridged, first_of, joined, number, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import Cell, handout, table
from solver_mcp.pictures.answer import Answer, against
from solver_mcp.pictures.lists import Handout, Lists
from solver_mcp.pictures.tables import Column, Kind, handout_table
from solver_mcp.pictures.timescale import clock_text, date_text

_MOST_LINES, _MOST_UNFOLDED, _MOST_COLUMNS = 1200, 60, 14


def handouts_section(lists: Lists) -> Iterator[Section]:
    """Only where a list says more than the names that the page shows anyway."""
    answer = lists.answer
    if not (answer.timing.times or answer.sketch.periods.order or lists.by_person):
        return
    parts, lines = [], 0
    is_open = sum(len(each.lines) for each in lists.handouts) <= _MOST_UNFOLDED
    for each in lists.handouts:
        if (lines := lines + len(each.lines)) > _MOST_LINES:
            break
        columns = handout_table(lists, each, answer.sketch.coordinates)
        shown = [x for n, x in enumerate(columns) if not n or _adds_to(x, columns[0])]
        rows = zip(*map(_cells, shown[:_MOST_COLUMNS]), strict=True)
        body = table([x.title for x in shown[:_MOST_COLUMNS]], rows, "unwrapped")
        parts.append(handout(_title(lists, each), body, is_open=is_open))
    if lists.handouts:
        cut = first_of(len(parts), len(lists.handouts), "lists")
        yield Section("Lists to hand out", joined(parts), cut and f"{cut} See the workbook.")


def value_remark(answer: Answer, value: str | None) -> str:
    """The rules that a value breaks as a whole, such as by its load."""
    if not (rules := answer.sketch.value_marks.get(value or "")):
        return ""
    return tag("span", abridged(against(rules), 120), class_=f"remark {answer.gravity(rules)}")


def _title(lists: Lists, each: Handout) -> str:
    answer = lists.answer
    facts = [f"{answer.noun}: {len(each.entities):,}"]
    if each.departure and each.span:
        facts.append(answer.timing.spell(each.span))
    elif hours := lists.hours(each):
        facts.append(f"{number(hours)} hours")
    remark = value_remark(answer, each.name) if each.is_value else ""
    figures = tag("span", " · ".join(facts), class_="remark")
    return joined([abridged(each.name, 60), " ", figures, " ", remark])


def _adds_to(column: Column, names: Column) -> bool:
    return any(x not in (None, "", y) for x, y in zip(column.cells, names.cells, strict=True))


def _cells(column: Column) -> list[Cell]:
    if column.kind is Kind.PLAIN:
        cells = [("no", "yes")[x] if isinstance(x, bool) else x for x in column.cells]
        if column.title == "Notes":
            return [x and tag("span", abridged(str(x), 200), class_="notes") for x in cells]
        return [abridged(x, 60) if isinstance(x, str) else x for x in cells]
    spell = date_text if column.kind is Kind.DATE else clock_text
    return [None if x is None else spell(float(x)) for x in column.cells]
