"""What one block stands on, in words."""

from pddl_mcp.templates.blocks import TABLE
from pddl_mcp.words.blocks.state import BlocksState
from pddl_mcp.words.grammar import Clause, Role, RuleSet, Unclear
from pddl_mcp.words.scene.introductions import only_describes
from pddl_mcp.words.scene.placements import is_at
from pddl_mcp.words.scene.state import Every

RULES = RuleSet()
RULES.phrases = {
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
    "slides": "put/place/set/move",
    "tops": "tops/covers/caps/crowns",
    "has": "has",
    "bears": """supports/bears/carries/holds | holds up | is supporting/holding/carrying | <is>
        (topped/covered/capped/crowned) by/with | (serves/acts as | is | forms) the/a
        base/foundation/support for/of""",
    "stands": "<is>",
    "ontable": "ontable/on-table/on_table",
    "peak": "top/topmost/uppermost/highest/top-most",
    "top": "top/peak/summit/pinnacle/apex",
    "forms": "form/forms/make",
    "touches": """touch/touches | occupy/occupies [[its/their own | a | separate]
        spot/spots/place/places on]""",
}


@RULES.rule(
    "<thing:x> [<state>] (on top | at/on the <top>) [of <that_pile>]",
    "<thing:x> (<tops:plain> | topping/crowning/capping/completing | completes/finishes)"
    " <that_pile>",
    "[making/leaving] <thing:x> [<is:plain> | as | being] the <peak> [block] [of <that_pile>]",
    "at/on the <top> [of <that_pile>] [,] <is:plain> <thing:x>",
    "on top [,] <is:plain> <thing:x>",
    cost=1.2,
)
@RULES.rule("<put> <thing:x> on top")
@RULES.rule("followed/topped by <thing:x> [on top]", role=Role.TAIL, cost=1.6)
def is_on_top(state: BlocksState, clause: Clause) -> None:
    if clause.tokens[0].word in ("put", "place", "stack", "set", "add"):
        state.wants()
    blocks, when = state.subject(clause), state.when(clause)
    is_placed = any([each.thing] == blocks and each.when is when for each in state.placements)
    if is_placed and not clause.says("by"):
        state.clear[when] += blocks
    else:
        state.put_all(blocks, when, clause)


@RULES.rule("(next/adjacent to | beside/alongside) (it/them | <thing>) | nearby", role=Role.TAIL)
def is_nearby(state: BlocksState, _: Clause) -> None:
    if state.is_in_goal or state.rests_on_block or not state.placements:
        raise Unclear("Where on the table a block stands cannot be planned for.")


@RULES.rule(
    """(next/adjacent/parallel to | beside/alongside | separate/apart from) (this/that/these
        | <that_pile> | this/that <layout>) [,]""",
    role=Role.LEAD,
    cost=1.5,
)
@RULES.rule("(nearby | close by) ,", role=Role.LEAD)
def is_another_pile(state: BlocksState, clause: Clause) -> None:
    only_describes(state, clause)


@RULES.rule(
    """[<posture> | going] <prep> it/that/this [,] (<is:plain> | comes/goes
        | <shall:goal> be | <we> have) <thing:x>""",
    "<prep> <thing:y> [,] comes/goes <thing:x>",
)
@RULES.rule("<posture> <prep> <thing:y> [,] <is:plain> <thing:x>")
@RULES.rule(
    "(<every> | <which:relative>) [<state>] on <table:table> : <things:x>",
    "[<the>] blocks [<posture> | that <be>] on <table:table> <is:plain> [:] <things:x>",
    "<table:table> (<bears:plain> | <has:plain>) <things:x> [on it]",
)
@RULES.rule("<things:x> , (along/together with | as well as) <things:x> [,] <state> <prep> <where>")
def is_on(state: BlocksState, clause: Clause) -> None:
    is_at(state, clause)


@RULES.rule(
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
def bears(state: BlocksState, clause: Clause) -> None:
    state.put_all(state.subject(clause), state.when(clause), clause)


@RULES.rule(
    """(supporting/bearing/carrying/holding | holding up | [which/and | and it] <bears>
        | serving/acting as the/a base/foundation for
        | [<posture>] under/beneath/underneath/below) <thing:x> [on top [of it] | <prep> it]""",
    "(which/and | and it) has <thing:x> [<posture>] (<prep> it | on top)",
    role=Role.TAIL,
    cost=1.3,
)
def also_bears(state: BlocksState, clause: Clause) -> None:
    if clause.says("under", "beneath", "underneath", "below") and state.rests_on_block:
        raise Unclear("It could be about either of two blocks.")
    if clause.says("which") and state.rests_on_block and state.placements[-1].thing != state.top:
        raise Unclear("It could be about either of two blocks.")
    state.put_all(state.subject(clause), state.when(clause), clause)


@RULES.rule(
    """<things:x> (<is:plain> | <shall:goal> be | <forms:plain>
        | <shall:goal> form | forming | serve~/act~ as) [at] the base/bases/bottom/foundation
        [block] [of <that_pile> | of <pile>] [on the table]""",
    """(<forms:plain> | forming | serving/serves/acting/acts as) the base/bottom/foundation
        [of <that_pile> | of <pile>]""",
)
@RULES.rule("<subject> (<stands:plain> | <shall:goal> stand/be | standing/sitting) alone", cost=1.5)
@RULES.rule(
    """<thing:x> [<state>] (at/on the bottom/base | as the base/foundation)
        [of <that_pile> | of <pile>] [on the table]""",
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
