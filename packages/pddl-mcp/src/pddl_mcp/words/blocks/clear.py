"""Which blocks are clear, in words."""

from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Cue, Role, RuleSet, Unclear, When
from pddl_mcp.words.scene.placements import is_at, so_is

RULES = RuleSet()
RULES.phrases = {
    "owns": "has/have",
    "clears": "clear/uncover",
    "open": "clear/uncovered/unobstructed/exposed/accessible",
    "upon_them": "[<posture>] (<prep> it/them | on top)",
    "movable": """([<be>] free/able/ready/available to | can) (be (moved/lifted/accessed | picked
        up) [and moved] | move) | [<be>] available/accessible [for moving/movement]""",
    "none_above": """<no_block> [<be>] <upon_them> | there <be> <no_block> <upon_them> | it/they
        (has/have <no_block> <upon_them> | <movable>)""",
    "no_block": "nothing [else] | no [other] block/blocks",
    "any_block": "anything [else] | any [other] block/blocks",
}


@RULES.rule(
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
@RULES.rule(
    "without <any_block> <upon_them> | (not supporting <any_block> | supporting <no_block>)",
    role=Role.TAIL,
)
def is_clear(state: BlocksState, clause: Clause) -> None:
    is_named = any(label in clause for label in ("x", "every", "all"))
    when, blocks = state.when(clause), state.subject(clause) if is_named else state.subjects
    if clause.says("which", "that", "without", "supporting") and state.rests_on_block:
        raise Unclear("It could be about either of two blocks.")
    if "goal" in clause and clause.says("placed", "put"):
        raise Unclear('Only the end can be planned for. Say that it "should be clear".')
    if not blocks:
        raise Unclear("It does not say which block.")
    state.clear[when] += blocks
    state.cleared_at = len(state.placements)
    if clause.says("only"):
        if when is not When.START:
            raise Unclear("Say where each of the other blocks should end.")
        state.only_clear += blocks
    if clause.tokens[0].word in ("clear", "uncover"):
        state.cleared += state.names(clause, "x")


@RULES.rule(
    "(meaning/indicating | which means) [that] <none_above> | [<which> | it/they] <movable>",
    "as <be> <things:x>",
    cost=1.1,
)
def is_clear_again(state: BlocksState, clause: Clause) -> None:
    """Only straight after "clear", of which these say no more."""
    if state.cleared_at != len(state.placements):
        if "x" not in clause:
            raise Unclear("It is not clear which blocks are meant.")
        so_is(state, clause)
    else:
        state.clear[state.when(clause)] += state.names(clause, "x")


@RULES.rule("unstacked | each [one/block] | not stacked with (<any_block> | each other)", cost=3)
def each_is_apart(state: BlocksState, clause: Clause) -> None:
    is_apart = Cue.APART in clause.cues or clause.says("not", "unstacked")
    if not (is_apart and state.placements) or state.rests_on_block:
        raise Unclear("Nothing is said about them.")
    state.clear[state.placements[-1].when] += state.subjects


@RULES.rule(
    """(<subject> | <which:relative>) (<is:plain> | <shall:goal> be) [<each>] <open> and
        [<state>] <prep> <where>"""
)
def is_clear_and_at(state: BlocksState, clause: Clause) -> None:
    is_at(state, clause)
    state.clear[state.placements[-1].when] += state.subjects
