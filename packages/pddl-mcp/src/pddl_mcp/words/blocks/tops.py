"""Which blocks are clear, in words."""

from pddl_mcp.words.blocks.supports import SupportReader
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.tokens import Cue


class TopReader(SupportReader):
    phrases = {
        "owns": "has/have",
        "clears": "clear/uncover",
        "open": "clear/uncovered/unobstructed/exposed/accessible",
        "upon_them": "[<posture>] (<prep> it/them | on top)",
        "movable": """([<be>] free/able/ready/available to | can) (be (moved/lifted/accessed
            | picked up) [and moved] | move) | [<be>] available/accessible [for moving/movement]""",
        "none_above": """<no_block> [<be>] <upon_them> | there <be> <no_block> <upon_them>
            | it/they (has/have <no_block> <upon_them> | <movable>)""",
        "no_block": "nothing [else] | no [other] block/blocks",
        "any_block": "anything [else] | any [other] block/blocks",
    }

    def __init__(self) -> None:
        super().__init__()
        self._cleared: list[str] = []
        self._only_clear: list[str | Every] = []
        self._cleared_at = -1
        """How many placements there were when a block was last called clear."""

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
