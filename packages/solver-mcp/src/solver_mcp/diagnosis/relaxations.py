"""The ways to loosen a rule by whole steps: moving its bounds, or putting off its deadline."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from pydantic.alias_generators import to_camel

from solver_mcp.expr import Vocabulary
from solver_mcp.expr.values import Number, read_number, simplest, text_of
from solver_mcp.grounding.infeasibility import prove_infeasible
from solver_mcp.model import Model
from solver_mcp.model.deadlines import deadlines_of
from solver_mcp.model.formulas import Applied, Formula, Lookup, reads_time
from solver_mcp.model.grids import Grid
from solver_mcp.model.order import Opaque, Order, OrderTerm, StopCosts, Timing, Waits, formulas_of
from solver_mcp.model.project import Usage
from solver_mcp.model.project.network import Network
from solver_mcp.model.scaling import common_unit
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.groups import RangedRule
from solver_mcp.primitives.per_entity import ConditionRule
from solver_mcp.results import BoundChange
from solver_mcp.results.scores import points

MOST_STEPS = 2**56
DEADLINE = "when"

_SIGNS = {"max": 1, "min": -1, "horizon": 1, "max_gap": 1}
_DECIMALS = 10**9
_ROUGH_STEP = Fraction(1, 100)
_TIMES = re.compile(r"\b(?:entity\.(?:start|end)|(?:entity\.)?value\.end)\b")
_KEEP_THE_STEP = {"+", "-", "min", "max", "abs", "if"}
_WHOLE = {"<", "<=", "==", "!", "floor"}


class Relaxation(NamedTuple):
    rule: Rule
    keys: Sequence[str]
    step: Fraction
    is_exact: bool
    """Whether a part of a step can make no difference."""
    fewest: int = 1
    """Fewer steps are known not to help."""

    def by(self, steps: int) -> Rule:
        fields = self.rule.fields.model_copy(update={x: self._moved(x, steps) for x in self.keys})
        return self.rule.with_fields(fields)

    def size(self, steps: int) -> Number:
        return simplest(Fraction(math.ceil(steps * self.step * _DECIMALS), _DECIMALS))

    def steps_to_admit(self, witness: Sequence[Placement]) -> int | None:
        too_few, enough = 0, 1
        while self.by(enough).is_broken(witness):
            if (enough := 4 * (too_few := enough)) > MOST_STEPS:
                return None
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            broken = self.by(middle).is_broken(witness)
            too_few, enough = (middle, enough) if broken else (too_few, middle)
        return enough

    def changes(self, steps: int) -> Iterator[BoundChange]:
        for key in self.keys:
            old, new = getattr(self.rule.fields, key), self._moved(key, steps)
            yield BoundChange(
                constraint=self.rule.id, field=to_camel(key), old=_shown(old), to=_shown(new)
            )

    def _moved(self, key: str, steps: int) -> str:
        source, size = getattr(self.rule.fields, key), self.size(steps)
        if key == DEADLINE:
            return _TIMES.sub(rf"(\g<0> - {text_of(size)})", source)
        if (number := _as_number(source)) is not None:
            return text_of(simplest(Fraction(number + _SIGNS[key] * size)))
        if key == "max_gap":  # it may be null
            return f"if(({source}) == null, null, ({source}) + {text_of(size)})"
        return f"({source}) {'+' if _SIGNS[key] > 0 else '-'} {text_of(size)}"


def relaxation_of(rule: Rule, model: Model, data: Vocabulary) -> Relaxation | None:
    """Of all its bounds at once."""
    if model.project and rule.is_ordered:
        return _of_project(rule, model.derived(Network))
    order = model.order
    term = next((x.term for x in order.penalties if x.rule == rule.id), None) if order else None
    if isinstance(rule, ConditionRule) and order and isinstance(term, StopCosts):
        return _postponement(rule, term, order, data)
    if not isinstance(rule, RangedRule):
        return None
    keys = [key for key in _SIGNS if getattr(rule.fields, key, None) is not None]
    if order and term:
        return Relaxation(rule, keys, *_step_of(_denominator_of(term, order)))
    own = [each for each in model.penalties if each.rule == rule.id]
    step = common_unit([each.unit / rule.weight for each in own], MOST_STEPS)
    return Relaxation(rule, keys, step or _ROUGH_STEP, bool(step) and not any(x.error for x in own))


def _of_project(rule: Rule, network: Network) -> Relaxation | None:
    """A limit on times may lie between two ticks, and a part of one may then be enough."""
    terms = [penalty.term for penalty in network.project.penalties if penalty.rule == rule.id]
    keys = [key for key in _SIGNS if getattr(rule.fields, key, None) is not None]
    if keys and terms and isinstance(terms[0], Usage):
        return Relaxation(rule, keys, terms[0].unit, is_exact=True)
    if keys and isinstance(rule, RangedRule):
        return Relaxation(rule, keys, Fraction(1), is_exact=not rule.summand and not rule.varies)
    is_exact = network.is_exact
    if term := next((x.term for x in network.deadlines if x.rule == rule.id), None):
        assert isinstance(term, StopCosts)
        limits = np.array(list((deadlines_of(term.amount, network.grid) or {}).values()))
        is_exact &= bool((limits[np.isfinite(limits)] / float(network.tick) % 1 < 1e-4).all())
        keys = keys or [DEADLINE] * isinstance(rule, ConditionRule)
    return Relaxation(rule, keys, network.tick, is_exact) if keys else None


def _postponement(
    rule: ConditionRule, term: StopCosts, order: Order, data: Vocabulary
) -> Relaxation | None:
    limits = deadlines_of(term.amount, Grid(order.entities, order.values))
    if not limits or not isinstance(order.timing, Timing) or not reads_time(term.amount):
        return None
    step, is_exact = _step_of(_denominator_of_time(order))
    steps = np.concatenate([each[np.isfinite(each)] for each in limits.values()]) / float(step)
    is_exact &= bool((steps % 1 < 1e-5).all())
    proof = prove_infeasible(term, order.timing, data)
    fewest = math.ceil(proof.shortfall / step - 1e-5) if proof else 1
    return Relaxation(rule, [DEADLINE], step, is_exact, max(1, fewest))


def _step_of(denominator: int) -> tuple[Fraction, bool]:
    return (Fraction(1, denominator), True) if denominator else (_ROUGH_STEP, False)


def _denominator_of(term: OrderTerm, order: Order) -> int:
    if isinstance(term, Opaque):
        return 0
    time = _denominator_of_time(order) if any(map(reads_time, formulas_of(term))) else 1
    return math.lcm(time, *map(_denominator, formulas_of(term)))


def _denominator_of_time(order: Order) -> int:
    gaps = [each.term.gap for each in order.penalties if isinstance(each.term, Waits)]
    is_known = not order.opaque
    return is_known * math.lcm(*map(_denominator, [*formulas_of(order.timing), *gaps]))


def _denominator(formula: Formula) -> int:
    """A common one of its results, those of the times and totals that it reads apart; or 0."""
    match formula:
        case Lookup():
            return formula.denominator
        case Applied(symbol=symbol) if symbol not in _WHOLE:
            return (symbol in _KEEP_THE_STEP) * math.lcm(*map(_denominator, formula.operands))
    return 1


def _as_number(source: str) -> Number | None:
    try:
        return read_number(source)
    except ValueError:
        return None


def _shown(source: str) -> int | float | str:
    number = _as_number(source)
    return source if number is None else points(-number)
