"""Following a trajectory constraint through the states of a plan."""

from dataclasses import dataclass, replace
from math import inf

from mcp_shared.pddl.constraints import Constraint
from mcp_shared.pddl.formulas import Condition, Number, negation
from mcp_shared.pddl.simulation.state import State


@dataclass(slots=True)
class Monitor:
    """All that the states so far mean for one constraint."""

    constraint: Constraint
    is_broken: bool = False
    is_settled: bool = False
    """It holds, whatever follows."""
    has_begun: bool = False
    has_ended: bool = False
    """These two are of the one spell that at-most-once allows."""
    waiting_since: Number | None = None
    """When sometime-after or always-within began to wait for its second condition."""

    def observe(self, state: State, time: Number, until: Number | float) -> None:
        """`state` lasts from `time` to `until`. One that lasts forever ends the plan."""
        operator, times = self.constraint.operator, self.constraint.times
        is_last = until == inf

        def holds(which: int = 0) -> bool:
            return state.holds(self.constraint.conditions[which], {})

        match operator:
            case "at end":
                self.is_broken = is_last and not holds()
            case "always":
                self.is_broken = not holds()
            case "sometime" | "within":
                is_late = any(time > deadline for deadline in times)
                self.is_settled = not is_late and holds()
                self.is_broken = is_late or (is_last and not self.is_settled)
            case "at-most-once":
                if holds():
                    self.is_broken, self.has_begun = self.has_ended, True
                else:
                    self.has_ended = self.has_begun
            case "sometime-before":
                self.is_broken = holds()
                self.is_settled = not self.is_broken and holds(1)
            case "sometime-after" | "always-within":
                since = self.waiting_since
                if since is not None and any(time > since + delay for delay in times):
                    self.is_broken = True
                elif holds(1):
                    self.waiting_since = None
                elif since is not None or holds():
                    self.waiting_since, self.is_broken = time if since is None else since, is_last
            case "hold-during":
                self.is_settled = time >= times[1]
                is_due = not self.is_settled and (time >= times[0] or until > times[0])
                self.is_broken = is_due and not holds()
            case "hold-after":
                self.is_broken = until > times[0] and not holds()
            case _:
                raise AssertionError(operator)

    @property
    def wanted(self) -> Condition:
        """Once it is broken, what should have held."""
        conditions = self.constraint.conditions
        return negation(conditions[0]) if self.has_ended else conditions[-1]

    def remainder(self) -> list[Constraint]:
        """What it asks of a plan that starts in the latest state, on the same clock."""
        own = self.constraint
        if self.is_settled:
            return []
        if self.has_ended:
            return [replace(own, operator="always", conditions=(self.wanted,))]
        if (since := self.waiting_since) is None:
            return [own]
        due = tuple(since + delay for delay in own.times)
        return [own, Constraint("within" if due else "sometime", (self.wanted,), due, own.place)]
