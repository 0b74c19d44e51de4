"""The files that every run folder ends with: its page and two summaries."""

import re
from collections.abc import Iterator, Mapping

from mcp_shared.contract import Finding
from mcp_shared.files.runs import Run
from mcp_shared.pages import REPORT, write_report
from mcp_shared.pages.page import Page, Section
from pytyr_mcp.calls.envelope import Envelope
from pytyr_mcp.config import NAME

SUMMARY_JSON, SUMMARY_MD = "summary.json", "summary.md"
SUMMARY_FILES = {"summary_json": SUMMARY_JSON, "summary_md": SUMMARY_MD}

INTERRUPTED = Finding.warning("interrupted", "The call was stopped before its end.")


def write_summaries(
    run: Run, result: Envelope, facts: Mapping[str, object], **sections: str | None
) -> None:
    sections["Findings"] = "\n".join(f"{each.severity}: {each}" for each in result.findings)
    blocks = [
        f"# {result.outcome.capitalize()}",
        result.prompt_summary["note"],
        _verbatim("\n".join(f"{name}: {value}" for name, value in facts.items())),
        *(f"## {title}\n\n{_verbatim(text)}" for title, text in sections.items() if text),
    ]
    run.write_text(SUMMARY_MD, "\n\n".join(blocks) + "\n")
    run.write_json(SUMMARY_JSON, result.summary | result.verdict)  # last: the run is now whole


def _verbatim(text: str) -> str:
    """A code block whose fence no name in a user's files can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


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
