"""What one block stands on, and which blocks are clear, in words."""

from pddl_mcp.grammar.lexicon import VERBS, words
from pddl_mcp.grammar.names import Mention, Nouns
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.prose import ProseReader
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.references import Every
from pddl_mcp.grammar.tokens import Cue

TABLE = "table"
_NOUNS = Nouns(
    f"{VERBS} table floor ground arm hand gripper stacks towers", block="block cube brick"
)


class SupportReader(ProseReader):
    nouns, cargo, drops_noun = _NOUNS, "block", True
    vague = words(
        """stack stacks stacked stacking tower towers pile piles column table on top bottom
            base order single separate separated another other unstack unstacked flat random
            randomly pick picking up put putting down around arm hand robotic robot empty
            free ready forming making rest rests resting sit sits sitting stand stands
            standing alone atop any"""
    )
    phrases = {
        "topic": "blocksworld/blocks-world/block-stacking | blocks/block world/stacking",
        "prep": """on/onto/atop/upon/above/over | (at/on the top/bottom/base
            | as the base/foundation) [of <that_pile>] [,] [<posture>] on [top of]
            | in its/their [original/current] place/position/positions on | at the top of
            | on/onto [the] top of""",
        "table": """[the/a] table/floor/ground/tabletop [surface] [itself]
            | the bottom/base [of <that_pile>] [on the table]""",
        "where": "<thing:y> | <table:table> | it/that | <things:y> <respectively:respectively>",
        "put": "put~/place~/set~/position~/stack~/move~/leave~/keep~/lay~/add~/get~/pile~ [down]",
        "that_pile": "the/this/that stack/tower/pile",
        "pile": """[a/an/the/one/another] [single/separate/new/second/tall]
            (tower/stack/pile/column)""",
        "slides": "put/place/set/move",
        "tops": "tops/covers/caps",
        "has": "has",
        "bears": "supports | holds up",
        "stands": "<is>",
        "owns": "has/have",
        "clears": "clear/uncover",
        "arm": "[<det>] [robot/robotic/mechanical] ['s] arm/hand/gripper/claw",
        "idle": "empty/free | (not holding (anything | any/a block/blocks) | holding nothing)",
        "able": """[,] [and] [<be>] ([ready/available/free/able] to/for
            | allowing/enabling you to) [start/begin] (work
            | move~/pick~/rearrange~/stack~ [up] [<the>
            | any] blocks/block/them [around] [as needed] [to/into <destination>] [to
            <achieve> <an_end>]) | [,] [and] ready [for use/action | to start/begin]""",
        "zh": "[积木/方块] <thing> [积木/方块] [号]",
        "zhs": "<zh> {, <zh>} [<and> <zh>]",
        "zh_on": "(<zh:y> [的] | <zh_table:table>) 上面/上方/上",
        "zh_table": "桌子/桌面/桌",
        "zh_put": "放在/叠在/堆在/放到/叠到/堆到/移到/堆叠在/堆叠到/叠放在",
        "zh_is": "在/位于",
    }

    def __init__(self) -> None:
        super().__init__()
        self._clear: dict[When, list[str | Every]] = {when: [] for when in When}
        self._top: str | None = None
        self._rests_on_block = False
        self._pinned: list[str] = []
        self._cleared: list[str] = []
        self._somewhere_above: list[str] = []

    def name_of(self, mention: Mention) -> str:
        if mention.noun and not (mention.label or mention.modifier):
            raise Unclear("It does not say which block.")
        return super().name_of(mention)

    def kind_of(self, name: str) -> str:
        return "block"

    def members(self, every: Every) -> list[str]:
        return list(self.named)

    def targets(self, clause: Clause) -> list[str]:
        if "y" in clause:
            return self.names(clause, "y")
        return [TABLE] if "table" in clause else [self._latest_top(clause)]

    def _latest_top(self, clause: Clause) -> str:
        if self._top is None:
            raise Unclear("It is not clear which block is meant to be below.")
        return self._top

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        blocks = [thing for thing in things if isinstance(thing, str)]
        is_firm = clause.says("must", "has", "have", "needs", "need")
        if (clause.says("remain", "stay") and is_firm) or clause.says("leave", "stays"):
            self.assume('"Must stay" is about the end: on the way the block may be moved.')
            self._pinned += blocks if when is When.GOAL else []
        if clause.says("above", "over") and when is When.GOAL and "y" in clause:
            self.assume('"Above" and "over" mean directly on.')
            self._somewhere_above += blocks
        if clause.says("keep", "keeping") and "table" not in clause:
            raise Unclear("Only the end can be planned for, not what holds on the way.")
        is_pronoun = "y" not in clause and "table" not in clause
        if is_pronoun and self._rests_on_block and self.placements[-1].when is not when:
            raise Unclear('"It" could be either of two blocks.')
        if is_pronoun and any(p.where == self._top and p.when is when for p in self.placements):
            raise Unclear(f"A block is on {self._top} already. Name the block below.")
        super().put_all(things, when, clause)
        self._top = things[0] if len(things) == 1 and isinstance(things[0], str) else None
        self._rests_on_block = "table" not in clause
        if "table" in clause:
            self.latest = self.subjects = things

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        says_not_to_move = clause.says("where", "put", "unchanged") and clause.says(
            "remain", "remains", "stay", "stays", "left"
        )
        if says_not_to_move and when is When.GOAL and isinstance(thing, str):
            self._pinned.append(thing)
        super().put(thing, where, when, clause)

    def in_this_manner(self, cues: set[Cue]) -> None:
        if Cue.ORDER in cues and self.is_in_goal:
            self.assume('"First" and "then" tell the final towers, not the order of the moves.')

    @rule(
        "<thing:x> [<state>] (on top [of <that_pile>] | at/on the top [of <that_pile>])", cost=1.2
    )
    @rule("<put> <thing:x> on top")
    @rule("followed/topped by <thing:x> [on top]", role=Role.TAIL, cost=1.6)
    def is_on_top(self, clause: Clause) -> None:
        if clause.tokens[0].word in ("put", "place", "stack", "set", "add"):
            self.wants()
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule("(next/adjacent to | beside/alongside) (it/them | <thing>) | nearby", role=Role.TAIL)
    def is_nearby(self, _: Clause) -> None:
        if self.is_in_goal or self._rests_on_block or not self.placements:
            raise Unclear("Where on the table a block stands cannot be planned for.")

    @rule(
        """[<posture> | going] <prep> it/that/this [,] (<is:plain> | comes/goes
            | <shall:goal> be | <we> have) <thing:x>"""
    )
    @rule("<posture> <prep> <thing:y> [,] <is:plain> <thing:x>")
    def is_above_that(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule("(<every> | <which:relative>) [<state>] on <table:table> : <things:x>")
    def are_listed_on_the_table(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule("<thing:x> [<state>] at the bottom/base [of <that_pile> | of <pile>]", cost=1.3)
    def is_at_the_base(self, clause: Clause) -> None:
        self.stands_alone(clause)

    @rule("<things:x> , (along/together with | as well as) <things:x> [,] <state> <prep> <where>")
    def are_all_at(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule(
        """<thing:y> [,] [<which:relative>] (<has:plain>
            | <shall:goal> have) <thing:x> [<posture>] (<prep> it | on top)""",
        "<thing:y> [,] [<which:relative>] (<bears:plain> | <shall:goal> support) <thing:x>",
        "<thing:x> (<tops:plain> | <shall:goal> top/cover) <thing:y>",
        """<thing:x> [<shall:goal>] complete/completes/finish/finishes <that_pile> [,]
            [<posture>] <prep> <thing:y>""",
        "<thing:x> [<shall:goal>] serve~/act~ <prep> <where>",
        "<thing:y> [<state>] under/beneath/below/underneath <thing:x>",
        "<slides:goal> <thing:y> under/beneath/underneath <thing:x>",
        "under/beneath/below/underneath <thing:x> <is:plain> <thing:y>",
    )
    def bears(self, clause: Clause) -> None:
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule(
        """(supporting/bearing/carrying | holding up | [which/and] supports/bears) <thing:x>
            [on top [of it] | on it]""",
        "which/and has <thing:x> [<posture>] (<prep> it | on top)",
        role=Role.TAIL,
        cost=1.3,
    )
    def also_bears(self, clause: Clause) -> None:
        if clause.says("which") and self._rests_on_block and self.placements[-1].thing != self._top:
            raise Unclear("It could be about either of two blocks.")
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule(
        """<things:x> (<is:plain> | <shall:goal> be | <forms:plain>
            | <shall:goal> form) [at] the base/bottom [of <that_pile> | of <pile>]"""
    )
    @rule("<subject> (<stands:plain> | <shall:goal> stand/be | standing/sitting) alone", cost=1.5)
    def stands_alone(self, clause: Clause) -> None:
        self.is_at(Clause(clause.rule, clause.tokens, (*clause.captures, ("table", ""))))

    @rule(
        """no/none [of the] block/blocks [<be> | <should> be] [stacked] <prep> (each other
            | one another | another | any other) [block/blocks]""",
        """(no blocks | nothing | none [of them]) [<be>] stacked [<prep> (another
            | each other | one another)]""",
        "without [any] (stacking | blocks stacked) [<prep> (them | each other | one another)]",
    )
    def none_stacked(self, clause: Clause) -> None:
        self.put(Every(), TABLE, self.when(clause), clause)

    @rule(
        "<things:x> [<is:plain> | <shall:goal> be] [<each>] clear/uncovered",
        "[<is:plain> | <shall:goal> be] clear",
        """<things:x> (<owns:plain> | <shall:goal> have) (nothing
            | no block/blocks) (<prep> it/them | on top)""",
        """(nothing | no [other] block/blocks) [<is:plain>
            | <shall:goal> be] [<posture>] (<prep> (<things:x> | it/them) | on top)""",
        "<clears:goal> <things:x>",
    )
    def is_clear(self, clause: Clause) -> None:
        when, blocks = self.when(clause), self.names(clause, "x") or self.subjects
        if not blocks:
            raise Unclear("It does not say which block.")
        self._clear[when] += blocks
        if clause.tokens[0].word in ("clear", "uncover"):
            self._cleared += self.names(clause, "x")

    @rule(
        "<arm> [<be> | <starts> | <should> be] (<idle> | available/unoccupied) [<able>]",
        "[with] an/your empty/free [robot/robotic] arm/hand/gripper [<able>]",
        "nothing [is] in <arm> | <we> <be> <idle> | <arm> holds nothing | <arm> <be> ready <able>",
        "[<we> | <arm>] can [only] (move/lift/hold | pick up) [only] one block <at_a_time>",
        "only one block can/may be moved <at_a_time> | [moving] one [block] at a time",
        "meaning/so <we> can pick up blocks [and move them [around]]",
        "(achieving/reaching) (<an_end> | this <layout>) is <our_aim>",
        "[<we> <can> make] [only] one action/move <at_a_time>",
        "a table | 机械臂/手 [是] 空的/为空",
    )
    def is_as_always(self, _: Clause) -> None:
        pass

    @rule(
        "[把/将] <zhs:x> [都] [应该/要/必须] <zh_put:goal> <zh_on>",
        "<zhs:x> [都] <zh_is:plain> <zh_on>",
        "[把/将] <zh:y> [应该/要/必须] <zh_put:goal> <zh:x> [的] 下面/下方",
        "<zh:y> <zh_is:plain> <zh:x> [的] 下面/下方",
    )
    def is_at_in_chinese(self, clause: Clause) -> None:
        if "goal" in clause and Cue.START in clause.cues:  # 放在 also tells how things lie
            clause = Clause(
                clause.rule, clause.tokens, tuple(c for c in clause.captures if c[0] != "goal")
            )
        self.is_at(clause)

    @rule("[<number:count> 个/块] 积木/方块 [[:] <zhs:x>]", "堆叠 积木/方块", cost=1.5)
    def introduces_in_chinese(self, clause: Clause) -> None:
        self.names(clause, "x")
        if "count" in clause:
            self.count("block", clause.get("count"))
