"""From what was said of steps to their facts."""

from itertools import pairwise
from typing import Any

from pddl_mcp.words.grammar.lexicon import words
from pddl_mcp.words.steps.rules import StepsRules


def _are_akin(one: str, other: str) -> bool:
    """ "Approve" and "approval"."""
    stem = min(one, other, key=len)[:-1]
    return len(stem) > 3 and (one + other).isalpha() and one[: len(stem)] == other[: len(stem)]


class StepsReader(StepsRules):
    sample = "The tasks are sand and paint. Paint needs sand. Sand costs 3. Finish paint."
    signs = words(
        "step steps task tasks need needs require requires depend depends before after "
        "prerequisite prerequisites"
    )

    def facts(self) -> dict[str, Any]:
        steps = self._steps
        given = {thing for step in steps.values() for thing in step.get("gives", ())}
        has_things = given or any("uses_up" in step for step in steps.values())
        needed = dict.fromkeys(name for step in steps.values() for name in step.get("needs", ()))
        for name in [name for name in needed if name not in {*steps, *given, *self._have}]:
            if has_things:
                self.assume(f"{name} is not at hand, and no step gives it.")
            elif self._listed or self._have or (self._uses[name] < 2 and len(steps) < 2):
                self.lack(
                    f"{name} is needed, but is neither a step nor said to be at hand. "
                    f'Say "{name} needs nothing" or "We have {name}".'
                )
            else:
                self._step(name)
                self.assume(f"{name} is a step that needs nothing.")
        if self._listed and (unlisted := [name for name in steps if name not in self._listed]):
            self.contradict(f"These are not in the list of steps: {', '.join(unlisted)}.")
        for name in steps:
            if (
                "-" in name
                and not self._listed
                and (twins := [p for p in name.split("-") if p in steps])
            ):
                self.lack(f"Are {twins[0]} and {name} the same step? List the steps.")
        for one, other in pairwise(sorted({*steps, *given, *needed, *self._have})):
            if _are_akin(one, other) and not {one, other} <= {*self._listed, *given}:
                self.lack(f"Are {one} and {other} the same? Give each one name.")
        if self._is_ordered:
            self.assume("A step that comes after another needs it.")
        costs = ["cost" in step for step in steps.values()]
        if any(costs) and not all(costs):
            self.assume("A step with no cost given costs 1.")
        if self._wants_an_order and not (self._goal or self._wants_all):
            self.assume("Every step is to be done.")
            self._wants_all = True
        goal = list(dict.fromkeys([*self._goal, *(steps if self._wants_all else ())]))
        if len(steps) > len(goal) > 0 and not any(needed) and not has_things:
            self.lack("It is not said which steps need which.")
        if not goal:
            self.lack("It is not said which step, or thing, is the goal.")
        return {"steps": steps, "have": self._have, "goal": goal}
