"""The verdicts of an earlier run."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.files.roots import locate_input
from pytyr_mcp.tools.prove_batch.folder import LABELS_JSONL, plan_path
from pytyr_mcp.tools.prove_batch.schema import Label, Labelled


class EarlierRun:
    def __init__(self, folder: Path) -> None:
        self._folder, file = folder, locate_input(folder / LABELS_JSONL, "resume")
        if not file.is_file():
            message = f"{folder} holds no {LABELS_JSONL}."
            hint = "Give the output_dir that an earlier prove_batch returned."
            raise InvalidInput(Finding.error("nothing_to_resume", message, hint, path="resume"))
        self._lines, self.findings = _verdicts(file)

    def has_verdict(self, task: str) -> bool:
        return task in self._lines

    def may_improve(self, task: str, optimal: bool) -> bool:
        if task not in self._lines:
            return False
        label = Label.model_validate_json(self._lines[task])
        return not label.verified or (optimal and label.outcome is Outcome.SOLVED)

    def recall(self, task: str) -> Labelled | None:
        """Its label and plan as they were written. The job checks them."""
        if task not in self._lines:
            return None
        labelled = Labelled(label=Label.model_validate_json(self._lines[task]))
        with suppress(InvalidInput):
            labelled.plan = read_input(self._folder / plan_path(task), "resume", errors="replace")
        return labelled


def _verdicts(file: Path) -> tuple[dict[str, str], list[Finding]]:
    verdicts, unread = {}, []
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                label = Label.model_validate_json(line)
            except ValidationError:
                unread += [number] if line.strip() else []
                continue
            if label.outcome.is_answer or label.outcome is Outcome.UNSOLVABLE:
                verdicts[label.task] = label.model_dump_json(exclude={"plan", "states_path"})
    if not unread:
        return verdicts, []
    message = f"A line that is not a label settles nothing. This is the first of {len(unread):,}."
    hint = "Keep one JSON object a line, in UTF-8."
    return verdicts, [
        Finding.warning("labels_unread", message, hint, file=str(file), line=unread[0])
    ]
