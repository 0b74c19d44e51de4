"""The record of what is where, and its sorting into a start and a goal."""

from dataclasses import dataclass
from typing import ClassVar

from pddl_mcp.words.grammar.lexicon import plural
from pddl_mcp.words.grammar.parsing import Clause
from pddl_mcp.words.grammar.reader import Unclear, When
from pddl_mcp.words.grammar.references import Every, ReferenceReader


@dataclass(frozen=True)
class Placement:
    thing: str | Every
    where: str
    when: When


class PlacementReader(ReferenceReader):
    usual_start: ClassVar[str] = ""
    """Where a thing is taken to start, if nothing is said."""

    def __init__(self) -> None:
        super().__init__()
        self.placements: list[Placement] = []
        self.promised: dict[str, bool] = {}
        """Nouns whose things are said to have destinations, and whether every one of them is."""
        self.swaps: list[tuple[str, str]] = []
        self.unbound: list[str] = []
        """Things that are said to be free to end anywhere."""
        self.last_placed = 0
        """Where the placements of the latest clause begin."""

    def begin_sentence(self) -> None:
        """ "Rearrange the blocks." may be followed by the start as well as by the goal."""
        leads_on = any(clause.says(":", "follows", "following", "like") for clause in self.sentence)
        if self._awaits_goal and not (self.placements or leads_on):
            self.turn_to_start()
        super().begin_sentence()

    def targets(self, clause: Clause) -> list[str]:
        return self.names(clause, "y")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        self.placements.append(Placement(thing, where, when))

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        targets, self.last_placed = self.targets(clause), len(self.placements)
        if "respectively" in clause and len(things) == 1 and isinstance(things[0], Every):
            things = list(self.members(things[0]))
        if len(targets) > 1 and len(things) != len(targets):
            raise Unclear(f"It pairs {len(things)} things with {len(targets)} places.")
        for n, thing in enumerate(things):
            for origin in self.names(clause, "from"):
                self.put(thing, origin, When.START, clause)
            self.put(thing, targets[n % len(targets)], when, clause)
        self.latest = list(targets)

    def positions(self) -> tuple[dict[str, str], dict[str, str]]:
        """Where each thing starts, and where it must end."""
        known: dict[When, dict[str, str]] = {when: {} for when in When}
        stated = dict.fromkeys(self.placements)
        for each in sorted(stated, key=lambda p: isinstance(p.thing, Every) and p.thing.others):
            if isinstance(each.thing, str):
                things = [each.thing]
            elif not (things := self.members(each.thing)):
                self.lack(f"No {each.thing.noun or self.cargo} is named.")
            else:
                placed = known[each.when] if each.thing.others else ()
                things = [x for x in things if x not in placed and x not in each.thing.but]
            for thing in things:
                self._record(known, thing, each.where, each.when)
        if unsure := known[When.UNSURE]:
            when = self._time_of(unsure, known[When.START], known[When.GOAL])
            for thing, where in unsure.items() if when else ():
                self._record(known, thing, where, when or When.UNSURE)
        for pair in self.swaps:
            self._swap(known, *pair)
        for thing in set(self.unbound).intersection(known[When.GOAL]):
            self.contradict(f"{thing} is given a place to end, and said to need none.")
        self._check_promises(known[When.GOAL])
        return known[When.START], known[When.GOAL]

    def _swap(self, known: dict[When, dict[str, str]], one: str, other: str) -> None:
        start = dict.fromkeys((one, other) if self.usual_start else (), self.usual_start)
        start |= known[When.START]
        if not {one, other} <= start.keys() or start[one] == start[other]:
            self.lack(f"To be swapped, {one} and {other} need two different places to start.")
            return
        for this, that in ((one, other), (other, one)):
            self._record(known, this, that if start[that] == this else start[that], When.GOAL)

    def _record(self, known: dict[When, dict[str, str]], thing: str, at: str, when: When) -> None:
        what = {When.START: "start", When.GOAL: "goal", When.UNSURE: "place"}[when]
        self.settle(known[when], thing, at, f"The {what} of {thing}")

    def _time_of(
        self, unsure: dict[str, str], start: dict[str, str], goal: dict[str, str]
    ) -> When | None:
        if unsure.keys() <= start.keys():
            if self.goal_is_open or not goal:
                return When.GOAL
        elif not unsure.keys() & start.keys() and (
            unsure.keys() & goal.keys() or not self.goal_is_open
        ):
            return When.START
        thing, where = next(iter(unsure.items()))
        self.lack(
            f'Is {thing} at {where} at the start, or in the end? Say "starts" or "should be".'
        )
        return None

    def _check_promises(self, goal: dict[str, str]) -> None:
        for noun, is_of_all in self.promised.items():
            members = self.members(Every(noun))
            aimless = [name for name in members if name not in goal]
            if len(aimless) == len(members) or (is_of_all and aimless):
                self.lack(f"No destination is given for {', '.join(aimless[:5]) or plural(noun)}.")
