"""A result short enough for any context. The artifacts hold the whole."""

import json
from itertools import islice
from typing import Any

from pydantic import Field

from mcp_shared.contract import Finding, Severity
from solver_mcp.tools.solve.schema import SolveResult

MAX_CHARACTERS = 7_600
"""Which leaves room for a finding that is added on the way out."""

_KEPT = ("outcome", "verified", "score", "bound", "solver_stats", "artifacts")
_CUTS = ((20, 1000), (10, 500), (5, 300), (3, 200), (1, 100), (1, 20))
"""Items in a list, and characters in a text."""


class BriefResult(SolveResult):
    assignments: dict[str, str | None] = Field({}, exclude=True)


def in_brief(result: SolveResult) -> SolveResult:
    broken = [x for x in result.per_constraint if min(x.hard, x.medium, x.soft) < 0]
    broken.sort(key=lambda each: (each.hard, each.medium, each.soft))
    findings = sorted(result.findings, key=lambda each: list(Severity).index(each.severity))
    values = list(result.assignments.values())
    counts = {
        "entities": len(values),
        "unassigned": values.count(None),
        "valuesUsed": len(set(values) - {None}),
        "brokenRules": len(broken),
        "findings": len(findings),
    } | ({} if result.changes is None else {"changes": len(result.changes)})
    whole = result.model_copy(update={"per_constraint": broken, "findings": findings})
    parts = whole.model_dump(
        include={"name", "findings", "per_constraint", "changes", "unassigned"}
    )
    for items, width in _CUTS:
        cut = {key: _cut(part, items, width) for key, part in parts.items()}
        brief = BriefResult(
            **{key: getattr(result, key) for key in _KEPT},
            **cut,
            message=_clip(result.message, 3 * width),
            counts=counts if values else None,
        )
        if more := len(findings[items:]):
            brief.findings.append(Finding.note("findings_cut", f"{more} more are not shown."))
        if len(json.dumps(brief.model_dump(mode="json"), indent=1)) < MAX_CHARACTERS:
            break
    return brief


def _cut(part: Any, items: int, width: int) -> Any:
    """The first items of a list or map, with every text in them clipped."""
    if isinstance(part, dict):
        return _clip(dict(islice(part.items(), items)), width)
    return _clip(part[:items] if isinstance(part, list) else part, width)


def _clip(part: Any, width: int) -> Any:
    if isinstance(part, list):
        return [_clip(each, width) for each in part]
    if isinstance(part, dict):
        return {_clip(key, width): _clip(x, width) for key, x in islice(part.items(), _CUTS[0][0])}
    return f"{part[:width]}..." if isinstance(part, str) and len(part) > width else part
