"""`answer.xlsx`: the answer, the totals, and a sheet for each van or person."""

from collections.abc import Iterator, Sequence
from html import escape
from io import BytesIO
from typing import Any

from rustpy_xlsxwriter import Format, write_worksheets

from mcp_shared.files.names import sheet_names
from solver_mcp.pictures.catalogue import Cell
from solver_mcp.pictures.lists import MOST_LISTED, Lists
from solver_mcp.pictures.tables import Column, Kind, handout_table, totals_table, whole_table
from solver_mcp.pictures.timescale import DAY, is_dated

MOST_SHEETS = 500
_1970 = 25_569
"""In days, as spreadsheets count them."""
_SAMPLE, _WIDEST = 50, 60
_LONGEST_TEXT = 16_000
_A4 = 9


def workbook(lists: Lists) -> bytes:
    titles, tables = zip(*_sheets(lists), strict=True)
    sheets = dict(zip(sheet_names(titles), tables, strict=True))
    heads = {name: _headings(columns) for name, columns in sheets.items()}
    bold = Format().set_bold().set_border_bottom("thin")
    written = BytesIO()
    write_worksheets(
        [(name, _records(heads[name], columns)) for name, columns in sheets.items()],
        written,
        freeze_panes={name: {"row": 1, "col": 1} for name in sheets},
        column_widths={x: list(map(_width, columns)) for x, columns in sheets.items()},
        column_formats={x: list(map(_format, columns)) for x, columns in sheets.items()},
        header_format=dict.fromkeys(sheets, bold),
        dedupe_strings=dict.fromkeys(sheets, True),  # without, each sheet opens a temporary file
        autofilter={name: name == "Answer" for name in sheets},
        page_setup=dict.fromkeys(sheets, _page_setup(lists)),
    )
    return written.getvalue()


def _sheets(lists: Lists) -> Iterator[tuple[str, Sequence[Column]]]:
    """If the answer breaks a hard rule, the sheet that says so is the one that opens."""
    result = lists.answer.result
    handouts = lists.handouts[:MOST_SHEETS] if len(result.assignments) <= MOST_LISTED else []
    facts = {"Name": result.name, "Outcome": result.outcome.value, "Summary": result.message}
    if len(handouts) < len(lists.handouts):
        facts["Sheets"] = (
            f"{len(handouts)} of {len(lists.handouts):,} lists have one. Filter Answer."
        )
    if lists.has_dates and not lists.fit_calendars:
        facts["Calendars"] = "None was written, as there would be too many of them or of events."
    if not lists.answer.sketch.is_whole:
        facts["Left out"] = "Time ran out, so notes, loads, departures or returns may be missing."
    about = "About", [Column("About", list(facts)), Column("This answer", list(facts.values()))]
    if not result.outcome.is_answer:
        yield about
    yield "Answer", whole_table(lists)
    if lists.by_value:
        yield "Totals", totals_table(lists, lists.by_value)
    if lists.by_person:
        yield "Totals by name", totals_table(lists, lists.by_person)
    if result.outcome.is_answer:
        yield about
    yield from ((each.name, handout_table(lists, each)) for each in handouts)


def _page_setup(lists: Lists) -> dict[str, Any]:
    warning = "&RNot every hard rule is met" * (not lists.answer.result.outcome.is_answer)
    return {
        "paper_size": _A4,
        "landscape": True,
        "fit_to_pages": (1, 0),
        "repeat_rows": 0,
        "print_gridlines": True,
        "header": f"&L&A{warning}",
    }


def _headings(columns: Sequence[Column]) -> list[str]:
    taken: dict[str, None] = {}
    for column in columns:
        title = _as_text(column.title) or "(no name)"
        while title in taken:
            title += " (given)"
        taken[title] = None
    return list(taken)


def _records(headings: Sequence[str], columns: Sequence[Column]) -> list[dict[str, Cell]]:
    rows = zip(*map(_cells, columns), strict=True)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def _cells(column: Column) -> Sequence[Cell]:
    """Times and dates are numbers of days, so that they sort and subtract."""
    if column.kind is Kind.PLAIN:
        return [_as_text(x) or None if type(x) is str else x for x in column.cells]
    minutes = [None if x is None else round(60 * float(x)) / 60 for x in column.cells]
    if column.kind is Kind.DATE:
        return [x and _1970 + x // DAY for x in minutes]
    return [x and (x % DAY if is_dated(x) else x) / DAY for x in minutes]


def _as_text(text: str) -> str:
    """The library writes no formula for a text, but takes one in <r> for XML of its own."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return f"<r><t>{escape(text[:2000])}</t></r>"
    return text[:_LONGEST_TEXT]


def _format(column: Column) -> Format:
    if column.kind is Kind.PLAIN:
        is_long = any(type(x) is str and len(x) > _WIDEST for x in column.cells[:_SAMPLE])
        return Format().set_text_wrap() if is_long else Format()
    if column.kind is Kind.DATE:
        return Format().set_num_format("ddd d mmm yyyy").set_align("left")
    past_midnight = any(x and float(x) >= DAY and not is_dated(float(x)) for x in column.cells)
    return Format().set_num_format("[hh]:mm" if past_midnight else "hh:mm")


def _width(column: Column) -> float:
    sample = {Kind.PLAIN: column.cells[:_SAMPLE], Kind.CLOCK: ["00:00"], Kind.DATE: ["x" * 15]}
    return min(_WIDEST, 4 + max(len(str(x or "")) for x in (column.title, *sample[column.kind])))
