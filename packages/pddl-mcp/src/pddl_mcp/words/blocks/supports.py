"""What one block stands on, in words."""

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.grammar.lexicon import STAYING, VERBS, words
from pddl_mcp.words.grammar.names import Mention, Nouns
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.phrases import as_number
from pddl_mcp.words.grammar.prose import ProseReader
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.tokens import Cue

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
        "ontable": "ontable/on-table/on_table",
        "peak": "top/topmost/uppermost/highest/top-most",
        "top": "top/peak/summit/pinnacle/apex",
        "forms": "form/forms/make",
        "touches": """touch/touches | occupy/occupies [[its/their own | a | separate]
            spot/spots/place/places on]""",
    }

    def __init__(self) -> None:
        super().__init__()
        self._clear: dict[When, list[str | Every]] = {when: [] for when in When}
        self._top: str | None = None
        self._rests_on_block = False
        self._pinned: list[str | Every] = []
        self._is_inferred = False
        """Some support in the goal was told by "it" or "on top", and not by name."""
        self._bases: list[str] = []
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
        if when is When.GOAL and clause.says(*_BASES) and "table" in clause:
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
