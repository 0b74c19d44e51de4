"""Findings, each with the lines of source that it points at."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import PurePath

from markupsafe import Markup

from mcp_shared.contract import Finding, Severity
from mcp_shared.pages.markup import clipped, tag

_TONES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.NOTE: "plain"}
_LINES_AROUND = 2
_COLUMNS_SHOWN = 160
_WORD = re.compile(r"\([^()]*\)|\(?[^\s()]+|.?")


def findings_list(findings: Sequence[Finding], sources: Mapping[str, str]) -> Markup:
    @cache
    def lines_of(file: str) -> list[str]:
        return re.split(r"\r\n?|\n", sources[file].removeprefix("\ufeff").removesuffix("\n"))

    items = (
        _item(each, lines_of(each.file) if each.line and each.file in sources else [])
        for each in findings
    )
    return tag("ul", *items, class_="findings")


def _item(finding: Finding, lines: Sequence[str]) -> Markup:
    place = (finding.file and PurePath(finding.file).name, finding.line, finding.column)
    where = ":".join(str(part) for part in place if part) or finding.path or ""
    # The heading says what an error means: the reason why there is no answer is no fault.
    grade = "" if finding.severity is Severity.ERROR else tag("b", finding.severity.value, " ")
    return tag(
        "li",
        tag("p", grade, tag("code", clipped(where))),
        tag("p", clipped(finding.message, 2000)),
        tag("p", clipped(finding.hint, 2000), class_="note"),
        _excerpt(lines, finding.line, finding.column or 1) if lines and finding.line else "",
        class_=_TONES[finding.severity],
    )


def _excerpt(lines: Sequence[str], line: int, column: int) -> Markup:
    left = 0 if column < _COLUMNS_SHOWN * 0.6 else column - _COLUMNS_SHOWN // 4
    rows = []
    for number in range(max(1, line - _LINES_AROUND), min(len(lines), line + _LINES_AROUND) + 1):
        shown = lines[number - 1][left : left + _COLUMNS_SHOWN]
        parts: list[object] = [shown]
        if number == line and (word := _WORD.match(shown, column - 1 - left)):
            parts = [shown[: word.start()], tag("mark", word[0]), shown[word.end() :]]
        look = "marked" if number == line else None
        rows.append(tag("span", "…" if left else "", *parts, data_line=number, class_=look))
    return tag("pre", *rows, class_="source")
