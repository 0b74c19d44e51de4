"""Locked and blocked doors, and places to keep out of, in words."""

from pddl_mcp.words.delivery.doors import DoorReader
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.reader import Unclear, rule


def _is_same(one: tuple[str | None, str], other: tuple[str | None, str]) -> bool:
    return set(one) - {None} <= set(other) or set(other) - {None} <= set(one)


class BarrierReader(DoorReader):
    phrases = {
        "needs": """need~/require~ | [can] [only] (opens | [be/is] opened/unlocked/entered)
            [only] with/by/using""",
        "enter": """enter~/visit~/cross~/use~ | go~/pass~/move~/travel~/drive~/walk~
            through/into/via | step~ in/into""",
        "shut": "blocked/closed/sealed/impassable/jammed [off]",
        "barred": """off-limits/forbidden/prohibited/restricted/inaccessible | off limits | flooded
            | on fire | under construction | out of bounds | not allowed/accessible
            | a no-go zone/area | <shut>""",
    }

    def __init__(self) -> None:
        super().__init__()
        self.shut: list[tuple[str | None, str]] = []
        self.forbidden: list[str] = []
        self._was_barred_last = False

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._was_barred_last = False

    def _named_door(self, clause: Clause) -> tuple[str | None, str]:
        if "b" in clause:
            self._door = next(iter(self.places(clause, "a")), None), self.places(clause, "b")[0]
        if self._door is None:
            raise Unclear("It is not clear which door is meant.")
        return self._door

    @rule(
        "(<the_door> | <thing:b> | that/this/the door) <be> locked [with/by <thing:key>]",
        """(<the_door> | that/this/the door | entering <thing:b>
            | <thing:b>) <needs> <thing:key> [to open/enter/unlock [it]]""",
        """[only] <thing:key> (opens/unlocks | can open/unlock | is needed/required (for
            | to open/enter/unlock)) (<the_door> | that/this/the door | it | <thing:b>)""",
    )
    @rule("[it | <which>] <needs> <thing:key> [to open/unlock [it]]", cost=2)
    def is_locked(self, clause: Clause) -> None:
        if "b" not in clause and not self.locks:
            raise Unclear("No locked door comes before it.")
        door = self._named_door(clause) if "b" in clause else list(self.locks)[-1]
        door = next((known for known in self.locks if _is_same(known, door)), door)
        self.locks.setdefault(door, None)
        for key in self.names(clause, "key"):
            self._fit(key, door)

    @rule(
        "[it] opens/unlocks (<the_door> | that/this/the door)",
        cost=2,
    )
    def also_opens(self, clause: Clause) -> None:
        if len(self.subjects) != 1 or not self.is_key(key := self.subjects[0]):
            raise Unclear("It is not clear which key is meant.")
        self.is_locked(clause)
        door = self._named_door(clause) if "b" in clause else list(self.locks)[-1]
        self._fit(str(key), next(known for known in self.locks if _is_same(known, door)))

    def _fit(self, key: str, door: tuple[str | None, str]) -> None:
        if self.locks[door] not in (None, key):
            raise Unclear("That door has a key already.")
        self.declare([key], "item")
        self.locks[door] = key
        self.remember([key])

    @rule(
        """<thing:key> (to/for | <which> opens/unlocks) (<the_door> | that/this/the door
            | it | <thing:b>) <state> <prep> <thing:y>""",
        "its <thing:key> <state> <prep> <thing:y>",
    )
    def key_lies(self, clause: Clause) -> None:
        self.is_locked(clause)
        self.put_all(self.subjects, self.when(clause), clause)

    @rule("it/which is locked [with/by <thing:key>]")
    def that_is_locked(self, clause: Clause) -> None:
        if not self._was_door_last:
            raise Unclear("It is not clear which door is meant.")
        self.locks.setdefault(self._named_door(clause), None)
        self.is_locked(clause)

    @rule("<the_door> <be> <shut>")
    def is_shut(self, clause: Clause) -> None:
        if clause.says("closed"):
            raise Unclear('A closed door might be opened. Say "blocked" or "locked".')
        self.shut.append(self._named_door(clause))

    @rule(
        "(without | [and/but] never/not) <enter> <places:no>",
        """[while] avoiding <places:no> | (staying/keeping) (out of | away from
            | clear of) <places:no>""",
        "(不要/不能/不得/不/禁止) (经过/进入/通过) <places:no> | 避开/绕过/绕开 <places:no>",
        role=Role.TAIL,
    )
    @rule(
        "[<actor> <should>] (avoid | stay/keep (out of | away from | clear of)) <places:no>",
        """([<actor>] <cannot> | do not [let <actor>] | never | no robot may/can)
            (<enter> | go in/to) <places:no>""",
        "<places:no> (<be> <barred> | <should> be avoided | <cannot> be entered/visited/used)",
        "<places:no> (禁止/不能/不许/不得) (进入/通行/经过/通过)",
        "[<actor>] <be> not allowed/permitted in/into/inside <places:no>",
    )
    def keeps_out(self, clause: Clause) -> None:
        self.actor(clause)
        self.forbidden += self.places(clause, "no")
        self._was_barred_last = True

    @rule(
        "[so] ([<actor> <should>] avoid | [<actor>] <cannot> <enter> | do not <enter>) it", cost=1.2
    )
    @rule("[so] [<actor>] (<cannot> | do not) go there", cost=1.2)
    def keeps_out_of_it(self, clause: Clause) -> None:
        if not self._was_barred_last:
            raise Unclear("It is not clear which place is meant.")
        self.actor(clause)
