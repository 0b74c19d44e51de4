"""What one block stands on, in English and in Chinese."""

from dataclasses import replace

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Cue, RuleSet, Unclear
from pddl_mcp.words.scene.introductions import only_describes
from pddl_mcp.words.scene.placements import is_at
from pddl_mcp.words.scene.state import Every

RULES = RuleSet()
RULES.phrases = {
    "copula": "<is:plain> | <shall:goal> be",
    "upon_it": "[<posture>] (<prep> it | on top)",
    "of_pile": "of <that_pile> | of <pile>",
    "topic": "blocksworld/blocks-world/block-stacking | blocks/block world/stacking",
    "prep": """on/onto/atop/upon/above/over | (at/on the top/bottom/base | as the base/foundation)
        [of <that_pile>] [,] [<posture>] on [top of] | in its/their [original/current]
        place/position/positions on | at the top of | on/onto [the] top of | right on [top of]
        | flat on | (separate | as/in [a/its] [own] standalone/single | a
        standalone/single/lone/solitary/separate) [block/stack] on | touching""",
    "table": """[the/a] table/floor/ground/tabletop ['s] [surface] [itself] | the bottom/base [of
        <that_pile>] [on the table] | the surface of the table""",
    "where": "<thing:y> | <table:table> | it/that | <things:y> <respectively:respectively>",
    "put": "put~/place~/set~/position~/stack~/move~/leave~/keep~/lay~/add~/get~/pile~ [down]",
    "that_pile": "the/this/that [same] stack/tower/pile/column | it all",
    "pile": """[a/an/the/one/another] {single/separate/new/second/tall/big/neat/small/short
        | vertical/continuous/large/smaller/simple/distinct} (tower/stack/pile/column)""",
    "bears": """supports/bears/carries/holds | holds up | is supporting/holding/carrying | <is>
        (topped/covered/capped/crowned) by/with | (serves/acts as | is | forms) the/a
        base/foundation/support for/of""",
    "peak": "top/topmost/uppermost/highest/top-most",
    "top": "top/peak/summit/pinnacle/apex",
    "touches": """touch/touches | occupy/occupies [[its/their own | a | separate]
        spot/spots/place/places on]""",
    "zh": "[积木/方块] <thing> [积木/方块] [号]",
    "zhs": "<zh> {, <zh>} [<and> <zh>]",
    "zh_on": "(<zh:y> [的] | 桌子/桌面/桌/地面/地:table) 上面/上方/上边/之上/上",
    "zh_put": """放在/叠在/堆在/放到/叠到/堆到/移到/堆叠在/堆叠到/叠放在
    | 移动到/放置在/放置到/搬到/摞在""",
}


@RULES.rule(
    "<thing:x> [<state>] (on top | at/on the <top>) [of <that_pile>]",
    """<thing:x> (tops/covers/caps/crowns:plain | topping/crowning/capping/completing
        | completes/finishes)"""
    " <that_pile>",
    "[making/leaving] <thing:x> [<is:plain> | as | being] the <peak> [block] [of <that_pile>]",
    "at/on the <top> [of <that_pile>] [,] <is:plain> <thing:x>",
    "on top [,] <is:plain> <thing:x>",
    cost=1.2,
)
@RULES.rule("<put> <thing:x> on top")
@RULES.tail("followed/topped by <thing:x> [on top]", cost=1.6)
def is_on_top(state: BlocksState, clause: Clause) -> None:
    if clause.first in ("put", "place", "stack", "set", "add"):
        state.wants()
    blocks, when = state.subject(clause), state.when(clause)
    is_placed = any([each.thing] == blocks and each.when is when for each in state.placements)
    if is_placed and not clause.says("by"):
        state.clear[when] += blocks
    else:
        state.put_all(blocks, when, clause)


@RULES.tail("(next/adjacent to | beside/alongside) (it/them | <thing>) | nearby")
def is_nearby(state: BlocksState, _: Clause) -> None:
    if state.is_in_goal or state.rests_on_block or not state.placements:
        raise Unclear("Where on the table a block stands cannot be planned for.")


