"""The plan that differs least from an old one and, of those, costs least."""

import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil, inf

from mcp_shared.contract import Outcome
from mcp_shared.pddl import Kind, Number, Plan, Replay, Step, Task, replay
from mcp_shared.pddl.formulas import Condition, substitute
from mcp_shared.pddl.plans import makespan
from mcp_shared.pddl.simulation.execution import Execution, bind
from mcp_shared.pddl.simulation.replay import replay_until
from mcp_shared.planning.evidence import Evidence, Source
from pddl_mcp.compilations.stability import (
    SEPARATION,
    counting_changes,
    only_reordered,
    own_steps,
    starting_after,
    step_counts,
)
from pddl_mcp.config import Quality
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.questions.redundancy import signed_cost

_OLD_PLAN, _PATCHED = Source("none", "the old plan"), Source("none", "the old plan, patched")
_SECONDS_FOR_A_STAGE = {Quality.FAST: 0.5, Quality.BALANCED: 2, Quality.OPTIMAL: inf}
_SECONDS_TO_PATCH = {Quality.FAST: 2, Quality.BALANCED: 5, Quality.OPTIMAL: 20}


def changes(old: Plan, new: Plan) -> dict[str, int]:
    kept = (step_counts(old) & step_counts(new)).total()
    return {"kept": kept, "added": len(new) - kept, "dropped": len(old) - kept}


class Closest:
    def __init__(self, task: Task, old: Plan, not_before: Number) -> None:
        self._task, self._old = task, old
        self.best: Replay | None = None
        self.finder = _OLD_PLAN
        self.is_proved = False
        self.offer(old, _OLD_PLAN)
        self._not_before = not_before
        if not self.best and task.kind is Kind.TEMPORAL:
            self.offer(_delayed(old, not_before), _OLD_PLAN)

    @property
    def evidence(self) -> Evidence:
        bounds = {self.finder: self.best.cost or 0} if self.best and self.is_proved else {}
        return Evidence(self._task, self.best, self.finder, bounds)

    def offer(self, plan: Plan, finder: Source) -> None:
        run = replay(self._task, plan)
        if run.valid and (not self.best or self._rank(run) < self._rank(self.best)):
            self.best, self.finder = run, finder

    def improve(self, quality: Quality, oracle: Oracle) -> Iterator[None]:
        """Yield after each stage. There is a plan to begin with."""
        task, old, seconds = self._task, self._old, _SECONDS_FOR_A_STAGE[quality]

        def settles(variant: Task, share: float) -> bool:
            """Whether a plan proved best for it has as few changes as the best so far."""
            evidence = oracle.ask(variant, improving=seconds, share=share, most=2 * seconds)
            if not (evidence.best and evidence.finder):
                return False
            self.offer(plan := own_steps(evidence.best.plan), evidence.finder)
            return evidence.outcome is Outcome.OPTIMAL and self._distance(plan) == self._fewest()

        is_timed = task.kind is Kind.TEMPORAL
        if self._fewest():
            until = time.monotonic() + min(_SECONDS_TO_PATCH[quality], oracle.seconds_left / 3)
            patch, steps = (
                (_extended, _delayed(old, self._not_before)) if is_timed else (_patched, old)
            )
            self.offer(patch(task, steps, replace(oracle, until=until)), _PATCHED)
            yield
        if is_timed and old and (task.metric or self._fewest()):
            settles(only_reordered(task, old), 0.3)
            yield
        is_closest = not self._fewest() or settles(counting_changes(task, old), 0.6)
        yield
        # The same steps cost the same in any order, unless the metric is more than their sum.
        has_fixed_costs = task.metric is None or task.kind is Kind.CLASSICAL or not old
        if not self._fewest() and has_fixed_costs:
            self.is_proved = True
        elif is_closest and self.best and not is_timed:
            # With any weight, a best plan that has the fewest changes is the cheapest such plan.
            weight = 2 * ceil(abs(Fraction(signed_cost(self.best)))) + 2 * len(old) + 1
            self.is_proved = settles(counting_changes(task, old, weight), 1)

    def _distance(self, plan: Plan) -> int:
        counts = changes(self._old, plan)
        return counts["added"] + counts["dropped"]

    def _fewest(self) -> int:
        assert self.best
        return self._distance(self.best.plan)

    def _rank(self, run: Replay) -> tuple[int, Number]:
        return self._distance(run.plan), signed_cost(run)


def _patched(task: Task, old: Plan, oracle: Oracle) -> Plan:
    """Before each old step that no longer applies, a short plan for what it needs, if any."""
    plan: list[Step] = []
    here = replace(task, constraints=(), preferences=(), metric=None)

    def bridge(condition: Condition) -> Plan | None:
        if replay(replace(here, goal=condition), ()).valid:
            return []
        if oracle.seconds_left <= 0:
            return None
        found = oracle.ask(replace(here, goal=condition), improving=0.05).best
        return [Step(each.action, each.arguments) for each in found.plan] if found else None

    for step in old:
        action, binding = bind(task, step, 0)
        if (steps := bridge(substitute(action.precondition, binding))) is None:
            continue
        steps = [*steps, Step(step.action, step.arguments)]
        run = replay(here, steps)
        if not (run.fault and run.fault.step):
            here, plan = _from_the_end_of(run), plan + steps
    return [*plan, *(bridge(task.goal) or ())]


def _extended(task: Task, old: Plan, oracle: Oracle) -> Plan:
    """Of a temporal plan, the steps that still apply, and then a plan for what is left."""
    plan, free = list(old), replace(task, constraints=(), preferences=(), metric=None)
    while (run := replay_until(Execution(free), plan, makespan(plan))).fault:
        if not run.fault.step or oracle.seconds_left <= 0:
            return ()
        del plan[run.fault.step - 1]
    if not plan:
        return ()
    later = tuple(each for each in task.timed if each.time > makespan(plan))
    rest = starting_after(replace(_from_the_end_of(run), timed=later), makespan(plan))
    found = oracle.ask(rest, improving=0.2, share=1).best
    return [*plan, *(found.plan if found else ())]


def _from_the_end_of(run: Replay) -> Task:
    task = run.state.task
    facts = tuple(fact for fact in run.state.facts() if fact[0] not in task.derived)
    return replace(task, facts=facts, values=run.state.values)


def _delayed(plan: Plan, not_before: Number) -> Plan:
    first = min((step.start or 0 for step in plan), default=0)
    delay: Number = not_before + SEPARATION - first if first <= not_before else 0
    return [replace(step, start=(step.start or 0) + delay) for step in plan]
