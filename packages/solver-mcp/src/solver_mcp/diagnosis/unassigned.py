"""Which rules stand in the way of an unassigned entity, while all the others stay as they are."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from solver_mcp.expr import Element
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import as_timetable
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.per_entity import PerEntityRule
from solver_mcp.results import Obstacles, name_some
from solver_mcp.score import Scoring, score
from solver_mcp.spec import Problem

ENTITIES_EXPLAINED = 20


class _Verdict(NamedTuple):
    rule: Rule | None
    """The first in the way. None if the entity could go there."""
    is_settled: bool = True


def obstacles(problem: Problem, scoring: Scoring, deadline: float) -> dict[str, Obstacles]:
    left_out = sorted(problem.unassigned(scoring.placements), key=lambda each: each["id"])
    left_out, insertion, found = left_out[:ENTITIES_EXPLAINED], _Insertion(problem, scoring), {}
    for index, entity in enumerate(left_out):
        now = time.monotonic()
        end = now + (deadline - now) / min(3, len(left_out) - index)
        verdicts = {x["id"]: insertion.verdict((entity, x), end) for x in problem.data.values}
        found[entity["id"]] = _in_words(verdicts)
    return found


class _Insertion:
    def __init__(self, problem: Problem, scoring: Scoring) -> None:
        self._problem, self._scoring = problem, scoring
        self._choice = problem.choice_of(scoring.placements)
        plain = [rule for rule in problem.rules if not rule.is_ordered]
        self._is_plain = len(plain) == len(problem.rules)
        # An entity's own rules first: "lacks the skill" says more than "would work too long".
        self._rules = sorted(plain, key=lambda rule: not isinstance(rule, PerEntityRule))
        self._cost_of: Callable[[Rule], Callable[[Placement], Number]] = cache(
            lambda rule: rule.cost_of_adding(scoring.placements)
        )

    def verdict(self, placement: Placement, deadline: float) -> _Verdict:
        for rule in (rule for rule in self._rules if rule.level is Level.HARD):
            if not isinstance(rule, PerEntityRule) and time.monotonic() > deadline:
                return _Verdict(None, is_settled=False)
            if self._cost_of(rule)(placement) > 0:
                return _Verdict(rule)
        if self._is_plain:
            return _blame([(x, x.weight * self._cost_of(x)(placement)) for x in self._rules])
        best, problem = None, self._problem
        for placements in self._trials(*placement):
            if time.monotonic() > deadline:
                return _Verdict(None, is_settled=False)
            after = score(problem, placements)
            best = after if best is None or after.penalties < best.penalties else best
        assert best
        before = self._scoring
        return _blame([(x, best.of(x).penalty - before.of(x).penalty) for x in self._problem.rules])

    def _trials(self, entity: Element, value: Element) -> Iterator[Sequence[Placement]]:
        """With the entity at each place in the value's list, or at each likely start."""
        problem, choice = self._problem, self._choice
        new, index = problem.entity_index[entity["id"]], problem.data.value_index[value["id"]]
        if not (activities := problem.activities):
            yield from problem.insertions(choice, new, index)
            return
        table, mode = as_timetable(self._scoring.placements), activities.mode(entity, value)
        for start in table.starts_to_try(
            mode, max(mode.earliest, activities.at(activities.first_step))
        ):
            codes = {new: index, len(problem.data.entities) + new: activities.in_steps(start)}
            yield problem.place([codes.get(x, code) for x, code in enumerate(choice)])


def _blame(rises: Sequence[tuple[Rule, Number]]) -> _Verdict:
    """The rule that rises most, on the first level that changes; none if that level gains."""
    for level in Level:
        own = [(rule, rise) for rule, rise in rises if rule.level is level]
        if total := sum(rise for _, rise in own):
            return _Verdict(max(own, key=lambda each: each[1])[0] if total > 0 else None)
    return _Verdict(None)


def _in_words(verdicts: dict[str, _Verdict]) -> Obstacles:
    counts = Counter(each.rule for each in verdicts.values() if each.rule).most_common()
    parts = [
        f'"{rule.id}" {"rules out" if rule.level is Level.HARD else "makes it too costly on"} {n}'
        for rule, n in counts
    ]
    if free := [name for name, each in verdicts.items() if each.is_settled and not each.rule]:
        parts.append(f"no rule keeps it from {name_some(free)}")
    if untried := sum(not each.is_settled for each in verdicts.values()):
        parts.append(f"{untried} could not be tried in full")
    text = f"Of {len(verdicts)} value(s), with the other entities where they are: "
    return Obstacles(rules={rule.id: n for rule, n in counts}, text=f"{text}{name_some(parts)}.")
