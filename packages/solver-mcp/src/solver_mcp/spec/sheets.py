"""A CSV file or a workbook as a header and rows of text."""

import base64
import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from solver_mcp.inputs.attachments import Attachment

_SEPARATORS = "\t;,|"
_LINES_SAMPLED = 50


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

    def fault(self, code: str, line: int, message: str, hint: str) -> Finding:
        message = f"{self.file}, line {line}: {message}"
        return Finding.error(code, message, hint, file=self.file, line=line, path=self.path)


def read_sheet(
    reference: dict[str, Any], attachment: Attachment | None, path: str, *, needs_id: bool
) -> Sheet:
    """Without `needs_id`, the first column may hold the ids under any heading."""
    file = reference["file"]

    def refusal(code: str, problem: str, hint: str) -> InvalidInput:
        return InvalidInput(Finding.error(code, f"{file} {problem}.", hint, file=file, path=path))

    if attachment is None:
        raise refusal("file_not_found", "did not come with the spec", "Write the data inline.")
    if attachment.fault:
        raise InvalidInput(attachment.fault.model_copy(update={"path": path}))
    try:
        if attachment.workbook is None:
            rows = _text_rows(attachment.text)
        else:
            book = CalamineWorkbook.from_filelike(io.BytesIO(base64.b64decode(attachment.workbook)))
            if (name := reference.get("sheet")) not in (None, *book.sheet_names):
                hint = did_you_mean(str(name), book.sheet_names) or f"It has {book.sheet_names}."
                raise refusal("unknown_sheet", f'has no sheet "{name}"', hint)
            rows = _workbook_rows(book, [name] if name else book.sheet_names)
    except (csv.Error, CalamineError) as fault:
        hint = "Check its quotes, or save it again as CSV or xlsx."
        raise refusal("unreadable_table", f"cannot be read: {fault}", hint) from None
    start = _row_with_id(rows)
    if start is None and (needs_id or not rows):
        found = f"its first row is {', '.join(rows[0].cells)[:80]}" if rows else "it is empty"
        raise refusal("missing_id_column", f"has no id column: {found}", 'Head one column "id".')
    if start is None:
        widest = max(len(row.cells) for row in rows)
        start = next(x for x, row in enumerate(rows) if len(row.cells) >= min(2, widest))
    return _shape(file, path, rows[start], rows[start + 1 :])


def _shape(file: str, path: str, header: Row, body: list[Row]) -> Sheet:
    names, width = [cell.lower() for cell in header.cells], len(header.cells)
    rows = [
        Row(line, cells + [""] * (width - len(cells)))
        for line, cells in body
        if cells != header.cells
    ]
    first_in_use = next((x for x in range(width) if any(row.cells[x] for row in rows)), 0)
    sheet = Sheet(file, path, header, rows, names.index("id") if "id" in names else first_in_use)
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
    if faults:
        raise InvalidInput(*faults)
    return sheet


def _row_with_id(rows: list[Row]) -> int | None:
    heads = enumerate(rows[:_LINES_SAMPLED])
    return next((x for x, row in heads if any(cell.lower() == "id" for cell in row.cells)), None)


def _text_rows(text: str) -> list[Row]:
    lines = text.splitlines(keepends=True)
    sample = "".join(lines[:_LINES_SAMPLED])

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = list(_split(sample, separator, strict=False))
        start = _row_with_id(rows)
        wide = sum(len(row.cells) > 1 for row in rows)
        return start is not None, len(rows[start].cells) if start is not None else 0, wide

    return list(_split(text, max(_SEPARATORS, key=fit), strict=True))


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


def _workbook_rows(book: CalamineWorkbook, names: list[str]) -> list[Row]:
    """Of the first sheet that has an id column, else of the first."""
    sheets = []
    for name in names:
        cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        texts = (_trimmed(list(map(_as_text, row))) for row in cells)
        sheets.append([Row(line, row) for line, row in enumerate(texts, 1) if row])
        if _row_with_id(sheets[-1]) is not None:
            return sheets[-1]
    return next(filter(None, sheets), [])


def _trimmed(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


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
