"""Whole towers, in words: their order, and reversing or flattening them."""

from itertools import pairwise

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.arm import ArmReader
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.tokens import Cue


class TowerReader(ArmReader):
    phrases = {
        "nth": """another/one | [a/the]
            first/second/third/fourth/fifth/next/last/other/separate/new/final""",
        "upward": """[from] [the] bottom/base (to [the] top | up/upward/upwards)
            | bottom-up/bottom-to-top | [starting] from the table/bottom/base/ground
            [up/upward/upwards]""",
        "downward": """[from] [the] top (to [the] bottom | down/downward/downwards)
            | top-down/top-to-bottom""",
        "direction": """[,/:] [\\(] [listed/ordered/reading/going] (<upward:up>
            | <downward:down>) [\\)]""",
        "in_order": """[,] in (that/this | the [following/specified/given/same]) order/sequence
            | [,] in order""",
        "at_base": "[<be> | being] (at/on the bottom/base [[<posture>] on <table>] | as the base)",
        "at_peak": "[<be> | being] (at/on [the] top)",
        "extreme": "<thing:base> <at_base> | <thing:peak> <at_peak>",
        "extremes": "[,] [with | \\(] <extreme> [[,] [and/to] <extreme>] [\\)]",
        "stacked": """[<is:plain> | <shall:goal> be] stacked/piled/arranged [on (each other
            | one another | top of each other)] [in/into <pile>] | (<forms:plain>
            | <shall:goal> form/make) <pile> | <is:plain> in <pile>""",
        "build": "build~/make~/form~/create~/construct~/produce~/assemble~",
        "sequence": """<thing:x> (, <things:x> | and <thing:x> | - <thing:x> {- <thing:x>})
            | <range:x>""",
        "order": "[on <table>] [<in_order>] (<direction> | <extremes>)",
        "ordering": "<build> | stack~/arrange~/restack~/rearrange~/pile~",
        "tower": "<pile> | <nth> stack/tower/pile | it | the order/sequence/blocks | they",
        "on": "on [top of]",
        "changes": "transform/turn/change/convert",
    }

    def __init__(self) -> None:
        super().__init__()
        self._reverses = self._flattens_one = self._is_rising = self._awaits_next = False
        self.one_tower: list[str] = []
        """Blocks that are to form a tower, whose order is told separately."""
        self.tower_counts: list[tuple[int, Clause]] = []

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        self._before_brackets = [
            a.tokens[-1] for a, b in pairwise(clauses) if b.tokens[0].word == "("
        ]

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._is_rising = self._awaits_next = False

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        is_next, self._awaits_next = self._awaits_next, False
        if is_next and clause.captures[0][0] == "y":  # "topped by B, which supports C"
            self.put(self.names(clause, "y")[0], self._latest_top(clause), when, clause)
        super().put_all(things, when, clause)
        is_told = "table" not in clause and "plain" in clause
        self._is_rising |= is_told or clause.says("base", "bottom")

    def _tower(self, bottom_up: list[str], when: When, clause: Clause) -> None:
        for below, block in pairwise([TABLE, *bottom_up]):
            self.put(block, below, when, clause)
        self._top = None
        self.remember(list(bottom_up))

    @rule(
        """followed by <thing:x> ([,] and <thing:more>
            | , <things:more>) [at the top [of <that_pile>]
            | on top] [[stacked] [on top] <in_order>]""",
        role=Role.TAIL,
        cost=1.65,
    )
    @rule(
        """<thing:x> (, <things:more> | and <thing:more>) [<state>] (on top [of it] | <prep> it)
            [<in_order> | [,] respectively]""",
        """[<posture>] (<prep> it | on top [of it]) [<in_order>] [,] <is:plain> <thing:x>
            (, <things:more> | and <thing:more>) [<in_order>]""",
        cost=0.95,
    )
    def rises(self, clause: Clause) -> None:
        has_order = clause.says("followed", "order", "sequence", "respectively")
        if not (has_order or Cue.SERIES in clause.cues):
            raise Unclear('Only one block fits on another. Say "in that order" for a tower.')
        when = self.when(clause)
        rising = [self._latest_top(clause), *self.names(clause, "x"), *self.names(clause, "more")]
        for below, block in pairwise(rising):
            self.put(block, below, when, clause)
        self._top, self._rests_on_block = rising[-1], True
        self._is_inferred |= when is not When.START

    @rule("<thing:x>", cost=2.9)
    def comes_next(self, clause: Clause) -> None:
        """ "A at the base, then B, then C." """
        if not (Cue.ORDER in clause.cues and self._is_rising):
            self.mentions(clause)
        else:
            self.put_all(self.subject(clause), self.when(clause), clause)

    @rule(
        """[put/stack/place] <thing:x> [<state>] <on> <thing:x> (<on> <thing:x> {<on> <thing:x>}
            [<on> <table:table>] | <on> <table:table>)""",
        cost=1.3,
    )
    def chain(self, clause: Clause) -> None:
        if clause.says("put", "stack", "place"):
            self.wants()
        when = self.when(clause)
        for block, below in pairwise(self.names(clause, "x") + [TABLE] * ("table" in clause)):
            self.put(block, below, when, clause)
        self._top = None

    @rule(
        "<thing:base> <at_base> [,] <thing:x> in the middle [,] [and] <thing:peak> <at_peak>",
        "<thing:peak> <at_peak> [,] <thing:x> in the middle [,] [and] <thing:base> <at_base>",
    )
    def tower_of_three(self, clause: Clause) -> None:
        blocks = [self.names(clause, label)[0] for label in ("base", "x", "peak")]
        self._tower(blocks, self.when(clause), clause)

    @rule(
        """[<arm> | the robot] [<should>] swap/switch/flip/reverse/rebuild (it/them
            | the/this blocks/order/tower/stack) [,] so [that]""",
        "take (<that_pile> | it/them) apart so [that]",
        "把/将 它们/积木 叠起来/堆起来/叠好/重新排列 , 使得/使/让",
        role=Role.LEAD,
    )
    def changes_so_that(self, clause: Clause) -> None:
        self.goal_is_that(clause)

    @rule("with | followed by | [and] continuing with | topped by/with", role=Role.JOINT, cost=0.5)
    @rule(
        "(this/it | the stack/tower/sequence) continues with | continuing [up/upward/upwards]",
        """[starting] from the bottom/base/table [up]
            | continue/proceed/finish/start/begin/follow [this/that] by/with | on the table""",
        "continue [stacking/building] [[the] blocks/stack/tower] [<as_follows>]",
        "(top/cap/finish/complete it/this [off] | top/cap [off] <that_pile>) with/by",
        "complete/finish the (<layout> | stack/tower) by/with",
        """<nth> (stack/tower/pile/column/set/group) [of blocks] ([should]
            (has/have/include~/feature~/contain~/show~/be/is | consist~ of
            | start~/begin~ with) [just/only] | :)""",
        "the second/third/fourth/fifth/last/other (has/is/features | consists of) [just/only]",
        "in/for <nth> stack/tower/pile/column/set/group",
        """stack/tower/pile <number> (: | has/is/includes/contains [just] | consists of)
            | (one/another | the other/first/second) (with | where | has | should have
            | consisting of | starting with)""",
        "(starting/beginning/ending/finishing/culminating) with/in | <pile> consisting of",
        "in the other/first/second/third/last | in one",
        """another/one (set/group/stack/tower/pile | <layout>) [of blocks]
            (has/sees/features/shows | should have)""",
        "the only exception is [that] | for the remaining/other blocks",
        role=Role.LEAD,
        cost=1.5,
    )
    @rule(
        "that/which includes/has/contains | that/which consists of",
        role=Role.JOINT,
        cost=2.5,
    )
    def goes_on(self, clause: Clause) -> None:
        self._awaits_next = clause.says("followed", "topped")
        self._is_rising |= clause.says("followed", "stack", "tower", "starting")
        if clause.says("should") or (clause.says("continue") and self.goal_is_open):
            self.goal_is_that(clause)

    @rule(
        "<things:x> <stacked> <order>",
        "<things:x> <stacked> <in_order> <extremes>",
        """[<tower> | <every> <stacked>] [<is:plain> | <shall:goal> be/read
            | has] [<in_order>] <direction> [,/:] [[<tower>] (<is:plain> | reads/has
            | <shall:goal> be/read) [:]] <sequence>""",
        """[<every> <stacked>] [<tower>] [<is:plain> | <shall:goal> be] [of/with] [<in_order>]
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

    @rule(
        "<number:n> [separate/distinct] towers/stacks/piles [of blocks]",
        cost=2,
    )
    def counts_towers(self, clause: Clause) -> None:
        if self.is_in_goal:
            self.hint(clause)
        else:
            self.tower_counts.append((clause.get("n"), clause))

    @rule(
        "[to] <ordering:goal> <pile> [with/of/where/: | in which]",
        "[into/in] <pile> with/of/where/:",
        "<changes:goal> <det> <layout> into/to one where/with",
        role=Role.LEAD,
    )
    def tower_follows(self, clause: Clause) -> None:
        self.check_whole_sentence()
        self._is_rising = True
        if "goal" in clause:
            self.goal_is_that(clause)

    @rule(
        """<ordering:goal> (<pile> [out] of/from/with/using <things:x>
            | <things:x> in/into <pile>) [,/:] [with | so [that] | where]""",
        role=Role.LEAD,
        cost=2,
    )
    def tower_of_these_follows(self, clause: Clause) -> None:
        self.one_tower += self.names(clause, "x")
        self.tower_follows(clause)

    @rule("<things:x> <stacked> [<in_order> | similarly]", cost=2)
    def tower_is_told_next(self, clause: Clause) -> None:
        if clause.tokens[-1] not in self._before_brackets:
            raise Unclear('Say which end is which, as in "from bottom to top".')
        self.names(clause, "x")
        self.when(clause)

    @rule(
        "reverse~/invert~/flip~ (it | their order | the [order of the] (tower/stack/pile/blocks))",
        "turn (it | <that_pile>) upside down",
        """[<ordering:goal>] (it/them | <that_pile> | the blocks) (reversed | upside down
            | in [the] opposite/reverse order)""",
    )
    def reverse(self, clause: Clause) -> None:
        if clause.tokens[0].word in ("it", "them", "the", "this", "that") and not self.is_in_goal:
            raise Unclear("It is not clear whether that is wanted.")
        self.wants()
        if self._reverses:
            raise Unclear("Only the final towers can be planned for, not one after another.")
        self._reverses = True

    @rule(
        """unstack~ (everything | all [the] blocks | the tower/stack/blocks | them [all])
            [on/onto <table>]"""
    )
    def flatten(self, clause: Clause) -> None:
        self._flattens_one = clause.says("tower", "stack")
        self.put(Every(), TABLE, When.GOAL, clause)
