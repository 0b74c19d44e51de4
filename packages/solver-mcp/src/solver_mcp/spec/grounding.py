"""Lowering every rule, which also evaluates it wherever an assignment could."""

from dataclasses import dataclass

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.levels import Level
from solver_mcp.model import Model, Penalty
from solver_mcp.primitives.base import Rule
from solver_mcp.spec.problem import Problem

_MAX_COUNTED_PLACEMENTS = 100_000


@dataclass(frozen=True)
class Grounding:
    model: Model
    warnings: list[Finding]
    impossible: list[str]
    """For each HARD rule that mere counting shows cannot be met, the argument."""


def ground(problem: Problem) -> Grounding:
    """Raises InvalidInput with the first failure of each rule that cannot be evaluated."""
    entities, values = len(problem.data.entities), len(problem.data.values)
    grounding = Grounding(Model(entities, values, []), [], [])
    failures: list[Finding] = []
    for rule in problem.rules:
        try:
            _add_penalty(rule, grounding)
            if entities * values <= _MAX_COUNTED_PLACEMENTS:
                _add_counting_argument(rule, grounding)
        except InvalidInput as invalid:
            failures += invalid.findings
    if failures:
        raise InvalidInput(*failures, *problem.warnings)
    return grounding


def _add_penalty(rule: Rule, grounding: Grounding) -> None:
    term, unit, error, warnings = rule.lower()
    grounding.warnings.extend(warnings)
    if error or not term.is_void:
        penalty = Penalty(rule.id, rule.level, term, unit * rule.weight, error * rule.weight)
        grounding.model.penalties.append(penalty)
    else:
        message = f'Rule "{rule.id}" can never fire: no assignment changes its score.'
        hint = "Check its filters, conditions and bounds against the data."
        grounding.warnings.append(Finding.warning("never_fires", message, hint, path=rule.path))


def _add_counting_argument(rule: Rule, grounding: Grounding) -> None:
    if reason := rule.why_never_met():
        message = f'Rule "{rule.id}" can never be met: {reason}.'
        hint = "Loosen it, or change the data."
        grounding.warnings.append(Finding.warning("never_met", message, hint, path=rule.path))
        if rule.level is Level.HARD:
            grounding.impossible.append(message)
