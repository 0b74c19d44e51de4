"""The Tower of Hanoi."""

from collections.abc import Iterator
from itertools import combinations

from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Template, namesakes, strangers
from pddl_mcp.templates.writing import Atom, write_problem


class Hanoi(Facts):
    disks: int = Field(ge=1, le=64, description="disk-1 is the smallest")
    pegs: list[Name] = Field(["left", "middle", "right"], min_length=2, max_length=64)
    start: Name = "left"
    goal: Name = "right"

    def names(self) -> list[str]:
        return [f"disk-{n + 1}" for n in range(self.disks)]

    def faults(self) -> Iterator[Finding]:
        yield from namesakes("pegs", self.pegs, self.names())
        yield from strangers("pegs", [self.start, self.goal], self.pegs, "among the pegs")


def _problem(hanoi: Hanoi) -> str:
    disks = hanoi.names()
    init: list[Atom] = [("on", disk, hanoi.start) for disk in disks]
    init += [("smaller", *pair) for pair in combinations(disks, 2)]
    goal = [("on", disk, hanoi.goal) for disk in disks]
    return write_problem("hanoi", {"disk": disks, "peg": hanoi.pegs}, init, goal)


TEMPLATE = Template(
    __name__,
    "Move a tower of disks to another peg, never a larger disk onto a smaller.",
    Hanoi,
    {"disks": 3, "pegs": ["a", "b", "c"], "start": "a", "goal": "c"},
    _problem,
    lambda _: {"move": "Move {0} from {1} to {2}."},
)
