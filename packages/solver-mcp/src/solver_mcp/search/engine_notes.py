"""Which rules keep a spec off a faster engine."""

from mcp_shared.contract import Finding
from solver_mcp.engines.table import ENGINES
from solver_mcp.model import Model
from solver_mcp.spec import Problem

_RULES_NAMED = 5
_HINT = "Every rule still counts. On a large spec, allow more time or restate the rule."


def engine_notes(problem: Problem, model: Model) -> list[Finding]:
    """Where several engines object to a rule, the most general one's reason is given."""
    paths = {rule.id: rule.path for rule in problem.rules}
    notes = {}
    for engine in (each for each in ENGINES if each.chooses_starts == bool(model.project)):
        for reason, rule, _ in engine.objections(model):
            if rule and not rule.startswith("sequence."):  # those share the fate of "sequence"
                outcome = f"a slower search runs in place of the {engine.name} engine"
                message = f'{"Rule " * (rule in paths)}"{rule}" {reason}, so {outcome}.'
                notes[rule] = Finding.note(
                    "slower_engine", message, _HINT, path=paths.get(rule, rule)
                )
    return list(notes.values())[:_RULES_NAMED]
