"""`makespan`: when the last list ends."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from solver_mcp.expr import Slot, Stop
from solver_mcp.expr.values import text_of
from solver_mcp.levels import Level
from solver_mcp.model.order import Latest
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields
from solver_mcp.primitives.timetable import as_timetable


class Makespan(Rule):
    name = "makespan"
    guide = (
        "Costs the latest `value.end`, or 0 if that is negative; an empty list ends when it "
        "starts. With a `filter` that reads `entity`, it is the latest end of those entities. "
        "SOFT by default, never HARD."
    )
    example: ClassVar[dict[str, Any]] = {}
    Fields = CommonFields
    levels = (Level.SOFT, Level.MEDIUM)
    needs_sequence = True

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        routes = as_timetable(placements).routes
        ends: list[tuple[Stop, Stop]]
        if self._of_stops:
            ends = [(x, r.owner) for r in routes for x in r.stops if self.selects((x, r.owner))]
        else:
            ends = [(x.owner, x.owner) for x in routes if self.selects((None, x.owner))]
        if ends and (last := max(ends, key=lambda each: each[0].end))[0].end > 0:
            facts = [f"group:{last[1]['id']}", f"value:{text_of(last[0].end)}"]
            yield Match(last[0].end, [last] if self._of_stops else [], facts)

    def lower_order(self, translator: Translator) -> Latest:
        return Latest(translator.truth(self.filter), self._of_stops)

    @property
    def _of_stops(self) -> bool:
        return self.filter is not None and Slot.A in self.filter.tree.variables
