"""Restack blocks with one arm."""

from collections.abc import Iterator
from itertools import pairwise

from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Template, contradiction, missing, strangers
from pddl_mcp.templates.writing import Atom, write_problem

TABLE = "table"


class Blocks(Facts):
    start: dict[Name, Name] = Field(
        max_length=2000, description='What every block stands on: a block, or "table"'
    )
    goal: dict[Name, Name] = Field(description="What these blocks must end on")
    clear: list[Name] = Field([], description="Blocks that must end with nothing on them")
    held: Name | None = Field(None, description="A block that starts in the arm, not in start")
    fixed: list[Name] = Field([], description="Blocks that may never be moved")
    order: list[Name] = Field(
        [], description="Blocks that must be put on their goals in this order"
    )

    def names(self) -> list[str]:
        return [*self.start, self.held] if self.held else list(self.start)

    def faults(self) -> Iterator[Finding]:
        """A goal that no towers can meet is not a fault: the planner proves it impossible."""
        known = "a block whose start is given"
        yield from strangers("start", self.start.values(), [*self.start, TABLE], known)
        yield from strangers("goal", self.goal.values(), [*self.names(), TABLE], known)
        yield from strangers("goal", [*self.goal, *self.clear], self.names(), known)
        yield from strangers("fixed", self.fixed, self.start, known)
        yield from strangers("order", self.order, self.goal, "a block with a goal")
        if len(set(self.order)) < len(self.order):
            yield contradiction("order", "A block is in the order twice.")
        if self.held in self.start:
            yield contradiction("held", f"{self.held} is held, and also stands on something.")
        if TABLE in self.names():
            yield contradiction("start", "The table cannot stand on anything.")
        if not self.goal and not self.clear:
            yield missing("goal", "No block is given a place to end.")
        above: dict[str, str] = {}
        for block, below in self.start.items():
            if below != TABLE and above.setdefault(below, block) != block:
                yield contradiction("start", f"{above[below]} and {block} both start on {below}.")
        if ring := self._ring():
            yield contradiction("start", f"These stand on each other in a ring: {', '.join(ring)}.")

    def _ring(self) -> list[str]:
        seen: set[str] = set()
        for block in self.start:
            path = []
            while block in self.start and block not in seen:
                seen.add(block)
                path.append(block)
                block = self.start[block]
            if block in path:
                return path[path.index(block) :]
        return []


def _stands(supports: dict[str, str]) -> list[Atom]:
    return [("on-table", x) if on == TABLE else ("on", x, on) for x, on in supports.items()]


def _with_order(domain: str, blocks: Blocks) -> str:
    """A move waits until the one before it is made. A block "on" itself is on the table."""
    if not blocks.order:
        return domain
    predicates = "(waits ?x ?below - block)\n    (before ?x ?below ?y ?under - block)\n    "
    domain = domain.replace(":typing", ":typing :conditional-effects")
    domain = domain.replace("(fixed ?x - block)", f"{predicates}(fixed ?x - block)")
    for needs, below in (("(holding ?x)", "?x"), ("(and (holding ?x) (clear ?below))", "?below")):
        domain = domain.replace(
            f":precondition {needs}\n    :effect (and ",
            f":precondition (and {needs} (not (waits ?x {below})))\n    :effect (and "
            f"(forall (?y ?under - block) (when (before ?x {below} ?y ?under) "
            "(not (waits ?y ?under))))\n                 ",
        )
    return domain


def _problem(blocks: Blocks) -> str:
    tops = blocks.start.keys() - blocks.start.values()
    init = [*_stands(blocks.start), *(("clear", top) for top in tops)]
    init += [("holding", blocks.held) if blocks.held else ("arm-empty",)]
    init += [("fixed", block) for block in blocks.fixed]
    moved = [x for x in blocks.order if blocks.goal[x] != blocks.start.get(x)]
    moves = [(x, x if blocks.goal[x] == TABLE else blocks.goal[x]) for x in moved]
    for earlier, later in pairwise(moves):
        init += [("waits", *later), ("before", *earlier, *later)]
    goal = [*_stands(blocks.goal), *(("clear", top) for top in blocks.clear), ("arm-empty",)]
    return write_problem("blocks", {"block": blocks.names()}, init, goal)


TEMPLATE = Template(
    __name__,
    "Restack towers of blocks on a table with one arm.",
    Blocks,
    {"start": {"x": "table", "y": "x", "z": "table"}, "goal": {"x": "z"}},
    _problem,
    lambda _: {
        "pickup": "Pick up {0} from the table.",
        "putdown": "Put {0} on the table.",
        "stack": "Put {0} on {1}.",
        "unstack": "Lift {0} off {1}.",
    },
    extend_domain=_with_order,
)
