"""The labels of an earlier run that need not be found again."""

from pathlib import Path

from pydantic import ValidationError

from mcp_shared.contract import Finding, InvalidInput, Outcome
from mcp_shared.files import read_input
from mcp_shared.pddl import Task, read_plan, replay, write_plan
from pytyr_mcp.labelling.job import LABELS_JSONL, Label, Labelled, plan_path


def settled_labels(folder: Path, optimal: bool) -> tuple[dict[str, Label], list[Finding]]:
    settling = {Outcome.OPTIMAL, Outcome.UNSOLVABLE} | (set() if optimal else {Outcome.SOLVED})
    file, labels, unread = folder / LABELS_JSONL, {}, []
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                label = Label.model_validate_json(line)
            except ValidationError:
                unread += [number] if line.strip() else []
                continue
            if label.outcome in settling:
                label.plan = label.states_path = None
                labels[label.task] = label
    if not unread:
        return labels, []
    message = f"A line that is not a label settles nothing. This is the first of {len(unread):,}."
    hint = "Keep one JSON object a line, in UTF-8."
    return labels, [Finding.warning("labels_unread", message, hint, file=str(file), line=unread[0])]


def carry_over(label: Label, task: Task, folder: Path) -> Labelled | None:
    """None if the label's plan is gone or no longer bears it out."""
    if not label.outcome.is_answer:
        return Labelled(label=label, resumed=True)
    try:
        plan = read_plan(read_input(folder / plan_path(label.task), "resume", errors="replace"))
    except InvalidInput:
        return None
    cost = replay(task, plan).cost
    if cost is None or (float(cost), len(plan)) != (label.cost, label.length):
        return None
    return Labelled(label=label, plan=write_plan(plan), resumed=True)
