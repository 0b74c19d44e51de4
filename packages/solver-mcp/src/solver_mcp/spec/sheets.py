"""A CSV file or a workbook as a header and rows of text."""

import base64
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from solver_mcp.inputs.attachments import Attachment
from solver_mcp.spec.workbooks import NO_SAVED_VALUE, read_cells

_SEPARATORS = "\t;,|"
_LINES_SAMPLED = 50
_ERROR_CELL = re.compile(r"#(N/A|NAME\?|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR)!)")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    file: str
    path: str
    """Where the spec names it."""
    header: Row
    rows: list[Row]
    """As wide as the header. None is empty."""
    id_column: int
    """-1 where the spec names the `id_parts`, which are attributes too."""
    id_parts: list[int]
    separator: str | None
    """None for a workbook."""

    def id_of(self, cells: list[str]) -> str:
        """Blank if any part is, as under a merged cell."""
        parts = [cells[place] for place in self.id_parts]
        return "|".join(parts) if all(parts) else ""

    def fault(self, code: str, line: int, message: str, hint: str) -> Finding:
        message = f"{self.file}, line {line}: {message}"
        return Finding.error(code, message, hint, file=self.file, line=line, path=self.path)


def read_sheet(
    reference: dict[str, Any], attachment: Attachment | None, path: str, *, needs_id: bool
) -> Sheet:
    """Without `needs_id`, the first column may hold the ids under any heading."""
    file, named = reference["file"], reference.get("id") or "id"
    ids = [name.strip().lower() for name in ([named] if isinstance(named, str) else named)]

    def refusal(code: str, problem: str, hint: str) -> InvalidInput:
        return InvalidInput(Finding.error(code, f"{file} {problem}.", hint, file=file, path=path))

    if attachment is None:
        raise refusal("file_not_found", "did not come with the spec", "Write the data inline.")
    if attachment.fault:
        raise InvalidInput(attachment.fault.model_copy(update={"path": path}))
    separator = None
    try:
        if attachment.workbook is None:
            separator = _separator_of(attachment.text, ids)
            rows = list(_split(attachment.text, separator, strict=True))
        else:
            content = base64.b64decode(attachment.workbook)
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            if (name := reference.get("sheet")) not in (None, *book.sheet_names):
                hint = did_you_mean(str(name), book.sheet_names) or f"It has {book.sheet_names}."
                raise refusal("unknown_sheet", f'has no sheet "{name}"', hint)
            rows = _workbook_rows(book, content, [name] if name else book.sheet_names, ids)
    except (csv.Error, CalamineError, BadZipFile, ParseError, KeyError, ValueError) as fault:
        hint = "Check its quotes, or save it again as CSV or xlsx."
        raise refusal("unreadable_table", f"cannot be read: {fault}", hint) from None
    start = _row_with_id(rows, ids)
    if start is None and (needs_id or not rows or ids != ["id"]):
        found = f"its first row is {', '.join(rows[0].cells)[:80]}" if rows else "it is empty"
        hint = 'Head one column "id", or name those that tell rows apart: "id": ["day", "shift"].'
        raise refusal("missing_id_column", f"has no {' and '.join(ids)} column: {found}", hint)
    if start is None:
        widest = max(len(row.cells) for row in rows)
        start = next(x for x, row in enumerate(rows) if len(row.cells) >= min(2, widest))
    return _shape(file, path, rows[start], rows[start + 1 :], separator, ids)


def _shape(
    file: str, path: str, header: Row, body: list[Row], separator: str | None, ids: list[str]
) -> Sheet:
    names, width = [cell.lower() for cell in header.cells], len(header.cells)
    rows = [
        Row(line, cells + [""] * (width - len(cells)))
        for line, cells in body
        if cells != header.cells
    ]
    first_in_use = next((x for x in range(width) if any(row.cells[x] for row in rows)), 0)
    parts = [names.index(name) if name in names else first_in_use for name in ids]
    sheet = Sheet(file, path, header, rows, parts[0] if ids == ["id"] else -1, parts, separator)
    faults = []
    for name, count in Counter(cell.removesuffix("[]").strip() for cell in header.cells).items():
        if name and count > 1:
            message = f'{count} columns are headed "{name}".'
            faults.append(sheet.fault("duplicate_column", header.line, message, "Rename one."))
    for line, cells in rows:
        if any(cells[width:]):
            message = f"the row has {len(cells)} cells, and the header {width}."
            hint = "Put quotes around a cell that holds the separator, or head the column."
            faults.append(sheet.fault("ragged_row", line, message, hint))
    if faults := [*faults, *_error_cells(sheet)]:
        raise InvalidInput(*faults)
    return sheet


def _error_cells(sheet: Sheet) -> Iterator[Finding]:
    """The first of each column. Read as null or as text, it would silently change the answer."""
    for place, heading in enumerate(sheet.header.cells):
        marked = (x for x in (sheet.header, *sheet.rows) if x.cells[place][:1] == "#")
        faulty = [
            (line, text)
            for line, cells in marked
            if (text := cells[place]) == NO_SAVED_VALUE or _ERROR_CELL.fullmatch(text)
        ]
        if faulty and (heading or place == sheet.id_column):
            line, text = faulty[0]
            what, hint = f"the error {text}", "Correct the cell, or empty it for null."
            if text == NO_SAVED_VALUE:
                what = "a formula with no saved value"
                hint = "Open the workbook in a spreadsheet program, and save it."
            more = f", and {len(faulty) - 1} more cell(s) have no value" if faulty[1:] else ""
            column = f'column "{heading}"' if line != sheet.header.line else "the header"
            yield sheet.fault("error_cell", line, f"{column} holds {what}{more}.", hint)


def _row_with_id(rows: list[Row], ids: list[str]) -> int | None:
    heads = enumerate(rows[:_LINES_SAMPLED])
    return next((x for x, row in heads if set(ids) <= set(map(str.lower, row.cells))), None)


def _separator_of(text: str, ids: list[str]) -> str:
    lines = text.splitlines(keepends=True)
    sample = "".join(lines[:_LINES_SAMPLED])

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = list(_split(sample, separator, strict=False))
        start = _row_with_id(rows, ids)
        wide = sum(len(row.cells) > 1 for row in rows)
        return start is not None, len(rows[start].cells) if start is not None else 0, wide

    return max(_SEPARATORS, key=fit)


def _split(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    try:
        for cells in reader:
            if (row := _trimmed(cells)) and not row[0].startswith("```"):  # pasted from a chat
                yield Row(reader.line_num, row)
    except csv.Error as fault:
        raise csv.Error(f"{fault} at line {reader.line_num}") from None


def _workbook_rows(
    book: CalamineWorkbook, content: bytes, names: list[str], ids: list[str]
) -> list[Row]:
    """Of the first sheet that has an id column, else of the first."""
    sheets = []
    for name in names:
        texts = map(_trimmed, read_cells(book, content, name))
        sheets.append([Row(line, row) for line, row in enumerate(texts, 1) if row])
        if _row_with_id(sheets[-1], ids) is not None:
            return sheets[-1]
    return next(filter(None, sheets), [])


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
