"""Lowering every rule, which also evaluates it wherever an assignment could."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import Vocabulary
from solver_mcp.grounding.infeasibility import find_cycle, prove_infeasible
from solver_mcp.grounding.mixed_times import mixed_clock_findings
from solver_mcp.grounding.null_legs import null_leg_findings
from solver_mcp.grounding.ordering import ground_order
from solver_mcp.grounding.project_proofs import find_proof
from solver_mcp.grounding.projects import ground_project, project_findings
from solver_mcp.levels import Level
from solver_mcp.model import Costs, Model, Pairs, Penalty
from solver_mcp.model.formulas import Lookup
from solver_mcp.model.grids import Grid, is_by_placement
from solver_mcp.model.order import (
    DueBreaks,
    LegCosts,
    Meetings,
    Order,
    OrderPenalty,
    OrderTerm,
    PairCosts,
    StopCosts,
    Timing,
    Waits,
)
from solver_mcp.model.recognition.shops import is_idle
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.primitives.activities import Activities
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.lowering import lower_in_parts
from solver_mcp.spec.problem import Problem

for _primitive in PRIMITIVES.values():
    import_module(".lowering", import_module(_primitive.__module__).__package__)


@dataclass(frozen=True)
class Grounding:
    model: Model
    warnings: list[Finding]
    impossible: dict[str, str]
    """For each HARD rule that mere counting shows cannot be met, the argument."""
    culprits: dict[str, list[int]] = field(default_factory=dict)
    """For some of those rules, the only entities that the argument needs."""
    activities: Activities | None = None
    argued: str | None = None
    """In a SCHEDULE, the one of those rules whose argument may rest on all the others."""

    def only(self, rules: Container[str]) -> "Grounding":
        penalties = [penalty for penalty in self.model.penalties if penalty.rule in rules]
        impossible = {rule: why for rule, why in self.impossible.items() if rule in rules}
        if order := self.model.order:
            order = replace(order, penalties=[x for x in order.penalties if x.rule in rules])
        culprits = {rule: entities for rule, entities in self.culprits.items() if rule in rules}
        if project := self.model.project:
            project = replace(project, penalties=[x for x in project.penalties if x.rule in rules])
        model = Model(self.model.allowed, penalties, order, project)
        return Grounding(model, [], impossible, culprits, self.activities, self.argued).argue()

    def joined(self, other: "Grounding") -> "Grounding":
        if (order := self.model.order) and other.model.order:
            order = replace(order, penalties=order.penalties + other.model.order.penalties)
        if (project := self.model.project) and other.model.project:
            project = replace(project, penalties=project.penalties + other.model.project.penalties)
        penalties = self.model.penalties + other.model.penalties
        model = Model(self.model.allowed, penalties, order, project)
        impossible, culprits = self.impossible | other.impossible, self.culprits | other.culprits
        return Grounding(model, [], impossible, culprits, self.activities, self.argued).argue()

    def argue(self) -> "Grounding":
        """With the argument that holds of a SCHEDULE's present rules, if one does."""
        if not self.activities:
            return self
        impossible = {x: y for x, y in self.impossible.items() if x != self.argued}
        culprits = {x: y for x, y in self.culprits.items() if x != self.argued}
        if proof := find_proof(self.model, self.activities):
            impossible[proof.rule], culprits[proof.rule] = proof.reason, proof.entities
        return replace(self, impossible=impossible, culprits=culprits, argued=proof and proof.rule)


def ground(problem: Problem) -> Grounding:
    """Raises InvalidInput with the first failure of each rule that cannot be evaluated."""
    grounding = Grounding(Model(_allowed(problem.data), []), [], {})
    failures: list[Finding] = []
    for rule in (rule for rule in problem.rules if not rule.is_ordered):
        try:
            _add_penalty(rule, grounding)
        except InvalidInput as invalid:
            failures += invalid.findings
    try:
        if problem.clock:
            order = ground_order(problem, problem.clock, grounding.warnings)
            grounding = _with_order(grounding, order, problem)
        elif problem.activities and not failures:
            grounding = _with_project(grounding, problem, problem.activities)
    except InvalidInput as invalid:
        failures += invalid.findings
    if failures:
        raise InvalidInput(*failures, *problem.warnings)
    if problem.data.allow_unassigned and not _unassigned_costs(problem, grounding.model):
        message = "Nothing makes an unassigned entity cost, so all may be left without a value."
        hint = 'Add a constraint of type "unassigned".'
        warning = Finding.warning("unassigned_is_free", message, hint, path="allowUnassigned")
        grounding.warnings.append(warning)
    return grounding


def _unassigned_costs(problem: Problem, model: Model) -> bool:
    terms, timed = [penalty.term for penalty in model.penalties], model.order or model.project
    return (
        any(rule.may_be_mended for rule in problem.rules if not rule.is_ordered)
        or not all(x.is_never_negative for x in (timed.penalties if timed else ()))
        or any(isinstance(x, Costs) and (x.table < x.table[:, -1:]).any() for x in terms)
        or any(isinstance(x, Pairs) and (x.tables < 0).any() for x in terms)
    )


def _allowed(data: Vocabulary) -> NDArray[np.bool_]:
    values, pin = np.arange(len(data.values) + data.allow_unassigned), data.pin_index[:, None]
    return np.asarray((pin < 0) | (pin == values))


