"""Ferry things over a river, when some may not be left together."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from pddl.action import Action
from pddl.logic import Predicate, variables
from pddl.logic.base import And, ForallCondition, Not
from pddl.logic.predicates import EqualTo
from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Template, contradiction, namesakes, strangers
from pddl_mcp.templates.writing import with_actions, write_problem


class River(Facts):
    items: list[Name] = Field(min_length=1, max_length=50, description="Not the one who rows")
    conflicts: list[tuple[Name, Name]] = Field(
        [], description="Pairs that may not be left on a bank without the one who rows"
    )
    capacity: int = Field(ge=0, description="Items in the boat, besides the one who rows")
    start: Name = "left"
    goal: Name = "right"

    def faults(self) -> Iterator[Finding]:
        yield from namesakes("items", self.items, [self.start, self.goal])
        named = (name for pair in self.conflicts for name in pair)
        yield from strangers("conflicts", named, self.items, "among the items")
        for one, other in self.conflicts:
            if one == other:
                yield contradiction("conflicts", f"{one} cannot be kept apart from itself.")

    def larger_loads(self) -> range:
        return range(2, min(self.capacity, len(self.items)) + 1)


def _problem(river: River) -> str:
    start, goal = river.start, river.goal
    init = [
        ("boat-at", start),
        ("opposite", start, goal),
        ("opposite", goal, start),
        *(("at", item, start) for item in river.items),
        *(("conflict", *pair) for pair in river.conflicts),
        *(("listed-before", *pair) for pair in combinations(river.items, 2) if river.capacity > 1),
    ]
    objects = {"cargo": river.items, "bank": [start, goal]}
    return write_problem("river", objects, init, [("at", item, goal) for item in river.items])


def _domain(domain: str, river: River) -> str:
    if not river.capacity:
        return domain.partition("\n\n  (:action cross-with")[0] + ")\n"
    return with_actions(domain, map(_crossing, river.larger_loads()))


def _crossing(load: int) -> Action:
    items = variables(" ".join(f"item{n + 1}" for n in range(load)), ["cargo"])
    here, there = variables("from to", ["bank"])
    pair = variables("a b", ["cargo"])
    left_together = And(
        Predicate("conflict", *pair),
        *(Predicate("at", each, here) for each in pair),
        *(Not(EqualTo(each, item)) for each in pair for item in items),
    )
    before = [Predicate("boat-at", here), *(Predicate("at", item, here) for item in items)]
    after = [Predicate("boat-at", there), *(Predicate("at", item, there) for item in items)]
    needs = And(
        *before,
        Predicate("opposite", here, there),
        *(Predicate("listed-before", *neighbours) for neighbours in pairwise(items)),
        ForallCondition(Not(left_together), pair),
    )
    effect = And(*map(Not, before), *after)
    return Action(f"cross-with-{load}", [*items, here, there], needs, effect)


def _sentences(river: River) -> dict[str, str]:
    sentences = {
        "cross-alone": "Cross alone from {0} to {1}.",
        "cross-with": "Take the {0} from {1} to {2}.",
    }
    for load in river.larger_loads():
        *items, last, here, there = (f"{{{n}}}" for n in range(load + 2))
        cargo = f"{', the '.join(items)} and the {last}"
        sentences[f"cross-with-{load}"] = f"Take the {cargo} from {here} to {there}."
    return sentences


TEMPLATE = Template(
    __name__,
    "Ferry items over a river in a small boat, when some may not be left together.",
    River,
    {"items": ["cat", "mouse", "cheese"], "conflicts": [["cat", "mouse"]], "capacity": 1},
    _problem,
    _sentences,
    extend_domain=_domain,
)
