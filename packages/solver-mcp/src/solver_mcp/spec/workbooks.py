"""A workbook's cells as text."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

NO_SAVED_VALUE = "#UNCALCULATED!"
"""Stands in a cell whose formula no spreadsheet program has computed."""
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_ERROR_OR_FORMULA = re.compile(rb"""t=["']e["']|[<:]f[ />]""")


def read_cells(book: CalamineWorkbook, content: bytes, name: str) -> list[list[str]]:
    cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    rows = [list(map(_as_text, row)) for row in cells]
    for line, column, text in _faulty_cells(content, name):
        if not (0 < line <= 2**20 and 0 < column <= 2**14):
            raise ValueError("a cell lies outside the sheet")
        # A row of nothing but such cells may lie beyond what calamine read.
        rows += [[] for _ in range(line - len(rows))]
        row = rows[line - 1]
        row += [""] * (column - len(row))
        row[column - 1] = text
    return rows


def _faulty_cells(content: bytes, name: str) -> Iterator[tuple[int, int, str]]:
    """Errors, and formulas without a value, which calamine reads as empty or as 0."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" in archive.namelist():
            yield from _faults_in_xlsx(archive.read(_part_of(archive, name)))
        elif "content.xml" in archive.namelist():
            yield from _faults_in_ods(archive.read("content.xml"), name)


def _faults_in_ods(content: bytes, name: str) -> Iterator[tuple[int, int, str]]:
    if b"error" not in content and b"formula" not in content:
        return
    document = ElementTree.fromstring(content)
    sheets = (x for x in document.iter(f"{_TABLE}table") if x.get(f"{_TABLE}name") == name)
    line = 1
    for row in (row for sheet in sheets for row in sheet.iter(f"{_TABLE}table-row")):
        column = 1
        for cell in row:
            shown = cell.findtext("{*}p")
            if cell.get(f"{_CALC}value-type") == "error":
                yield line, column, shown if shown and shown[0] == "#" else "#VALUE!"
            elif cell.get(f"{_TABLE}formula") and shown is None and not cell.get(_VALUE_TYPE):
                yield line, column, NO_SAVED_VALUE
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        line += int(row.get(f"{_TABLE}number-rows-repeated", 1))


def _faults_in_xlsx(sheet: bytes) -> Iterator[tuple[int, int, str]]:
    if not _ERROR_OR_FORMULA.search(sheet):
        return
    line = 0
    for _, row in ElementTree.iterparse(io.BytesIO(sheet)):
        if row.tag.rpartition("}")[2] != "row":
            continue
        line, column = int(row.get("r", line + 1)), 0
        for cell in row.iterfind("{*}c"):
            column = _column_of(cell.get("r", "")) or column + 1
            saved, kind = cell.findtext("{*}v"), cell.get("t")
            is_empty_text = kind == "inlineStr" or (kind == "str" and saved is not None)
            if kind == "e":
                yield line, column, saved or "#VALUE!"
            elif cell.find("{*}f") is not None and not saved and not is_empty_text:
                yield line, column, NO_SAVED_VALUE
        row.clear()


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    sheets = _xml(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
    links = {x.get("name"): y for x in sheets for key, y in x.items() if key.endswith("}id")}
    parts = {x.get("Id"): x.get("Target", "") for x in _xml(archive, "xl/_rels/workbook.xml.rels")}
    part = parts[links[name]]
    return part[1:] if part.startswith("/") else f"xl/{part.removeprefix('xl/')}"


def _xml(archive: zipfile.ZipFile, part: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(part))


def _column_of(reference: str) -> int:
    letters = reversed(reference.rstrip("0123456789").upper())
    return sum((ord(letter) - ord("@")) * int(26**place) for place, letter in enumerate(letters))


def _as_text(cell: Any) -> str:
    match cell:
        case float():
            return f"{cell:.15g}"  # as the spreadsheet shows it
        case datetime() | time():
            return cell.isoformat(timespec="seconds" if cell.second else "minutes")
        case date():
            return cell.isoformat()
        case timedelta():
            hours, minutes = divmod(round(cell.total_seconds() / 60), 60)
            return f"{hours:02}:{minutes:02}"
    return str(cell)