def _add_penalty(rule: Rule, grounding: Grounding) -> None:
    parts, penalties = lower_in_parts(rule), []
    for term, unit, error, warnings, _ in parts:
        grounding.warnings.extend(warnings)
        if isinstance(term, Pairs) and rule.data.allow_unassigned:
            term = replace(term, tables=np.pad(term.tables, ((0, 0), (0, 1), (0, 1))))
        if error or not term.is_void:
            weight = rule.weight
            penalties.append(Penalty(rule.id, rule.level, term, unit * weight, error * weight))
    pinned = rule.matches(rule.pinned) if rule.data.pins else ()
    if excused := [match for match in pinned if match.excused]:
        message = (
            f'Pinned entities break "{rule.id}" {len(excused)} time(s), as where '
            f"{rule.in_words(excused[0])}. That is not scored."
        )
        hint = "Unpin them, or freeze less, if they may still move."
        grounding.warnings.append(Finding.warning("broken_by_pins", message, hint, path=rule.path))
    grounding.model.penalties.extend(penalties)
    if not (penalties or excused or rule.is_implicit):
        grounding.warnings.append(_never_fires(rule))
    never_met = next((part.never_met for part in parts if part.never_met), None)
    _add_counting_argument(rule, never_met, grounding)


def _with_order(grounding: Grounding, order: Order, problem: Problem) -> Grounding:
    rules, kept = {rule.id: rule for rule in problem.rules}, []
    if isinstance(order.timing, Timing):
        grounding.warnings.extend(mixed_clock_findings(order, order.timing))
    for penalty in order.penalties:
        rule, term = rules[penalty.rule], penalty.term
        if _is_void(penalty) or (rule.is_implicit and _is_idle(term, order)):
            grounding.warnings.extend([] if rule.is_implicit else [_never_fires(rule)])
        elif rule.is_implicit and isinstance(term, StopCosts) and is_by_placement(term.amount):
            table = np.zeros(grounding.model.allowed.shape, np.int64)
            table[:, : order.values] = Grid(order.entities, order.values).by_placement(term.amount)
            static = Penalty(rule.id, rule.level, Costs(table), penalty.weight, Fraction(0))
            grounding.model.penalties.append(static)
        else:
            kept.append(penalty)
        if isinstance(order.timing, Timing):
            if rule.is_implicit and isinstance(term, LegCosts) and not _is_void(penalty):
                closed = order.timing.closed
                grounding.warnings.extend(null_leg_findings(term.amount, closed, problem.data))
            if proof := prove_infeasible(term, order.timing, problem.data):
                _add_counting_argument(rule, proof.reason, grounding)
                grounding.culprits.update(
                    {rule.id: proof.entities} if rule.level is Level.HARD else {}
                )
            elif isinstance(term, Waits) and (cycle := find_cycle(term, problem.data)):
                message = f'Rule "{rule.id}" can never be met with all assigned: {cycle.reason}.'
                hint = "One of them will stay unassigned. Check pairFilter and the data."
                warning = Finding.warning("never_met", message, hint, path=rule.path)
                grounding.warnings.append(warning)
    return replace(grounding, model=replace(grounding.model, order=replace(order, penalties=kept)))


def _with_project(grounding: Grounding, problem: Problem, activities: Activities) -> Grounding:
    project, warnings = ground_project(problem, activities), grounding.warnings
    model = replace(grounding.model, project=project)
    grounding = replace(grounding, model=model, activities=activities).argue()
    lowered = {penalty.rule for penalty in project.penalties}
    for rule in problem.rules:
        if rule.id == grounding.argued:
            _add_counting_argument(rule, grounding.impossible[rule.id], grounding)
        elif rule.is_ordered and not (rule.id in lowered or rule.is_implicit or project.frozen):
            warnings.append(_never_fires(rule))
    warnings.extend(project_findings(model, problem, activities))
    return grounding


def _is_void(penalty: OrderPenalty) -> bool:
    if isinstance(penalty.term, Waits | Meetings | PairCosts) and not len(penalty.term.first):
        return True
    amount = getattr(penalty.term, "amount", None)
    return (
        isinstance(amount, Lookup) and amount.is_always(0) and not getattr(penalty.term, "alone", 0)
    )


def _is_idle(term: OrderTerm, order: Order) -> bool:
    """Such as the rule against null legs, where only those that no list can have are null."""
    if isinstance(term, LegCosts) and isinstance(order.timing, Timing):
        return is_idle(term, order, order.timing.closed)
    return isinstance(term, DueBreaks) and order.is_plain


def _never_fires(rule: Rule) -> Finding:
    message = f'Rule "{rule.id}" can never fire: no assignment changes its score.'
    hint = "Check its filters, conditions and bounds against the data."
    return Finding.warning("never_fires", message, hint, path=rule.path)


def _add_counting_argument(rule: Rule, reason: str | None, grounding: Grounding) -> None:
    if reason:
        message = f'Rule "{rule.id}" can never be met: {reason}.'
        hint = "Loosen it, or change the data."
        grounding.warnings.append(Finding.warning("never_met", message, hint, path=rule.path))
        if rule.level is Level.HARD:
            grounding.impossible[rule.id] = reason
