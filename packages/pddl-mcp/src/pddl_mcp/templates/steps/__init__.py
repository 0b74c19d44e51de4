"""Named steps, each with what it needs, gives, uses up and costs."""

from collections.abc import Iterator

from pddl.action import Action
from pddl.formatter import print_constants
from pddl.logic import Constant
from pddl.logic.base import And, Not
from pddl.logic.functions import EqualTo, Increase, Metric, NumericFunction, NumericValue
from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Part, Template, strangers
from pddl_mcp.templates.writing import atom, with_actions, write_problem

_TOTAL = NumericFunction("total-cost")


class Step(Part):
    needs: list[Name] = Field([], description="Things, or steps that must have been done")
    gives: list[Name] = []
    uses_up: list[Name] = Field([], description="Needed, and gone afterwards")
    cost: int = Field(1, ge=0, le=10**6)


class Steps(Facts):
    steps: dict[Name, Step] = Field(min_length=1, max_length=2000)
    have: list[Name] = Field([], description="Things at hand, and steps already done")
    goal: list[Name] = Field(min_length=1, description="Things to have, and steps to have done")

    def names(self) -> list[str]:
        named = (name for s in self.steps.values() for name in (*s.needs, *s.gives, *s.uses_up))
        return list(dict.fromkeys([*self.steps, *self.have, *named]))

    def faults(self) -> Iterator[Finding]:
        yield from strangers("goal", self.goal, self.names(), "a step, or a thing that one names")


def _action(name: str, step: Step) -> Action:
    gives = dict.fromkeys([name, *step.gives])
    needs = And(*(atom("have", thing) for thing in (*step.needs, *step.uses_up)))
    effect = And(
        *(atom("have", thing) for thing in gives),
        *(Not(atom("have", thing)) for thing in step.uses_up if thing not in gives),
        Increase(_TOTAL, NumericValue(step.cost)),
    )
    return Action(name, [], needs, effect)


def _domain(domain: str, facts: Steps) -> str:
    constants = print_constants("(:constants", list(map(Constant, facts.names())), ")")
    domain = domain.replace("(:predicates", f"{constants}\n  (:predicates")
    return with_actions(domain, (_action(*step) for step in facts.steps.items()))


def _problem(facts: Steps) -> str:
    init = [EqualTo(_TOTAL, NumericValue(0)), *(atom("have", thing) for thing in facts.have)]
    goal = [("have", thing) for thing in facts.goal]
    return write_problem("steps", {}, init, goal, Metric(_TOTAL))


def _sentences(facts: Steps) -> dict[str, str]:
    return {
        name: f"Do {name}, which gives {' and '.join(step.gives)}." if step.gives else f"Do {name}."
        for name, step in facts.steps.items()
    }


TEMPLATE = Template(
    __name__,
    "Choose and order named steps by what each needs, gives, uses up and costs: "
    "runbooks, recipes, builds.",
    Steps,
    {
        "steps": {
            "knead": {"uses_up": ["flour"], "gives": ["dough"]},
            "preheat": {"cost": 10},
            "bake": {"needs": ["preheat"], "uses_up": ["dough"], "gives": ["bread"]},
        },
        "have": ["flour"],
        "goal": ["bread"],
    },
    _problem,
    _sentences,
    extend_domain=_domain,
)
