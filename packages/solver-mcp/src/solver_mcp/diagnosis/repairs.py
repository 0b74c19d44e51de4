"""The least change of a bound that makes the hard rules feasible."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from solver_mcp.diagnosis.trials import Laboratory
from solver_mcp.expr.values import Number, read_number, simplest, text_of
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.ranges import RangedRule
from solver_mcp.report import points
from solver_mcp.results import BoundChange, Repair

_SIGNS = {"max": 1, "min": -1}
_MOST_STEPS = 2**56
_DECIMALS = 10**9


class _Loosening(NamedTuple):
    """Moving some bounds of one rule outwards, by whole steps."""

    rule: RangedRule
    keys: Sequence[str]
    step: Fraction

    def by(self, steps: int) -> Rule:
        fields = self.rule.fields.model_copy(update={x: self._moved(x, steps) for x in self.keys})
        return self.rule.with_fields(fields)

    def steps_to_admit(self, witness: Sequence[Placement]) -> int | None:
        too_few, enough = 0, 1
        while self.by(enough).is_broken(witness):
            if (enough := 4 * (too_few := enough)) > _MOST_STEPS:
                return None
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            broken = self.by(middle).is_broken(witness)
            too_few, enough = (middle, enough) if broken else (too_few, middle)
        return enough

    def changes(self, steps: int) -> Iterator[BoundChange]:
        for key in self.keys:
            old, new = getattr(self.rule.fields, key), self._moved(key, steps)
            yield BoundChange(constraint=self.rule.id, field=key, old=_shown(old), to=_shown(new))

    def _moved(self, key: str, steps: int) -> str:
        source = getattr(self.rule.fields, key)
        size = simplest(Fraction(-(-steps * self.step * _DECIMALS // 1), _DECIMALS))
        if (number := _as_number(source)) is not None:
            return text_of(simplest(Fraction(number + _SIGNS[key] * size)))
        return f"({source}) {'+' if key == 'max' else '-'} {text_of(size)}"


def repairs_of(
    lab: Laboratory, hard: Sequence[Rule], rule: Rule, witness: Sequence[Placement]
) -> Iterator[Repair]:
    """`witness` meets every hard rule but this one."""
    if not isinstance(rule, RangedRule):
        return
    others = [each for each in hard if each is not rule]
    both, found = _loosening(lab, rule), False
    for keys in [[key] for key in both.keys] + [both.keys] * (len(both.keys) > 1):
        if found and len(keys) > 1:
            break
        way = both._replace(keys=keys)
        enough = way.steps_to_admit(witness)
        if (
            enough is None
            and (far := lab.try_rules([*others, way.by(_MOST_STEPS)]).witness) is not None
        ):
            enough = way.steps_to_admit(far)
        if enough is not None:
            found = True
            yield _tightest(lab, others, way, enough)


def joint_repair(
    lab: Laboratory, broken: Sequence[Rule], near: Sequence[Placement]
) -> Repair | None:
    """Where no one rule is to blame: loosen all that the least bad assignment breaks."""
    changes: list[BoundChange] = []
    for rule in broken:
        if not isinstance(rule, RangedRule):
            return None
        both = _loosening(lab, rule)
        ways = [*(both._replace(keys=[key]) for key in both.keys), both]
        sized = ((way, steps) for way in ways if (steps := way.steps_to_admit(near)))
        if not (chosen := next(sized, None)):
            return None
        changes += chosen[0].changes(chosen[1])
    return _repair(changes, smallest=False)


def _tightest(lab: Laboratory, others: list[Rule], way: _Loosening, enough: int) -> Repair:
    too_few, proved = 0, not lab.grounding.only({way.rule.id}).model.error(way.rule.level)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2 if too_few else 1  # one step is often enough
        trial = lab.try_rules([*others, way.by(middle)])
        if trial.witness is None:
            too_few, proved = middle, proved and trial.refuted
        else:
            enough = way.steps_to_admit(trial.witness) or middle
    return _repair(list(way.changes(enough)), smallest=proved)


def _loosening(lab: Laboratory, rule: RangedRule) -> _Loosening:
    keys = [key for key in _SIGNS if getattr(rule.fields, key) is not None]
    units = [each.unit / rule.weight for each in lab.grounding.only({rule.id}).model.penalties]
    return _Loosening(rule, keys, units[0] if units else Fraction(1))


def _repair(changes: list[BoundChange], *, smallest: bool) -> Repair:
    steps = [f'{x.field} of "{x.constraint}" from {x.old} to {x.to}' for x in changes]
    return Repair(changes=changes, smallest=smallest, text=f"Change {' and '.join(steps)}.")


def _as_number(source: str) -> Number | None:
    try:
        return read_number(source)
    except ValueError:
        return None


def _shown(source: str) -> int | float | str:
    number = _as_number(source)
    return source if number is None else points(-number)
