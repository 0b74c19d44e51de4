"""What every tool gives back: the keys of its result, and its run folder's page and summaries."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, WithJsonSchema

from mcp_shared.contract import Failure, Finding, Outcome, Result
from mcp_shared.files.runs import SCHEMA_VERSION, Run
from mcp_shared.pages import REPORT, write_report
from mcp_shared.pages.page import Page, Section
from pytyr_mcp.config import NAME

Part = Annotated[dict[str, Any], WithJsonSchema({"type": "object"})]
"""A nested part. Its keys stay out of the output schema, which every agent pays to read."""

MOST_LISTED = 100

_WRAPPING = {
    *("schema_version", "tool", "status", "successful", "primary", "summary", "prompt_summary"),
    *("summary_path", "summary_md_path", "task_path"),
}
"""Keys that only repeat others. A brief reply has none of them."""


def list_cut(what: str, shown: int, total: int, whole: str) -> list[Finding]:
    message = f"The reply lists the first {shown:,} of {total:,} {what}."
    return [Finding.note("list_cut", message, f"{whole} has them all.")] if shown < total else []


def _abridge(schema: Part, result: type[Result]) -> None:
    """Keep of each key only its type, and no null for one that is left out instead."""
    for name, described in schema["properties"].items():
        described.pop("items", None)
        if "enum" in described:
            del described["type"]
        elif result.model_fields[name].exclude_if and isinstance(described.get("type"), list):
            described["type"] = described["type"][0]


class Brief(Result):
    model_config = ConfigDict(extra="allow")


class Envelope(Result):
    model_config = ConfigDict(json_schema_extra=_abridge)

    TOOL: ClassVar[str]
    NOT_IN_BRIEF: ClassVar[tuple[str, ...]] = ()
    """What its files or findings hold too."""

    schema_version: int = SCHEMA_VERSION
    tool: str = ""
    status: Literal["success", "failure"] = "failure"
    primary: Part = Field(default_factory=dict)
    summary: Part = Field(default_factory=dict)
    artifacts: Part = Field(default_factory=dict)
    prompt_summary: Part = Field(default_factory=dict)

    @classmethod
    def wrap(
        cls,
        outcome: Outcome,
        findings: list[Finding],
        *,
        primary: Part,
        summary: Part,
        prompt_summary: Part,
        **keys: Any,
    ) -> Self:
        """The one place where `status` and `successful` are computed."""
        successful = {"successful": outcome.succeeded}
        head: Part = {"tool": cls.TOOL, "status": "success" if outcome.succeeded else "failure"}
        prompt_summary = head | successful | prompt_summary
        return cls(
            outcome=outcome,
            findings=findings,
            primary=successful | primary | {"prompt_summary": prompt_summary},
            summary={"schema_version": SCHEMA_VERSION} | head | summary,
            prompt_summary=prompt_summary,
            **head,
            **(successful if "successful" in cls.model_fields else {}),
            **keys,
        )

    def in_brief(self) -> Brief:
        keys = self.model_dump(mode="json", exclude={*_WRAPPING, *self.NOT_IN_BRIEF})
        keys["findings"] = [each for each in self.findings if each.code != "list_cut"]
        keys["artifacts"] = {
            name: path
            for name, path in self.artifacts.items()
            if name not in type(self).model_fields
        }
        note = self.prompt_summary.get("note")
        return Brief(**keys, **({"note": note} if note else {}))

    @property
    def verdict(self) -> Part:
        return self.model_dump(mode="json", include={"outcome", "verified", "findings"})

    @classmethod
    def failed(cls, failure: Failure, arguments: Mapping[str, Any]) -> Self:
        note = {"note": "The call gave no result; `findings` says why."}
        return cls.wrap(
            failure.outcome, failure.findings, primary={}, summary={}, prompt_summary=note
        )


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
        verbatim("\n".join(f"{name}: {value}" for name, value in facts.items())),
        *(f"## {title}\n\n{verbatim(text)}" for title, text in sections.items() if text),
    ]
    run.write_text(SUMMARY_MD, "\n\n".join(blocks) + "\n")
    run.write_json(SUMMARY_JSON, result.summary | result.verdict)  # last: the run is now whole


def verbatim(text: str) -> str:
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
