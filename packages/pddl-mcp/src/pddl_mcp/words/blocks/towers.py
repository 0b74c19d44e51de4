"""Whole towers, in words: their order, and reversing or flattening them."""

from itertools import pairwise

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Cue, RuleSet, Unclear, When
from pddl_mcp.words.grammar.connectives import goal_is_that
from pddl_mcp.words.scene.introductions import mentions
from pddl_mcp.words.scene.placements import is_at
from pddl_mcp.words.scene.small_talk import check_whole_sentence
from pddl_mcp.words.scene.state import Every

RULES = RuleSet()
RULES.phrases = {
    "nth": """another/one | [a/the]
        first/second/third/fourth/fifth/next/last/other/separate/new/final""",
    "upward": """[from] [the] bottom/base (to [the] top | up/upward/upwards)
        | bottom-up/bottom-to-top | [starting] from the table/bottom/base/ground
        [up/upward/upwards]""",
    "downward": """[from] [the] top (to [the] bottom | down/downward/downwards)
        | top-down/top-to-bottom""",
    "direction": "[,/:] [\\(] [listed/ordered/reading/going] (<upward:up> | <downward:down>) [\\)]",
    "in_order": """[,] in (that/this | the [following/specified/given/same]) order/sequence | [,] in
        order""",
    "at_base": "[<be> | being] (at/on the bottom/base [[<posture>] on <table>] | as the base)",
    "at_peak": "[<be> | being] (at/on [the] top)",
    "extreme": "<thing:base> <at_base> | <thing:peak> <at_peak>",
    "extremes": "[,] [with | \\(] <extreme> [[,] [and/to] <extreme>] [\\)]",
    "stacked": """[<copula>] stacked/piled/arranged [on (each other | one another | top of each
        other)] [in/into <pile>] | (form/forms/make:plain | <shall:goal> form/make) <pile>
        | <is:plain> in <pile>""",
    "build": "build~/make~/form~/create~/construct~/produce~/assemble~",
    "sequence": "<thing:x> (, <things:x> | and <thing:x> | - <thing:x> {- <thing:x>}) | <range:x>",
    "order": "[on <table>] [<in_order>] (<direction> | <extremes>)",
    "ordering": "<build> | stack~/arrange~/restack~/rearrange~/pile~",
    "tower": "<pile> | <nth> stack/tower/pile | it | the order/sequence/blocks | they",
    "on": "on [top of]",
}


def _tower(state: BlocksState, bottom_up: list[str], when: When, clause: Clause) -> None:
    for below, block in pairwise([TABLE, *bottom_up]):
        state.put(block, below, when, clause)
    state.top = None
    state.remember(list(bottom_up))


@RULES.tail(
    """followed by <thing:x> ([,] and <thing:more> | , <things:more>) [at the top [of <that_pile>]
        | on top] [[stacked] [on top] <in_order>]""",
    cost=1.65,
)
@RULES.rule(
    """<thing:x> (, <things:more> | and <thing:more>) [<state>] (on top [of it] | <prep> it)
        [<in_order> | [,] respectively]""",
    """[<posture>] (<prep> it | on top [of it]) [<in_order>] [,] <is:plain> <thing:x>
        (, <things:more> | and <thing:more>) [<in_order>]""",
    cost=0.95,
)
def rises(state: BlocksState, clause: Clause) -> None:
    has_order = clause.says("followed", "order", "sequence", "respectively")
    if not (has_order or Cue.SERIES in clause.cues):
        raise Unclear('Only one block fits on another. Say "in that order" for a tower.')
    when = state.when(clause)
    rising = [state.latest_top(clause), *state.names(clause, "x"), *state.names(clause, "more")]
    for below, block in pairwise(rising):
        state.put(block, below, when, clause)
    state.top, state.rests_on_block = rising[-1], True
    state.is_inferred |= when is not When.START


@RULES.rule("<thing:x>", cost=2.9)
def comes_next(state: BlocksState, clause: Clause) -> None:
    """ "A at the base, then B, then C." """
    if not (Cue.ORDER in clause.cues and state.is_rising):
        mentions(state, clause)
    else:
        is_at(state, clause)


@RULES.rule(
    """[put/stack/place] <thing:x> [<state>] <on> <thing:x> (<on> <thing:x> {<on> <thing:x>}
        [<on> <table:table>] | <on> <table:table>)""",
    cost=1.3,
)
def chain(state: BlocksState, clause: Clause) -> None:
    if clause.says("put", "stack", "place"):
        state.wants()
    when = state.when(clause)
    for block, below in pairwise(state.names(clause, "x") + [TABLE] * ("table" in clause)):
        state.put(block, below, when, clause)
    state.top = None


