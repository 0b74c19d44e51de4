"""Rules for the frame of any request: joints, courtesies, and what announces a start or a goal."""

from pddl_mcp.words.grammar.discourse import Discourse, Unclear, When
from pddl_mcp.words.grammar.lexicon import Cue
from pddl_mcp.words.grammar.parsing import Clause, RuleSet

RULES = RuleSet()
RULES.phrases = {
    "arranged": "arranged/defined/described/given/specified/set/laid/known/designated [up/out]",
    "our_aim": """[<the>] {ultimate/main/final/overall/primary/end | <topic>} <aim> [of/in/for <det>
        [<topic>] <game> | here | at hand]""",
    "achieve": """achieve~/reach~/obtain~/get~/create~/form~/produce~/attain~/match~
        | accomplish~/realize~/establish~ | get~/arrive~ to/at""",
    "wanted": """[that] <we> (want/need/desire/seek | (<should> | <be> trying/aiming | aim/wish
        | would like) [to] <achieve> | <be> aiming for)""",
    "zh_aim": "过河/移动/配送/操作/搬运",
    "anyone": "<we> | he/she/they/one",
    "question": """what should/do/can/must <anyone> do | what <effort> should/do/must <anyone> [need
        to] take/make | how many <effort> (<be> needed/required | does it take | do <we> need) | is
        there <plan>""",
}


@RULES.joint(
    ",/;/and/but/while/whereas/- | \\( | \\) | as well as | 并且/并/而且/而/且/同时", cost=0.1
)
@RULES.lead(
    "[<we> should] note/remember/assume/suppose/imagine/consider/say/given [that]",
    "it is important/worth [to] note/noting that | keep in mind that | <we> know that",
    """(in/for/within <det> {<bland>} | in) [current] (<topic> [<game>] [<game>
        | <layout>] | <game> [<game>] | <layout> | case)""",
    "(can/could/would/will you | help me/us [to] | let us | try to | here)",
    "[<the>] rule/rules/constraint/constraints/restriction/restrictions/catch (<be> [that] | :)",
    "其中/已知/假设/但是/但",
    "just | picture | <we> (would like | want/need) you to help [me] | note : | to do this/so",
    "<we> (can see | see/notice/observe) that | remember :",
    "[the] only problem/trouble/catch is [that] | the problem/trouble is [that]",
    "can <anyone> tell me | <we> <be> wondering",
    "in/for <det> {<bland>} <game> of [<det>] (<topic> [<game>] | <game>)",
)
@RULES.tail(
    "in/using/with [the] [<few>] <few> [possible] [number of] <effort> [possible]",
    "in/using/with as few <effort> as (possible | <we> can)",
    "as quickly/fast/soon as possible | by/using/via/along/taking the shortest route/path/way",
    "minimizing/minimising the number of <effort>",
    """(following/under/with/by/using/obeying | according to) [the]
        [usual/standard/classic/normal] [<topic>] rules [of <det> [<topic>] <game>]""",
)
@RULES.rule(
    "[<find>] <plan> [needed/required] [to (do it/this/that/so | solve it/this)]",
    "how can/do/should/would/does/could <anyone> (do/solve/manage it/this/that/so | proceed)",
    "here is (<det> [classic/little/quick/simple] (<topic> [<game>] | <game>) | one) for you",
    "how would/do/should <anyone> go about it/this | any ideas | help [me]",
    """(tell/show me | <we> want/need to know) what to do
        | what do/should <anyone> (have | need) to do""",
    "how many <effort> (is that/it | will it take | would it take | <be> there)",
    "how can this/it/that be done/achieved | is it/this/that possible | can it/this be done",
    "<question> | solve/plan it/this | <we> need help | (solve | here is) <det> <game>",
    "[what <be>] [the] <few> [possible] [number of] <effort> [needed/required/possible]",
    """[solve | <we> [are] play~ | consider | this is | here is
        | welcome to] [<det>] <topic> [<game>]""",
    """怎么办/怎么做/该怎么做/该怎么办/求解 | (给出/列出/生成/制定/设计) [一个/一下]
        [最短/最优/具体] [的] [<zh_aim>] 方案/计划/步骤/路线/路径""",
    "[最少] [需要/要] 多少/几 步/次",
    "(show/tell me | explain) how | can/could you help [me] | is it/this solvable",
    "[<the>] usual/standard/normal/classic [<topic>] rules apply",
    "应该怎么做/应该怎么办/如何操作/怎么走/规划/生成计划/规划路线/规划路径/制定计划",
)
@RULES.lead("that", cost=2)
def says_nothing(state: Discourse, _: Clause) -> None:
    state.states_no_fact = True


def as_always(state: Discourse, _: Clause) -> None:
    """For a clause that retells one of the template's own rules."""


@RULES.joint("so", cost=1.5)
def so(state: Discourse, clause: Clause) -> None:
    if state.awaits_goal:
        goal_is_that(state, clause)


