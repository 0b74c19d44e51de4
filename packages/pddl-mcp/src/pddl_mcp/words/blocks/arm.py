"""Which blocks are clear, and what the arm holds, moves and may not move, in words."""

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import PILES, BlocksState
from pddl_mcp.words.grammar import Clause, Cue, RuleSet, Unclear, When
from pddl_mcp.words.scene.placements import is_at, so_is

RULES = RuleSet()
RULES.phrases = {
    "open": "clear/uncovered/unobstructed/exposed/accessible",
    "upon_them": "[<posture>] (<prep> it/them | on top)",
    "movable": """([<be>] free/able/ready/available to | can) (be (moved/lifted/accessed | picked
        up) [and moved] | move) | [<be>] available/accessible [for moving/movement]""",
    "none_above": """<no_block> [<be>] <upon_them> | there <be> <no_block> <upon_them> | it/they
        (has/have <no_block> <upon_them> | <movable>)""",
    "no_block": "nothing [else] | no [other] block/blocks",
    "any_block": "anything [else] | any [other] block/blocks",
    "arm": """[<det>] [robot/robotic/mechanical] ['s] arm/hand/gripper/claw/manipulator/crane
        | <the> hands""",
    "idle": """empty/free/empty-handed/idle/unoccupied/vacant | (not holding/carrying (anything
        | any/a block/blocks) | holding/carrying (nothing | no block/blocks))""",
    "able": """[,] [and] [<be>] ([ready/available/free/able] to/for | allowing/enabling you to | so
        <we> can) [start/begin] (work | (move~/pick~/rearrange~/stack~/manipulate~/grab~/lift~) [up]
        [and move/place/stack] [<the> | any | a] blocks/block/them [around] [as needed] [to/into
        <destination>] [to <achieve> <an_end>]) | [,] [and] [<be>] ready/available [for use/action
        | to start/begin/go/act/assist/help | to be used]""",
    "lifts": "take~/remove~/lift~/unstack~/move~ | pick~ up",
    "part": f"{{vertical/independent/standalone/taller/smaller/larger}} {'/'.join(PILES.split())}",
    "idiom": """[only] (one | a single) [block/move] at a time | one by one | each other | one
        another | a new one | [only] if it is clear | that are clear | only/the clear blocks | any
        clear block | go about | following/new/specific/different order | to do so | the rules of
        (the game | blocksworld) | the usual/standard rules | <arm> [<which>] <handles> | (use~
        | with) <arm> | <det> <idle> [robot/robotic] arm/hand""",
    "handles": """[can] [only] (hold~/move~/lift~/carry~ | pick~ up) ([only] one block <at_a_time>
        | [the] blocks)""",
}


@RULES.rule(
    """[leaving/making | only] <things:x> [<copula>] [<each>] <open> [on top | of [any] [other]
        blocks [on top]]""",
    "[the] top/tops [surface/surfaces] of <things:x> <is:plain> [<each>] <open>",
    "leaving/making it/them <open>",
    "<no_block> [<is:plain>] [<posture>] <prep> <thing:x> {, <thing:x>} [,] or/nor <thing:x>",
    "<every> [[,] <except> <things:but> [,]] <copula> <open>",
    "[<which> | it/they] [<copula>] [<each>] <open> [on top]",
    "[<the>] (<open> | <peak>) block/blocks <is:plain> [:] <things:x>",
    "[each | it/they] (with/having | has/have:plain) <no_block> <upon_them>",
    "[the] blocks (with | that have) <no_block> <upon_them> <is:plain> [:] <things:x>",
    "<things:x> (has/have:plain | <shall:goal> have) <no_block> <upon_them>",
    "<no_block> [<copula>] [<posture>] (<prep> (<things:x> | it/them) | on top)",
    "clear/uncover:goal <things:x>",
)
@RULES.tail(
    "without <any_block> <upon_them> | (not supporting <any_block> | supporting <no_block>)"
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
    if clause.first in ("clear", "uncover"):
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


@RULES.rule("(<subject> | <which:relative>) <copula> [<each>] <open> and [<state>] <prep> <where>")
def is_clear_and_at(state: BlocksState, clause: Clause) -> None:
    is_at(state, clause)
    state.clear[state.placements[-1].when] += state.subjects


ARM = "the arm"


@RULES.rule(
    "(<arm> | <we>) (<is:plain> holding | hold/holds:plain | <starts:start> holding) <thing:x>",
    "<thing:x> <is:plain> (in | [being] held by/in) <arm>",
)
def is_held(state: BlocksState, clause: Clause) -> None:
    if state.when(clause) is When.GOAL:
        raise Unclear("A plan ends with the arm empty.")
    state.put(state.names(clause, "x")[0], ARM, When.START, clause)
    state.remember(list(state.names(clause, "x")))


@RULES.rule(
    """(<lifts> <thing:x> | pick <thing:x> up) [(off [of] | from [the top of
        | on top of]) (<thing:from> | <table:base>) | off/down] [,] (and <put> it [down] <prep>
        | onto/to) <where>"""
)
@RULES.rule("move <thing:x> to (<table:table> | the top of <thing:y>)")
def takes_off(state: BlocksState, clause: Clause) -> None:
    state.wants()
    (block,) = state.subject(clause)
    for below in state.names(clause, "from") or [TABLE] * ("base" in clause):
        state.put(block, below, When.START, clause)
    state.put_all([block], When.GOAL, clause)


@RULES.rule(
    "(do not | never | <we> <cannot>) move/touch/lift <things:x>",
    "<things:x> <cannot> (move | be moved/touched/lifted)",
)
@RULES.tail("without moving/touching/lifting <things:x>")
def is_not_moved(state: BlocksState, clause: Clause) -> None:
    state.pinned += state.names(clause, "x")


@RULES.rule(
    """<arm> [[that] <we> use to <handles> | , (which
        | [which is] used to) <handles> ,] [<be> | <starts> | being | , | <should> be
        | [,] <which> (<be> | <starts>)] (<idle> | available/clear) [and <idle>] [<able>]""",
    "[with] an/your empty/free [robot/robotic] arm/hand/gripper [<able>]",
    """(nothing | no block/blocks) [<be>] (in | [being] held [by/in]) [<arm>] | <we> (<be>
        | <starts>) <idle> | (<arm> | <we>) (hold/holds (nothing | no block/blocks) | do/does not
        hold (anything | any block/blocks)) | <arm> <be> ready <able>""",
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
def is_as_always(state: BlocksState, clause: Clause) -> None:
    state.is_arm_empty |= clause.says("empty", "free", "nothing", "not", "no", "空")
