"""Reasonable goal orderings (Koehler and Hoffmann, JAIR 2000).

One goal comes before another if it cannot be achieved without undoing that one, as a tower is
built from the bottom. A goal that is met too early is then no progress.
"""

from functools import cache, reduce
from operator import or_

from pytyr_mcp.search.bit_task import BitTask, Operator, members


class GoalOrder:
    """Its methods take the goals that are false in a state."""

    def __init__(self, task: BitTask) -> None:
        achievers: list[list[Operator]] = [[] for _ in range(task.facts)]
        for operator in task.operators:
            adds = reduce(or_, (each.adds for each in operator.conditional), operator.adds)
            for fact in members(adds & ~operator.needs):
                achievers[fact].append(operator)
        deleted = reduce(or_, (~each.keeps for each in task.operators), 0)
        goals, self.later = members(task.goal), dict[int, int]()
        for goal in members(task.goal & deleted):
            for earlier in _blocked_by(goal, goals, achievers):
                self.later[earlier] = self.later.get(earlier, 0) | 1 << goal
        self.unmet = cache(self._unmet)

    def due(self, false: int) -> int:
        """Those that wait for no other or, in a circle, all."""
        return false & ~self._after(false) or false

    def _unmet(self, false: int) -> int:
        return (false | self._after(false)).bit_count()

    def _after(self, goals: int) -> int:
        after = 0
        while goals:
            goals = reduce(or_, (self.later.get(each, 0) for each in members(goals))) & ~after
            after |= goals
        return after


def _blocked_by(goal: int, goals: list[int], achievers: list[list[Operator]]) -> list[int]:
    """The goals that seem out of reach once `goal` has been achieved, as long as it holds."""
    if not achievers[goal]:
        return []
    possible = reduce(or_, (each.keeps | each.adds for each in achievers[goal]))
    false = ((1 << len(achievers)) - 1) & ~possible

    def is_usable(operator: Operator) -> bool:
        return bool((operator.keeps | operator.adds) >> goal & 1) and not operator.needs & false

    @cache
    def may_hold(fact: int) -> bool:
        return not achievers[fact] or any(map(is_usable, achievers[fact]))

    def is_achievable(fact: int) -> bool:
        usable = filter(is_usable, achievers[fact])
        return any(all(map(may_hold, members(each.needs))) for each in usable)

    while (regained := next(filter(is_achievable, members(false)), None)) is not None:
        false ^= 1 << regained
        may_hold.cache_clear()
    others = (each for each in goals if each != goal and achievers[each]) if false else ()
    return [each for each in others if not is_achievable(each)]
