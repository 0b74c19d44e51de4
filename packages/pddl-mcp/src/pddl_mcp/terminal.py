"""Results, for a person at a terminal. The answer goes to stdout, and all about it to stderr."""

import json
import sys
from pathlib import Path

from mcp_shared.contract import Finding, Outcome
from pddl_mcp.tools.generate_plan.schema import PlanResult
from pddl_mcp.tools.validate_pddl.schema import PddlCheck
from pddl_mcp.tools.validate_plan.schema import PlanCheck


def show(result: PlanResult | PddlCheck | PlanCheck, files: dict[str, Path], as_json: bool) -> None:
    if as_json:
        print(result.model_dump_json(indent=2))
        return
    for finding in result.findings:
        print(f"{finding.severity}: {_in_file(finding, files)}", file=sys.stderr)
    print("\n".join(_lines(result)))


def _in_file(finding: Finding, files: dict[str, Path]) -> Finding:
    """With the file's own path, an editor can jump to the place."""
    file = str(files[finding.file]) if finding.file in files else finding.file
    return finding.model_copy(update={"file": file, "path": None})


def _lines(result: PlanResult | PddlCheck | PlanCheck) -> list[str]:
    if isinstance(result, PlanResult):
        remarks = [result.outcome.value]
        if result.outcome is not Outcome.INVALID_INPUT:
            remarks = f"{remarks[0]}: {result.explanation}".splitlines()
        if (understood := result.understood) and understood.template:
            facts = json.dumps(understood.facts, ensure_ascii=False)
            remarks.append(f"Understood as {understood.template}: {facts}")
        remarks += [f"Assumed: {each}" for each in understood.assumptions] if understood else []
        remarks += [f"Ignored: {each}" for each in understood.ignored] if understood else []
        remarks += [f"A plan exists if you {repair}." for repair in result.repairs or ()]
        if saved := result.artifacts.get("result_path"):
            remarks.append(f"Saved in {Path(saved).parent}")
        return [*result.plan_content.splitlines(), *(f"; {remark}" for remark in remarks)]
    if result.outcome is not Outcome.OK:
        return [result.outcome.value]
    if isinstance(result, PlanCheck):
        return [f"valid, cost {result.cost}" if result.valid else "not valid"]
    return ["valid"]
