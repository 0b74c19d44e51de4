"""A batch as its summaries and a reply."""

from mcp_shared.contract import Finding, Outcome
from pytyr_mcp.calls.envelope import Part, list_cut
from pytyr_mcp.calls.reports import SUMMARY_FILES, add_page, write_summaries
from pytyr_mcp.pictures.batch import batch_sections
from pytyr_mcp.tools.prove_batch.folder import LABELS_CSV, LABELS_JSONL, LabelFolder
from pytyr_mcp.tools.prove_batch.schema import BatchResult

_IN_A_REPLY = {"task", "outcome", "verified", "cost", "length", "plan", "reason"}


def report(folder: LabelFolder, outcome: Outcome, findings: list[Finding]) -> BatchResult:
    first, tasks, labelled = folder.put_in_order(), folder.tasks, folder.counts.total()
    counts = {each.value: folder.counts[each] for each in Outcome if each is not Outcome.OK}
    remaining, verified = len(tasks.names) - labelled, sum(row.verified for row in folder.rows)
    progress: Part = {"resumed": folder.resumed, "remaining": remaining}
    headline = {"counts": counts} | progress
    paths: Part = {"output_dir": str(folder.run.folder)} | SUMMARY_FILES
    paths |= {"labels_jsonl": LABELS_JSONL, "labels_csv": LABELS_CSV}
    inputs = {"domain_file": str(tasks.domain_path), "problem_dir": str(tasks.path)}
    note = f"{labelled:,} of {len(tasks.names):,} tasks have a label, {verified:,} verified."
    result = BatchResult.wrap(
        outcome,
        [*findings, *_unsettled(folder, remaining), *folder.faults],
        verified=verified == len(tasks.names),
        primary=headline,
        summary=headline
        | {"metadata": folder.arguments.model_dump(exclude={"output_dir"}) | inputs},
        artifacts=paths,
        prompt_summary=headline | paths | {"note": note},
        items=[each.model_dump(mode="json", include=_IN_A_REPLY) for each in first],
        output_dir=str(folder.run.folder),
        **headline,
    )
    figures = {"Tasks": len(tasks.names), "Verified": verified, "Resumed": folder.resumed}
    add_page(
        folder.run, result, f"Labels for {tasks.path.name}", figures, batch_sections(folder.rows)
    )
    write_summaries(folder.run, result, counts | progress)
    return result.with_findings(*list_cut("labels", len(first), labelled, LABELS_JSONL))


def _unsettled(folder: LabelFolder, remaining: int) -> list[Finding]:
    again = "Call again with resume set to this output_dir"
    findings = []
    if remaining:
        message = f"{remaining:,} tasks have no label yet."
        findings.append(Finding.warning("batch_unfinished", message, f"{again}."))
    if unknown := folder.counts[Outcome.UNKNOWN]:
        message = f"{unknown:,} tasks reached a limit, and may or may not have a plan."
        findings.append(Finding.warning("tasks_unknown", message, f"{again}, and higher limits."))
    if unconfirmed := sum(r.outcome is Outcome.UNSOLVABLE and not r.verified for r in folder.rows):
        message = f"{unconfirmed:,} tasks are unsolvable by one method alone."
        findings.append(Finding.note("unconfirmed", message, f"{again}, and higher limits."))
    if folder.arguments.optimal and (unproved := folder.counts[Outcome.SOLVED]):
        message = f"{unproved:,} tasks have a valid plan that may not be best."
        hint = f"Their findings in {LABELS_JSONL} say why. {again}, and higher limits."
        findings.append(Finding.warning("not_proved_optimal", message, hint))
    return findings
