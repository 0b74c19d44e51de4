"""Deadlines that even a relaxed schedule misses, and by how much."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from mcp_shared.pddl.analysis.earliest_times import GroundStep, RelaxedSchedule, Time
from mcp_shared.pddl.analysis.relaxation import Relaxation
from mcp_shared.pddl.formulas import (
    Binding,
    Condition,
    Ground,
    conjunction,
    conjuncts,
    decimal_text,
    fluents_read,
    literals_in,
)
from mcp_shared.pddl.printing import Printer, group, show
from mcp_shared.pddl.task import Task

_MOST_TIMES_SHOWN = 6


def find_missed_deadline(relaxation: Relaxation) -> tuple[Condition, str] | None:
    """What cannot hold in time in a temporal task, and why. Raises TooMuchWork."""
    task, schedule = relaxation.task, RelaxedSchedule(relaxation)
    for goal in conjuncts(task.goal):
        windows = schedule.windows(goal, {})
        if windows and windows[-1][1] != inf:
            why = f"The goal {show(goal)} must hold once all timed changes have happened, "
            return goal, f"{why}but no action restores it after {_timetable(task, goal, {})}."
        if not windows:
            why = _why(relaxation, schedule, goal)
            return goal, f"The goal {show(goal)} cannot be reached in time.{why}"
    for constraint in task.constraints:
        wanted, operator = constraint.conditions[0], constraint.operator
        if operator in ("within", "hold-during", "hold-after", "always", "sometime", "at end"):
            due = constraint.times[0] if constraint.times else 0 if operator == "always" else inf
            earliest, rule = schedule.earliest(wanted, {}), Printer().constraint(constraint)
            if earliest == inf:
                why = _why(relaxation, schedule, wanted)
                return wanted, f"No plan keeps {rule}: {show(wanted)} can never hold.{why}"
            if earliest > due:
                when = f"{show(wanted)} holds at time {_text(earliest)} at the earliest"
                return wanted, f"No plan keeps {rule}: {when}, even if no step waits for another."
    return None


def _why(relaxation: Relaxation, schedule: RelaxedSchedule, goal: Condition) -> str:
    """Follow the fastest way with no closing times, back to the first step that these shut out."""
    unhurried = RelaxedSchedule(relaxation, windows_close=False)
    seen: set[GroundStep] = set()

    def shut_out(condition: Condition, binding: Binding) -> Iterator[GroundStep]:
        for literal in literals_in(condition):
            _, step = unhurried.first.get((literal.ground(binding), literal.positive), (0, None))
            if step and step not in seen and not schedule.windows(literal, binding):
                seen.add(step)
                yield from shut_out(conjunction(*step.action.requirements), step.binding)
                yield step

    steps = list(shut_out(goal, {}))
    unhurried.first = schedule.first  # what comes before a step does keep to the windows
    for step in steps:
        needs = conjunction(*step.action.requirements)
        times = _timetable(relaxation.task, needs, step.binding)
        if times and unhurried.span(step)[0] != inf:
            name = group(step.action.name, *step.binding.values())
            start, end = map(_text, unhurried.span(step))
            runs = f"run from {start} to {end}" if step.action.timing else f"happen at {start}"
            return (
                f" Even if no step waits for another, {name} could {runs} at the earliest, "
                f"and no window allows it then or later: {times}."
            )
    return ""


def _timetable(task: Task, condition: Condition, binding: Binding) -> str:
    read: set[Ground] = {each.ground(binding) for each in literals_in(condition)}
    read |= {each.ground(binding) for each in fluents_read(condition)}
    own = [each for each in task.timed if each.target in read and " " not in each.target[0]]
    return ", ".join(map(Printer().timed, own[-_MOST_TIMES_SHOWN:]))


def _text(time: Time) -> str:
    return decimal_text(round(Fraction(time), 6))
