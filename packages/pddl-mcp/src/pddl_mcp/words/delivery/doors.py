"""Which places are joined, and which way, in words."""

from itertools import combinations, pairwise, product

from pddl_mcp.words.delivery.cast import CastReader
from pddl_mcp.words.grammar.names import Mention
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.phrases import listing
from pddl_mcp.words.grammar.reader import Unclear, rule

Pair = tuple[str, str]


class DoorReader(CastReader):
    phrases = {
        "one_way": "one-way | one way | unidirectional",
        "two_way": "two-way/bidirectional/open/unlocked | two way",
        "locked": "locked",
        "opening": """door/doors/doorway/doorways/passage/passages/path/paths/road/roads
            | link/links/connection/connections/corridor/corridors/hallway/hallways
            | bridge/tunnel/route/routes""",
        "door": """[<det>] [only/single/direct] [<one_way:one_way> | <two_way>
            | <locked:locked>] <opening>""",
        "by_door": "[by/via/through <door>]",
        "direction": """[,] [\\(] (<only_so:one_way> | [in] both ways/directions | and back
            | and vice versa) [\\)]""",
        "only_so": """[only] <one_way> [only] | in one direction [only] | but not (back
            | the other way [round/around] | vice versa)""",
        "joins": """[<each>] [<solely>] (connect~/link~/lead~/open~ to/with/into/onto
            | adjoins/adjoin/borders/border/connects/neighbors/neighbours
            | [<be>] [<each> | <solely>] (connected/linked/joined/adjacent/next/attached) [only]
            to/with | has/have <door> [leading] to/into | give/gives access to
            | share/shares <door> with)""",
        "solely": "only",
        "pair": "[between] <thing:a> and <thing:b> | <thing:a> -/<-> <thing:b>",
        "pairs": listing("<pair>"),
        "ways": listing("<way>"),
        "way": "[from] <thing:a> to/into <thing:b> ",
        "the_door": """<door> (between <thing:a> and <thing:b>
            | from <thing:a> to/into <thing:b> | to/into/of <thing:b>)
            | [the] <thing:b> ['s] door""",
        "places": "<thing> {, <thing>} [[,] and/or/nor <thing>]",
        "parted": """(do/does not (connect/link/lead/open) | <be> not
            connected/linked/joined/adjacent/next) to/with/into""",
        "line": "line/row/chain",
        "ring": "ring/circle/loop",
        "in_turn": "[,] in that/this order",
    }

    def __init__(self) -> None:
        super().__init__()
        self.doors: dict[Pair, bool] = {}
        """Whether each is one-way."""
        self.locks: dict[tuple[str | None, str], str | None] = {}
        """The key of each; a lock on a room has no first place."""
        self.maybe_one_way: list[Pair] = []
        self.likely_two_way: list[Pair] = []
        self._was_one_way = self._are_all_one_way = False
        self.is_map_whole = False
        self._isolated: list[str] = []
        self._walls: list[Pair] = []
        self._reached: list[str] = []
        self.all_connected = self.all_two_way = self._was_door_last = self._lists_doors = False
        self._door: tuple[str | None, str] | None = None

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._was_door_last = False

    def _connect(self, pairs: list[Pair], clause: Clause) -> None:
        places = {value.noun for _, value in clause.captures if isinstance(value, Mention)}
        for article, noun in pairwise(token.word for token in clause.tokens):
            if article == "the" and noun in ("corridor", "hallway") and noun not in places:
                raise Unclear(f'Is the {noun} a place of its own? Say "connects to", or "a door".')
        for a, b in pairs:
            if a == b:
                raise Unclear(f"It connects {a} to itself.")
            is_one_way = "one_way" in clause
            if self._are_all_one_way:
                raise Unclear("Give every door before saying that all are one-way.")
            if self.doors.get((b, a)) is False and is_one_way:
                del self.doors[b, a]
            self.doors[a, b] = is_one_way or self.doors.get((a, b), False)
            if "locked" in clause:
                self.locks.setdefault((a, b), None)
            self._door, self.latest = (a, b), [b]
        self._reached = list(dict.fromkeys(b for _, b in pairs))
        self._was_door_last = len(pairs) == 1 and clause.says("door")
        self._was_one_way = "one_way" in clause
        self.is_map_whole |= clause.says("only") and clause.says("door", "doors")
        if self._was_one_way or clause.says("ways", "two-way", "back", "versa", "between"):
            return
        if clause.says("can"):
            self.maybe_one_way += pairs
        elif clause.says("lead", "leads", "from"):
            self.likely_two_way += pairs
            self.assume("Doors go both ways, unless they are called one-way.")

    @rule(
        "<things:a> <joins> <things:b> <by_door> [<direction>]",
        "from <thing:a> [,] <door> lead~/go~ to <things:b> [<direction>]",
        "<things:a> [<and> <things:a>] 连接/连通/通向/通往/连着 <things:b>",
    )
    def joins(self, clause: Clause) -> None:
        if clause.says("only") and clause.says("lead", "leads", "open", "opens"):
            raise Unclear('Say "one-way" if the door cannot be used both ways.')
        these, those = self.places(clause, "a"), self.places(clause, "b")
        self.remember(list(these))
        self._connect([(a, b) for a in these for b in those], clause)

    @rule("[,] <which> <joins> <things:b> <by_door> [<direction>]", role=Role.TAIL)
    @rule("[it] <joins> <things:b> <by_door> [<direction>]", cost=2)
    def also_joins(self, clause: Clause) -> None:
        about = self.latest if clause.says("which", "that") else self.subjects
        is_plural = clause.says("are", "both", "all", "each", "connect", "lead", "link", "open")
        if is_plural and clause.says("which", "that"):
            about = list(self._reached)
        elif len(about) != 1 and not is_plural:
            about = []
        these = [each for each in about if isinstance(each, str)]
        if not these:
            raise Unclear("It is not clear which place is meant.")
        self.declare(these, "place")
        self._connect(list(product(these, self.places(clause, "b"))), clause)

    @rule("<thing:a> to <things:b>", cost=1.4)
    def verb_left_out(self, clause: Clause) -> None:
        if self.is_in_goal:
            relabelled = tuple(({"a": "x", "b": "y"}[label], x) for label, x in clause.captures)
            if len(clause.all("b")) > 1:
                raise Unclear("It gives several destinations.")
            self.goes_to(Clause(clause.rule, clause.tokens, relabelled))
        elif not (self.doors or self._lists_doors) or any(self.doors.values()):
            raise Unclear("It has no verb.")
        else:
            self.joins(clause)

    @rule(
        """<door> [[that/which] (connect~/link~/join~/run~/exist~) | <be>
            | :] [:] <pairs> [<direction>]""",
        """<door> [[that/which] (connect~/link~/join~/lead~/go~/run~) | <be> | :] [:] <ways>
            [<direction>]""",
        "<pairs> <be> connected/linked/joined/adjacent [to each other] <by_door> [<direction>]",
        "<thing:a> <and> <thing:b> [是] (相连/连通/相通/相邻/连接/相连接 | 之间有门) [的]",
        "<thing:a> <and> <thing:b> 之间有 一 扇/道 门",
    )
    def doors_between(self, clause: Clause) -> None:
        if "one_way" in clause and not clause.says("to", "into"):
            raise Unclear('It does not say which way. Use "from" and "to".')
        pairs = zip(self.places(clause, "a"), self.places(clause, "b"), strict=True)
        self._connect(list(pairs), clause)

    @rule(
        "[the] rooms/places/locations <be> connected/linked/joined <as_follows>",
    )
    def doors_follow(self, _: Clause) -> None:
        self._lists_doors = True

    @rule(
        "(another [one] | one) [connect~/link~/join~/lead~] (<ways> | <pairs>)",
        cost=1.2,
    )
    def another_door(self, clause: Clause) -> None:
        if self._was_one_way and all(self.doors.values()) and clause.says("another"):
            clause = clause.adding("one_way")
        elif not self.doors or any(self.doors.values()) or self.locks:
            raise Unclear("It is not clear what kind of door this is.")
        self.doors_between(clause)

    @rule(
        "<thing:a> <parted> <places:b>",
        "no [direct] <opening> (between <thing:a> and | from <thing:a> to) <thing:b>",
        "<thing:a> and <thing:b> <be> not connected/linked/adjacent",
    )
    def are_parted(self, clause: Clause) -> None:
        self._walls += product(self.places(clause, "a"), self.places(clause, "b"))

    @rule(
        "<things:a> (has/have no <opening> | <be> (isolated | cut off | not connected to anything))"
    )
    def has_no_door(self, clause: Clause) -> None:
        self._isolated += self.places(clause, "a")

    @rule("(all [the] | every/each | the) <opening> <be> <one_way>")
    def all_are_one_way(self, _: Clause) -> None:
        if not self.doors or set(self.doors) - {*self.likely_two_way, *self.maybe_one_way}:
            raise Unclear('Give the doors first, each with "from" and "to".')
        self.doors = dict.fromkeys(self.doors, True)
        self._are_all_one_way = True

    @rule("(<we> | [the] robot | it) can [only] go/move/travel/get <ways> [<direction>]")
    @rule("(<we> | [the] robot | it) can go/move/travel <pairs>")
    def can_go(self, clause: Clause) -> None:
        self.doors_between(clause)

    @rule(
        """from <thing:a> [,] (<we> | [the] robot | it | one) can
            (reach/enter | go/move/travel/get/walk to/into) <places:b>"""
    )
    def can_reach(self, clause: Clause) -> None:
        self.joins(clause)

    @rule(
        """<things:a> (<be> [connected/arranged/linked] in | form) a (<line>
            | <ring:ring>) [<in_turn>]"""
    )
    @rule(
        "<group> [arranged/connected] in a (<line> | <ring:ring>) <called> <roster:x> [<in_turn>]"
    )
    def in_a_row(self, clause: Clause) -> None:
        row = self.places(clause, "a") or self.places(clause, "x")
        if clause.get("count", len(row)) != len(row):
            raise Unclear(f"It counts {clause.get('count')} but names {len(row)}.")
        self.remember(list(row))
        self._connect(list(pairwise(row + row[:1] * ("ring" in clause))), clause)

    @rule("each [one | <kind>] <joins> (the next [one | <kind>] | its neighbours/neighbors)")
    def each_joins_the_next(self, clause: Clause) -> None:
        row = [each for each in self.subjects if isinstance(each, str) and self._is(each, "place")]
        if len(row) < 2:
            raise Unclear("No list of places comes just before it.")
        self._connect(list(pairwise(row)), clause)

    @rule("<things:a> <be> all connected [to (each other | one another)]")
    def all_join(self, clause: Clause) -> None:
        self._connect(list(combinations(self.places(clause, "a"), 2)), clause)

    @rule(
        """(all [the] | the) rooms/places/locations <be> [all] [fully] connected [to (each
            other | one another)]""",
        """every/each room/place/location <joins> (every other [room/place/location]
            | all [the] others)""",
    )
    def everything_joins(self, clause: Clause) -> None:
        self.all_connected = clause.says("all", "every", "each", "fully", "other", "another")

    @rule(
        "[all] [the] <opening> (<be> <two_way> | go/work both ways)",
        "there <be> no other <opening>",
    )
    def as_assumed(self, clause: Clause) -> None:
        self.is_map_whole |= clause.says("other")
        self.all_two_way |= not clause.says("other")
        if not clause.says("other") and (any(self.doors.values()) or self.locks):
            raise Unclear("It goes against what was said of one door.")

    @rule("<the_door> <be> <one_way:one_way> [only]")
    def is_one_way(self, clause: Clause) -> None:
        if not clause.says("from"):
            raise Unclear('It does not say which way. Use "from" and "to".')
        self.doors_between(clause)
