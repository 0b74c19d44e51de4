"""The exact score of an assignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from solver_mcp.expr import Element
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.spec.problem import Problem

_NO_VALUE: Element = {"id": None, "attrs": {}}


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

    def of(self, rule: Rule) -> RuleScore:
        """Also of an implicit rule, which `rules` holds only while it is broken."""
        return self._by_rule.get(rule) or RuleScore(rule, [])

    @cached_property
    def _by_rule(self) -> dict[Rule, RuleScore]:
        return {scored.rule: scored for scored in self.rules}

    def penalty(self, level: Level) -> Number:
        return self.penalties[list(Level).index(level)]

    @cached_property
    def penalties(self) -> tuple[Number, ...]:
        """Of two scorings, the one with the lesser tuple is the better."""
        return tuple(sum(x.penalty for x in self.rules if x.rule.level is level) for level in Level)

    @cached_property
    def broken(self) -> list[RuleScore]:
        return [each for each in self.rules if each.rule.level is Level.HARD and each.penalty > 0]


def score(
    problem: Problem, placements: Sequence[Placement], unassigned: Sequence[Element] | None = None
) -> Scoring:
    """Where the spec allows it, entities that are not placed are `unassigned` by default."""
    if unassigned is None:
        unassigned = problem.unassigned(placements) if problem.data.allow_unassigned else []
    scores, placed = [], {each[0]["id"]: each for each in placements}
    for rule in sorted(problem.rules, key=lambda rule: rule.id):
        ids = rule.only_reads
        read = placements if ids is None else [placed[x] for x in ids if x in placed]
        matches = [match for match in rule.matches(read) if not match.excused]
        if excused := problem.excused.get(rule.id):
            matches = [match for match in matches if tuple(match.involved) not in excused]
        for entity in unassigned:
            if amount := rule.cost_if_unassigned(entity):
                matches.append(Match(amount, [(entity, _NO_VALUE)]))
        if matches or not rule.is_implicit:
            scores.append(RuleScore(rule, matches))
    return Scoring(placements, scores)
