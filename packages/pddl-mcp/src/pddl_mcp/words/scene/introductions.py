"""Rules for clauses that say which things there are."""

from pddl_mcp.words.grammar import Clause, RuleSet, Unclear
from pddl_mcp.words.grammar.phrases import listing
from pddl_mcp.words.scene.state import Every, Scene

RULES = RuleSet()
RULES.phrases = {
    "some": """[<det>] {<bland> | [a] few | many | a
        set/series/number/variety/collection/fleet/group of}""",
    "stuff": """<some> (<plural:generic> | objects/vehicles/entities/elements/things/resources)
        [involved/available]""",
    "stuffs": listing("(<stuff> | a/an <kind:single>)"),
    "spread": """[,] [that/which <be> | <be>] (<posture> | distributed/scattered/spread/organized
        | set up | laid out) [<as_follows> | in/at <a_start>
        | in/across/at/among/around/throughout:at <stuffs>] | <as_follows> | in <a_start>
        | across:at <stuffs> | to manage/move/deliver/transport/consider | to (work | deal) with
        | [<be>] (available/involved | in play | ready for use) | in front of you""",
    "group": """[<det>] {<bland> | only/sole/lone/numbered/labeled} [a
        total/set/fleet/group/collection/series/number/variety of] ([just/only] <number:count>
        {<bland>} <kind:kind> | <plural:kind>) [involved/available] [in <det> <game>] | <det>
        {<bland> | only/sole/lone} <kind:kind>""",
    "called": """[,/:/-] [[which/that] <be>] [<named>] [from] | <be> [as follows] : | <be> involved
        , <named> | include/includes | [,] <named> (as follows : | :)""",
    "respectively": "[,] respectively | [,] in that order",
}


@RULES.lead(
    "there <be> | <we> (have [got] [that] | own/control/operate/see/find | <be> given)",
    "<we> <be> (dealing/working/playing [<det> <topic> [<game>]] | provided/presented) with",
    "<det> [<topic>] (<game> | map/setup/network/system) involves/has/includes/features/comprises",
    "<det> [<topic>] (<game> | map/setup/network/system) (consists of | contains)",
    "[to] have | end up with | 有",
    "<we> (<be> faced/confronted with | find yourself/ourselves with | face/manage/receive)",
)
def there_is(state: Scene, clause: Clause) -> None:
    state.states_no_fact = True
    if clause.says("are", "is", "i", "we", "you"):
        state.doubt_the_goal()
        state.when(clause.adding("plain"))


@RULES.rule(
    "<group> [<spread>]",
    "<group> [<spread>] <called> <roster:x> [<spread>] [<respectively:respectively>]",
    "<group> \\( <roster:x> [<respectively:respectively>] \\) [<spread>]",
    """<things:x> [,] ([which] <be> [<each>] [<named>] | [each] <named> | being
        | (serve~/act~/function~/operate~ | <be> used) as) [a/an/the] <kind:kind>""",
    cost=1.4,
)
def introduces(state: Scene, clause: Clause) -> None:
    only_describes(state, clause)
    state.claim(clause)
    noun, names = clause.get("kind"), state.names(clause, "x")
    if "respectively" in clause:
        state.pair_off(names, clause)
    if "count" in clause:
        state.count(noun, clause.get("count"))
    state.remember(list(names) or [Every(noun)])
    state.states_no_fact = not (names or "count" in clause)


@RULES.rule("<things:x>", cost=6)
def mentions(state: Scene, clause: Clause) -> None:
    only_describes(state, clause)
    names = state.names(clause, "x")
    if not (all(each.label for each in clause.all("x")) and all(map(state.kind_of, names))):
        raise Unclear("Nothing is said about it.")
    state.remember(list(names))


@RULES.rule("<stuffs> [<spread>]", cost=1.6)
def sets_the_scene(state: Scene, clause: Clause) -> None:
    state.states_no_fact = True
    only_describes(state, clause)
    state.claim(clause)
    if len(nouns := clause.all("generic")) == 1:
        state.remember([Every(nouns[0])])


def only_describes(state: Scene, clause: Clause) -> None:
    if state.is_in_goal:
        raise Unclear("Say what should become of it, or leave it out.")
