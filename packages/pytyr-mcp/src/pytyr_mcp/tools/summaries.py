"""The two files that every run folder ends with."""

import re
from collections.abc import Mapping

from mcp_shared.contract import Finding
from mcp_shared.files.runs import Run
from pytyr_mcp.tools.envelope import Envelope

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
