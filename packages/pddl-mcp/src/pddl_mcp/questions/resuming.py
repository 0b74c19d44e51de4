"""The problem that is left after some steps of a plan, and after what was then observed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.pddl import Kind, Number, Plan, Replay, Task, read_domain
from mcp_shared.pddl.analysis.mutex_groups import MutexGroups
from mcp_shared.pddl.constraints import Constraint
from mcp_shared.pddl.formulas import FALSE, TOTAL_COST, Ground, decimal_text, whole
from mcp_shared.pddl.plans import makespan
from mcp_shared.pddl.printing import Printer, show_ground
from mcp_shared.pddl.simulation.execution import Execution, PlanFault, bind
from mcp_shared.pddl.simulation.replay import advance, in_order
from mcp_shared.pddl.simulation.rules import derive
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.trajectory import Monitor
from mcp_shared.pddl.source import Source
from mcp_shared.pddl.writing.problem import write_problem
from pddl_mcp.questions.reading import CallReader


class BrokenAlready(Exception):
    """The done steps, or the state that was observed, break a constraint."""

    def __init__(self, finding: Finding) -> None:
        hint = "No later step can undo that. Drop the constraint, or make it a preference."
        self.finding = finding.model_copy(update={"code": "unsolvable", "hint": hint})


@dataclass(frozen=True)
class Observation:
    facts: Mapping[Ground, bool]
    values: Mapping[Ground, Number]


def read_observation(
    task: Task, add: Sequence[str], remove: Sequence[str], values: Mapping[str, float]
) -> Observation:
    """Raises InvalidInput with all faults."""
    reader, facts = CallReader(task), dict[Ground, bool]()
    for key, texts in (("add", add), ("remove", remove)):
        for index, text in enumerate(texts):
            path = f"observed.{key}[{index}]"
            if (fact := reader.read(text, "predicate", path)) is None:
                continue
            if fact[0] in task.derived:
                message = f"{show_ground(fact)} is derived."
                reader.fault(path, "derived_in_init", message, "Give what it is derived from.")
            elif facts.setdefault(fact, key == "add") != (key == "add"):
                message = f"{show_ground(fact)} is both added and removed."
                reader.fault(path, "contradiction", message, "Keep one of them.")
    numbers = {
        fluent: whole(Fraction(str(value)))
        for text, value in values.items()
        if (fluent := reader.read(text, "function", "observed.values"))
    }
    reader.raise_faults()
    return Observation(facts, numbers)


def resume(
    task: Task, plan: Plan, done: int, observed: Observation
) -> tuple[Task, Plan, Number, list[Finding]]:
    """The task that is left, the steps that are left, the time on a temporal task's clock, and
    warnings. Raises InvalidInput if the done steps cannot have happened, and BrokenAlready."""
    if done > len(plan):
        message = f"done is {done}, but the plan has {len(plan)} steps."
        raise InvalidInput(
            Finding.error("invalid_argument", message, "Give the whole old plan.", path="done")
        )
    steps, run = [step for _, step in in_order(plan)], Execution(task)
    is_timed = task.kind is Kind.TEMPORAL
    now = makespan(steps[:done]) if is_timed else done
    try:
        for number, step in enumerate(steps, 1):
            bind(task, step, number)
        advance(run, steps[:done], now)
        warnings = _observe(run.state, observed)
        run.wait(now)
    except PlanFault as fault:
        [finding] = Replay(steps, run.state, fault=fault).findings
        if fault.code == "constraint_broken":
            raise BrokenAlready(finding) from None
        if fault.code == "unmet_condition":
            hint = "Count in done only the steps that ran as planned; put the rest in observed."
            finding = finding.model_copy(update={"hint": hint})
        raise InvalidInput(finding) from None
    elapsed = 0 if is_timed else done  # a temporal task keeps its clock
    values = dict(run.state.values)
    if TOTAL_COST.ground({}) in values and TOTAL_COST.function not in task.counters:
        values[TOTAL_COST.ground({})] = 0
    left = replace(
        task,
        facts=_stated(run.state),
        values=values,
        timed=tuple(each for each in task.timed if each.time > now),
        constraints=tuple(_remainder(run.hard, elapsed)),
        preferences=tuple(
            replace(wish, constraints=tuple(_remainder(own, elapsed))) for wish, own in run.soft
        ),
    )
    return left, steps[done:], now if is_timed else 0, warnings


def as_pddl(task: Task, domain: str, time: Number) -> tuple[str, str]:
    """The problem holds all that is left of the constraints, so the domain gives up its own."""
    text = Source("domain", domain).text
    while section := re.search(r"\(\s*+:constraints\b", text, re.IGNORECASE):
        depths = accumulate((char == "(") - (char == ")") for char in text[section.start() :])
        length = next(n for n, depth in enumerate(depths, 1) if depth == 0)
        domain = text = text[: section.start()] + text[section.start() + length :]
    constants: Mapping[str, str] = {}
    with suppress(InvalidInput):  # it may use objects that only the problem declares
        constants = read_domain(domain).objects
    lead = f"; The state at time {decimal_text(time)}. Steps start after that.\n" if time else ""
    return domain, f"{lead}{write_problem(task, constants, Printer())}\n"


def _stated(state: State) -> tuple[Ground, ...]:
    return tuple(fact for fact in state.facts() if fact[0] not in state.task.derived)


def _observe(state: State, observed: Observation) -> list[Finding]:
    """What was observed stands in place of what the plan expected."""
    mutexes, warnings = MutexGroups(replace(state.task, facts=_stated(state))), []
    for fact, truth in observed.facts.items():
        shown, path = show_ground(fact), f"observed.{'add' if truth else 'remove'}"
        if not state.set(fact, truth) and not truth:
            message, hint = (
                f"{shown} was not true after the done steps.",
                "Check done, and the fact.",
            )
            warnings.append(Finding.warning("nothing_removed", message, hint, path=path))
        for rival in sorted(mutexes.displaced_by(fact)) if truth else ():
            if rival not in observed.facts:
                message = f"{show_ground(rival)} is still true, as well as {shown}."
                hint = "If the one replaces the other, list it in observed.remove."
                warnings.append(Finding.warning("facts_compete", message, hint, path=path))
    state.values.update(observed.values)
    derive(state)
    return warnings


def _remainder(monitors: list[Monitor], elapsed: int) -> Iterator[Constraint]:
    for monitor in monitors:
        if monitor.is_broken:
            yield Constraint("at end", (FALSE,))
            return
        for each in monitor.remainder():
            times = tuple(time - elapsed for time in each.times)
            if each.operator == "always-within":
                yield each
            elif each.operator == "hold-after" and times[0] < 0:
                yield Constraint("always", each.conditions)
            else:
                yield replace(each, times=tuple(max(0, time) for time in times))
