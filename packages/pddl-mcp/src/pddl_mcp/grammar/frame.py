"""Rules for the frame of any request: joints, courtesies, and what announces a start or a goal."""

from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.reader import Reader, When, rule


class FrameReader(Reader):
    phrases = {
        "arranged": "arranged/defined/described/given/specified/set/laid/known/designated [up/out]",
        "our_aim": """[<the>] [ultimate/main/final/overall/primary/end] <aim>
        [of/in/for <det> [<topic>] <game> | here]""",
        "achieve": "achieve~/reach~/obtain~/get~/create~/form~/produce~/attain~/match~",
    }

    @rule(
        ",/;/and/but/while/whereas/- | \\( | \\) | as well as | 并且/并/而且/而/且/同时",
        role=Role.JOINT,
        cost=0.1,
    )
    @rule(
        "[<we> should] note/remember/assume/suppose/imagine/consider/say/given [that]",
        "it is important/worth [to] note/noting that | keep in mind that | <we> know that",
        """(in/for/within <det> {<bland>} | in) [current] (<topic> [<game>] [<game>
            | <layout>] | <game> [<game>] | <layout> | case)""",
        "(can/could/would/will you | help me/us [to] | let us | try to | here)",
        """[<the>] rule/rules/constraint/constraints/restriction/restrictions/catch (<be>
            [that] | :)""",
        "其中/已知/假设/但是/但",
        role=Role.LEAD,
    )
    @rule(
        "in/using/with [the] [<few>] <few> [possible] [number of] <effort> [possible]",
        "in/using/with as few <effort> as (possible | <we> can)",
        "as quickly/fast/soon as possible | by/using/via/along/taking the shortest route/path/way",
        "minimizing/minimising the number of <effort>",
        role=Role.TAIL,
    )
    @rule(
        """[(find/give/show/make/provide/compute/list/tell/plan | what <be>
            | <we> need/want) [me]] <plan>""",
        """how (can/do/should/would/does/could) (<we> | he/she/they/one) (do it/this/that/so
            | proceed)""",
        "how can this/it/that be done/achieved | is it/this/that possible | can it/this be done",
        "what should/do <we> do | solve it/this | plan it/this | <we> need help",
        "how many <effort> (<be> needed/required | does it take | do <we> need)",
        "what is the <few> number of <effort> [needed/required]",
        """[solve | <we> [are] play~ | consider | this is | here is
            | welcome to] [<det>] <topic> [<game>]""",
        "怎么办/怎么做/该怎么做/给出方案/给出计划/给出步骤/求解",
    )
    def says_nothing(self, clause: Clause) -> None:
        pass

    @rule("so", role=Role.JOINT, cost=1.5)
    def so(self, clause: Clause) -> None:
        if self._awaits_goal:
            self.goal_is_that(clause)

    @rule(":", role=Role.JOINT, cost=0.1)
    def colon(self, _: Clause) -> None:
        if self._awaits_goal:
            self._scope, self.goal_is_open = When.GOAL, True

    @rule(
        "(in/for/as | according to | regarding) <a_start>",
        "<a_start> (<be> [that] | has/have/includes/include/shows/involves/features | consists of)",
        "start/initial/init/given/before/setup : | to start/begin ,",
        "(<we> | [<det>] [<topic>] <game> | it) [<be>] start~/begin~ [off/out] with/by",
        role=Role.LEAD,
    )
    @rule(
        """[here <be>] [all] <a_start> [of/for <det> [<topic>] <game>] [<be> [<arranged>]
            | look~] [<as_follows>]""",
        "<we> start~/begin~ [off] (<as_follows> | with/from <a_start>)",
    )
    def start_is(self, _: Clause) -> None:
        self.turn_to_start()

    @rule(
        "<our_aim> (<be> | will be | :) [to | for | how to]",
        "<we> (<should> | would like [to] | want/need/aim/wish/hope/plan/intend/require [to/for])",
        "<we> <be> (asked/trying/aiming/looking to | tasked with)",
        """how (can/do/should/would/could) <we> | [(plan/show/tell/explain
            | work/figure out) [me]] how to""",
        """[(find/give/show/make/provide/compute/tell/plan | what <be>
            | <we> need/want) [me]] <plan> to/for""",
        "is it possible to | is there <plan> to | can/could <we>",
        "how many <effort> (<be> needed/required | does it take | do <we> need) to",
        "what is the <few> number of <effort> [needed/required] to",
        "目标是/目标/要求/需要/我想/我要/如何/怎样/怎么",
        role=Role.LEAD,
    )
    def goal_is(self, clause: Clause) -> None:
        if not clause.says("i", "we", "you") or clause.says(":"):
            self._section = When.GOAL
        self._previous, self._awaits_goal = When.GOAL, True
        if clause.says(":", "目", "要"):
            self.colon(clause)

    @rule(
        "(<our_aim> <be> [to have] | <we> want/need/require) that",
        "(in/for/as | according to) <an_end> | to <achieve> <an_end>",
        "<an_end> (<be> [that/to] | has/have/requires/includes | <should> be/have) [that]",
        "[to] (ensure~ | make~ sure) [that] | final/end/target/after :",
        "when [<we> are] done/finished | to win/succeed [the <game>]",
        role=Role.LEAD,
    )
    @rule("so/such that | 使得/使", role=Role.JOINT)
    @rule(
        "[here <be>] <an_end> [<be> [<arranged>] | look~ | <should> be/look] [<as_follows>]",
        "here is what <an_end> (should look | looks) like",
        "<our_aim> [<be> <as_follows>]",
    )
    def goal_is_that(self, _: Clause) -> None:
        self.turn_to_goal()
