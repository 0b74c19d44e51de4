"""A text being read, and the findings about it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mcp_shared.contract import MAX_FINDINGS, Finding, InvalidInput, Severity
from mcp_shared.files.inputs import MAX_INPUT_BYTES

_IGNORED = re.compile(r";.*|```(?:pddl|lisp|text)?", re.IGNORECASE)


class Source:
    def __init__(self, name: str, text: str) -> None:
        if len(text) > MAX_INPUT_BYTES:
            message = f"The {name} holds {len(text):,} characters."
            hint = f"The limit is {MAX_INPUT_BYTES:,}."
            raise InvalidInput(Finding.error("input_too_large", message, hint, file=name))
        self.name = name
        lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # Blanked rather than removed, so that offsets hold.
        self.text = _IGNORED.sub(lambda match: " " * len(match[0]), lines)
        self.findings: list[Finding] = []
        self.errors = 0

    def error(self, offset: int, code: str, message: str, hint: str = "") -> None:
        self.findings.append(Finding.error(code, message, hint, **self.locate(offset)))
        self.errors += 1
        if self.errors > MAX_FINDINGS:
            faults = [each for each in self.findings if each.severity is Severity.ERROR]
            stop = f"Reading the {self.name} stopped here, after too many errors."
            raise InvalidInput(
                *faults[: MAX_FINDINGS - 1],
                Finding.note("findings_cut", stop, "Fix these and call again.", file=self.name),
            )

    def warning(self, offset: int, code: str, message: str, hint: str = "") -> None:
        if len(self.findings) - self.errors <= MAX_FINDINGS:
            self.findings.append(Finding.warning(code, message, hint, **self.locate(offset)))

    def forget_findings(self) -> None:
        self.findings, self.errors = [], 0

    def locate(self, offset: int) -> dict[str, Any]:
        line = bisect_right(self._line_starts, offset)
        return {"file": self.name, "line": line, "column": offset - self._line_starts[line - 1] + 1}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


@dataclass(frozen=True, slots=True)
class Place:
    source: Source
    offset: int

    def locate(self) -> dict[str, Any]:
        """The `file`, `line` and `column` of a finding."""
        return self.source.locate(self.offset)

    def warn(self, code: str, message: str, hint: str) -> None:
        self.source.warning(self.offset, code, message, hint)


NOWHERE = Place(Source("domain", ""), 0)
