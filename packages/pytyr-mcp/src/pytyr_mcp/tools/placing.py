"""The files that findings belong to."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp_shared.contract import Failure, Finding


def placed(findings: Iterable[Finding], **paths: Path) -> list[Finding]:
    """A job knows its files only by their parts, such as "domain" and "problem"."""
    return [
        each.model_copy(update={"file": str(paths[each.file])}) if each.file in paths else each
        for each in findings
    ]


@contextmanager
def placing_faults(**paths: Path) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        raise Failure(failure.outcome, placed(failure.findings, **paths)) from None
