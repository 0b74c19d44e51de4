"""A spec that has passed its static checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mcp_shared.contract import Finding
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Activities, timed
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.precedence import Precedence
from solver_mcp.primitives.schedule import Clock, Schedule, Wait


@dataclass(frozen=True)
class Problem:
    name: str
    data: Vocabulary
    rules: list[Rule]
    warnings: list[Finding]
    clock: Clock | None = None
    """Only a SEQUENCE has one. Its placements are then always a Schedule."""
    activities: Activities | None = None
    """Only a SCHEDULE has them. Its placements are then always a Timetable."""

    @cached_property
    def entity_index(self) -> dict[str, int]:
        return {entity["id"]: index for index, entity in enumerate(self.data.entities)}

    @cached_property
    def hard_precedences(self) -> list[Precedence]:
        return [x for x in self.rules if isinstance(x, Precedence) and x.level is Level.HARD]

    def place(self, choice: Sequence[int]) -> list[Placement]:
        """`choice` holds the index of each entity's value; one past the last means none.

        For a SEQUENCE, each also adds its place in the list times one more than the values.
        For a SCHEDULE, each entity's start follows, in steps.
        """
        values = self.data.values
        if activities := self.activities:
            starts = map(activities.at, choice[len(self.data.entities) :])
            rows = zip(self.data.entities, choice, starts, strict=False)
            return activities.timetable((x, values[y], z) for x, y, z in rows if y < len(values))
        if self.clock:
            lists: dict[int, list[int]] = {}
            for entity in sorted(range(len(choice)), key=choice.__getitem__):
                lists.setdefault(choice[entity] % (len(values) + 1), []).append(entity)
            return self.arrange(lists)
        chosen = zip(self.data.entities, choice, strict=True)
        return [(entity, values[index]) for entity, index in chosen if index < len(values)]

    def arrange(self, lists: Mapping[int, Sequence[int]]) -> Schedule:
        def waits(schedule: Schedule) -> Iterator[Wait]:
            return (wait for rule in self.hard_precedences for wait in rule.waits(schedule))

        assert self.clock
        entities, values = self.data.entities, range(len(self.data.values))
        return self.clock.schedule([[entities[x] for x in lists.get(v, ())] for v in values], waits)

    def choice_of(self, placements: Sequence[Placement]) -> list[int]:
        count = len(self.data.values)
        choice, following = [count] * len(self.data.entities), list(range(count))
        for entity, value in placements:
            index = self.data.value_index[value["id"]]
            choice[self.entity_index[entity["id"]]] = following[index]
            following[index] += count + 1 if self.clock else 0
        if activities := self.activities:
            starts = {x["id"]: activities.in_steps(x.start) for x, _ in timed(placements)}
            choice += [starts.get(name, activities.first_step) for name in self.entity_index]
        return choice

    def completed(self, known: Mapping[int, int]) -> list[int]:
        """A whole choice. The rest take the values in turn, and start at once."""
        entities, values = len(self.data.entities), len(self.data.values)
        choice = [index % values for index in range(entities)]
        choice += [self.activities.first_step] * entities if self.activities else []
        return [known.get(index, code) for index, code in enumerate(choice)]

    def admits(self, placements: Sequence[Placement]) -> bool:
        """Whether they keep every pin, and leave out no entity that needs a value."""
        chosen = {entity["id"]: value["id"] for entity, value in placements}
        whole = self.data.allow_unassigned or len(chosen) == len(self.data.entities)
        return whole and all(chosen.get(x) == value["id"] for x, value in self.data.pins.items())

    def unassigned(self, placements: Sequence[Placement]) -> list[Element]:
        placed = {entity["id"] for entity, _ in placements}
        return [entity for entity in self.data.entities if entity["id"] not in placed]
