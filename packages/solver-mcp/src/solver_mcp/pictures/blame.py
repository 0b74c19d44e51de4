"""Whom a broken rule marks: an overloaded van rather than each of its stops."""

from collections.abc import Sequence

from solver_mcp.expr import Slot
from solver_mcp.expr.tree import is_value_id
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Load, Placement, Rule
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.groups.wording import group_in_words
from solver_mcp.primitives.per_entity import PerEntityRule
from solver_mcp.primitives.routes import RunningSum, trip_in_words
from solver_mcp.score import RuleScore


def bounds_values(rule: Rule) -> bool:
    if isinstance(rule, BoundedRule):
        return len(rule.keys) == 1 and is_value_id(rule.keys[0].tree)
    return isinstance(rule, RunningSum)


def is_about_values(rule: Rule) -> bool:
    """Whether it treats all the entities of a value alike."""
    if isinstance(rule, PerEntityRule):
        slots = {slot for each in rule.expressions for slot in each.tree.variables}
        return rule.level is Level.HARD and slots == {Slot.A_VALUE}
    return bounds_values(rule) and not (rule.filter and Slot.A in rule.filter.tree.variables)


def culprits(scored: RuleScore, placements: Sequence[Placement]) -> set[str]:
    """Values or else entities. A soft rule that most pay for, as a price, singles out none."""
    rule, costly = scored.rule, [match for match in scored.matches if match.amount > 0]
    if is_about_values(rule):
        found = {str(x.tally.group[0]) if x.tally else x.placements[0][1]["id"] for x in costly}
        return found - {None}
    found = {entity["id"] for entity, _ in rule.placements_in(costly, placements)}
    return found if rule.level is not Level.SOFT or 2 * len(found) <= len(placements) else set()


def load_name(rule: Rule, load: Load) -> str:
    if isinstance(rule, BoundedRule):
        return group_in_words(rule.keys, load.key)
    return trip_in_words(load.key) if isinstance(rule, RunningSum) else load.group
