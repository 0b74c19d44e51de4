"""The exact score of an assignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.spec.problem import Problem


@dataclass(frozen=True)
class RuleScore:
    rule: Rule
    matches: list[Match]

    @cached_property
    def penalty(self) -> Number:
        return self.rule.weight * sum(match.amount for match in self.matches)


@dataclass(frozen=True)
class Scoring:
    placements: Sequence[Placement]
    rules: list[RuleScore]
    """Sorted by id."""

    def penalty(self, level: Level) -> Number:
        return sum(each.penalty for each in self.rules if each.rule.level is level)

    @cached_property
    def penalties(self) -> tuple[Number, ...]:
        """Of two scorings, the one with the lesser tuple is the better."""
        return tuple(map(self.penalty, Level))

    @property
    def broken(self) -> list[RuleScore]:
        return [each for each in self.rules if each.rule.level is Level.HARD and each.penalty > 0]


def score(problem: Problem, placements: Sequence[Placement]) -> Scoring:
    rules = sorted(problem.rules, key=lambda rule: rule.id)
    return Scoring(placements, [RuleScore(rule, list(rule.matches(placements))) for rule in rules])
