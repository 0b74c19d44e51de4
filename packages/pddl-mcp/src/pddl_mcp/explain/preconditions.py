"""From a goal that never holds, back to the conditions that are never true together."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Step, Task
from mcp_shared.pddl.analysis.relaxation import Relaxation, TooMuchWork
from mcp_shared.pddl.formulas import (
    And,
    Condition,
    Forall,
    Literal,
    conjunction,
    conjuncts,
    fluents_read,
    literals_in,
    substitute,
)
from mcp_shared.pddl.printing import show
from mcp_shared.pddl.simulation.rules import match_atom
from mcp_shared.planning.evidence import Evidence
from pddl_mcp.explain.oracle import Oracle, minimal_conflict

_EFFORT = 60_000
_MOST_LINKS = 4
_MOST_WAYS = 20
_MOST_CASES = 12


def why_never(task: Task, goal: Condition, oracle: Oracle) -> Iterator[str]:
    """Ever longer accounts. The task is proved to have no plan for `goal` alone."""

    def ask(parts: list[Condition]) -> Evidence:
        return oracle.ask(replace(task, goal=And(tuple(parts))))

    relaxation, story, told = Relaxation(task, _EFFORT), "", {goal}
    with suppress(TooMuchWork):
        deque(relaxation.explore(), maxlen=0)
        while isinstance(goal, Literal) and len(told) <= _MOST_LINKS:
            ways = dict(islice(_ways(relaxation, goal), _MOST_WAYS))
            step = next((each for each, needs in ways.items() if told.isdisjoint(needs)), None)
            if step is None or ask(ways[step]).outcome is not Outcome.UNSOLVABLE:
                return
            *others, last = minimal_conflict(ways[step], ask)
            needs = f"{', '.join(map(show, others))} and {show(last)}" if others else show(last)
            story += f"{show(goal)} could come from {step}, which needs {needs}. "
            ending = "Those never hold together." if others else "That never holds."
            yield story + ending + " Every other way to it is blocked too." * (len(ways) > 1)
            if others:
                return
            told.add(goal := last)


def _ways(relaxation: Relaxation, goal: Literal) -> Iterator[tuple[Step, list[Condition]]]:
    """The steps that achieve it, and what they need that can change."""
    task, state = relaxation.task, relaxation.state
    for action in task.actions.values():
        for effect in action.effects:
            change, variables = effect.change, action.parameters + effect.variables
            if not isinstance(change, Literal) or replace(change, terms=goal.terms) != goal:
                continue
            seed = match_atom(state, change, goal.terms, {each.name: each for each in variables})
            needs = conjunction(action.precondition, effect.condition)
            for binding in (
                () if seed is None else state.bindings(variables, relaxation.relax(needs), seed)
            ):
                step = Step(action.name, tuple(binding[each.name] for each in action.parameters))
                parts = conjuncts(substitute(needs, binding))
                yield step, [each for part in parts for each in _cases(relaxation, part)]


def _cases(relaxation: Relaxation, part: Condition) -> list[Condition]:
    task = relaxation.task
    read = {each.predicate for each in literals_in(part)} & task.changing
    if not read and task.updated.isdisjoint(each.function for each in fluents_read(part)):
        return []
    if isinstance(part, Forall):
        found = relaxation.state.bindings(part.variables, conjunction(), {})
        bindings = list(islice(found, _MOST_CASES + 1))
        if len(bindings) <= _MOST_CASES:
            return [substitute(part.body, each) for each in bindings]
    return [part]
