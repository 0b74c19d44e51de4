"""A state under a running plan, and why a step or the goal fails in it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import inf

from mcp_shared.contract import did_you_mean
from mcp_shared.pddl.formulas import (
    And,
    Binding,
    Condition,
    Effect,
    Forall,
    Ground,
    Number,
    decimal_text,
    fluents_read,
    literals_in,
)
from mcp_shared.pddl.plans import Step
from mcp_shared.pddl.printing import Printer, show, show_ground
from mcp_shared.pddl.simulation.rules import derive
from mcp_shared.pddl.simulation.state import State
from mcp_shared.pddl.simulation.trajectory import Monitor
from mcp_shared.pddl.simulation.transitions import Changes, NoSuccessor, apply, changes_of
from mcp_shared.pddl.source import Place
from mcp_shared.pddl.task import Action, Kind, Task

MAX_UNMET = 200
NO_STEP = 0
"""The number under which a timed initial literal or fluent is applied."""

_MOST_TIMES_SHOWN = 6


@dataclass(frozen=True)
class Unmet:
    condition: str
    last_changed_by: int | None
    """The step, from 1, that last changed something it reads; None if none has."""
    values: str = ""
    """For a comparison, what its functions were; and any times at which :init changes it."""


class PlanFault(Exception):
    def __init__(
        self,
        step: int | None,
        code: str,
        message: str,
        hint: str = "",
        unmet: tuple[Unmet, ...] = (),
        place: Place | None = None,
    ) -> None:
        """`step` counts from 1, and is None when no one step is at fault."""
        super().__init__(message)
        self.place = place
        self.step, self.code, self.message, self.hint, self.unmet = step, code, message, hint, unmet


def bind(task: Task, step: Step, number: int) -> tuple[Action, Binding]:
    """The action that a step names, and the values of its parameters."""

    def fault(code: str, problem: str, hint: str) -> PlanFault:
        return PlanFault(number, code, f"Step {number}, {step}: {problem}.", hint)

    action = task.actions.get(step.action)
    if action is None:
        hint = did_you_mean(step.action, task.actions)
        raise fault("unknown_action", f"the domain has no action {step.action}", hint)
    if len(step.arguments) != len(action.parameters):
        problem = (
            f"{action.name} takes {len(action.parameters)} arguments, not {len(step.arguments)}"
        )
        names = " ".join(parameter.name for parameter in action.parameters)
        raise fault("wrong_arity", problem, f"Its parameters are ({names}).")
    binding = {}
    for parameter, name in zip(action.parameters, step.arguments, strict=True):
        if name not in task.objects:
            hint = did_you_mean(name, task.objects)
            raise fault("unknown_object", f"the problem has no object {name}", hint)
        if name not in task.members(parameter.types):
            wanted = " or ".join(parameter.types)
            actual = task.objects[name]
            problem = f"{parameter.name} must be of type {wanted}, but {name} is of type {actual}"
            raise fault("wrong_type", problem, "Check the order of the arguments.")
        binding[parameter.name] = name
    return action, binding


def unmet_parts(
    condition: Condition, binding: Binding, state: State, changed_by: Mapping[Ground, int]
) -> tuple[Unmet, ...]:
    """The smallest parts of a false condition that are each to blame."""
    parts = islice(_false_parts(condition, binding, state), MAX_UNMET)
    return tuple(dict.fromkeys(_describe(*part, state, changed_by) for part in parts))


def listed(unmet: tuple[Unmet, ...], most: int = 5) -> str:
    def one(part: Unmet) -> str:
        step = f"last changed by step {part.last_changed_by}" if part.last_changed_by else ""
        details = "; ".join(filter(None, (part.values, step)))
        return f"{part.condition} [{details}]" if details else part.condition

    return ", ".join(map(one, unmet[:most])) + (" and more" if len(unmet) > most else "")


def _false_parts(
    condition: Condition, binding: Binding, state: State
) -> Iterator[tuple[Condition, Binding]]:
    if isinstance(condition, And):
        for part in condition.parts:
            yield from _false_parts(part, binding, state)
    elif isinstance(condition, Forall):
        for inner in state.bindings(condition.variables, condition.counterexample, binding):
            yield from _false_parts(condition.body, inner, state)
    elif not state.holds(condition, binding):
        yield condition, binding


def _describe(
    part: Condition, binding: Binding, state: State, changed_by: Mapping[Ground, int]
) -> Unmet:
    fluents = dict.fromkeys(fluent.ground(binding) for fluent in fluents_read(part))
    read = [*fluents, *(literal.ground(binding) for literal in literals_in(part))]
    values = [
        f"{show_ground(fluent)} = {decimal_text(state.values[fluent])}"
        if fluent in state.values
        else f"{show_ground(fluent)} has no value"
        for fluent in fluents
        if not any(term[0] == "?" for term in fluent[1])
    ]
    timed = (Printer().timed(each) for each in state.task.timed if each.target in read)
    values += islice(timed, _MOST_TIMES_SHOWN)
    last = max((changed_by[each] for each in read if each in changed_by), default=NO_STEP)
    return Unmet(show(part, binding), last or None, ", ".join(values))


class Execution:
    def __init__(self, task: Task) -> None:
        self.state = State(task)
        self._changed_by: dict[Ground, int] = {}
        derive(self.state)
        self.time: Number = 0
        """Of the latest change. In an untimed task, the number of steps taken."""
        self.hard = list(map(Monitor, task.constraints))
        self.soft = [(each, list(map(Monitor, each.constraints))) for each in task.preferences]
        self.violated_by_steps = Counter[str]()
        self._latest: list[tuple[Step, int, list[Ground]]] = []
        """The steps that made the present state, and what each changed."""

    @property
    def violated(self) -> Counter[str]:
        broken = (each.name for each, own in self.soft if any(m.is_broken for m in own))
        return self.violated_by_steps + Counter(broken)

    def wait(self, until: Number | float) -> None:
        """Hold the constraints to the present state, which lasts `until` then."""
        if not self.hard and not self.soft:
            return
        is_timed = self.state.task.kind is Kind.TEMPORAL
        end = until if is_timed or until == inf else self.time  # there a state is an instant
        for monitor in (*self.hard, *(each for _, own in self.soft for each in own)):
            if not monitor.is_broken and not monitor.is_settled:
                monitor.observe(self.state, self.time, end)
        for monitor in self.hard:
            if monitor.is_broken:
                raise self._broken(monitor, is_last=until == inf)
        self._latest.clear()

    def _broken(self, monitor: Monitor, is_last: bool) -> PlanFault:
        constraint, wanted = monitor.constraint, monitor.wanted
        unmet = self.unmet(wanted, {}) or (Unmet(show(wanted), None),)
        is_timed = self.state.task.kind is Kind.TEMPORAL
        at = f"time {decimal_text(self.time)}" if is_timed else f"step {self.time}"
        read = {each.predicate for part in constraint.conditions for each in literals_in(part)}
        read |= {each.function for part in constraint.conditions for each in fluents_read(part)}
        is_direct = is_timed and read.isdisjoint(self.state.task.derived)
        steps = (s for s in self._latest if not is_direct or any(n in read for n, _ in s[2]))
        step, lacks, hint = next(steps, None), "needs", "Avoid that state, or reorder the steps."
        since = monitor.waiting_since or 0
        match constraint.operator:
            case "within" | "always-within" if self.time > (due := since + constraint.times[0]):
                lacks = f"needed by {at.split()[0]} {decimal_text(due)}, not {at}"
                hint = "Achieve that sooner."
            case "at end" | "sometime" | "sometime-after" | "within" | "always-within":
                step, lacks, hint = None, "still needs", "Add steps that achieve it."
            case "at-most-once":
                lacks, hint = "allows no second spell, so it needs", "Finish in the first spell."
            case "sometime-before":
                lacks = "needs in an earlier state"
        culprit = "The plan" if is_last or self.time else "The initial state"
        culprit = f"Step {step[1]}, {step[0]}," if step else culprit
        when = f" at {at}" if is_timed and lacks == "needs" else ""
        broken = Printer().constraint(constraint)
        message = f"{culprit} breaks {broken}{when}, which {lacks}: {listed(unmet)}."
        number = step[1] if step else None
        return PlanFault(number, "constraint_broken", message, hint, unmet, constraint.place)

    def unmet_wishes(self, action: Action, binding: Binding, when: str) -> set[int]:
        """The positions of the action's preferences that fail now."""
        return {
            position
            for position, wish in enumerate(action.preferences)
            for each in wish.constraints
            if each.operator == when and not self.state.holds(each.conditions[0], binding)
        }

    def unmet(self, condition: Condition, binding: Binding) -> tuple[Unmet, ...]:
        return unmet_parts(condition, binding, self.state, self._changed_by)

    def require(
        self, condition: Condition, binding: Binding, step: Step, number: int, when: str = ""
    ) -> None:
        if not self.state.holds(condition, binding):
            unmet = self.unmet(condition, binding)
            message = f"Step {number}, {step}, needs{when}: {listed(unmet)}."
            hint = "Achieve that first, or reorder the steps."
            if when:
                hint += " An effect can be used only after its instant, such as 0.001 later."
            raise PlanFault(number, "unmet_condition", message, hint, unmet)

    def changes(
        self, effects: Iterable[Effect], binding: Binding, step: Step, number: int
    ) -> Changes:
        try:
            return changes_of(effects, binding, self.state)
        except NoSuccessor as reason:
            raise _undefined(step, number, reason) from None

    def commit(self, changes: Changes, step: Step, number: int) -> list[Ground]:
        try:
            changed = apply(changes, self.state)
        except NoSuccessor as reason:
            raise _undefined(step, number, reason) from None
        for ground in changed:
            self._changed_by[ground] = number
        if self.hard and number != NO_STEP:
            self._latest.append((step, number, changed))
        return changed


def _undefined(step: Step, number: int, reason: NoSuccessor) -> PlanFault:
    message = f"Step {number}, {step}, cannot be applied: {reason}."
    return PlanFault(number, "undefined_effect", message, "Check the values in :init.")
