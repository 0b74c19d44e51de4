"""What one block stands on, and which blocks are clear, in words."""

from pddl_mcp.grammar.lexicon import STAYING, VERBS, words
from pddl_mcp.grammar.names import Mention, Nouns
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.phrases import as_number
from pddl_mcp.grammar.prose import ProseReader
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.references import Every
from pddl_mcp.grammar.tokens import Cue

TABLE = "table"
ARM = "the arm"
_FIRM = words("must has have need needs where put unchanged keep keeping")
_BASES = words("base bottom foundation")
_NOUNS = Nouns(
    f"{VERBS} table floor ground arm hand gripper stacks towers", block="block cube brick"
)


class SupportReader(ProseReader):
    nouns, cargo, drops_noun = _NOUNS, "block", True
    usual_start = TABLE
    vague = words(
        """stack stacks stacked stacking tower towers pile piles column table on top bottom
            base order single separate separated another other unstack unstacked flat random
            randomly pick picking up put putting down around arm hand robotic robot empty
            free ready forming making rest rests resting sit sits sitting stand stands
            standing alone atop any vertical layer layers surface ground
            grab grabbing lifting gripper manipulator idle unstacking restacking
            individual independent cluster clusters chain others piled tall height taller
            smaller larger standalone solitary lone isolated themselves picked pairs unstacked
            combine combined merge consolidate
            until once when while lying claw crane"""
    )
    idioms = """one block at a time, only one block at a time, one at a time, a single block at a
        time, one by one, one move at a time, each other, one another, a new one, any clear block,
        only if it is clear, if it is clear, only clear blocks, the clear blocks, go about, that are
        clear, following order, new order, specific order, different order, the rules of the game,
        the rules of blocksworld, the usual rules, the standard rules, can be picked up, can be
        moved, can hold, can pick up, can only move, to do so"""
    phrases = {
        "topic": "blocksworld/blocks-world/block-stacking | blocks/block world/stacking",
        "prep": """on/onto/atop/upon/above/over | (at/on the top/bottom/base | as the
            base/foundation) [of <that_pile>] [,] [<posture>] on [top of] | in its/their
            [original/current] place/position/positions on | at the top of | on/onto [the] top
            of | right on [top of] | flat on | (separate | as/in [a/its] [own] standalone/single
            | a standalone/single/lone/solitary/separate) [block/stack] on | touching""",
        "table": """[the/a] table/floor/ground/tabletop ['s] [surface] [itself] | the
            bottom/base [of <that_pile>] [on the table] | the surface of the table""",
        "where": "<thing:y> | <table:table> | it/that | <things:y> <respectively:respectively>",
        "put": "put~/place~/set~/position~/stack~/move~/leave~/keep~/lay~/add~/get~/pile~ [down]",
        "that_pile": "the/this/that [same] stack/tower/pile/column | it all",
        "pile": """[a/an/the/one/another] {single/separate/new/second/tall/big/neat/small/short
            | vertical/continuous/large/smaller/simple/distinct} (tower/stack/pile/column)""",
        "slides": "put/place/set/move",
        "tops": "tops/covers/caps/crowns",
        "has": "has",
        "bears": """supports/bears/carries/holds | holds up | is supporting/holding/carrying
            | <is> (topped/covered/capped/crowned) by/with | (serves/acts as | is | forms) the/a
            base/foundation/support for/of""",
        "stands": "<is>",
        "owns": "has/have",
        "clears": "clear/uncover",
        "arm": """[<det>] [robot/robotic/mechanical] ['s]
            arm/hand/gripper/claw/manipulator/crane | <the> hands""",
        "idle": """empty/free/empty-handed/idle/unoccupied/vacant | (not holding/carrying
            (anything | any/a block/blocks) | holding/carrying (nothing | no block/blocks))""",
        "able": """[,] [and] [<be>] ([ready/available/free/able] to/for | allowing/enabling you
            to | so <we> can) [start/begin] (work
            | (move~/pick~/rearrange~/stack~/manipulate~/grab~/lift~) [up] [and
            move/place/stack] [<the> | any | a] blocks/block/them [around] [as needed] [to/into
            <destination>] [to <achieve> <an_end>]) | [,] [and] [<be>] ready/available [for
            use/action | to start/begin/go/act/assist/help | to be used]""",
        "zh": "[积木/方块] <thing> [积木/方块] [号]",
        "zhs": "<zh> {, <zh>} [<and> <zh>]",
        "zh_on": "(<zh:y> [的] | <zh_table:table>) 上面/上方/上边/之上/上",
        "zh_table": "桌子/桌面/桌/地面/地",
        "zh_put": """放在/叠在/堆在/放到/叠到/堆到/移到/堆叠在/堆叠到/叠放在
            | 移动到/放置在/放置到/搬到/摞在""",
        "ontable": "ontable/on-table/on_table",
        "zh_them": "它们",
        "zh_is": "在/位于",
        "peak": "top/topmost/uppermost/highest/top-most",
        "top": "top/peak/summit/pinnacle/apex",
        "open": "clear/uncovered/unobstructed/exposed/accessible",
        "lifts": "take~/remove~/lift~/unstack~/move~ | pick~ up",
        "forms": "form/forms/make",
        "upon_them": "[<posture>] (<prep> it/them | on top)",
        "grips": "hold/holds",
        "touches": """touch/touches | occupy/occupies [[its/their own | a | separate]
            spot/spots/place/places on]""",
        "movable": """([<be>] free/able/ready/available to | can) (be (moved/lifted/accessed
            | picked up) [and moved] | move) | [<be>] available/accessible [for moving/movement]""",
        "none_above": """<no_block> [<be>] <upon_them> | there <be> <no_block> <upon_them>
            | it/they (has/have <no_block> <upon_them> | <movable>)""",
        "handles": """[can] [only] (hold~/move~/lift~/carry~ | pick~ up) ([only] one block
            <at_a_time> | [the] blocks)""",
        "no_block": "nothing [else] | no [other] block/blocks",
        "any_block": "anything [else] | any [other] block/blocks",
        "zh_has": "有/是/放着",
    }

    def __init__(self) -> None:
        super().__init__()
        self._clear: dict[When, list[str | Every]] = {when: [] for when in When}
        self._top: str | None = None
        self._rests_on_block = self._is_arm_empty = False
        self._pinned: list[str | Every] = []
        self._is_inferred = False
        """Some support in the goal was told by "it" or "on top", and not by name."""
        self._cleared: list[str] = []
        self._bases: list[str] = []
        self._only_clear: list[str | Every] = []
        self._cleared_at = -1
        """How many placements there were when a block was last called clear."""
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
        if when is When.START and "count" in clause and as_number(clause.tokens[0].word):
            # "You have five blocks on a table" still lets some be stacked.
            things = things if blocks or "plain" in clause else [Every(others=True)]
        if len(blocks) > 1 and len(self.targets(clause)) == 1 and "table" not in clause:
            raise Unclear("Only one block fits on another. Say which stands on which.")
        if clause.says("above", "over") and when is When.GOAL and "y" in clause:
            self.assume('"Above" and "over" mean directly on.')
            self._somewhere_above += blocks
        is_pronoun = "y" not in clause and "table" not in clause
        if is_pronoun and self._rests_on_block and self.placements[-1].when is not when:
            raise Unclear('"It" could be either of two blocks.')
        if is_pronoun and any(p.where == self._top and p.when is when for p in self.placements):
            raise Unclear(f"A block is on {self._top} already. Name the block below.")
        if is_pronoun and self._top in things:
            raise Unclear("It is not clear which block is meant to be below.")
        if when is When.GOAL and clause.says(*_BASES) and clause.says("tower", "stack", "pile"):
            self._bases += blocks
        self._is_inferred |= is_pronoun and when is not When.START
        super().put_all(things, when, clause)
        self._top = things[0] if len(things) == 1 and isinstance(things[0], str) else None
        self._rests_on_block = "table" not in clause
        if "table" in clause:
            self.latest = self.subjects = things

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        # Within a description of the end, "remains" tells no more than "is".
        is_firm = clause.says(*_FIRM)
        if when is When.GOAL and clause.says(*STAYING):
            if is_firm or not self.is_goal_announced:
                self._pinned.append(thing)
            else:
                self.assume('In the goal, "stay" is about the end: the block may move on the way.')
        super().put(thing, where, when, clause)

    def in_this_manner(self, cues: set[Cue]) -> None:
        if Cue.ORDER in cues and self.is_in_goal:
            self.assume('"First" and "then" tell the final towers, not the order of the moves.')

    @rule(
        "<thing:x> [<state>] (on top | at/on the <top>) [of <that_pile>]",
        "<thing:x> (<tops:plain> | topping/crowning/capping/completing | completes/finishes)"
        " <that_pile>",
        "[making/leaving] <thing:x> [<is:plain> | as | being] the <peak> [block] [of <that_pile>]",
        "at/on the <top> [of <that_pile>] [,] <is:plain> <thing:x>",
        "on top [,] <is:plain> <thing:x>",
        cost=1.2,
    )
    @rule("<put> <thing:x> on top")
    @rule("followed/topped by <thing:x> [on top]", role=Role.TAIL, cost=1.6)
    def is_on_top(self, clause: Clause) -> None:
        if clause.tokens[0].word in ("put", "place", "stack", "set", "add"):
            self.wants()
        blocks, when = self.subject(clause), self.when(clause)
        is_placed = any([each.thing] == blocks and each.when is when for each in self.placements)
        if is_placed and not clause.says("by"):
            self._clear[when] += blocks
        else:
            self.put_all(blocks, when, clause)

    @rule("(next/adjacent to | beside/alongside) (it/them | <thing>) | nearby", role=Role.TAIL)
    def is_nearby(self, _: Clause) -> None:
        if self.is_in_goal or self._rests_on_block or not self.placements:
            raise Unclear("Where on the table a block stands cannot be planned for.")

    @rule(
        """(next/adjacent/parallel to | beside/alongside | separate/apart from) (this/that/these
            | <that_pile> | this/that <layout>) [,]""",
        role=Role.LEAD,
        cost=1.5,
    )
    @rule("(nearby | close by) ,", role=Role.LEAD)
    def is_another_pile(self, clause: Clause) -> None:
        self._only_describes(clause)

    @rule(
        """[<posture> | going] <prep> it/that/this [,] (<is:plain> | comes/goes
            | <shall:goal> be | <we> have) <thing:x>""",
        "<prep> <thing:y> [,] comes/goes <thing:x>",
    )
    @rule("<posture> <prep> <thing:y> [,] <is:plain> <thing:x>")
    def is_above_that(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule(
        "(<every> | <which:relative>) [<state>] on <table:table> : <things:x>",
        "[<the>] blocks [<posture> | that <be>] on <table:table> <is:plain> [:] <things:x>",
        "<table:table> (<bears:plain> | <has:plain>) <things:x> [on it]",
    )
    def are_listed_on_the_table(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule(
        """<thing:x> [<state>] (at/on the bottom/base | as the base/foundation)
            [of <that_pile> | of <pile>] [on the table]""",
        "at the bottom/base [of <that_pile>] [,] <is:plain> <thing:x>",
        cost=1.3,
    )
    def is_at_the_base(self, clause: Clause) -> None:
        self.stands_alone(clause)

    @rule("<things:x> , (along/together with | as well as) <things:x> [,] <state> <prep> <where>")
    def are_all_at(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule(
        """<thing:y> [,] [<which:relative>] (<has:plain>
            | <shall:goal> have) <thing:x> [<posture>] (<prep> it | on top)""",
        """<thing:y> [,] [<which:relative>] (<bears:plain> | <shall:goal> (support/hold/carry
            | be topped/covered by/with)) <thing:x> [on top [of it] | <prep> it]""",
        "<thing:x> (<tops:plain> | <shall:goal> top/cover) <thing:y>",
        "<things:x> [<each>] <touches:plain> <table:table>",
        """on \\( <thing:x> , <where> \\) | \\( on <thing:x> <where> \\)
            | <ontable:table> \\( <thing:x> \\) | \\( <ontable:table> <thing:x> \\)""",
        """<thing:x> [<is:plain> | being] the only [stacked] block [that <be> stacked] [,]
            [<posture>] <prep> <thing:y>""",
        "<thing:x> \\( [<posture>] <prep> <where> \\)",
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
        """(supporting/bearing/carrying/holding | holding up | [which/and | and it] <bears>
            | serving/acting as the/a base/foundation for
            | [<posture>] under/beneath/underneath/below) <thing:x> [on top [of it] | <prep> it]""",
        "(which/and | and it) has <thing:x> [<posture>] (<prep> it | on top)",
        role=Role.TAIL,
        cost=1.3,
    )
    def also_bears(self, clause: Clause) -> None:
        if clause.says("under", "beneath", "underneath", "below") and self._rests_on_block:
            raise Unclear("It could be about either of two blocks.")
        if clause.says("which") and self._rests_on_block and self.placements[-1].thing != self._top:
            raise Unclear("It could be about either of two blocks.")
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule(
        """<things:x> (<is:plain> | <shall:goal> be | <forms:plain>
            | <shall:goal> form | forming | serve~/act~ as) [at] the base/bases/bottom/foundation
            [block] [of <that_pile> | of <pile>] [on the table]""",
        """(<forms:plain> | forming | serving/serves/acting/acts as) the base/bottom/foundation
            [of <that_pile> | of <pile>]""",
    )
    @rule("<subject> (<stands:plain> | <shall:goal> stand/be | standing/sitting) alone", cost=1.5)
    def stands_alone(self, clause: Clause) -> None:
        self.is_at(clause.adding("table"))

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
        """[leaving/making | only] <things:x> [<is:plain> | <shall:goal> be] [<each>] <open>
            [on top | of [any] [other] blocks [on top]]""",
        "[the] top/tops [surface/surfaces] of <things:x> <is:plain> [<each>] <open>",
        "leaving/making it/them <open>",
        """(nothing | no [other] block/blocks) [<is:plain>] [<posture>] <prep> <thing:x>
            {, <thing:x>} [,] or/nor <thing:x>""",
        "<every> [[,] <except> <things:but> [,]] (<is:plain> | <shall:goal> be) <open>",
        "[<which> | it/they] [<is:plain> | <shall:goal> be] [<each>] <open> [on top]",
        "[<the>] (<open> | <peak>) block/blocks <is:plain> [:] <things:x>",
        "[each | it/they] (with/having | <owns:plain>) <no_block> <upon_them>",
        "[the] blocks (with | that have) <no_block> <upon_them> <is:plain> [:] <things:x>",
        """<things:x> (<owns:plain> | <shall:goal> have) (nothing
            | no block/blocks) (<prep> it/them | on top)""",
        """(nothing | no [other] block/blocks) [<is:plain>
            | <shall:goal> be] [<posture>] (<prep> (<things:x> | it/them) | on top)""",
        "<clears:goal> <things:x>",
    )
    @rule(
        "without <any_block> <upon_them> | (not supporting <any_block> | supporting <no_block>)",
        role=Role.TAIL,
    )
    def is_clear(self, clause: Clause) -> None:
        is_named = any(label in clause for label in ("x", "every", "all"))
        when, blocks = self.when(clause), self.subject(clause) if is_named else self.subjects
        if clause.says("which", "that", "without", "supporting") and self._rests_on_block:
            raise Unclear("It could be about either of two blocks.")
        if not blocks:
            raise Unclear("It does not say which block.")
        self._clear[when] += blocks
        self._cleared_at = len(self.placements)
        if clause.says("only"):
            if when is not When.START:
                raise Unclear("Say where each of the other blocks should end.")
            self._only_clear += blocks
        if clause.tokens[0].word in ("clear", "uncover"):
            self._cleared += self.names(clause, "x")

    @rule(
        "(meaning/indicating | which means) [that] <none_above> | [<which> | it/they] <movable>",
        "as <be> <things:x>",
        cost=1.1,
    )
    def is_clear_again(self, clause: Clause) -> None:
        """Only straight after "clear", of which these say no more."""
        if self._cleared_at != len(self.placements):
            if "x" not in clause:
                raise Unclear("It is not clear which blocks are meant.")
            self.so_is(clause)
        else:
            self._clear[self.when(clause)] += self.names(clause, "x")

    @rule(
        "unstacked | each [one/block] | not stacked with (<any_block> | each other)",
        cost=3,
    )
    def each_is_apart(self, clause: Clause) -> None:
        is_apart = Cue.APART in clause.cues or clause.says("not", "unstacked")
        if not (is_apart and self.placements) or self._rests_on_block:
            raise Unclear("Nothing is said about them.")
        self._clear[self.placements[-1].when] += self.subjects

    @rule(
        """(<subject> | <which:relative>) (<is:plain> | <shall:goal> be) [<each>] <open> and
            [<state>] <prep> <where>""",
    )
    def is_clear_and_at(self, clause: Clause) -> None:
        self.is_at(clause)
        self._clear[self.placements[-1].when] += self.subjects

    @rule(
        "(<arm> | <we>) (<is:plain> holding | <grips:plain> | <starts:start> holding) <thing:x>",
        "<thing:x> <is:plain> (in | [being] held by/in) <arm>",
    )
    def is_held(self, clause: Clause) -> None:
        if self.when(clause) is When.GOAL:
            raise Unclear("A plan ends with the arm empty.")
        self.put(self.names(clause, "x")[0], ARM, When.START, clause)
        self.remember(list(self.names(clause, "x")))

    @rule(
        """(<lifts> <thing:x> | pick <thing:x> up) [(off [of] | from [the top of
            | on top of]) (<thing:from> | <table:base>) | off/down] [,] (and <put> it [down] <prep>
            | onto/to) <where>""",
    )
    @rule(
        "move <thing:x> to (<table:table> | the top of <thing:y>)",
    )
    def takes_off(self, clause: Clause) -> None:
        self.wants()
        (block,) = self.subject(clause)
        for below in self.names(clause, "from") or [TABLE] * ("base" in clause):
            self.put(block, below, When.START, clause)
        self.put_all([block], When.GOAL, clause)

    @rule(
        "(do not | never | <we> <cannot>) move/touch/lift <things:x>",
        "<things:x> <cannot> (move | be moved/touched/lifted)",
    )
    @rule(
        "without moving/touching/lifting <things:x>",
        role=Role.TAIL,
    )
    def is_not_moved(self, clause: Clause) -> None:
        self._pinned += self.names(clause, "x")

    @rule(
        """<arm> [[that] <we> use to <handles> | , (which
            | [which is] used to) <handles> ,] [<be> | <starts> | being | , | <should> be
            | [,] <which> (<be> | <starts>)] (<idle> | available/clear) [and <idle>] [<able>]""",
        "[with] an/your empty/free [robot/robotic] arm/hand/gripper [<able>]",
        """(nothing | no block/blocks) [<be>] (in | [being] held [by/in]) [<arm>]
            | <we> (<be> | <starts>) <idle>
            | (<arm> | <we>) (hold/holds (nothing | no block/blocks) | do/does not hold
            (anything | any block/blocks)) | <arm> <be> ready <able>""",
        "[<we> | <arm>] can [only] (move/lift/hold | pick up) [only] one block <at_a_time>",
        "only one block can/may be moved <at_a_time> | [moving] one [block] at a time",
        """(meaning/so [that] | which means [that]) (<we> | it) (<can> pick up [a/any] block/blocks
            [and move them [around]] | <be> <idle> | <be> <able>)""",
        "(achieving/reaching) (<an_end> | this <layout>) is <our_aim>",
        """[<we> <can> make | <det> rules [of <det> <game>] allow [for]] [only] one action/move
            <at_a_time>""",
        "[all] [the] (<peak> blocks | blocks at/on [the] top [of the stacks/towers]) <be> <open>",
        "(meaning | which means) [that] (<we> | it) (<be> <idle> | holds nothing)",
        """<we> (have | <starts> with) (an/your <idle> [robot/robotic] arm/hand
            | <arm> <which> <be> <idle>)""",
        "a table | 机械臂/手 [是] 空的/为空",
    )
    def is_as_always(self, clause: Clause) -> None:
        self._is_arm_empty |= clause.says("empty", "free", "nothing", "not", "no", "空")

    @rule(
        "[把/将] <zhs:x> [都] [应该/要/必须] <zh_put:goal> <zh_on>",
        "[<zhs:x> | <zh_them:them>] [都/全部/全都] <zh_is:plain> <zh_on>",
        "[把/将] <zh:y> [应该/要/必须] <zh_put:goal> <zh:x> [的] 下面/下方",
        "<zh:y> <zh_is:plain> <zh:x> [的] 下面/下方",
        "<zh_table:table> 上/上面 <zh_has:plain> <zhs:x>",
        "<zh:y> [的] 上面/上 <zh_has:plain> <zh:x>",
    )
    def is_at_in_chinese(self, clause: Clause) -> None:
        if "goal" in clause and Cue.START in clause.cues:  # 放在 also tells how things lie
            clause = Clause(
                clause.rule, clause.tokens, tuple(c for c in clause.captures if c[0] != "goal")
            )
        self.is_at(clause)

    @rule("[<number:count> 个/块] 积木/方块 [[:] <zhs:x>]", "堆叠 积木/方块", cost=1.5)
    def introduces_in_chinese(self, clause: Clause) -> None:
        if names := self.names(clause, "x"):
            self.remember(list(names))
        if "count" in clause:
            self.count("block", clause.get("count"))
