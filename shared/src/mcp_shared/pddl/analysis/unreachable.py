"""From a goal that cannot be reached, back to the fact that is missing."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import combinations, count, islice
from typing import assert_never

from mcp_shared.pddl.analysis.deadlines import find_missed_deadline
from mcp_shared.pddl.analysis.mutex_groups import MutexGroups
from mcp_shared.pddl.analysis.relaxation import DELETED, Relaxation, TooMuchWork
from mcp_shared.pddl.formulas import (
    And,
    Binding,
    Comparison,
    Condition,
    Exists,
    Forall,
    Ground,
    Literal,
    Or,
    Variable,
    conjunction,
    conjuncts,
)
from mcp_shared.pddl.printing import group, printer_for, show, show_ground
from mcp_shared.pddl.simulation.rules import match_atom
from mcp_shared.pddl.task import Kind, Task

_MOST_FACTS_TRACED = 300
_MOST_ROOTS_TRIED = 30
_ENOUGH_ROOTS = 3
_MOST_BINDINGS = 12
_MOST_UNMET = 3
_MOST_LINKS_SHOWN = 6
_FIXED = " fixed"


@dataclass(frozen=True)
class Need:
    """A fact that is never true, and the way in which it would have served the one before it."""

    fact: Ground
    way: str = ""
    serves: "Need | None" = None
    depth: int = 0

    @property
    def initial_change(self) -> tuple[Ground, bool] | None:
        """The fact, and the truth in the initial state that would meet this need."""
        name, row = self.fact
        return None if name == _FIXED else ((name.removeprefix(DELETED), row), DELETED not in name)

    def __str__(self) -> str:
        if self.initial_change is None:
            return self.fact[1][0]
        fact, truth = self.initial_change
        return show_ground(fact) if truth else group("not", show_ground(fact))


@dataclass(frozen=True)
class UnreachableGoal:
    goal: Condition
    roots: list[Need]
    """Where the chains from that goal end, the likeliest slip first."""
    reason: str


def find_unreachable_goal(task: Task, effort: float) -> UnreachableGoal | None:
    """A proof that the task has no plan, or None. Raises TooMuchWork past `effort`."""
    relaxation = Relaxation(task, effort)
    deque(relaxation.explore(), maxlen=0)
    for goal in conjuncts(task.goal):
        if not relaxation.state.holds(relaxed := relaxation.relax(goal), {}):
            tracer = _Tracer(relaxation)
            try:
                roots = tracer.roots(relaxed)
            except TooMuchWork:
                roots = []
            roots = _sufficient_first(task, roots, relaxation.state.effort / 2)
            story = tracer.tell(roots[0]) if roots else "No sequence of actions makes it true."
            return UnreachableGoal(goal, roots, f"The goal {show(goal)} can never hold. {story}")
    has_deadlines = task.kind is Kind.TEMPORAL and (task.timed or task.constraints)
    if has_deadlines and (missed := find_missed_deadline(relaxation)):
        return UnreachableGoal(missed[0], [], missed[1])
    return None


def _sufficient_first(task: Task, roots: list[Need], effort: float) -> list[Need]:
    """Put first the facts that would each, alone, bring the whole goal within reach."""
    sufficient: list[Need] = []
    mutexes = MutexGroups(task)

    def is_odd(root: Need) -> bool:
        row = root.fact[1]
        return len(set(row)) < len(row) or bool(mutexes.displaced_by(root.fact))

    roots = sorted(roots, key=is_odd)
    for root in roots[:_MOST_ROOTS_TRIED]:
        if is_odd(root) and sufficient:
            break
        if not root.serves or not root.initial_change or root.fact[0] in task.derived:
            continue
        fact, truth = root.initial_change
        facts = (*task.facts, fact) if truth else tuple(f for f in task.facts if f != fact)
        relaxation = Relaxation(replace(task, facts=facts), effort)
        try:
            deque(relaxation.explore(), maxlen=0)
            if relaxation.state.holds(relaxation.relax(task.goal), {}):
                sufficient.append(root)
        except TooMuchWork:
            break
        effort = relaxation.state.effort - len(facts)
        if len(sufficient) == _ENOUGH_ROOTS:
            break
    return sufficient + [root for root in roots if not any(root is each for each in sufficient)]


class _Tracer:
    def __init__(self, relaxation: Relaxation) -> None:
        self.state = relaxation.state
        self.achievers = relaxation.achievers
        self._achievable: set[Ground] = set()

    def roots(self, goal: Condition) -> list[Need]:
        """Best is a chain whose actions lack nothing else, then the longest: it uses most of
        what the author did write."""
        order = count()
        queue = [(0, 0, next(order), Need(fact)) for fact in self._missing(goal, {})]
        seen: set[Ground] = set()
        traced: list[tuple[int, Need]] = []
        while queue and len(seen) < _MOST_FACTS_TRACED:
            others, _, _, need = heappop(queue)
            if need.fact in seen:
                continue
            seen.add(need.fact)
            traced.append((others, need))
            for way, lacking, fact in self._ways(need.fact):
                deeper = Need(fact, way, need, need.depth + 1)
                heappush(queue, (others + lacking - 1, deeper.depth, next(order), deeper))
        inner = {need.serves.fact for _, need in traced if need.serves}
        traced.sort(key=lambda each: (each[1].fact in inner, each[0], -each[1].depth))
        return [need for _, need in traced]

    def tell(self, root: Need) -> str:
        links, need = [], root
        while need.serves:
            links.append(f"{need.serves} could come from {need.way}, which needs {need}.")
            need = need.serves
        links.reverse()
        if len(links) > _MOST_LINKS_SHOWN:
            half = _MOST_LINKS_SHOWN // 2
            links[half:-half] = [f"[{len(links) - 2 * half} more links]"]
        if root.initial_change is None:
            ending = "is lacking, and no action changes that"
        elif root.fact in self._achievable:
            ending = "is false at the start, and no action that could achieve it ever applies"
        else:
            ending = "is false at the start, and no action achieves it"
        return " ".join([*links, f"{'But ' if links else ''}{root} {ending}."])

    def _ways(self, fact: Ground) -> Iterator[tuple[str, int, Ground]]:
        """Each nearly applicable achiever, how many conditions it lacks, and a missing fact."""
        for achiever in self.achievers:
            rule, action = achiever.rule, achiever.action
            if rule.head.predicate != fact[0]:
                continue
            seed = match_atom(self.state, rule.head, fact[1], {v.name: v for v in rule.variables})
            if seed is None:
                continue
            self._achievable.add(fact)
            body = conjunction(achiever.needs, rule.body)
            for binding, unmet in self._near_misses(rule.variables, body, seed):
                way = "its rule"
                if action:
                    way = group(action.name, *(binding[each.name] for each in action.parameters))
                for part in unmet:
                    yield from ((way, len(unmet), each) for each in self._missing(part, binding))

    def _near_misses(
        self, variables: Iterable[Variable], condition: Condition, seed: Binding
    ) -> Iterator[tuple[Binding, list[Condition]]]:
        parts = conjuncts(condition)
        facts = [p for p in parts if not (isinstance(p, Literal) and p.predicate == "=")]
        for size in (*range(1, min(len(facts), _MOST_UNMET + 1)), len(facts)):
            found = False
            for dropped in combinations(facts, size):
                kept = And(tuple(part for part in parts if part not in dropped))
                for binding in islice(self.state.bindings(variables, kept, seed), _MOST_BINDINGS):
                    found = True
                    yield binding, [part for part in dropped if not self.state.holds(part, binding)]
            if found:
                return

    def _missing(self, condition: Condition, binding: Binding) -> Iterator[Ground]:
        match condition:
            case Comparison(left=left, right=right) if left == right:
                yield _FIXED, (f"a value for {printer_for(binding).quantity(left)}",)
            case Literal(predicate="=") | Comparison():
                yield _FIXED, (show(condition, binding),)
            case Literal():
                yield from [condition.ground(binding)] if condition.positive else []
            case And() | Or():
                for part in condition.parts:
                    if not self.state.holds(part, binding):
                        yield from self._missing(part, binding)
            case Forall():
                cases = self.state.bindings(condition.variables, condition.counterexample, binding)
                for inner in islice(cases, 1):
                    yield from self._missing(condition.body, inner)
            case Exists():
                for inner, unmet in self._near_misses(condition.variables, condition.body, binding):
                    for part in unmet:
                        yield from self._missing(part, inner)
            case _:
                assert_never(condition)
