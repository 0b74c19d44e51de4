"""What the arm holds, moves and may not move, in words."""

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Role, RuleSet, Unclear, When

ARM = "the arm"
RULES = RuleSet()
RULES.phrases = {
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
    "grips": "hold/holds",
    "handles": """[can] [only] (hold~/move~/lift~/carry~ | pick~ up) ([only] one block <at_a_time>
        | [the] blocks)""",
}


@RULES.rule(
    "(<arm> | <we>) (<is:plain> holding | <grips:plain> | <starts:start> holding) <thing:x>",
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
@RULES.rule("without moving/touching/lifting <things:x>", role=Role.TAIL)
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
