"""The run folder of a planning call."""

from pathlib import Path
from typing import Any

from mcp_shared.contract import Failure, Finding, InvalidInput, Severity
from mcp_shared.files.runs import claim_run, confine
from mcp_shared.pages import REPORT, write_report
from pddl_mcp.tools.generate_plan.page import Exhibits, plan_page
from pddl_mcp.tools.generate_plan.schema import PlanResult

MARKER = ".pddl-mcp-run"
_FILES = {
    "domain_path": "domain.pddl",
    "problem_path": "problem.pddl",
    "plan_path": "sas_plan",
    "log_path": "planner.log",
    "result_path": "result.json",
    "report_path": REPORT,
}


def folder_for(task_id: str, root: Path, argument: str) -> Path:
    folder = confine(root, task_id, argument)
    if folder == root:
        message = f"{task_id!r} names the output folder itself."
        raise InvalidInput(Finding.error("bad_folder", message, "Use a plain name.", path=argument))
    return folder


def save_run(
    folder: Path,
    texts: dict[str, str],
    result: PlanResult,
    record: dict[str, Any],
    exhibits: Exhibits,
) -> PlanResult:
    """The result with its artifacts' paths. An answer is not lost because the disk fails."""
    if result.outcome.is_answer:
        texts = texts | {"plan_path": f"{result.plan_content}\n; cost = {result.cost}\n".lstrip()}
    try:
        run = claim_run(folder, MARKER, _FILES.values(), "task_id")
        paths = {key: str(run.write_text(_FILES[key], text)) for key, text in texts.items()}
        if report := write_report(run, lambda: plan_page(result, exhibits)):
            paths["report_path"] = str(report)
        paths["result_path"] = str(run.folder / _FILES["result_path"])
        saved = result.model_copy(update={"artifacts": paths})
        run.write_json(_FILES["result_path"], saved.model_dump(mode="json") | record)
    except Failure as failure:
        lesser = {"severity": Severity.WARNING}
        return result.with_findings(*(each.model_copy(update=lesser) for each in failure.findings))
    return saved
