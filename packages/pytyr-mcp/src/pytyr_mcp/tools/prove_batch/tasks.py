"""The files that a batch is to label, and an earlier run's verdicts on them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files.inputs import read_input
from mcp_shared.files.roots import locate_input
from pytyr_mcp.calls.host import Host
from pytyr_mcp.calls.inputs import problems_in, problems_under
from pytyr_mcp.tools.prove_batch.schema import Label, Labelled, Problem

LABELS_JSONL, LABELS_CSV = "labels.jsonl", "labels.csv"


def plan_path(task: str) -> str:
    return f"plans/{task.removesuffix('.pddl')}.plan"


@dataclass(frozen=True)
class TaskFolder:
    domain: str
    domain_path: Path
    path: Path
    names: list[str]

    @classmethod
    def survey(cls, host: Host, domain_file: str, folder: Path) -> Self:
        """Reads the domain, but only the names of the problems. Raises InvalidInput."""
        domain, domain_path = host.read_file(domain_file, "domain_file")
        if not (names := problems_in(folder)):
            deeper = next(problems_under(folder), None)
            hint = (
                f"Did you mean {deeper.parent}?" if deeper else "Name the folder that holds them."
            )
            raise _refusal("no_problems", f"{folder} holds no .pddl problem.", hint)
        for name in names:
            if name != name.encode(errors="replace").decode():
                message = f"The file name {name!a} is not UTF-8, so no table could hold it."
                raise _refusal("bad_file_name", message, "Rename it.")
        return cls(domain, domain_path, folder, names)

    def read(self, name: str, earlier: Labelled | None) -> Problem:
        try:
            text = read_input(self.path / name, "problem_dir", errors="replace")
        except InvalidInput as invalid:
            return Problem(name=name, faults=invalid.findings)
        return Problem(name=name, text=text, earlier=earlier)


def _refusal(code: str, message: str, hint: str) -> InvalidInput:
    return InvalidInput(Finding.error(code, message, hint, path="problem_dir"))


class EarlierRun:
    def __init__(self, folder: Path) -> None:
        self.folder, file = folder, locate_input(folder / LABELS_JSONL, "resume")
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
            labelled.plan = read_input(self.folder / plan_path(task), "resume", errors="replace")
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
