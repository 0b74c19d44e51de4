"""Blocks, in words."""

from itertools import pairwise
from typing import Any

from pddl_mcp.grammar.lexicon import COLOURS, words
from pddl_mcp.grammar.names import Mention, Nouns
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.prose import ProseReader
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.scene import VERBS, Every
from pddl_mcp.grammar.tokens import Cue

TABLE = "table"
_NOUNS = Nouns(
    f"{VERBS} table floor ground arm hand gripper stacks towers", block="block cube brick"
)


class BlocksReader(ProseReader):
    signs = words(
        "block blocks cube cubes brick bricks blocksworld table stack tower on atop 积 块 叠 堆"
    )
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
        "arm": "[<det>] [robot/robotic/mechanical] ['s] arm/hand/gripper/claw",
        "idle": "empty/free | (not holding (anything | any/a block/blocks) | holding nothing)",
        "able": """[,] [and] [<be>] ([ready/available/free/able] to/for
            | allowing/enabling you to) [start/begin] (work
            | move~/pick~/rearrange~/stack~ [up] [<the>
            | any] blocks/block/them [around] [as needed] [to/into <destination>] [to
            <achieve> <an_end>]) | [,] [and] ready [for use/action | to start/begin]""",
        "pile": """[a/an/the/one/another] [single/separate/new/second/tall]
            (tower/stack/pile/column)""",
        "that_pile": "the/this/that stack/tower/pile",
        "nth": "another/one | [a/the] first/second/third/fourth/fifth/next/last/other/separate/new",
        "upward": """[from] [the] bottom (to [the] top | up/upward/upwards)
            | bottom-up/bottom-to-top | [starting] from the table/bottom/base
            [up/upward/upwards]""",
        "downward": """[from] [the] top (to [the] bottom | down/downward/downwards)
            | top-down/top-to-bottom""",
        "direction": """[,/:] [\\(] [listed/ordered/reading/going] (<upward:up>
            | <downward:down>) [\\)]""",
        "in_order": "[,] in (that/this | the [following/specified/given/same]) order",
        "at_base": "[<be> | being] (at/on the bottom/base [[<posture>] on <table>] | as the base)",
        "at_peak": "[<be> | being] (at/on [the] top)",
        "extreme": "<thing:base> <at_base> | <thing:peak> <at_peak>",
        "extremes": "[,] [with | \\(] <extreme> [[,] [and/to] <extreme>] [\\)]",
        "stacked": """[<is:plain> | <shall:goal> be] stacked/piled/arranged [on (each other
            | one another | top of each other)] [in/into <pile>] | (<forms:plain>
            | <shall:goal> form/make) <pile> | <is:plain> in <pile>""",
        "forms": "form/forms/make",
        "build": "build~/make~/form~/create~/construct~",
        "sequence": """<thing:x> (, <things:x> | and <thing:x> | - <thing:x> {- <thing:x>})
            | <range:x>""",
        "order": "[on <table>] [<in_order>] (<direction> | <extremes>)",
        "zh": "[积木/方块] <thing> [积木/方块] [号]",
        "zhs": "<zh> {, <zh>} [<and> <zh>]",
        "zh_on": "(<zh:y> [的] | <zh_table:table>) 上面/上方/上",
        "zh_table": "桌子/桌面/桌",
    }

    def __init__(self) -> None:
        super().__init__()
        self._clear: dict[When, list[str | Every]] = {when: [] for when in When}
        self._top: str | None = None
        self._rests_on_block = False
        self._reverses = self._flattens_one = False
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

    def _tower(self, bottom_up: list[str], when: When, clause: Clause) -> None:
        for below, block in pairwise([TABLE, *bottom_up]):
            self.put(block, below, when, clause)
        self._top = None
        self.remember(list(bottom_up))

    @rule(
        "<thing:x> [<state>] (on top [of <that_pile>] | at/on the top [of <that_pile>])", cost=1.2
    )
    @rule("<put> <thing:x> on top")
    @rule("followed/topped by <thing:x> [on top]", role=Role.TAIL, cost=1.6)
    def is_on_top(self, clause: Clause) -> None:
        if clause.tokens[0].word in ("put", "place", "stack", "set", "add"):
            self.wants()
        self.put_all(self.subject(clause), self.when(clause), clause)

    @rule(
        """followed by <thing:x> ([,] and <thing:more>
            | , <things:more>) [at the top [of <that_pile>]
            | on top] [[stacked] [on top] <in_order>]""",
        role=Role.TAIL,
        cost=1.65,
    )
    def rises(self, clause: Clause) -> None:
        when = self.when(clause)
        rising = [self._latest_top(clause), *self.names(clause, "x"), *self.names(clause, "more")]
        for below, block in pairwise(rising):
            self.put(block, below, when, clause)
        self._top = rising[-1]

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

    @rule(
        "<thing:base> <at_base> [,] <thing:x> in the middle [,] [and] <thing:peak> <at_peak>",
        "<thing:peak> <at_peak> [,] <thing:x> in the middle [,] [and] <thing:base> <at_base>",
    )
    def tower_of_three(self, clause: Clause) -> None:
        blocks = [self.names(clause, label)[0] for label in ("base", "x", "peak")]
        self._tower(blocks, self.when(clause), clause)

    @rule("swap/switch/flip/reverse (them | the blocks/order) so [that]", role=Role.LEAD)
    def changes_so_that(self, clause: Clause) -> None:
        self.goal_is_that(clause)

    @rule("(<every> | <which:relative>) [<state>] on <table:table> : <things:x>")
    def are_listed_on_the_table(self, clause: Clause) -> None:
        self.is_at(clause)

    @rule("<thing:x> [<state>] at the bottom/base [of <that_pile> | of <pile>]", cost=1.3)
    def is_at_the_base(self, clause: Clause) -> None:
        self.stands_alone(clause)

    @rule("with | followed by | [and] continuing with | topped by/with", role=Role.JOINT, cost=0.5)
    @rule(
        "(this/it | the stack/tower/sequence) continues with | continuing [up/upward/upwards]",
        """[starting] from the bottom/base/table [up]
            | continue/proceed/finish/start/begin/follow [this/that] by/with | on the table""",
        "continue [stacking/building] [[the] blocks/stack/tower] [<as_follows>]",
        "complete/finish the (<layout> | stack/tower) by/with",
        """<nth> (stack/tower/pile/column/set/group) [of blocks] ([should]
            (has/have/include~/feature~/contain~/show~/be/is | consist~ of
            | start~/begin~ with) | :)""",
        "in/for <nth> stack/tower/pile/column/set/group",
        """another/one (set/group/stack/tower/pile | <layout>) [of blocks]
            (has/sees/features/shows | should have)""",
        "the only exception is [that] | for the remaining/other blocks",
        role=Role.LEAD,
        cost=1.5,
    )
    def goes_on(self, clause: Clause) -> None:
        if clause.says("should") or (clause.says("continue") and self.goal_is_open):
            self.goal_is_that(clause)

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

    phrases["slides"] = "put/place/set/move"
    phrases["tops"] = "tops/covers/caps"
    phrases["has"] = "has"
    phrases["bears"] = "supports | holds up"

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

    phrases["stands"] = "<is>"

    @rule(
        "<things:x> <stacked> <order>",
        "<things:x> <stacked> <in_order> <extremes>",
        """[<pile> | <every> <stacked>] [<is:plain> | <shall:goal> be
            | has] [<in_order>] <direction> [,/:] [<is:plain>] <sequence>""",
        """[<every> <stacked>] [<pile>] [<is:plain> | <shall:goal> be] [of/with] [<in_order>]
            [:] <sequence> <order>""",
        """<ordering:goal> (<every> | <pile> [of/with/from]) [in/into <pile>] [<in_order>]
            <direction> [,/:] <sequence>""",
        """<ordering:goal> [<pile> [of/with/from] | <every> [in/into <pile>] <in_order>] [:]
            <sequence> [in/into <pile>] <order>""",
    )
    def tower(self, clause: Clause) -> None:
        blocks = self.names(clause, "x")
        base, peak = self.names(clause, "base"), self.names(clause, "peak")
        if "down" in clause or base == blocks[-1:] or peak == blocks[:1]:
            blocks.reverse()
        if len(blocks) < 2 or base not in ([], blocks[:1]) or peak not in ([], blocks[-1:]):
            raise Unclear("The order of the tower is not clear.")
        self._tower(blocks, self.when(clause), clause)

    phrases["ordering"] = "<build> | stack~/arrange~/restack~/rearrange~/pile~"

    @rule(
        "<ordering:goal> <pile> [with/of/where/:]",
        "[into/in] <pile> with/of/where/:",
        role=Role.LEAD,
    )
    def tower_follows(self, clause: Clause) -> None:
        if "goal" in clause:
            self.goal_is_that(clause)

    @rule("<things:x> <stacked> [<in_order> | similarly]", cost=2)
    def tower_is_told_next(self, clause: Clause) -> None:
        if clause.tokens[-1] not in self._before_brackets:
            raise Unclear('Say which end is which, as in "from bottom to top".')
        self.names(clause, "x")
        self.when(clause)

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        nouns = [*_NOUNS.kind, *_NOUNS.singular]
        self._speaks_of_blocks = any(clause.says(*nouns) for clause in clauses)
        self._before_brackets = [
            a.tokens[-1] for a, b in pairwise(clauses) if b.tokens[0].word == "("
        ]

    @rule("reverse~/invert~/flip~ (it | the [order of the] (tower/stack/pile/blocks))")
    def reverse(self, _: Clause) -> None:
        if self._reverses:
            raise Unclear("Only the final towers can be planned for, not one after another.")
        self._reverses = True

    @rule("unstack~ (everything | all [the] blocks | the tower/stack/blocks | them [all])")
    def flatten(self, clause: Clause) -> None:
        self._flattens_one = clause.says("tower") or clause.tokens[-1].word == "stack"
        self.put(Every(), TABLE, When.GOAL, clause)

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

    phrases["owns"] = "has/have"
    phrases["clears"] = "clear/uncover"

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

    phrases["zh_put"] = "放在/叠在/堆在/放到/叠到/堆到/移到/堆叠在/堆叠到/叠放在"
    phrases["zh_is"] = "在/位于"

    @rule("[<number:count> 个/块] 积木/方块 [[:] <zhs:x>]", "堆叠 积木/方块", cost=1.5)
    def introduces_in_chinese(self, clause: Clause) -> None:
        self.names(clause, "x")
        if "count" in clause:
            self.count("block", clause.get("count"))

    def facts(self) -> dict[str, Any]:
        start, goal = self.positions()
        if not start.keys() == goal.keys() == self.named.keys():
            self.reading.doubts += self.hints
        self._stand_the_rest(start)
        if self._reverses:
            self._reverse(start, goal)
        self._check_the_way(start, goal)
        clear = {
            when: [b for each in blocks for b in ([each] if isinstance(each, str) else self.named)]
            for when, blocks in self._clear.items()
        }
        for block in clear[When.START]:
            if block in start.values():
                self.contradict(f"{block} is said to be clear, but a block starts on it.")
        for block in clear[When.UNSURE]:
            if block in start.values() or block in goal.values() or block not in goal:
                self.lack(f"Is {block} clear at the start, or in the end?")
        are_labels = all(len(n) == 1 or n[-1].isdigit() or n in COLOURS for n in self.named)
        if not (are_labels or self._speaks_of_blocks):
            self.lack("Nothing says that these things are blocks.")
        return {"start": start, "goal": goal, "clear": clear[When.GOAL]}

    def _check_the_way(self, start: dict[str, str], goal: dict[str, str]) -> None:
        """Refuse words whose reading as final towers alone would change the question."""
        on_top_of = {below: block for block, below in start.items() if below != TABLE}
        leaving = [block for block in start if goal.get(block, start[block]) != start[block]]
        covered = [goal[block] for block in leaving]
        disturbed: set[str] = set()
        for below in (*leaving, *covered):
            while below in on_top_of and on_top_of[below] not in disturbed:
                below = on_top_of[below]
                disturbed.add(below)
        for block in self._pinned:
            if block in disturbed and block not in leaving:
                self.lack(
                    f"{block} is to stay, but has to be moved on the way. "
                    'If it may be, say where it "should end".'
                )
        for block in self._somewhere_above:
            between = on_top_of.get(goal.get(block, TABLE), block)
            if between != block and between not in goal:
                self.lack(f'Should {block} be directly on {goal[block]}, or higher up? Say "on".')
        for block in sorted(set(self._cleared).intersection(goal.values())):
            self.lack(f"{block} is to be cleared and covered. Give only the final towers.")
        if self._flattens_one and sum(start.get(below) == TABLE for below in on_top_of) > 1:
            self.lack("There are several towers, and it is not said which to unstack.")

    def _stand_the_rest(self, start: dict[str, str]) -> None:
        counted = sum(self.counts.values())
        unplaced = [block for block in self.named if block not in start]
        if counted and counted != len(self.named):
            self.contradict(f"{counted} blocks are counted, but {len(self.named)} are named.")
        # Where a text says what is on the table, a block that it leaves out was forgotten.
        forgotten = [block for block in unplaced if counted or block not in start.values()]
        is_idle = not start and all(each.where == TABLE for each in self.placements)
        if (TABLE in start.values() or is_idle) and forgotten:
            self.lack(f"It is not said where these blocks start: {', '.join(forgotten[:10])}.")
        elif unplaced:
            self.assume(f"These blocks start on the table: {', '.join(unplaced)}.")
            start |= dict.fromkeys(unplaced, TABLE)

    def _reverse(self, start: dict[str, str], goal: dict[str, str]) -> None:
        above = {below: block for block, below in start.items() if below != TABLE}
        tower = [block for block in start if block in above or start[block] != TABLE]
        if sum(start[block] == TABLE for block in tower) != 1:
            self.lack("There is not exactly one tower to reverse.")
        for block in tower:
            self.settle(goal, block, above.get(block, TABLE), f"The goal of {block}")
