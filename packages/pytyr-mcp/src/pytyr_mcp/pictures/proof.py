"""One task's verdict. The plan is shown only to a caller who asked for it."""

from collections.abc import Iterator, Sequence

from mcp_shared.pages.markup import clipped, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.stepper import plan_section
from mcp_shared.pages.trace import last_trace


def proof_sections(
    plan: str | None, reason: str | None, traces: Sequence[str]
) -> Iterator[Section]:
    if reason:
        yield Section("Why not", tag("p", clipped(reason, 2000)))
    if plan:
        yield plan_section(plan.splitlines(), last_trace(traces))
