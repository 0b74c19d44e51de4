"""Restating a rule as a term of the model. Each folder's `lowering.py` registers its own."""

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from typing import NamedTuple

from mcp_shared.contract import Finding
from solver_mcp.model import Term
from solver_mcp.model.formulas import Untranslatable
from solver_mcp.model.order import OrderTerm
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Rule


class Lowered(NamedTuple):
    """A rule's penalty before the weight: `unit` times `term`, give or take `error`."""

    term: Term
    unit: Fraction = Fraction(1)
    error: Fraction = Fraction(0)
    warnings: Sequence[Finding] = ()
    never_met: str | None = None
    """A proof by counting, made without `term`, that every assignment breaks the rule."""


@singledispatch
def lower(rule: Rule) -> Lowered:
    """For a rule that reads neither order nor time."""
    raise NotImplementedError(f"no lowering.py registers {rule.name} with `lower`")


@singledispatch
def lower_in_parts(rule: Rule) -> Sequence[Lowered]:
    """Terms that add up to the rule's penalty. Most rules need only one."""
    return [lower(rule)]


@singledispatch
def lower_order(rule: Rule, translator: Translator) -> OrderTerm:
    """For a rule that reads order or time. Without one, only the interpreted search takes it."""
    raise Untranslatable(f"{rule.name} reads order or time")
