"""Clauses that set the scene, or cheer the reader on, in free prose.

Such a clause states no fact, and each fact that it hints at must still be given somewhere else.
"""

from itertools import pairwise
from typing import ClassVar

from pddl_mcp.words.grammar import chatter
from pddl_mcp.words.grammar.chatter import DUTY, EARLIER, LATER, MOTION, Said
from pddl_mcp.words.grammar.names import Mention
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.patterns import Captures, Terminal
from pddl_mcp.words.grammar.phrases import as_number
from pddl_mcp.words.grammar.reader import Doubt, Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.scene import SceneReader
from pddl_mcp.words.grammar.suspicion import Suspicion, aims, goes_further
from pddl_mcp.words.grammar.tokens import Cue

_MAY_BE_A_RULE = "It may be a rule, but not one that can be planned for."


class ProseReader(SceneReader):
    vehicles: ClassVar[frozenset[str]] = frozenset()
    """Nouns for things that carry, about which a vague remark could be a rule."""
    vague: ClassVar[frozenset[str]] = frozenset()
    """Words that hint at a state. They are harmless only if both states are given in full."""
    idioms: ClassVar[str] = ""
    """Phrases, between commas, that only retell the template's own rules."""

    def __init__(self) -> None:
        super().__init__()
        self.hints: list[Doubt] = []
        self.has_chatted = False
        self.suspicion = Suspicion(self.nouns, self.cargo, self.vehicles)
        self._checked: list[Clause] = []

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        self._last_name_at = max(
            (c.tokens[0].start for c in clauses if _names_something(c)), default=0
        )

    @classmethod
    def terminals(cls) -> dict[str, Terminal]:
        idioms = frozenset(tuple(idiom.split()) for idiom in cls.idioms.split(",") if idiom)
        chat = chatter.small_talk(cls.nouns, cls.vague, idioms)
        return super().terminals() | {
            "small_talk": chat,
            "preamble": chatter.preamble(chat),
            "introduction": chatter.introduction(cls.nouns),
        }

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        """In prose, words with no label are more likely small talk than a name."""
        unlabelled = sum(
            isinstance(value, Mention) and not value.label and not value.is_definite
            for _, value in captures
        )
        return super().surcharge(captures) + 2.5 * unlabelled

    @rule("<small_talk:said>", cost=3.2)
    @rule("<small_talk:said>", role=Role.TAIL, cost=3.6)
    def chats(self, clause: Clause) -> None:
        said: Said = clause.get("said")
        self.check_whole_sentence()
        if not said:
            return
        tells_how = self.vehicles and clause.cues & {Cue.APART, Cue.SERIES} and MOTION & set(said)
        if tells_how or self.suspicion.of_clause(said):
            raise Unclear(_MAY_BE_A_RULE)
        if self.vague.intersection(said):
            self.hint(clause)
        wishes = self.is_in_goal or aims(said) or not DUTY.isdisjoint(said)
        if EARLIER.intersection(said) and self._looks_back(said, wishes):
            self.start_is(clause)
        elif wishes or MOTION.intersection(said) or self._has_goals:
            self._chats_of_the_goal(clause, said)
        self._note_counts(said)
        self.has_chatted = True
        if any(self.nouns.kind.get(self.nouns.singular.get(w, "")) == self.cargo for w in said):
            self.remember([Every()])

    @rule("<preamble:said>", role=Role.LEAD, cost=3.9)
    def chats_and_goes_on(self, clause: Clause) -> None:
        said = clause.get("said")
        if not said or (
            self.vehicles.intersection(said) and said[-1] not in ("to", "that", "include")
        ):
            raise Unclear("It may tell what a vehicle has on board.")
        self.chats(clause)

    @rule("<introduction:said> [,/:] <roster:x>", cost=3.4)
    @rule("<introduction:said> [,/:] <roster:x>", role=Role.TAIL, cost=3.8)
    def chats_and_names(self, clause: Clause) -> None:
        """ "The trucks in use include t1 and t2": names, and no more about them."""
        self._only_describes(clause)
        lead = clause.get("said")
        if self.suspicion.of_clause(lead):
            raise Unclear("It is not clear what is said of these.")
        nouns = [self.nouns.singular[word] for word in lead if word in self.nouns.singular]
        names = self.names(clause, "x")
        if len(kinds := {self.nouns.kind[noun] for noun in nouns}) == 1:
            self.declare((name for name in names if not self.kind_of(name)), *kinds)
        self.remember(list(names))

    def hint(self, clause: Clause) -> None:
        span = clause.tokens[0].start, clause.tokens[-1].end
        self.hints.append(Doubt("unclear", "Say where each thing starts and ends.", span))

    @property
    def _has_goals(self) -> bool:
        return any(each.when is When.GOAL for each in self.placements)

    def _looks_back(self, said: Said, wishes: bool) -> bool:
        """Whether a remark that mentions the start turns to it."""
        is_an_order = said[0] in MOTION or said[0] in ("put", "place", "get", "take", "stack")
        return not wishes and not (is_an_order and self._has_goals)

    def check_whole_sentence(self) -> None:
        """One that names nothing is judged whole, however it was cut into clauses."""
        if self.sentence is self._checked or any(map(_names_something, self.sentence)):
            return
        self._checked = self.sentence
        said = tuple(token.word for clause in self.sentence for token in clause.tokens)
        is_closing = self.sentence[0].tokens[0].start > self._last_name_at
        is_next = any(Cue.ORDER in clause.cues for clause in self.sentence)
        is_a_stage = is_next and (is_closing or said[0] in LATER | MOTION | {"take", "put"})
        if is_a_stage or self.suspicion.of_sentence(said) or (is_closing and goes_further(said)):
            raise Unclear(_MAY_BE_A_RULE)

    def _chats_of_the_goal(self, clause: Clause, said: Said) -> None:
        carriers = {self.nouns.kind_of(word) for word in said if word in self.vehicles}
        has_goals = self._has_goals
        looks_back = not EARLIER.isdisjoint(said) and LATER.isdisjoint(said)
        to_a_kind = has_goals and self.suspicion.of_a_stop(said)
        counts = any(map(as_number, said)) and has_goals and not self.vague
        if len(carriers) == 1 or looks_back or to_a_kind or counts:
            raise Unclear("It may ask for more than the facts given.")
        if not self.drops_noun and clause.says("all", "each", "every"):
            for word in said:
                if self.nouns.kind_of(word) == self.cargo:
                    self.promised[self.nouns.singular.get(word, word)] = True
        if aims(said) and not has_goals:
            self.goal_is_that(clause)

    def _note_counts(self, said: Said) -> None:
        if self.is_in_goal or not {"each", "stack", "tower", "pile", "other"}.isdisjoint(said):
            return
        for word, after in pairwise(said):
            if (number := as_number(word)) and (noun := self.nouns.singular.get(after)):
                self.count(noun, number)
                self.remember([Every(noun)])


def _names_something(clause: Clause) -> bool:
    return any(isinstance(value, Mention) and value.label for _, value in clause.captures)
