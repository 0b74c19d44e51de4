"""`synchronize`: entities that start together, each on a value of its own."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

from solver_mcp.expr import Known, Scope, Stop
from solver_mcp.expr.values import text_of
from solver_mcp.levels import Level
from solver_mcp.primitives.base import ALONE, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.groups import GroupBy, name_of
from solver_mcp.primitives.schedule import Schedule, as_schedule

MAX_MEMBERS = 100


class SynchronizeFields(CommonFields):
    group_by: GroupBy


class Synchronize(Rule):
    name = "synchronize"
    guide = (
        "The entities of each `groupBy` group start together on different values, or are all "
        "unassigned: a job for two. It and `filter` read `entity` only, and a null key joins no "
        "group. If HARD, the members wait for each other. Each broken pair of members costs 1."
    )
    example: ClassVar[dict[str, Any]] = {"groupBy": "entity.attrs.job"}
    Fields = SynchronizeFields
    filter_scope = Scope.ENTITY
    needs_sequence = True

    def __init__(self, fields: SynchronizeFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        sources = [fields.group_by] if isinstance(fields.group_by, str) else fields.group_by
        if not sources:
            site.error("missing_field", "groupBy", "groupBy is an empty list.", "Name the job.")
        self.keys = [site.expression("groupBy", each, scope=Scope.ENTITY) for each in sources]

    @cached_property
    def groups(self) -> list[list[int]]:
        """The entities' indices, in each group that has several."""
        found: dict[tuple[Hashable, ...], list[int]] = defaultdict(list)
        for index, entity in enumerate(self.data.entities):
            if self.selects((entity, None)):
                found[tuple(key.key((entity, None)) for key in self.keys)].append(index)
        groups = {key: own for key, own in found.items() if len(own) > 1 and None not in key}
        for key in (key for key, own in groups.items() if len(own) > MAX_MEMBERS):
            problem = f'has over {MAX_MEMBERS} entities in group "{name_of(key)}"'
            raise self.refusal("too_many_pairs", problem, "Give a null key to those who go alone.")
        return list(groups.values())

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        placed = {placement[0]["id"]: placement for placement in placements}
        makes_wait = isinstance(placements, Schedule) and self.level is Level.HARD
        deadlocked = as_schedule(placements).deadlocked if makes_wait else ()
        for members in self.groups:
            own = [placed.get(self.data.entities[index]["id"]) for index in members]
            for a, b in combinations(own, 2):
                if not a or not b:
                    if alone := a or b:
                        yield Match(1, [alone], [ALONE])
                elif fault := self._fault(a, b):
                    yield Match(1, [a, b], [fault])
                elif a[0]["id"] in deadlocked or b[0]["id"] in deadlocked:
                    yield Match(1, [a, b], ["in a cycle of waits"])

    def _fault(self, a: Placement, b: Placement) -> str | None:
        (one, value), (other, other_value) = a, b
        assert isinstance(one, Stop)
        assert isinstance(other, Stop)
        if value["id"] == other_value["id"]:
            return "on one value"
        return f"apart by {text_of(gap)}" if (gap := abs(one.start - other.start)) else None
