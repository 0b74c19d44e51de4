"""The page of a run folder."""

from collections.abc import Iterator, Mapping

from mcp_shared.files.runs import Run
from mcp_shared.pages import REPORT, write_report
from mcp_shared.pages.page import Page, Section
from pytyr_mcp.config import NAME
from pytyr_mcp.tools.envelope import Envelope


def add_page(
    run: Run,
    result: Envelope,
    title: str,
    figures: Mapping[str, str | float | None],
    sections: Iterator[Section],
    sources: Mapping[str, str] | None = None,
) -> None:
    """`sections` are drawn only as they are taken, so that a fault in one spares the answer."""
    summary = result.prompt_summary["note"]
    if write_report(
        run, lambda: Page(NAME, title, result, summary, figures, list(sections), sources or {})
    ):
        result.artifacts["report_html"] = REPORT
