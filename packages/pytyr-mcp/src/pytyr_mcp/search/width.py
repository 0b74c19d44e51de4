"""Best-first width search (Lipovetzky and Geffner, AAAI 2017).

pytyr's hFF takes milliseconds a state, and this search needs none of it. Among states that have
met as many goals and as much of a relaxed plan, it prefers one with a fact that is new, then one
with a pair of facts that is new, and drops the rest. So it can find a plan but never deny one.
"""

import gc
from collections import defaultdict
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from mcp_shared.planning.claims import OUT_OF_STATES, Claim, Found, GaveUp
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.planning.pytyr_adapter import instantiate, out_of_reach, step_of, without_metric
from pytyr_mcp.search.bit_task import BitTask, Operator, bit_task, members
from pytyr_mcp.search.goal_order import GoalOrder

_STALE = 1 << 48
"""Added to the priority of a state with no new fact."""
_MOST_STATES_IN_ORDER = 5000


def search_by_width(given: EngineTask, max_states: int) -> Claim:
    problem = instantiate(without_metric(given.task), binary=True)
    if problem is None:
        return out_of_reach(given)
    grounded = problem.get_task()
    if len(grounded.get_ground_axioms()):
        return GaveUp("the grounded task has axioms")
    gc.disable()  # millions of small objects and no cycles
    task, plan, is_full = bit_task(grounded), None, False
    # The order of the goals is a guess, so it gets two short tries before the plain count.
    order, few = GoalOrder(task), min(max_states, _MOST_STATES_IN_ORDER)
    for aim in (order.due, None) if order.later else ():
        if plan is None:
            plan = WidthSearch(task, order.unmet, aim).run(few)
    if plan is None:
        width = WidthSearch(task)
        plan, is_full = width.run(max_states), len(width.visited) >= max_states
    gc.enable()
    if plan is None:
        return OUT_OF_STATES if is_full else GaveUp("it met no more new states")
    actions = grounded.get_ground_actions()
    return Found([step_of(actions[i].get_row()) for i in plan])


class _Node(NamedTuple):
    state: int
    unmet: int
    wanted: int
    """The facts of the relaxed plan that was made when so few goals were first unmet."""
    passed: int
    """Those of them that have been true since."""
    parent: "_Node | None"
    operator: int


class WidthSearch:
    def __init__(
        self,
        task: BitTask,
        goal_count: Callable[[int], int] = int.bit_count,
        aim: Callable[[int], int] | None = None,
    ) -> None:
        """Of the false goals, `goal_count` says how many are unmet, and `aim` which to plan for."""
        self._task, self._triggers = task, task.triggers()
        self._goal_count, self._aim = goal_count, aim
        self._relaxation = _Relaxation(task)
        self._wanted: dict[int, int] = {}
        self._singles: dict[int, int] = defaultdict(int)
        self._pairs: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        self._queue: list[tuple[int, int, _Node, Operator]] = []
        self._pushed = 0
        self.visited: set[int] = set()

    def run(self, max_states: int) -> list[int] | None:
        """The operators of a plan, by number."""
        node: _Node | None = self._node(self._task.start, None, -1)
        while node and node.unmet and len(self.visited) < max_states:
            self._expand(node)
            node = self._next()
        if node is None or node.unmet:
            return None
        plan = []
        while node.parent:
            plan.append(node.operator)
            node = node.parent
        return plan[::-1]

    def _node(self, state: int, parent: _Node | None, operator: int) -> _Node:
        task = self._task
        unmet = self._goal_count(state & (task.goal | task.forbidden_in_goal) ^ task.goal)
        if parent and unmet >= parent.unmet:
            passed = parent.passed | state & parent.wanted
            return _Node(state, unmet, parent.wanted, passed, parent, operator)
        if unmet not in self._wanted:
            goals = self._aim(task.goal & ~state) if self._aim else task.goal
            self._wanted[unmet] = self._relaxation.plan_facts(state, goals)
        return _Node(state, unmet, self._wanted[unmet] & ~state, 0, parent, operator)

    def _next(self) -> _Node | None:
        while self._queue:
            priority, _, parent, operator = heappop(self._queue)
            if (state := operator.apply(parent.state)) not in self.visited:
                node = self._node(state, parent, operator.number)
                if self._has_new_pair(node) or priority < _STALE or not node.unmet:
                    return node
        return None

    def _has_new_pair(self, node: _Node) -> bool:
        partners, state = self._pairs[node.unmet << 16 | node.passed.bit_count()], node.state
        new = False
        for fact in members(state):
            if (more := partners[fact] | state) != partners[fact]:
                partners[fact], new = more, True
        return new

    def _expand(self, node: _Node) -> None:
        state, unmet_before, wanted, passed, _, _ = node
        goal, singles, queue = self._task.goal, self._singles, self._queue
        judged, goal_count = goal | self._task.forbidden_in_goal, self._goal_count
        self.visited.add(state)
        for fact in (*members(state), -1):
            for operator in self._triggers[fact]:
                if state & operator.tests != operator.needs:
                    continue
                after = operator.apply(state)
                unmet = goal_count(after & judged ^ goal)
                progress = 0 if unmet < unmet_before else (passed | after & wanted).bit_count()
                group = unmet << 16 | progress
                priority = (unmet << 16) - progress
                if (seen := singles[group] | after) != singles[group]:
                    singles[group] = seen
                elif unmet:
                    priority += _STALE
                self._pushed += 1
                heappush(queue, (priority, self._pushed, node, operator))


class _Relaxation:
    """Plans for the easier task in which no fact is ever lost."""

    def __init__(self, task: BitTask) -> None:
        self._rules = [(members(each.needs), members(each.adds)) for each in task.operators]
        self._rules += [
            (members(each.needs | outcome.needs), members(outcome.adds))
            for each in task.operators
            for outcome in each.conditional
            if outcome.adds
        ]
        self._lacking = [len(needs) or 1 for needs, _ in self._rules]
        self._users: list[list[int]] = [[] for _ in range(task.facts + 1)]
        for rule, (needs, _) in enumerate(self._rules):
            for fact in needs or [-1]:
                self._users[fact].append(rule)

    def plan_facts(self, state: int, goals: int) -> int:
        """The facts that such a plan makes true and uses."""
        lacking, rules = list(self._lacking), self._rules
        reached = [*members(state), -1]
        support: dict[int, list[int]] = {fact: [] for fact in reached}
        for fact in reached:
            for rule in self._users[fact]:
                lacking[rule] -= 1
                if not lacking[rule]:
                    needs, adds = rules[rule]
                    for added in adds:
                        if added not in support:
                            support[added] = needs
                            reached.append(added)
        used, pending = 0, members(goals)
        while pending:
            fact = pending.pop()
            used |= 1 << fact
            pending += support.pop(fact, ())
        return used
