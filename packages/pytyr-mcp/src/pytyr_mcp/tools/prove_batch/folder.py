"""The run folder of a batch and its reply. Each label is on disk as soon as it is known."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from mcp_shared.contract import MAX_FINDINGS, Finding, Outcome
from mcp_shared.files.runs import Run
from mcp_shared.files.spreadsheets import csv_text
from pytyr_mcp.calls.envelope import (
    MOST_LISTED,
    SUMMARY_FILES,
    Part,
    add_page,
    list_cut,
    write_summaries,
)
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.inputs import placed
from pytyr_mcp.pictures.batch import Row, batch_sections
from pytyr_mcp.tools.prove_batch.schema import BatchArguments, BatchResult, Label, Labelled
from pytyr_mcp.tools.prove_batch.tasks import LABELS_CSV, LABELS_JSONL, TaskFolder, plan_path

COLUMNS = ("task", "outcome", "verified", "cost", "length", "plan_path", "seconds")
_OWN_NAMES = (LABELS_JSONL, LABELS_CSV, "plans", "states")


class _Entry(NamedTuple):
    json: str
    csv: str
    row: Row
    resumed: bool
    merit: tuple[bool, float, bool, bool]


class LabelFolder:
    def __init__(self, host: Host, arguments: BatchArguments, tasks: TaskFolder) -> None:
        self._host, self.arguments, self.tasks = host, arguments, tasks
        self._positions = {name: position for position, name in enumerate(tasks.names)}
        self._entries: dict[int, _Entry] = {}
        self.faults: list[Finding] = []

    @property
    def rows(self) -> list[Row]:
        return [entry.row for entry in self._entries.values()]

    @property
    def counts(self) -> Counter[Outcome]:
        return Counter(row.outcome for row in self.rows)

    @property
    def resumed(self) -> int:
        return sum(entry.resumed for entry in self._entries.values())

    @cached_property
    def run(self) -> Run:
        """Claimed at its first use, so that a call that is refused leaves nothing."""
        run = self._host.claim(self.arguments.output_dir, *_OWN_NAMES)
        run.write_text(LABELS_CSV, csv_text([COLUMNS]))
        return run

    def receive(self, item: str) -> None:
        labelled = Labelled.model_validate_json(item)
        label, tasks = labelled.label, self.tasks
        # A task comes twice when it is tried again, or when a job that is run again starts over.
        known = self._entries.get(self._positions[label.task])
        if known and known.merit >= labelled.merit:
            return
        label.findings = placed(
            label.findings, domain=tasks.domain_path, problem=tasks.path / label.task
        )
        if labelled.plan is not None:
            label.plan_path = plan_path(label.task)
            label.plan = labelled.plan if self.arguments.include_plans else None
            self.run.write_text(label.plan_path, labelled.plan + "\n")
        if labelled.states is not None:
            label.states_path = f"states/{label.task.removesuffix('.pddl')}.jsonl"
            self.run.write_text(label.states_path, labelled.states)
        lines = label.model_dump_json() + "\n", csv_text([_cells(label)])
        self.run.append_text(LABELS_JSONL, lines[0])
        self.run.append_text(LABELS_CSV, lines[1])
        row = Row(
            label.task, label.outcome, label.verified, labelled.objects, label.cost, label.seconds
        )
        self._entries[self._positions[label.task]] = _Entry(
            *lines, row, labelled.resumed, labelled.merit
        )
        is_fault = label.outcome in (Outcome.INVALID_INPUT, Outcome.ERROR)
        if is_fault and len(self.faults) <= MAX_FINDINGS:
            self.faults += label.findings[:1]

    def put_in_order(self) -> list[Label]:
        """Rewrite both tables in the order of the tasks, and return their first labels."""
        lines = [self._entries[position][:2] for position in sorted(self._entries)]
        self.run.write_text(LABELS_JSONL, "".join(line for line, _ in lines))
        self.run.write_text(LABELS_CSV, csv_text([COLUMNS]) + "".join(row for _, row in lines))
        return [Label.model_validate_json(line) for line, _ in lines[:MOST_LISTED]]


def _cells(label: Label) -> list[object]:
    spelt = {"verified": str(label.verified).lower()}
    return [spelt.get(column, getattr(label, column)) for column in COLUMNS]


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
        [*findings, *_unsettled(folder), *folder.faults],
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


def _unsettled(folder: LabelFolder) -> list[Finding]:
    again = "Call again with resume set to this output_dir"
    findings = []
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
