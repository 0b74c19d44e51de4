"""What a second method concludes."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcp_shared.pddl.formulas import Condition
from mcp_shared.pddl.printing import show

_MOST_NAMED = 5


@dataclass(frozen=True)
class Opinion:
    solvable: bool
    reason: str


def name_goals(goals: Sequence[Condition]) -> str:
    named = ", ".join(show(goal) for goal in goals[:_MOST_NAMED])
    return named if len(goals) <= _MOST_NAMED else f"{named} and {len(goals) - _MOST_NAMED} more"