@RULES.joint(":", cost=0.1)
def colon(state: Discourse, _: Clause) -> None:
    if state.awaits_goal:
        state.scope, state.goal_is_open = When.GOAL, True


@RULES.lead(
    "(in/for/as | according to | regarding) <a_start>",
    "<a_start> (<be> [that] | has/have/includes/include/shows/involves/features | consists of)",
    "start/initial/init/given/before/setup : | to start/begin ,",
    "(<we> | [<det>] [<topic>] <game> | it) [<be>] start~/begin~ [off/out] with/by",
    "(at/from the start/beginning/outset/onset | in the beginning) of <det> [<topic>] <game>",
    "(when/as <det> [<topic>] <game> | as <we>) start~/begin~",
    "(starting/beginning from | from/given) (<a_start> | this <layout>)",
)
@RULES.rule(
    """[here <be>] [all] <a_start> [of/for <det> [<topic>] <game>] [<be> [<arranged>]
        | look~] [<as_follows>]""",
    "<we> start~/begin~ [off] (<as_follows> | with/from <a_start>)",
    "here <be> <det> [<topic>] <layout> [of/for <det> [<topic>] <game>]",
)
def start_is(state: Discourse, clause: Clause) -> None:
    if Cue.ORDER in clause.cues and state.is_in_goal:
        raise Unclear("Only the end can be planned for, not one state after another.")
    state.turn_to_start()


@RULES.lead(
    "<our_aim> (<be> | will be | :) [to | for | how to]",
    "<we> (<should> | (would like | want/need/aim/wish/hope/plan/intend/require) [to/for])",
    "<we> (would like | want/need) you to | arrange for | <our_aim> involves",
    "<we> <be> (asked/trying/aiming/looking to | tasked with)",
    """how (can/do/should/would/could) <we> | [(plan/show/tell/explain
        | work/figure out) [me]] how to""",
    "[<find>] <plan> [needed/required] (to/for | that will/would)",
    "how (would | do) <anyone> go about",
    "(<question> | is it possible) to | can/could <we>",
    "what is the <few> number of <effort> [needed/required] to",
    "目标是/目标/要求/需要/我想/我要/如何/怎样/怎么",
    "(what | all) <we> (<should> | want to) do is [to] | what do <we> <should> do to",
    "让/我想让/希望/我希望/才能/怎样才能/如何才能",
)
def goal_is(state: Discourse, clause: Clause) -> None:
    if not clause.says("i", "we", "you") or clause.says(":"):
        state.section = When.GOAL
    state.previous, state.awaits_goal = When.GOAL, True
    if clause.says(":", "目", "要", "想", "让", "望"):
        colon(state, clause)


@RULES.lead(
    "(<our_aim> <be> [to have] | <we> want/need/require) that",
    "for/as <our_aim> , | <we> (want/need | would like | aim) to (finish/end [up]) with",
    "(in/for/as | according to) <an_end> | to <achieve> <an_end>",
    "<an_end> (<be> [that/to] | has/have/requires/includes | <should> be/have) [that]",
    "[to] (ensure~ | make~ sure) [that] | final/end/target/after : | make it so [that]",
    "when [<we> are] done/finished | to win/succeed [the <game>]",
    "[<det>] <layout> <wanted> (<be> [that] | has/have/requires) | what <we> want/need is",
    """(<our_aim> | <det> <game>) (<be> | will be) [considered] (complete/completed/achieved/reached
        | solved/won/met/done/finished/accomplished) when/once/if""",
    "<we> [will] (win/succeed | <be> done/finished) when/once/if | success means/requires",
    "(by/at the end | upon completion) of <det> ([<topic>] <game> | day/process/plan)",
    "[in order] to complete/finish/solve/accomplish <det> ([<topic>] <game> | <aim>) [,]",
    "[<find>] <plan> (that/which [will] result~/end~ | resulting/ending) in/with",
)
@RULES.joint("so/such that | 使得/使")
@RULES.rule(
    "[here <be>] <an_end> [<be> [<arranged>] | look~ | <should> be/look] [<as_follows>]",
    "here is what <an_end> (should look | looks) like",
    "<our_aim> [<be> <as_follows>]",
    "[<det>] (<layout> | <an_end>) <wanted> (<be> | look~) <as_follows>",
)
def goal_is_that(state: Discourse, _: Clause) -> None:
    state.turn_to_goal()


@RULES.joint("if/when | (given/assuming/knowing/supposing) [that]", cost=2)
def given_that(state: Discourse, clause: Clause) -> None:
    is_question = state.sentence[0].tokens[0].word in ("how", "what", "can", "could", "is")
    if clause.says("if", "when") and not is_question:
        raise Unclear("A condition cannot be planned for. Say what is so.")
    state.turn_to_start()


@RULES.joint("until", cost=1.5)
def until(state: Discourse, _: Clause) -> None:
    if not state.awaits_goal:
        raise Unclear("Only the end can be planned for, not what holds on the way.")
    state.turn_to_goal()
