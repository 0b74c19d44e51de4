"""Harmless words can still add up to a rule: "each truck handles one package". This finds those."""

from dataclasses import dataclass
from itertools import dropwhile, pairwise

from pddl_mcp.words.grammar import Nouns, as_number, words
from pddl_mcp.words.scene.vocabulary import (
    DETERMINERS,
    DUTY,
    EARLIER,
    LATER,
    MOTION,
    QUALITIES,
    Said,
    verbs,
)

_EXACTING = words("specific certain particular given specified predetermined predefined following")
_DOINGS = words("moves steps actions operations movements")
_HAVING = verbs("have contain handle manage house host include take") | words("with")
_OTHER_REQUESTS = words(
    "describe define list outline name label identify give provide number count"
)
_ANSWERS = words("solutions plans ways sequences strategies")
_MANY = words(
    """all both group set stack stacks tower towers pile piles entire whole any several multiple
    bottom"""
)
_PARTS = words("arm hand table vehicle vehicles tower towers stack stacks")
_HELPERS = DUTY | words("is are be been being to all each")
_PLACING = words("part available present spread set laid at as in on ready up empty clear") | verbs(
    """locate situate position place station park arrange configure organize distribute scatter
    stack pile label name identify number involve start begin have contain include consist comprise
    feature encompass house form associate assign equip divide split group designate await sit rest
    stand lie reside"""
)
_THE_GOAL = words(
    """this these goal goals objective objectives desired final target destination destinations
    game puzzle challenge task problem mission required specified designated follows following"""
)
_UNDOING = verbs("dismantle disassemble") | words("apart other others")
_QUESTIONS = words("what which where is are")


@dataclass(frozen=True)
class HiddenRules:
    nouns: Nouns
    cargo: str
    vehicles: frozenset[str]

    def of_clause(self, said: Said) -> bool:
        checks = (
            self._equips,
            self._loads,
            self._measures,
            self._binds,
            _prescribes,
            _asks_for_more,
        )
        return any(check(said) for check in checks)

    def of_sentence(self, said: Said) -> bool:
        """Small talk may say of things that they are there, or have to move, and little else."""
        is_question = said[0] in _QUESTIONS or said[:2] == ("how", "many")
        if is_question and LATER.isdisjoint(said):
            return True
        subject, *rest = *dropwhile(_is_filler, said), ""
        if not (self.nouns.kind_of(subject) or subject in _PARTS):
            return False
        if rest[0] in ("is", "are") and self.nouns.kind_of(next(dropwhile(_is_filler, rest[1:]))):
            return True
        verb = next(dropwhile(self._is_before_the_verb, rest), "")
        if subject in ("arm", "hand", "table"):
            return verb not in ("ready", "available", "empty", "used")
        is_cargo = self.nouns.kind_of(subject) == self.cargo
        is_to_move = is_cargo and verb in MOTION | LATER and not DUTY.isdisjoint(said)
        return not (is_to_move or verb in _PLACING or verb in ("", ":"))

    def of_a_stop(self, said: Said) -> bool:
        """ "To the airports" may be a further goal. "To their final locations" is the one given."""
        ends = (
            said[n + 1 : n + 4] for n, word in enumerate(said) if word in ("to", "at", "through")
        )
        return any(
            (_THE_GOAL | {"their"}).isdisjoint(end)
            and any(
                self.nouns.kind_of(w) not in (None, self.cargo) for w in set(end) - self.vehicles
            )
            for end in ends
        )

    def _is_before_the_verb(self, word: str) -> bool:
        is_listed = word in ("and", ",", "the", "their") or bool(self.nouns.kind_of(word))
        return is_listed or word in _HELPERS or word in _PARTS

    def _equips(self, said: Said) -> bool:
        """ "There is a truck at every location" may add to the facts given."""
        kinds = list(map(self.nouns.kind_of, said))
        each = {kinds[n + 1] for n, word in enumerate(said[:-1]) if word in ("each", "every")}
        if "city" in kinds:
            return "city" in each and "airplane" in kinds and "airport" not in kinds
        return bool(each - {None, "truck"} and {"airport", "truck"} & (set(kinds) - each))

    def _loads(self, said: Said) -> bool:
        """ "The packages are in the trucks", "each truck handles one package"."""
        bare = [word for word in said if not _is_filler(word)]
        holders = self.vehicles and self.vehicles | {"it", "them"}
        return any(
            a in ("in", "into", "within") and b in holders for a, b in pairwise(bare)
        ) or any(
            a in self.vehicles and b in _HAVING and self.nouns.kind_of(c) == self.cargo
            for a, b, c in zip(bare, bare[1:], bare[2:], strict=False)
        )

    def _measures(self, said: Said) -> bool:
        """ "You can move two blocks", "the truck moves one package"."""
        act = next((n for n, word in enumerate(said) if word in MOTION | DUTY), len(said))
        counts = any(map(as_number, said[act:]))
        if "can" in said or {"whole", "entire"} & set(said[act : act + 3]):
            return counts or not _MANY.isdisjoint(said[act:])
        return counts and ("each" in said or not self.vehicles.isdisjoint(said[:act]))

    def _binds(self, said: Said) -> bool:
        """ "The trucks must ...", "use both trucks", "each block must be on ..."."""
        acts = [n for n, word in enumerate(said) if word in MOTION | DUTY]
        duty = next((n for n, word in enumerate(said) if word in DUTY), 0)
        carriers = self.vehicles and self.vehicles | {"vehicle", "vehicles"}
        bare = [word for word in said if word != "the"]
        if acts and any(a in ("all", "both", "every") and b in carriers for a, b in pairwise(bare)):
            return True
        if carriers.intersection(said[:duty]):
            return True
        if acts and not self.vehicles.isdisjoint(said[: acts[-1]]):
            return len({self.nouns.kind_of(word) for word in self.vehicles.intersection(said)}) < 2
        is_the_goal = not (LATER.isdisjoint(said) and MOTION.isdisjoint(said[duty : duty + 4]))
        return not is_the_goal and any(map(self.nouns.kind_of, said[:duty]))


def aims(said: Said) -> bool:
    """ "Your task is" turns to the goal, and "a task with three trucks" does not."""
    return any(
        word in LATER and (word != "task" or after in ("is", "to", "involves", "requires"))
        for word, after in pairwise((*said, "is"))
    )


def goes_further(closing: Said) -> bool:
    """After the last fact, a remark that does not point back to the goal is one more demand."""
    returns = not (EARLIER - {"start", "begin"}).isdisjoint(closing) and not (
        "from" in closing or "into" in closing
    )
    return returns or _THE_GOAL.isdisjoint(closing) or not _UNDOING.isdisjoint(closing)


def _is_filler(word: str) -> bool:
    return word in DETERMINERS or word in QUALITIES or as_number(word) is not None


def _prescribes(said: Said) -> bool:
    """ "Using a specific sequence of moves"."""
    return any(
        word in _EXACTING and not _DOINGS.isdisjoint(said[n + 1 : n + 4])
        for n, word in enumerate(said)
    )


def _asks_for_more(said: Said) -> bool:
    return said[0] in _OTHER_REQUESTS or not _ANSWERS.isdisjoint(said)