@RULES.rule(
    "<thing:base> <at_base> [,] <thing:x> in the middle [,] [and] <thing:peak> <at_peak>",
    "<thing:peak> <at_peak> [,] <thing:x> in the middle [,] [and] <thing:base> <at_base>",
)
def tower_of_three(state: BlocksState, clause: Clause) -> None:
    blocks = [state.names(clause, label)[0] for label in ("base", "x", "peak")]
    _tower(state, blocks, state.when(clause), clause)


RULES.lead(
    """[<arm> | the robot] [<should>] swap/switch/flip/reverse/rebuild (it/them
        | the/this blocks/order/tower/stack) [,] so [that]""",
    "take (<that_pile> | it/them) apart so [that]",
    "把/将 它们/积木 叠起来/堆起来/叠好/重新排列 , 使得/使/让",
)(goal_is_that)


@RULES.joint("with | followed by | [and] continuing with | topped by/with", cost=0.5)
@RULES.lead(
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
    cost=1.5,
)
@RULES.joint("that/which includes/has/contains | that/which consists of", cost=2.5)
def goes_on(state: BlocksState, clause: Clause) -> None:
    state.awaits_next = clause.says("followed", "topped")
    state.is_rising |= clause.says("followed", "stack", "tower", "starting")
    if clause.says("should") or (clause.says("continue") and state.goal_is_open):
        goal_is_that(state, clause)


@RULES.rule(
    "<things:x> <stacked> <order>",
    """[<tower> | <every> <stacked>] [<is:plain> | <shall:goal> be/read
        | has] [<in_order>] <direction> [,/:] [[<tower>] (<is:plain> | reads/has
        | <shall:goal> be/read) [:]] <sequence>""",
    "[<every> <stacked>] [<tower>] [<copula>] [of/with] [<in_order>] [:] <sequence> <order>",
    """<ordering:goal> (<every> | <pile> [of/with/from]) [in/into <pile>] [<in_order>]
        <direction> [,/:] <sequence>""",
    """<ordering:goal> [<pile> [of/with/from] | <every> [in/into <pile>] <in_order>] [:]
        <sequence> [in/into <pile>] <order>""",
)
def tower(state: BlocksState, clause: Clause) -> None:
    blocks = state.names(clause, "x")
    base, peak = state.names(clause, "base"), state.names(clause, "peak")
    if "down" in clause or base == blocks[-1:] or peak == blocks[:1]:
        blocks.reverse()
    if len(blocks) < 2 or base not in ([], blocks[:1]) or peak not in ([], blocks[-1:]):
        raise Unclear("The order of the tower is not clear.")
    _tower(state, blocks, state.when(clause), clause)


@RULES.rule("<number:n> [separate/distinct] towers/stacks/piles [of blocks]", cost=2)
def counts_towers(state: BlocksState, clause: Clause) -> None:
    if state.is_in_goal:
        state.hints.append(clause)
    else:
        state.tower_counts.append((clause.get("n"), clause))


@RULES.lead(
    "[to] <ordering:goal> <pile> [with/of/where/: | in which]",
    "[into/in] <pile> with/of/where/:",
    "transform/turn/change/convert:goal <det> <layout> into/to one where/with",
)
def tower_follows(state: BlocksState, clause: Clause) -> None:
    check_whole_sentence(state)
    state.is_rising = True
    if "goal" in clause:
        goal_is_that(state, clause)


@RULES.lead(
    """<ordering:goal> (<pile> [out] of/from/with/using <things:x>
        | <things:x> in/into <pile>) [,/:] [with | so [that] | where]""",
    cost=2,
)
def tower_of_these_follows(state: BlocksState, clause: Clause) -> None:
    state.one_tower += state.names(clause, "x")
    tower_follows(state, clause)


@RULES.rule("<things:x> <stacked> [<in_order> | similarly]", cost=2)
def tower_is_told_next(state: BlocksState, clause: Clause) -> None:
    if clause.tokens[-1] not in state.before_brackets:
        raise Unclear('Say which end is which, as in "from bottom to top".')
    state.names(clause, "x")
    state.when(clause)


@RULES.rule(
    "reverse~/invert~/flip~ (it | their order | the [order of the] (tower/stack/pile/blocks))",
    "turn (it | <that_pile>) upside down",
    """[<ordering:goal>] (it/them | <that_pile> | the blocks) (reversed | upside down
        | in [the] opposite/reverse order)""",
)
def reverse(state: BlocksState, clause: Clause) -> None:
    if clause.first in ("it", "them", "the", "this", "that") and not state.is_in_goal:
        raise Unclear("It is not clear whether that is wanted.")
    state.wants()
    if state.reverses or state.goals:
        raise Unclear("Only the final towers can be planned for, not one after another.")
    state.reverses = True


@RULES.rule(
    """unstack~ (everything | all [the] blocks | the tower/stack/blocks | them [all])
        [on/onto <table>]"""
)
def flatten(state: BlocksState, clause: Clause) -> None:
    state.flattens_one = clause.says("tower", "stack")
    state.put(Every(), TABLE, When.GOAL, clause)
