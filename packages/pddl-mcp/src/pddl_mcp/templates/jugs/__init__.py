"""Measure an amount with unmarked jugs."""

from collections.abc import Iterator
from typing import Annotated

from pddl.logic import Constant
from pddl.logic.base import Formula, Or
from pddl.logic.functions import EqualTo, NumericFunction, NumericValue
from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Template, contradiction, missing, strangers
from pddl_mcp.templates.writing import atom, write_problem

Amount = Annotated[int, Field(ge=0, le=10**9)]


class Jugs(Facts):
    jugs: dict[Name, Amount] = Field(min_length=1, max_length=50, description="The size of each")
    start: dict[Name, Amount] = Field({}, description="What each holds at first; default 0")
    target: Amount | None = Field(None, description="An amount that any one jug must end with")
    goal: dict[Name, Amount] = Field({}, description="What these jugs must end with")
    can_fill: bool = Field(True, description="There is a tap")
    can_empty: bool = Field(True, description="Water may be poured away")

    def faults(self) -> Iterator[Finding]:
        yield from strangers("start", self.start, self.jugs, "among the jugs")
        yield from strangers("goal", self.goal, self.jugs, "among the jugs")
        if self.target is None and not self.goal:
            yield missing("target", "No amount to measure is given.", "Give target or goal.")
        for jug, amount in self.start.items():
            if amount > self.jugs.get(jug, amount):
                yield contradiction("start", f"{jug} cannot hold {amount}.")


def _is(function: str, jug: str, amount: int) -> Formula:
    return EqualTo(NumericFunction(function, Constant(jug)), NumericValue(amount))


def _problem(facts: Jugs) -> str:
    allowed = {"can-fill": facts.can_fill, "can-empty": facts.can_empty}
    init: list[Formula] = [atom(name) for name in allowed if allowed[name]]
    for jug, size in facts.jugs.items():
        init += [_is("capacity", jug, size), _is("holds", jug, facts.start.get(jug, 0))]
    goal = [_is("holds", *end) for end in facts.goal.items()]
    if facts.target is not None:
        goal.append(Or(*(_is("holds", jug, facts.target) for jug in facts.jugs)))
    return write_problem("jugs", {"vessel": facts.jugs}, init, goal)


TEMPLATE = Template(
    __name__,
    "Measure an amount by filling, emptying and pouring unmarked jugs.",
    Jugs,
    {"jugs": {"small": 4, "large": 9}, "target": 6},
    _problem,
    lambda _: {
        "fill": "Fill {0}.",
        "empty": "Empty {0}.",
        "pour-all": "Pour all of {0} into {1}.",
        "pour-until-full": "Pour from {0} until {1} is full.",
    },
)
