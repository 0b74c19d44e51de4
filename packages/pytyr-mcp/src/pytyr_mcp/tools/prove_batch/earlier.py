"""The labels of an earlier run that need not be found again."""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.files.roots import locate_input
from pytyr_mcp.labelling.job import Label, Labelled
from pytyr_mcp.tools.prove_batch.folder import LABELS_JSONL, plan_path


class EarlierRun:
    def __init__(self, folder: Path, optimal: bool) -> None:
        self._folder, file = folder, locate_input(folder / LABELS_JSONL, "resume")
        if not file.is_file():
            message = f"{folder} holds no {LABELS_JSONL}."
            hint = "Give the output_dir that an earlier prove_batch returned."
            raise InvalidInput(Finding.error("nothing_to_resume", message, hint, path="resume"))
        self._lines, self.findings = _settled_lines(file, optimal)

    def has_settled(self, task: str) -> bool:
        return task in self._lines

    def recall(self, task: str) -> Labelled | None:
        """Its label and plan as they were written. The job checks them."""
        if task not in self._lines:
            return None
        labelled = Labelled(label=Label.model_validate_json(self._lines[task]))
        with suppress(InvalidInput):
            labelled.plan = read_input(self._folder / plan_path(task), "resume", errors="replace")
        return labelled


def _settled_lines(file: Path, optimal: bool) -> tuple[dict[str, str], list[Finding]]:
    settling = {Outcome.OPTIMAL, Outcome.UNSOLVABLE} | (set() if optimal else {Outcome.SOLVED})
    settled, unread = {}, []
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                label = Label.model_validate_json(line)
            except ValidationError:
                unread += [number] if line.strip() else []
                continue
            if label.verified and label.outcome in settling:
                settled[label.task] = label.model_dump_json(exclude={"plan", "states_path"})
    if not unread:
        return settled, []
    message = f"A line that is not a label settles nothing. This is the first of {len(unread):,}."
    hint = "Keep one JSON object a line, in UTF-8."
    return settled, [
        Finding.warning("labels_unread", message, hint, file=str(file), line=unread[0])
    ]
