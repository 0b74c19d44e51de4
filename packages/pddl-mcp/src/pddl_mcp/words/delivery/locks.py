"""Locked and blocked doors, and places to keep out of, in words."""

from pddl_mcp.words.delivery.state import DeliveryState
from pddl_mcp.words.grammar import Clause, Cue, Role, RuleSet, Unclear


def _is_same(one: tuple[str | None, str], other: tuple[str | None, str]) -> bool:
    return set(one) - {None} <= set(other) or set(other) - {None} <= set(one)


RULES = RuleSet()
RULES.phrases = {
    "needs": """need~/require~ | [can] [only] (opens | [be/is] opened/unlocked/entered) [only]
        with/by/using""",
    "enter": """enter~/visit~/cross~/use~ | go~/pass~/move~/travel~/drive~/walk~ through/into/via
        | step~ in/into""",
    "shut": "blocked/closed/sealed/impassable/jammed [off]",
    "barred": """off-limits/forbidden/prohibited/restricted/inaccessible | off limits | flooded | on
        fire | under construction | out of bounds | not allowed/accessible | a no-go zone/area
        | <shut>""",
}


def _named_door(state: DeliveryState, clause: Clause) -> tuple[str | None, str]:
    if "b" in clause:
        state.door = next(iter(state.places(clause, "a")), None), state.places(clause, "b")[0]
    if state.door is None:
        raise Unclear("It is not clear which door is meant.")
    return state.door


@RULES.rule(
    "(<the_door> | <thing:b> | that/this/the door) <be> locked [with/by <thing:key>]",
    """(<the_door> | that/this/the door | entering <thing:b>
        | <thing:b>) <needs> <thing:key> [to open/enter/unlock [it]]""",
    """[only] <thing:key> (opens/unlocks | can open/unlock | is needed/required (for
        | to open/enter/unlock)) (<the_door> | that/this/the door | it | <thing:b>)""",
)
@RULES.rule("[it | <which>] <needs> <thing:key> [to open/unlock [it]]", cost=2)
def is_locked(state: DeliveryState, clause: Clause) -> None:
    if "b" not in clause and not state.locks:
        raise Unclear("No locked door comes before it.")
    door = _named_door(state, clause) if "b" in clause else list(state.locks)[-1]
    door = next((known for known in state.locks if _is_same(known, door)), door)
    state.locks.setdefault(door, None)
    for key in state.names(clause, "key"):
        _fit(state, key, door)


@RULES.rule("[it] opens/unlocks (<the_door> | that/this/the door)", cost=2)
def also_opens(state: DeliveryState, clause: Clause) -> None:
    if len(state.subjects) != 1 or not state.is_key(key := state.subjects[0]):
        raise Unclear("It is not clear which key is meant.")
    is_locked(state, clause)
    door = _named_door(state, clause) if "b" in clause else list(state.locks)[-1]
    _fit(state, str(key), next(known for known in state.locks if _is_same(known, door)))


def _fit(state: DeliveryState, key: str, door: tuple[str | None, str]) -> None:
    if state.locks[door] not in (None, key):
        raise Unclear("That door has a key already.")
    state.declare([key], "item")
    state.locks[door] = key
    state.remember([key])


@RULES.rule(
    """<thing:key> (to/for | <which> opens/unlocks) (<the_door> | that/this/the door
        | it | <thing:b>) <state> <prep> <thing:y>""",
    "its <thing:key> <state> <prep> <thing:y>",
)
def key_lies(state: DeliveryState, clause: Clause) -> None:
    is_locked(state, clause)
    state.put_all(state.subjects, state.when(clause), clause)


@RULES.rule("it/which is locked [with/by <thing:key>]")
def that_is_locked(state: DeliveryState, clause: Clause) -> None:
    if not state.was_door_last:
        raise Unclear("It is not clear which door is meant.")
    state.locks.setdefault(_named_door(state, clause), None)
    is_locked(state, clause)


@RULES.rule("<the_door> <be> <shut>")
def is_shut(state: DeliveryState, clause: Clause) -> None:
    if clause.says("closed"):
        raise Unclear('A closed door might be opened. Say "blocked" or "locked".')
    state.shut.append(_named_door(state, clause))


@RULES.rule(
    "(without | [and/but] never/not) <enter> <places:no>",
    "[while] avoiding <places:no> | (staying/keeping) (out of | away from | clear of) <places:no>",
    "(不要/不能/不得/不/禁止) (经过/进入/通过) <places:no> | 避开/绕过/绕开 <places:no>",
    role=Role.TAIL,
)
@RULES.rule(
    "[<actor> <should>] (avoid | stay/keep (out of | away from | clear of)) <places:no>",
    """([<actor>] <cannot> | do not [let <actor>] | never | no robot may/can)
        (<enter> | go in/to) <places:no>""",
    "<places:no> (<be> <barred> | <should> be avoided | <cannot> be entered/visited/used)",
    "<places:no> (禁止/不能/不许/不得) (进入/通行/经过/通过)",
    "[<actor>] <be> not allowed/permitted in/into/inside <places:no>",
)
def keeps_out(state: DeliveryState, clause: Clause) -> None:
    named = state.names(clause, "actor") or state.subjects * clause.says("it")
    if Cue.ORDER in clause.cues or any(state.is_a(each, "item") for each in named):
        raise Unclear("A place can be barred only to the robot, and only for the whole plan.")
    state.actor(clause)
    state.forbidden += state.places(clause, "no")
    state.was_barred_last = True
    if clause.rule and clause.rule.role is Role.TAIL:
        state.ban_scope = state.placements[state.sentence_start :] or None


@RULES.rule(
    "[so] ([<actor> <should>] avoid | [<actor>] <cannot> <enter> | do not <enter>) it", cost=1.2
)
@RULES.rule("[so] [<actor>] (<cannot> | do not) go there", cost=1.2)
def keeps_out_of_it(state: DeliveryState, clause: Clause) -> None:
    if not state.was_barred_last:
        raise Unclear("It is not clear which place is meant.")
    state.actor(clause)