RULES.lead(
    """(next/adjacent/parallel to | beside/alongside | separate/apart from) (this/that/these
        | <that_pile> | this/that <layout>) [,]""",
    cost=1.5,
)(only_describes)
RULES.lead("(nearby | close by) ,")(only_describes)
RULES.rule(
    """[<posture> | going] <prep> it/that/this [,] (<is:plain> | comes/goes
        | <shall:goal> be | <we> have) <thing:x>""",
    "<prep> <thing:y> [,] comes/goes <thing:x>",
    "<posture> <prep> <thing:y> [,] <is:plain> <thing:x>",
    "(<every> | <which:relative>) [<state>] on <table:table> : <things:x>",
    "[<the>] blocks [<posture> | that <be>] on <table:table> <is:plain> [:] <things:x>",
    "<table:table> (<bears:plain> | has:plain) <things:x> [on it]",
    "<things:x> , (along/together with | as well as) <things:x> [,] <state> <prep> <where>",
    "<thing:y> [,] [<which:relative>] (has:plain | <shall:goal> have) <thing:x> <upon_it>",
    """<thing:y> [,] [<which:relative>] (<bears:plain> | <shall:goal> (support/hold/carry
        | be topped/covered by/with)) <thing:x> [on top [of it] | <prep> it]""",
    "<thing:x> (tops/covers/caps/crowns:plain | <shall:goal> top/cover) <thing:y>",
    "<things:x> [<each>] <touches:plain> <table:table>",
    """on \\( <thing:x> , <where> \\) | \\( on <thing:x> <where> \\)
        | ontable/on-table/on_table:table \\( <thing:x> \\) | \\( ontable/on-table/on_table:table
        <thing:x> \\)""",
    """<thing:x> [<is:plain> | being] the only [stacked] block [that <be> stacked] [,]
        [<posture>] <prep> <thing:y>""",
    "<thing:x> \\( [<posture>] <prep> <where> \\)",
    """<thing:x> [<shall:goal>] complete/completes/finish/finishes <that_pile> [,]
        [<posture>] <prep> <thing:y>""",
    "<thing:x> [<shall:goal>] serve~/act~ <prep> <where>",
    "<thing:y> [<state>] under/beneath/below/underneath <thing:x>",
    "put/place/set/move:goal <thing:y> under/beneath/underneath <thing:x>",
    "under/beneath/below/underneath <thing:x> <is:plain> <thing:y>",
)(is_at)


@RULES.tail(
    """(supporting/bearing/carrying/holding | holding up | [which/and | and it] <bears>
        | serving/acting as the/a base/foundation for
        | [<posture>] under/beneath/underneath/below) <thing:x> [on top [of it] | <prep> it]""",
    "(which/and | and it) has <thing:x> <upon_it>",
    cost=1.3,
)
def also_bears(state: BlocksState, clause: Clause) -> None:
    if clause.says("under", "beneath", "underneath", "below") and state.rests_on_block:
        raise Unclear("It could be about either of two blocks.")
    if clause.says("which") and state.rests_on_block and state.placements[-1].thing != state.top:
        raise Unclear("It could be about either of two blocks.")
    is_at(state, clause)


@RULES.rule(
    """<things:x> (<is:plain> | <shall:goal> be | form/forms/make:plain | <shall:goal> form
        | forming | serve~/act~ as) [at] the base/bases/bottom/foundation [block] [<of_pile>] [on
        the table]""",
    """(form/forms/make:plain | forming | serving/serves/acting/acts as) the base/bottom/foundation
        [<of_pile>]""",
)
@RULES.rule("<subject> (<is:plain> | <shall:goal> stand/be | standing/sitting) alone", cost=1.5)
@RULES.rule(
    """<thing:x> [<state>] (at/on the bottom/base | as the base/foundation) [<of_pile>] [on the
        table]""",
    "at the bottom/base [of <that_pile>] [,] <is:plain> <thing:x>",
    cost=1.3,
)
def stands_alone(state: BlocksState, clause: Clause) -> None:
    is_at(state, clause.adding("table"))


@RULES.rule(
    """no/none [of the] block/blocks [<be> | <should> be] [stacked] <prep> (each other
        | one another | another | any other) [block/blocks]""",
    """(no blocks | nothing | none [of them]) [<be>] stacked [<prep> (another
        | each other | one another)]""",
    "without [any] (stacking | blocks stacked) [<prep> (them | each other | one another)]",
)
def none_stacked(state: BlocksState, clause: Clause) -> None:
    state.put(Every(), TABLE, state.when(clause), clause)


@RULES.rule(
    "[把/将] <zhs:x> [都] [应该/要/必须] <zh_put:goal> <zh_on>",
    "[<zhs:x> | 它们:them] [都/全部/全都] 在/位于:plain <zh_on>",
    "[把/将] <zh:y> [应该/要/必须] <zh_put:goal> <zh:x> [的] 下面/下方",
    "<zh:y> 在/位于:plain <zh:x> [的] 下面/下方",
    "桌子/桌面/桌/地面/地:table 上/上面 有/是/放着:plain <zhs:x>",
    "<zh:y> [的] 上面/上 有/是/放着:plain <zh:x>",
)
def is_at_in_chinese(state: BlocksState, clause: Clause) -> None:
    if "goal" in clause and Cue.START in clause.cues:  # 放在 also tells how things lie
        clause = replace(clause, captures=tuple(c for c in clause.captures if c[0] != "goal"))
    is_at(state, clause)


@RULES.rule("[<number:count> 个/块] 积木/方块 [[:] <zhs:x>]", "堆叠 积木/方块", cost=1.5)
def introduces_in_chinese(state: BlocksState, clause: Clause) -> None:
    if names := state.names(clause, "x"):
        state.remember(list(names))
    if "count" in clause:
        state.count("block", clause.get("count"))
