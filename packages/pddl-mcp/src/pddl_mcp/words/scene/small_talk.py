"""Clauses that set the scene, or cheer the reader on, in free prose. They give no fact.

Harmless words can add up to a rule, as in "the airplane is in use". So only `talk` is free in form,
and it mentions none of the task's things. A remark about those has to fit a pattern: that they are
there, that the cargo is to be moved, or where they are, which `claims` checks against the facts.
"""

from collections.abc import Sequence
from itertools import pairwise

from pddl_mcp.words.grammar import Captures, Clause, Cue, Mention, Nouns, RuleSet, Unclear, words
from pddl_mcp.words.grammar.connectives import goal_is_that, start_is
from pddl_mcp.words.grammar.patterns import Phrases
from pddl_mcp.words.grammar.phrases import listing
from pddl_mcp.words.scene.introductions import only_describes
from pddl_mcp.words.scene.state import Every, Scene, names_something
from pddl_mcp.words.scene.vocabulary import DUTY, EARLIER, LATER, MOTION, QUALITIES, harmless

_MAY_BE_A_RULE = "It may be a rule, but not one that can be planned for."
_EXACTING = words("specific certain particular given specified predetermined predefined following")
_DOINGS = words("moves steps actions operations movements")
_REQUESTS = words("describe define list outline name label identify give provide number count")
_ANSWERS = words("solutions plans ways sequences strategies")
_UNDOING = words("dismantle dismantling disassemble disassembling apart other others")
_THE_GOAL = words(
    """this these goal goals objective objectives desired final target destination destinations
    game puzzle challenge task problem mission required specified designated follows following"""
)


def rules_for(nouns: Nouns, own: frozenset[str] = frozenset()) -> list[RuleSet]:
    """A later set gives the phrase `idiom`: words that only retell the template's own rules."""
    phrases: Phrases = {"harmless": harmless(nouns, own), "quality": "/".join(QUALITIES)}
    return [RULES, RuleSet(phrases | {"noun": nouns.unlabelled}, _surcharge)]


def _surcharge(captures: Captures) -> float:
    """In prose, words with no label are more likely small talk than a name."""
    mentions = (value for _, value in captures if isinstance(value, Mention))
    return 2.5 * sum(not (each.label or each.is_definite) for each in mentions)


RULES = RuleSet()
RULES.phrases = {
    "size": "small/large/big/little/tall/different",
    "chat": """{<harmless> | <idiom:idiom> | (<size> | another) (<layout> | <topic> | <game>
        | destinations) | sequence/series of | in order to | once/when/until (<the> | <we>)}""",
    "scene": """(<we> | there/here/imagine/consider/welcome | <the> <qualities> [<topic>] (<game>
        | <layout> | network/system/connections)) <chat>""",
    "talk": """(<we> | the/our/your/a/an/there/here/let/imagine/consider/plan/think/find/determine
        | ensure/make/start/begin/use/welcome | this requires/involves/means | <building>
        | <idiom:idiom>) <chat>""",
    "building": "<achieve> | build~/make~/complete~/solve~/construct~/finish~/fulfill~/meet~",
    "qualities": """[all/both] [of] {<det> | <quality> | <earlier> | <later> | <size>
        | single/separate | set/series/number/variety/collection/group/fleet/total of}""",
    "part": """objects/things/items/elements/entities/resources/components
        | vehicle/vehicles:generic""",
    "sort": """[each/every:each] <qualities> [<number:count> <qualities>] (<noun:generic> | <part>)
        [locations/positions]""",
    "sorts": listing("<sort>"),
    "presenting": """have~/involve~/include~/contain~/comprise~/feature~/span~/consider~/imagine~
        | [along] with | <be> | of/among/within/across/where/how | <building>""",
    "placed": """<posture> | <rests> | <starts> | distributed/scattered/dispersed/spread/out/up
        | organized/configured/labeled/numbered/designated/described/associated/available""",
    "standing": """{<be> | been/all/that/which/here/randomly | each:each | <placed> | <as_follows>
        | (in/at | part of) <qualities> (<layout> | [<topic>] <game>) | involved [in the <harmless>]
        | to manage}""",
    "relating": """have~/contain~/include~/comprise~/house~/feature~/form~ | consist~ of | operate
        in | with/as/in/on/at/within/across/among/throughout/over/of/for""",
    "remark": """([[<scene> | <talk:demand>] [<part> which] <presenting>] <sorts> | they/these
        | each:each) <standing> {<relating:at> <sorts> <standing>}""",
    "handled": "<rearrange> | place~/unstack~/transform~",
    "purpose": """(to/into/from/using/according/so/and <chat> [<destination> <chat>]
        | into/across/among/between <sorts> | <idiom:idiom>) [<as_follows>]""",
}


