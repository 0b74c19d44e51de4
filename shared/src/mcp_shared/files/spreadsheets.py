"""CSV in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    written = io.StringIO()
    csv.writer(written).writerows(map(_inert, row) for row in rows)
    return written.getvalue()


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
