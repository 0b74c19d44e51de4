"""Best-first width search (Lipovetzky and Geffner, AAAI 2017).

pytyr's hFF takes milliseconds a state, and this search needs none of it. Among states that have
met as many goals and as much of a relaxed plan, it prefers one with a fact that is new, then one
with a pair of facts that is new, and drops the rest. So it can find a plan but never deny one.
"""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from heapq import heappop, heappush
from typing import Any, NamedTuple

from mcp_shared.planning.claims import OUT_OF_STATES, Claim, Found, GaveUp
from mcp_shared.planning.fragment import EngineTask
from mcp_shared.planning.pytyr_adapter import instantiate, out_of_reach, step_of, without_metric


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


_STALE = 1 << 48
"""Added to the priority of a state with no new fact."""


def search_by_width(given: EngineTask, max_states: int) -> Claim:
    problem = instantiate(without_metric(given.task), binary=True)
    if problem is None:
        return out_of_reach(given)
    grounded = problem.get_task()
    if len(grounded.get_ground_axioms()):
        return GaveUp("the grounded task has axioms")
    gc.disable()  # millions of small objects and no cycles
    width = WidthSearch(bit_task(grounded))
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
    def __init__(self, task: BitTask) -> None:
        self._task, self._triggers = task, task.triggers()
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
        unmet = (state & (task.goal | task.forbidden_in_goal) ^ task.goal).bit_count()
        if parent and unmet >= parent.unmet:
            passed = parent.passed | state & parent.wanted
            return _Node(state, unmet, parent.wanted, passed, parent, operator)
        if unmet not in self._wanted:
            self._wanted[unmet] = self._relaxation.plan_facts(state)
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
        judged = goal | self._task.forbidden_in_goal
        self.visited.add(state)
        for fact in (*members(state), -1):
            for operator in self._triggers[fact]:
                if state & operator.tests != operator.needs:
                    continue
                after = operator.apply(state)
                unmet = (after & judged ^ goal).bit_count()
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
        self._goal = members(task.goal)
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

    def plan_facts(self, state: int) -> int:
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
        used, pending = 0, list(self._goal)
        while pending:
            fact = pending.pop()
            used |= 1 << fact
            pending += support.pop(fact, ())
        return used
