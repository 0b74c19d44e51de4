"""Which rule keeps a SEQUENCE spec off a faster engine."""

from collections.abc import Iterator

from mcp_shared.contract import Finding
from solver_mcp.model.order import Order
from solver_mcp.model.recognition import Recognition
from solver_mcp.spec import Problem

_RULES_NAMED = 5
_HINT = "Every rule still counts. On a large spec, allow more time or restate the rule."


def engine_notes(problem: Problem, order: Order, recognition: Recognition) -> Iterator[Finding]:
    paths = {rule.id: rule.path for rule in problem.rules}

    def note(rule: str, reason: str, outcome: str) -> Finding:
        message = f'{"Rule " * (rule in paths)}"{rule}" {reason}, so {outcome}.'
        return Finding.note("slower_engine", message, _HINT, path=paths.get(rule, rule))

    if opaque := order.opaque:
        yield note(
            opaque[0], f"cannot be compiled: {opaque[1]}", "a far slower search interprets it"
        )
        return
    outcome = f"the general list search runs in place of the {recognition.resembles} engine"
    for rule, reason in recognition.unfit[:_RULES_NAMED]:
        yield note(rule, reason, outcome)
