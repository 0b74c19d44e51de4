"""From what was said of steps to their facts."""

from itertools import pairwise
from typing import Any

from pddl_mcp.words.grammar import Reader, connectives, words
from pddl_mcp.words.steps import rules
from pddl_mcp.words.steps.rules import StepsState


def _are_akin(one: str, other: str) -> bool:
    """ "Approve" and "approval"."""
    stem = min(one, other, key=len)[:-1]
    return len(stem) > 3 and (one + other).isalpha() and one[: len(stem)] == other[: len(stem)]


def _needed_for(last: str, steps: dict[str, dict[str, Any]]) -> set[str]:
    found, waiting = {last}, [last]
    while waiting:
        waiting += (more := set(steps.get(waiting.pop(), {}).get("needs", ())) - found)
        found |= more
    return found


def facts(state: StepsState) -> dict[str, Any]:
    steps = state.steps
    given = {thing for step in steps.values() for thing in step.get("gives", ())}
    has_things = given or any("uses_up" in step for step in steps.values())
    needed = dict.fromkeys(name for step in steps.values() for name in step.get("needs", ()))
    for name in [name for name in needed if name not in {*steps, *given, *state.have}]:
        if has_things and state.have:
            state.assume(f"{name} is not at hand, and no step gives it.")
        elif has_things or state.listed or state.have or (state.uses[name] < 2 and len(steps) < 2):
            state.lack(
                f"{name} is needed, but is neither a step nor said to be at hand. "
                f'Say "{name} needs nothing" or "We have {name}".'
            )
        else:
            state.step(name)
            state.assume(f"{name} is a step that needs nothing.")
    if state.listed and (unlisted := [name for name in steps if name not in state.listed]):
        state.contradict(f"These are not in the list of steps: {', '.join(unlisted)}.")
    for name in steps:
        if (
            "-" in name
            and not state.listed
            and (twins := [p for p in name.split("-") if p in steps])
        ):
            state.lack(f"Are {twins[0]} and {name} the same step? List the steps.")
    for one, other in pairwise(sorted({*steps, *given, *needed, *state.have})):
        if _are_akin(one, other) and not {one, other} <= {*state.listed, *given}:
            state.lack(f"Are {one} and {other} the same? Give each one name.")
    if state.is_ordered:
        state.assume("A step that comes after another needs it.")
    costs = ["cost" in step for step in steps.values()]
    if any(costs) and not all(costs):
        state.assume("A step with no cost given costs 1.")
    # "Plants need water. Dogs need food." are two remarks, and no steps of one job.
    hangs_together = max(state.uses.values(), default=0) > 1
    has_choices = len(given) < sum(len(step.get("gives", ())) for step in steps.values())
    if any(needed) and hangs_together and not has_choices and not (state.goal or state.wants_all):
        state.assume("Every step is to be done.")
        state.wants_all = True
    goal = list(dict.fromkeys([*state.goal, *(steps if state.wants_all else ())]))
    if len(steps) > len(goal) > 0 and not any(needed) and not has_things:
        state.lack("It is not said which steps need which.")
    if state.last and not set(goal) <= _needed_for(state.last[-1], steps):
        state.lack(f"To come last, {state.last[-1]} has to need every other step.")
    for name in state.have:  # "We have a deadline."
        if state.uses[name] == 1 and not state.is_named_again(name) and not has_things:
            state.lack(f"No step needs {name}. Leave it out, or say which does.")
    if not goal:
        state.lack("It is not said which step, or thing, is the goal.")
    return {"steps": steps, "have": state.have, "goal": goal}


READER = Reader(
    StepsState,
    [connectives.RULES, rules.RULES],
    facts,
    sample="The tasks are sand and paint. Paint needs sand. Sand costs 3. Finish paint.",
    signs=words(
        "step steps task tasks need needs require requires depend depends before after "
        "prerequisite prerequisites"
    ),
)