@RULES.rule(
    "<talk> | <remark> | <placed> <as_follows>",
    "in/within <sort> (,:at [there <be> | <we> have/find] | there:at <be>) <sorts>",
    "[<talk>] <handled:handled> <sort> {<purpose>}",
    "[<talk>] <sort> [that] (<should> be | <be>) <handled:handled> {<purpose>}",
    cost=3.2,
)
@RULES.tail("[to/by/for] <building> <chat> [<sorts>]", cost=3.6)
def passes_over(state: Scene, clause: Clause) -> None:
    state.states_no_fact = True
    check_whole_sentence(state)
    said = _without_idioms(clause)
    if not said:
        return
    tells_how = state.vehicles and clause.cues & {Cue.APART, Cue.SERIES} and MOTION & {*said}
    if tells_how or _asks_for_more(said) or ("handled" in clause and _limits_moves(state, clause)):
        raise Unclear(_MAY_BE_A_RULE)
    if state.vague.intersection(said):
        state.hints.append(clause)
    wishes = state.is_in_goal or _aims(said) or not DUTY.isdisjoint(said)
    means = clause.get("generic", "pile" * ("count" in clause and clause.says("with")))
    if (wishes or "demand" in clause) and means and state.nouns.kind_of(means) != state.cargo:
        raise Unclear("It may tell what has to be used, which cannot be planned for.")
    state.claim(clause, is_wish=wishes)
    is_an_order = said[0] in MOTION | {"put", "place", "get", "take", "stack"} and state.goals
    if EARLIER.intersection(said) and not (wishes or is_an_order):
        start_is(state, clause)
    elif wishes or MOTION.intersection(said) or state.goals:
        _check_goal_remark(state, clause, said)
    if not state.is_in_goal and words("each stack tower pile other").isdisjoint(said):
        for (label, number), (_, noun) in pairwise(clause.captures):
            if label == "count" and noun in state.nouns.kind:
                state.count(noun, number)
                state.remember([Every(noun)])
    state.has_small_talk = True
    if any(state.nouns.kind.get(state.nouns.singular.get(w, "")) == state.cargo for w in said):
        state.remember([Every()])


@RULES.lead(
    "(<talk> | <remark>) (<be> | with/that/to/by/of | have~/include~/feature~/show~/require~/see~)",
    cost=3.9,
)
@RULES.lead("(among/within/across/for | in terms of) <sorts> ,", cost=3.5)
def opens_a_clause(state: Scene, clause: Clause) -> None:
    is_open = clause.tokens[-1].word not in ("that", "include", ",")
    may_own = state.vehicles and ("each" in clause or ("generic" in clause and is_open))
    if may_own or not any(map(names_something, state.sentence)):
        raise Unclear(_MAY_BE_A_RULE)
    passes_over(state, clause)


_NAMES = "[<named> | include/includes/are/as/from] [,/:] <roster:x>"


@RULES.rule(f"<remark> {_NAMES}", cost=3.4)
@RULES.tail(f"<standing> in/across/spanning <sorts> {_NAMES}", cost=3.8)
def introduces_names(state: Scene, clause: Clause) -> None:
    """ "The trucks involved include t1 and t2": names, and no more about them."""
    only_describes(state, clause)
    state.claim(clause)
    nouns = [state.nouns.singular[t.word] for t in clause.tokens if t.word in state.nouns.singular]
    names = state.names(clause, "x")
    if len(kinds := {state.nouns.kind[noun] for noun in nouns}) == 1:
        state.declare((name for name in names if not state.kind_of(name)), *kinds)
    state.remember(list(names))


def check_whole_sentence(state: Scene) -> None:
    """One that names nothing is judged whole, however it was cut into clauses."""
    if state.sentence is state.checked or any(map(names_something, state.sentence)):
        return
    state.checked, said = state.sentence, state.sentence_words
    first, start = state.sentence[0].first, state.sentence[0].tokens[0].start
    is_closing = start > state.last_name_at
    is_next = any(Cue.ORDER in clause.cues for clause in state.sentence)
    is_a_stage = is_next and (is_closing or first in LATER | MOTION | {"take", "put"})
    # After the last fact, a remark that does not point back to the goal is one more demand.
    returns = said & (EARLIER - {"start", "begin"}) and not said & {"from", "into"}
    if is_a_stage or (is_closing and (returns or said & _UNDOING or not said & _THE_GOAL)):
        raise Unclear(_MAY_BE_A_RULE)


def _without_idioms(clause: Clause) -> list[str]:
    text = f" {' '.join(token.word for token in clause.tokens)} "
    for idiom in clause.all("idiom"):
        text = text.replace(f" {idiom} ", " ")
    return text.split()


def _aims(said: Sequence[str]) -> bool:
    """ "Your task is" turns to the goal, and "a task with three trucks" does not."""
    return any(
        word in LATER and (word != "task" or after in ("is", "to", "involves", "requires"))
        for word, after in pairwise((*said, "is"))
    )


def _asks_for_more(said: Sequence[str]) -> bool:
    """ "List the steps", "find all solutions", "using a specific sequence of moves"."""
    prescribes = any(w in _EXACTING and _DOINGS & {*said[n : n + 4]} for n, w in enumerate(said))
    return prescribes or said[0] in _REQUESTS or not _ANSWERS.isdisjoint(said)


def _limits_moves(state: Scene, clause: Clause) -> bool:
    """Only the cargo may be said to move, and not how much of it."""
    noun = clause.get("generic", "")
    is_whole = "each" in clause or clause.says(*state.nouns.singular)
    is_some = "count" in clause or (clause.says("can") and clause.says("all", "several", "set"))
    return state.nouns.kind.get(noun) != state.cargo or is_some or not is_whole


def _check_goal_remark(state: Scene, clause: Clause, said: Sequence[str]) -> None:
    if not EARLIER.isdisjoint(said) and LATER.isdisjoint(said):
        raise Unclear("It may ask for more than the facts given.")
    if not state.drops_noun and clause.says("all", "each", "every"):
        cargo = (noun for noun in clause.all("generic") if state.nouns.kind_of(noun) == state.cargo)
        state.promised |= dict.fromkeys(cargo, True)
    if _aims(said) and not state.goals:
        goal_is_that(state, clause)
