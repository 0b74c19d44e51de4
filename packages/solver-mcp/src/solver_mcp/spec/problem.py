"""A spec that has passed its static checks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, product, zip_longest

from mcp_shared.contract import Finding
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Activities, timed
from solver_mcp.primitives.base import Placement, Rule
from solver_mcp.primitives.clock import Clock, Pauses, Record
from solver_mcp.primitives.precedence import Precedence
from solver_mcp.primitives.schedule import UNPLACED, Schedule, Wait
from solver_mcp.primitives.synchronize import Synchronize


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
    excused: Mapping[str, set[tuple[str, ...]]] = field(default_factory=dict)
    """By rule: what is `involved` in the matches that `freezeUntil` leaves no way to mend."""

    @cached_property
    def entity_index(self) -> dict[str, int]:
        return {entity["id"]: index for index, entity in enumerate(self.data.entities)}

    @cached_property
    def hard_precedences(self) -> list[Precedence]:
        return [x for x in self.rules if isinstance(x, Precedence) and x.level is Level.HARD]

    @cached_property
    def crews(self) -> list[list[str]]:
        """The ids of entities that wait for each other. Groups that share a member are one."""
        crew_of: dict[int, set[int]] = {}
        for rule in self.rules:
            for group in (
                rule.groups if isinstance(rule, Synchronize) and rule.level is Level.HARD else ()
            ):
                crew = set(group).union(*(crew_of.get(each, ()) for each in group))
                crew_of |= dict.fromkeys(crew, crew)
        crews = {min(crew): crew for crew in crew_of.values()}.values()
        return [[self.data.entities[each]["id"] for each in sorted(crew)] for crew in crews]

    def place(self, choice: Sequence[int]) -> list[Placement]:
        """`choice` holds the index of each entity's value; one past the last means none.

        For a SEQUENCE, each also adds its place in the list times one more than the values.
        More may follow: with `reload`, 1 for each entity that begins a new trip; then, for each
        break and value, its place less UNPLACED.
        For a SCHEDULE, each entity's start follows, in steps.
        """
        values = self.data.values
        if activities := self.activities:
            starts = map(activities.at, choice[len(self.data.entities) :])
            rows = zip(self.data.entities, choice, starts, strict=False)
            return activities.timetable((x, values[y], z) for x, y, z in rows if y < len(values))
        if self.clock:
            return self.arrange(self.lists_of(choice), self.pauses_of(choice))
        chosen = zip(self.data.entities, choice, strict=True)
        return [(entity, values[index]) for entity, index in chosen if index < len(values)]

    def lists_of(self, choice: Sequence[int]) -> dict[int, list[int]]:
        lists: dict[int, list[int]] = {value: [] for value in range(len(self.data.values) + 1)}
        for entity in sorted(range(len(self.data.entities)), key=choice.__getitem__):
            lists[choice[entity] % len(lists)].append(entity)
        return lists

    def insertions(
        self, choice: Sequence[int], entity: int, value: int, step: int = 1
    ) -> Iterator[Schedule]:
        """With the entity at every so many places of the value's list, from the last.

        It may begin or end a trip there, and the breaks of both its lists are placed anew.
        """
        assert self.clock
        old, (reloads, breaks) = (
            choice[entity] % (len(self.data.values) + 1),
            self.pauses_of(choice),
        )
        lists = {v: [x for x in own if x != entity] for v, own in self.lists_of(choice).items()}
        breaks, others = {v: x for v, x in breaks.items() if v not in (old, value)}, lists[value]
        for place in range(len(others), -1, -step):
            moved = lists | {value: [*others[:place], entity, *others[place:]]}
            ids = [self.data.entities[x]["id"] for x in moved[value][place : place + 2]]
            for cuts in product((False, True)[: 1 + self.clock.reloads], repeat=len(ids)):
                firsts = (reloads - set(ids)) | set(compress(ids, cuts))
                yield self.arrange(moved, Pauses(firsts, breaks))

    def pauses_of(self, choice: Sequence[int]) -> Pauses:
        entities, values = self.data.entities, len(self.data.values)
        if not self.clock or not self.clock.has_choices:
            return Pauses()
        flags = choice[len(entities) : len(entities) * (1 + self.clock.reloads)]
        places = [code + UNPLACED for code in choice[len(entities) + len(flags) :]]
        reloads = {entity["id"] for entity, flag in zip(entities, flags, strict=False) if flag}
        return Pauses(reloads, {value: places[value::values] for value in range(values)})

    def arrange(
        self,
        lists: Mapping[int, Sequence[int]],
        pauses: Pauses | None = None,
        record: Record | None = None,
    ) -> Schedule:
        """Under `freezeUntil`, each list is made to begin with what it has begun."""

        def waits(schedule: Schedule) -> Iterator[Wait]:
            return (wait for rule in self.hard_precedences for wait in rule.waits(schedule))

        assert self.clock
        entities, values = self.data.entities, range(len(self.data.values))
        if kept := [[self.entity_index[x] for x in past.stops] for past in self.clock.pasts]:
            frozen = set().union(*kept)
            lists = {
                v: [*kept[v], *(x for x in lists.get(v, ()) if x not in frozen)] for v in values
            }
        stops = [[entities[x] for x in lists.get(v, ())] for v in values]
        return self.clock.schedule(stops, pauses or Pauses(), waits, self.crews, record)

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
        if self.clock and self.clock.has_choices and isinstance(placements, Schedule):
            routes = placements.routes
            firsts = {trip[0]["id"] for route in routes for trip in route.trips()[1:]}
            choice += [int(name in firsts) for name in self.entity_index] * self.clock.reloads
            rows = zip_longest(*(route.places for route in routes), fillvalue=UNPLACED)
            choice += [place - UNPLACED for row in rows for place in row]
        return choice

    def completed(self, known: Mapping[int, int]) -> list[int]:
        """A whole choice. The rest take the values in turn, and start at once."""
        entities, values = len(self.data.entities), len(self.data.values)
        choice = [index % values for index in range(entities)]
        choice += [self.activities.first_step] * entities if self.activities else []
        choice += [0] * (max(known, default=0) + 1 - len(choice))
        return [known.get(index, code) for index, code in enumerate(choice)]

    def admits(self, placements: Sequence[Placement]) -> bool:
        """Whether they keep every pin, and leave out no entity that needs a value."""
        chosen = {entity["id"]: value["id"] for entity, value in placements}
        whole = self.data.allow_unassigned or len(chosen) == len(self.data.entities)
        return whole and all(chosen.get(x) == value["id"] for x, value in self.data.pins.items())

    def unassigned(self, placements: Sequence[Placement]) -> list[Element]:
        placed = {entity["id"] for entity, _ in placements}
        return [entity for entity in self.data.entities if entity["id"] not in placed]
