"""Lowering every rule, which also evaluates it wherever an assignment could."""

from collections.abc import Container
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import Vocabulary
from solver_mcp.levels import Level
from solver_mcp.model import Costs, Model, Pairs, Penalty
from solver_mcp.primitives.base import Rule
from solver_mcp.spec.problem import Problem


@dataclass(frozen=True)
class Grounding:
    model: Model
    warnings: list[Finding]
    impossible: dict[str, str]
    """For each HARD rule that mere counting shows cannot be met, the argument."""

    def only(self, rules: Container[str]) -> "Grounding":
        penalties = [penalty for penalty in self.model.penalties if penalty.rule in rules]
        impossible = {rule: why for rule, why in self.impossible.items() if rule in rules}
        return Grounding(Model(self.model.allowed, penalties), [], impossible)

    def joined(self, other: "Grounding") -> "Grounding":
        model = Model(self.model.allowed, self.model.penalties + other.model.penalties)
        return Grounding(model, [], self.impossible | other.impossible)


def ground(problem: Problem) -> Grounding:
    """Raises InvalidInput with the first failure of each rule that cannot be evaluated."""
    grounding = Grounding(Model(_allowed(problem.data), []), [], {})
    failures: list[Finding] = []
    for rule in problem.rules:
        try:
            _add_penalty(rule, grounding)
            _add_counting_argument(rule, grounding)
        except InvalidInput as invalid:
            failures += invalid.findings
    if failures:
        raise InvalidInput(*failures, *problem.warnings)
    if problem.data.allow_unassigned and not _absence_costs(problem, grounding.model):
        message = "Nothing makes an unassigned entity cost, so all may be left without a value."
        hint = 'Add a constraint of type "unassigned".'
        warning = Finding.warning("unassigned_is_free", message, hint, path="allowUnassigned")
        grounding.warnings.append(warning)
    return grounding


def _absence_costs(problem: Problem, model: Model) -> bool:
    terms = [penalty.term for penalty in model.penalties]
    return (
        any(rule.may_be_mended for rule in problem.rules)
        or any(isinstance(x, Costs) and (x.table < x.table[:, -1:]).any() for x in terms)
        or any(isinstance(x, Pairs) and (x.tables < 0).any() for x in terms)
    )


def _allowed(data: Vocabulary) -> NDArray[np.bool_]:
    values, pin = np.arange(len(data.values) + data.allow_unassigned), data.pin_index[:, None]
    return np.asarray((pin < 0) | (pin == values))


def _add_penalty(rule: Rule, grounding: Grounding) -> None:
    term, unit, error, warnings = rule.lower()
    grounding.warnings.extend(warnings)
    if isinstance(term, Pairs) and rule.data.allow_unassigned:
        term = replace(term, tables=np.pad(term.tables, ((0, 0), (0, 1), (0, 1))))
    pinned = rule.matches(rule.data.pinned) if rule.data.pins else ()
    if excused := [match for match in pinned if match.excused]:
        message = (
            f'Pinned entities break "{rule.id}" {len(excused)} time(s), as in '
            f"{', '.join(excused[0].involved)}. That is not scored."
        )
        hint = "Unpin them if they may still move."
        grounding.warnings.append(Finding.warning("broken_by_pins", message, hint, path=rule.path))
    if error or not term.is_void:
        penalty = Penalty(rule.id, rule.level, term, unit * rule.weight, error * rule.weight)
        grounding.model.penalties.append(penalty)
    elif not excused:
        message = f'Rule "{rule.id}" can never fire: no assignment changes its score.'
        hint = "Check its filters, conditions and bounds against the data."
        grounding.warnings.append(Finding.warning("never_fires", message, hint, path=rule.path))


def _add_counting_argument(rule: Rule, grounding: Grounding) -> None:
    if reason := rule.why_never_met():
        message = f'Rule "{rule.id}" can never be met: {reason}.'
        hint = "Loosen it, or change the data."
        grounding.warnings.append(Finding.warning("never_met", message, hint, path=rule.path))
        if rule.level is Level.HARD:
            grounding.impossible[rule.id] = reason
