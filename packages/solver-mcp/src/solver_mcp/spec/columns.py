"""A sheet's cells as numbers, booleans, text and lists. A column has one type."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple

from mcp_shared.contract import Finding, Severity
from solver_mcp.expr.values import Items, Number, read_number
from solver_mcp.spec.sheets import Sheet

_TRUTHS = {"true": True, "false": False}
_SUMMARIES = ("total", "totals", "sum", "grand total", "subtotal")


def _numerals(point: str, grouping: str) -> re.Pattern[str]:
    """A leading zero marks a code, such as 007, not a number."""
    whole = rf"0|[1-9]\d*|[1-9]\d{{0,2}}([{grouping} '\u00a0\u202f]\d{{3}})+"
    return re.compile(
        rf"[-+\u2212]?(({whole})([{point}]\d+)?|[{point}]\d+)([eE][-+]?\d+)?", re.ASCII
    )


_WITH_POINT, _WITH_COMMA = _numerals(".", ","), _numerals(",", ".")
_UNCLEAR = re.compile(r".*[.,]\d{3}([eE].*)?")


class Record(NamedTuple):
    line: int
    id: str
    fields: dict[str, Any]


def read_records(sheet: Sheet, findings: list[Finding], as_text: str = "") -> list[Record]:
    """`as_text` heads a column that holds ids, in any letter case."""
    records = [Record(line, sheet.id_of(cells), {}) for line, cells in sheet.rows]
    marks = cache(partial(_decimal_marks, sheet))
    for place, heading in enumerate(sheet.header.cells):
        if not heading or place == sheet.id_column:
            continue
        texts = [cells[place] for _, cells in sheet.rows]
        column: list[Any]
        if heading.lower() == as_text:
            heading, column = as_text, [text or None for text in texts]
        else:
            column = _Column(sheet, heading, findings, marks).read(texts)
        for record, cell in zip(records, column, strict=True):
            record.fields[heading.removesuffix("[]").strip()] = cell
    if records and records[-1].id.lower().rstrip(":") in _SUMMARIES:
        message = f'"{records[-1].id}" is read as an id like any other.'
        fault = sheet.fault("summary_row", records[-1].line, message, "Delete a row of totals.")
        findings.append(_as_warning(fault))
    return records


class _Column:
    def __init__(
        self, sheet: Sheet, heading: str, findings: list[Finding], marks: Callable[[], set[str]]
    ) -> None:
        self._sheet = sheet
        self._marks = marks
        self._heading = heading
        self._findings = findings

    def read(self, texts: list[str]) -> list[Any]:
        if not self._heading.endswith("[]"):
            meaning = self._meanings(texts, [[text] if text else [] for text in texts])
            return [meaning.get(text, text) if text else None for text in texts]
        lists = [[item.strip() for item in text.split(";") if item.strip()] for text in texts]
        meaning = self._meanings(texts, lists)
        if comma := next(
            (x for each in lists for x in each if "," in x and x not in meaning), None
        ):
            problem = "is read as one item"
            self._warn("comma_in_list", texts, comma, problem, "Separate items with semicolons.")
        return [Items(meaning.get(x, x) for x in each) if each else None for each in lists]

    def _meanings(self, texts: list[str], items: list[list[str]]) -> dict[str, Any]:
        """Empty for a column of text."""
        distinct = list(dict.fromkeys(item for each in items for item in each))
        if all(item.lower() in _TRUTHS for item in distinct):
            return {item: _TRUTHS[item.lower()] for item in distinct}
        point = dict(_numbers(distinct, _WITH_POINT, "."))
        is_plain = len(point) == len(distinct) and not any(map(_UNCLEAR.fullmatch, distinct))
        comma = {} if is_plain else dict(_numbers(distinct, _WITH_COMMA, ","))
        numbers = max(point, comma, key=len)
        if len(point) == len(comma) == len(distinct):
            unclear = next(filter(_UNCLEAR.fullmatch, distinct))
            numbers = point if self._decimal_mark(texts, unclear) == "." else comma
        if len(numbers) == len(distinct):
            return numbers
        if 2 * len(numbers) >= len(distinct):
            odd = next(item for item in distinct if item not in numbers)
            problem = (
                "is not a number, so the column is text, which only arithmetic reads as numbers"
            )
            self._warn("mixed_column", texts, odd, problem, "Write a number, or nothing for null.")
        return {}

    def _decimal_mark(self, texts: list[str], unclear: str) -> str:
        """For a column of the likes of 1.200 or 1,200, the file's other columns decide."""
        separator, marks, has_point = self._sheet.separator, self._marks(), "." in unclear
        # A workbook's numbers come with a point and no last 0, so 1.200 was typed as text.
        typed = next((x for x in texts if x.endswith("0") and _UNCLEAR.fullmatch(x)), None)
        if has_point and (separator is None or "," not in marks):
            if (separator == ";" and not marks) or (separator is None and typed):
                problem, hint = "is read with a decimal point", "If it means thousands, write 1234."
                self._warn("ambiguous_number", texts, typed or unclear, problem, hint)
            return "."
        # Between commas, a quoted "1,5" may as well be a list.
        if len(marks) == 1 and separator and (separator != "," or "." in marks):
            return min(marks)
        problem = f"may have a decimal {'point' if has_point else 'comma'} or a thousands mark"
        hint = "Write no thousands marks, and one decimal mark throughout: 1234 or 1.234."
        self._findings.append(self._fault("ambiguous_number", texts, unclear, problem, hint))
        return "."

    def _warn(self, code: str, texts: list[str], item: str, problem: str, hint: str) -> None:
        self._findings.append(_as_warning(self._fault(code, texts, item, problem, hint)))

    def _fault(self, code: str, texts: list[str], item: str, problem: str, hint: str) -> Finding:
        rows = zip(self._sheet.rows, texts, strict=True)
        line = next(
            row.line for row, text in rows if item in map(str.strip, [text, *text.split(";")])
        )
        return self._sheet.fault(code, line, f'"{item[:40]}" in {self._heading} {problem}.', hint)


def _decimal_marks(sheet: Sheet) -> set[str]:
    """Those that some column of numbers uses beyond doubt."""
    marks = set()
    for place, heading in enumerate(sheet.header.cells):
        if heading and place != sheet.id_column and not heading.endswith("[]"):
            texts = {cells[place] for _, cells in sheet.rows} - {""}
            forms = ((".", _WITH_POINT), (",", _WITH_COMMA))
            fitting = [mark for mark, form in forms if all(map(form.fullmatch, texts))]
            marks |= set(fitting if len(fitting) == 1 else ())
    return marks


def _numbers(texts: list[str], form: re.Pattern[str], point: str) -> Iterator[tuple[str, Number]]:
    for text in texts:
        if form.fullmatch(text):
            plain = re.sub(rf"[^-+\deE{point}]", "", text.replace("\u2212", "-"))
            with suppress(ValueError):
                yield text, read_number(plain.replace(",", "."))


def _as_warning(finding: Finding) -> Finding:
    return finding.model_copy(update={"severity": Severity.WARNING})
