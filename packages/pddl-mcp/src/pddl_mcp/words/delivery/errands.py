"""Where robots go and what they take there, in words."""

from pddl_mcp.words.delivery.floorplan import FloorplanReader
from pddl_mcp.words.delivery.nouns import CARRYING
from pddl_mcp.words.grammar.lexicon import STAYING, plural
from pddl_mcp.words.grammar.names import Mention
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.placements import Placement
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.tokens import Cue

_MOST_UNNAMED = 50


class ErrandReader(FloorplanReader):
    phrases = {
        "does": """[<actor> [<should>] | have/let/make <actor>
            | tell/ask/get/use/need/want <actor> to | <actor> to
            | [how] can/could/does/should <actor>]""",
        "goods": """<things:x> | <it:it> | <them:them> | <so_many> | <every> [[,] <except>
            <things:but>]""",
        "grab": "pick~ up | grab~/collect~/fetch~/get~/take~/retrieve~/load~",
        "go": "go~/move~/travel~/head~/drive~/walk~/navigate~/proceed~/get~/fly~/come~",
        "zh_send": "移动/运送/配送/搬运/派送/送/搬/运/移/走/带/拿/前往/去",
        "zh_to": "[<zh_send>] 到/至/往/给 | 去/前往",
        "zh_place": "<thing:y> [里/内/中/处/那里]",
        "with_robot": "with/using <actor>",
    }

    def __init__(self) -> None:
        super().__init__()
        self._errands: list[Placement] = []
        self._is_ordered = False
        self._returns: list[str | Every] = []

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal:
            # "..., and then return" orders nothing: a robot's end is last in any case.
            is_homeward = self._errands and not self._is_errand_last()
            self._is_ordered |= not is_homeward
        elif Cue.ORDER in cues:
            self._is_ordered = True

    def _is_errand_last(self) -> bool:
        return not self._returns and self.placements[-1] == self._errands[-1]

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL:
            stays = clause.says(*STAYING - {"leave", "leaving", "left"})
            if stays and (self._is(thing, "robot") or self.is_key(thing)):
                raise Unclear('Only its end can be planned for. Say where it "should end".')
            is_errand = not self._is(thing, "robot")
            if is_errand:
                self._errands.append(Placement(thing, where, when))
            if is_errand and isinstance(thing, str) and clause.says(*CARRYING):
                self.declare([thing], "item")
        super().put(thing, where, when, clause)

    @rule(
        "<does> (<send> | fetch) <goods> [from <thing:from>] [back] <to> <where> [<with_robot>]",
        """<does> <send> <goods> [,] [\\(] [<which> <be>] [<posture>] <prep> <thing:from>
            [\\)] [,] <to> <where>""",
        """<does> (drive/navigate/guide/steer/direct/fly/lead/walk/run/roll/pilot
            | <send>) <thing:x> [from <thing:from>] to <thing:y>""",
        "<does> (<put> | deliver/unload) <goods> [off/down] <prep> <where>",
        "<does> <send> <goods> to <thing:y> from <thing:from> [<with_robot>]",
        "[<actor> [需要/要/必须]] 把/将 <goods> [都] [从 <thing:from>] <zh_to> <zh_place>",
        """[让/用] <actor> [需要/要] 从 <thing:from> (把/将 | <zh_send>
            | 取) <goods> <zh_to> <zh_place>""",
        "让/用 <actor> 把/将 <goods> [从 <thing:from>] <zh_to> <zh_place>",
        "[让] [<zh_send>] <goods> [需要/要/必须] [从 <thing:from> [出发 [,]]] <zh_to> <zh_place>",
        "从 <thing:from> (把/将 | <zh_send>) <goods> <zh_to> <zh_place>",
        cost=0.95,
    )
    def carries(self, clause: Clause) -> None:
        self.actor(clause)
        self.names(clause, "from")  # so that numbered symbols follow the text's order
        self.goes_to(clause)
        if clause.says("with", "using"):
            self.latest = list(self.names(clause, "actor"))

    @rule("<number:count> <plural:kind> [<state>] <prep> <thing:y>", cost=0.9)
    @rule("<does> <send> <number:count> <plural:kind> from <thing:from> <to> <thing:y>", cost=0.9)
    def unnamed_things(self, clause: Clause) -> None:
        noun, number = clause.get("kind"), clause.get("count")
        if self._called(noun) or not 0 < number <= _MOST_UNNAMED:
            raise Unclear(f"It does not say which {plural(noun)}.")
        self.actor(clause)
        if "from" in clause:
            self.wants()
        names = [self.register.name(Mention(noun, str(n + 1))) for n in range(number)]
        self.named |= dict.fromkeys(names)
        self.remember(list(names))
        self.put_all(list(names), self.when(clause), clause)

    @rule(
        "<does> (<grab> <goods> | pick <goods> up) [(from | <prep>) <thing:from> | there]",
        "<does> <go> to <thing:from> [,] (and/to | ,) (<grab> <goods> | pick <goods> up) [there]",
        cost=1.1,
    )
    def picks_up(self, clause: Clause) -> None:
        self.actor(clause)
        self.wants()
        things = self.subject(clause)
        self._picked += things
        self.declare((thing for thing in things if isinstance(thing, str)), "item")
        for place in self.places(clause, "from"):
            for thing in things:
                self.put(thing, place, When.START, clause)

    @rule(
        """<does> (<go> [from <thing:from>] [back/over] to/into | reach | return~ [back] to
            | end up in/at | finish in/at) <thing:y>""",
        "<does> <go> to <thing:y> from <thing:from>",
        "<does> make its way [from <thing:from>] to <thing:y>",
        "目标位置/目的地/终点 是/为 <zh_place>",
        "[它] [需要/要/想] ([从 <thing:from> [出发]] <zh_to> | 回到/返回/到达) <zh_place>",
        "<plan> [for <actor>] from <thing:from> to <thing:y>",
        cost=1.1,
    )
    def travels(self, clause: Clause) -> None:
        self.wants()
        who = self.actor(clause, is_bound=False) or self._travellers(clause)
        self.put_all(who, When.GOAL, clause)

    @rule(
        """<does> (return | come/go back) [to (where it started/began
            | its starting point/place/position/room/location | the start)]"""
    )
    def returns(self, clause: Clause) -> None:
        if not self._errands:
            raise Unclear(
                "A round trip needs an errand: only the end of a route can be planned for."
            )
        self._returns += self.actor(clause) or self._travellers(clause)

    @rule("<does> deliver (<it:it> | <them:them> | <every>)", cost=1.3)
    def delivers(self, clause: Clause) -> None:
        self.actor(clause)
        self.wants()
        self._picked += self.subject(clause)

    @rule("starting/beginning (from | <prep>) <thing:y>", role=Role.TAIL, cost=1.5)
    def starting_from(self, clause: Clause) -> None:
        robots = [name for name in self.register.nouns if self._is(name, "robot")]
        who = robots if len(robots) == 1 else self._travellers(clause)
        self.put_all(list(who), When.START, clause)

    @rule(
        "([along/together] with | alongside) <things:x> | where <things:x> <state>",
        role=Role.TAIL,
        cost=1.6,
    )
    def are_there_too(self, clause: Clause) -> None:
        if not self.placements or self.placements[-1].when is not When.START:
            raise Unclear("It is not clear where these are.")
        place, things = self.placements[-1].where, self.names(clause, "x")
        if not all(self._is(thing, "item") or self._is(thing, "robot") for thing in things):
            raise Unclear("It is not clear what these are.")
        is_driven = any(
            not m.label and self.nouns.kind_of(m.noun) == "robot" for m in clause.all("x")
        )
        if is_driven and self._is(self.placements[-1].thing, "robot"):
            raise Unclear("Is that a second robot, or what the first one drives?")
        self.assume("An item said to be with a robot starts beside it, not held.")
        for thing in things:
            self.put(thing, place, When.START, clause)
        if items := [thing for thing in things if self._is(thing, "item")]:
            self._last_items = list(items)
            self.several = list(items) if len(items) > 1 else self.several

    @rule("<things:x> [都/也] 在/位于/停在 <zh_place>")
    def is_at_in_chinese(self, clause: Clause) -> None:
        self.is_at(clause.adding("plain"))
