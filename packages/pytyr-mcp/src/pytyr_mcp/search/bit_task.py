"""A grounded task whose states are sets of bits."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple


class ConditionalEffect(NamedTuple):
    needs: int
    forbids: int
    adds: int
    deletes: int


class Operator(NamedTuple):
    tests: int
    """The facts that its precondition mentions."""
    needs: int
    keeps: int
    adds: int
    conditional: tuple[ConditionalEffect, ...]
    number: int

    def apply(self, state: int) -> int:
        keeps, adds = self.keeps, self.adds
        for outcome in self.conditional:
            if state & outcome.needs == outcome.needs and not state & outcome.forbids:
                keeps, adds = keeps & ~outcome.deletes, adds | outcome.adds
        return state & keeps | adds


@dataclass(frozen=True)
class BitTask:
    facts: int
    start: int
    goal: int
    forbidden_in_goal: int
    operators: list[Operator]

    def triggers(self) -> list[list[Operator]]:
        """For each fact, the operators worth testing when it is true. The last list always is."""
        needs = [members(each.needs) for each in self.operators]
        demand = Counter(fact for facts in needs for fact in facts)
        triggers: list[list[Operator]] = [[] for _ in range(self.facts + 1)]
        for operator, facts in zip(self.operators, needs, strict=True):
            triggers[min(facts, key=demand.__getitem__, default=-1)].append(operator)
        return triggers


def members(bits: int) -> list[int]:
    found = []
    while bits:
        found.append(highest := bits.bit_length() - 1)
        bits ^= 1 << highest
    return found


def bit_task(ground: Any) -> BitTask:
    """`ground` must have binary variables only, and neither axioms nor numeric conditions."""
    bit = cache(lambda fact: 1 << int(fact.get_variable().get_index()) if fact.has_value() else 0)

    def bits(facts: Iterable[Any]) -> int:
        total = 0
        for fact in facts:
            total |= bit(fact)
        return total

    @cache
    def test(condition: Any) -> tuple[int, int]:
        return bits(condition.get_positive_facts()), bits(condition.get_negative_facts())

    def operator(number: int, action: Any) -> Operator:
        needs, forbids = test(action.get_condition())
        adds, deletes, conditional = 0, 0, []
        for effect in action.get_effects():
            (when, unless), change = test(effect.get_condition()), effect.get_effect()
            added, deleted = bits(change.get_add_facts()), bits(change.get_del_facts())
            if not unless and (not when or (when == deleted and not added)):
                adds, deletes = adds | added, deletes | deleted
            else:
                conditional.append(ConditionalEffect(when, unless, added, deleted))
        return Operator(needs | forbids, needs, everything ^ deletes, adds, (*conditional,), number)

    count = len(ground.get_fluent_variables())
    everything = (1 << count) - 1
    operators = [operator(*each) for each in enumerate(ground.get_ground_actions())]
    return BitTask(count, bits(ground.get_fluent_facts()), *test(ground.get_goal()), operators)
