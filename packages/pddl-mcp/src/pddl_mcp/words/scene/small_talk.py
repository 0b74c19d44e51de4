"""Clauses that set the scene, or cheer the reader on, in free prose.

Such a clause states no fact, and each fact that it hints at must still be given somewhere else.
"""

from itertools import pairwise

from pddl_mcp.words.grammar import (
    Captures,
    Clause,
    Cue,
    Mention,
    Nouns,
    Role,
    RuleSet,
    Terminal,
    Unclear,
    as_number,
)
from pddl_mcp.words.grammar.connectives import goal_is_that, start_is
from pddl_mcp.words.scene import vocabulary
from pddl_mcp.words.scene.hidden_rules import aims, goes_further
from pddl_mcp.words.scene.introductions import only_describes
from pddl_mcp.words.scene.state import Every, Scene, names_something
from pddl_mcp.words.scene.vocabulary import DUTY, EARLIER, LATER, MOTION, Said

_MAY_BE_A_RULE = "It may be a rule, but not one that can be planned for."
RULES = RuleSet()


def rules_for(nouns: Nouns, vague: frozenset[str], idioms: str) -> list[RuleSet]:
    """`idioms` are phrases, between commas, that only retell the template's own rules."""
    known = frozenset(tuple(idiom.split()) for idiom in idioms.split(",") if idiom)
    remark = vocabulary.small_talk(nouns, vague, known)
    terminals: dict[str, str | Terminal] = {
        "small_talk": remark,
        "preamble": vocabulary.preamble(remark),
        "introduction": vocabulary.introduction(nouns),
    }
    return [RULES, RuleSet(terminals, _surcharge)]


def _surcharge(captures: Captures) -> float:
    """In prose, words with no label are more likely small talk than a name."""
    unlabelled = sum(
        isinstance(value, Mention) and not value.label and not value.is_definite
        for _, value in captures
    )
    return 2.5 * unlabelled


@RULES.rule("<small_talk:said>", cost=3.2)
@RULES.rule("<small_talk:said>", role=Role.TAIL, cost=3.6)
def passes_over(state: Scene, clause: Clause) -> None:
    said: Said = clause.get("said")
    state.states_no_fact = True
    check_whole_sentence(state)
    if not said:
        return
    tells_how = state.vehicles and clause.cues & {Cue.APART, Cue.SERIES} and MOTION & set(said)
    permits = ("can",) * (clause.says("can") and "can" not in said)  # it may be part of an idiom
    if tells_how or state.hidden_rules.of_clause(permits + said):
        raise Unclear(_MAY_BE_A_RULE)
    if state.vague.intersection(said):
        state.hint(clause)
    wishes = state.is_in_goal or aims(said) or not DUTY.isdisjoint(said)
    if EARLIER.intersection(said) and _looks_back(state, said, wishes):
        start_is(state, clause)
    elif wishes or MOTION.intersection(said) or state.has_goals:
        _check_goal_remark(state, clause, said)
    _note_counts(state, said)
    state.has_small_talk = True
    if any(state.nouns.kind.get(state.nouns.singular.get(w, "")) == state.cargo for w in said):
        state.remember([Every()])


@RULES.rule("<preamble:said>", role=Role.LEAD, cost=3.9)
def opens_a_clause(state: Scene, clause: Clause) -> None:
    said = clause.get("said")
    if not said or (
        state.vehicles.intersection(said) and said[-1] not in ("to", "that", "include")
    ):
        raise Unclear("It may tell what a vehicle has on board.")
    passes_over(state, clause)


@RULES.rule("<introduction:said> [,/:] <roster:x>", cost=3.4)
@RULES.rule("<introduction:said> [,/:] <roster:x>", role=Role.TAIL, cost=3.8)
def introduces_names(state: Scene, clause: Clause) -> None:
    """ "The trucks in use include t1 and t2": names, and no more about them."""
    only_describes(state, clause)
    lead = clause.get("said")
    if state.hidden_rules.of_clause(lead):
        raise Unclear("It is not clear what is said of these.")
    nouns = [state.nouns.singular[word] for word in lead if word in state.nouns.singular]
    names = state.names(clause, "x")
    if len(kinds := {state.nouns.kind[noun] for noun in nouns}) == 1:
        state.declare((name for name in names if not state.kind_of(name)), *kinds)
    state.remember(list(names))


def _looks_back(state: Scene, said: Said, wishes: bool) -> bool:
    """Whether a remark that mentions the start turns to it."""
    is_an_order = said[0] in MOTION or said[0] in ("put", "place", "get", "take", "stack")
    return not wishes and not (is_an_order and state.has_goals)


def check_whole_sentence(state: Scene) -> None:
    """One that names nothing is judged whole, however it was cut into clauses."""
    if state.sentence is state.checked or any(map(names_something, state.sentence)):
        return
    state.checked = state.sentence
    said = tuple(token.word for clause in state.sentence for token in clause.tokens)
    is_closing = state.sentence[0].tokens[0].start > state.last_name_at
    is_next = any(Cue.ORDER in clause.cues for clause in state.sentence)
    is_a_stage = is_next and (is_closing or said[0] in LATER | MOTION | {"take", "put"})
    if is_a_stage or state.hidden_rules.of_sentence(said) or (is_closing and goes_further(said)):
        raise Unclear(_MAY_BE_A_RULE)


def _check_goal_remark(state: Scene, clause: Clause, said: Said) -> None:
    carriers = {state.nouns.kind_of(word) for word in said if word in state.vehicles}
    has_goals = state.has_goals
    looks_back = not EARLIER.isdisjoint(said) and LATER.isdisjoint(said)
    to_a_kind = has_goals and state.hidden_rules.of_a_stop(said)
    counts = any(map(as_number, said)) and has_goals and not state.vague
    if len(carriers) == 1 or looks_back or to_a_kind or counts:
        raise Unclear("It may ask for more than the facts given.")
    if not state.drops_noun and clause.says("all", "each", "every"):
        for word in said:
            if state.nouns.kind_of(word) == state.cargo:
                state.promised[state.nouns.singular.get(word, word)] = True
    if aims(said) and not has_goals:
        goal_is_that(state, clause)


def _note_counts(state: Scene, said: Said) -> None:
    if state.is_in_goal or not {"each", "stack", "tower", "pile", "other"}.isdisjoint(said):
        return
    for word, after in pairwise(said):
        if (number := as_number(word)) and (noun := state.nouns.singular.get(after)):
            state.count(noun, number)
            state.remember([Every(noun)])
