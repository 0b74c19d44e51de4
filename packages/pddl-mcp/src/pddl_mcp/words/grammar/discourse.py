"""What any text has said so far: above all, whether it speaks of the start or of the goal.

Every clause is turned into facts, or is known to say nothing that changes the plan, or is reported.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import accumulate, groupby
from typing import Any

from pddl_mcp.words.grammar.lexicon import COMMANDS, Cue
from pddl_mcp.words.grammar.parsing import Clause, Role


class When(Enum):
    START = auto()
    GOAL = auto()
    UNSURE = auto()
    """The plain present, after the goal was brought up. The other facts must decide."""


class Unclear(Exception):
    """A clause fits a rule, but does not mean one thing that the template can hold."""


@dataclass(frozen=True)
class Fault:
    code: str
    message: str
    span: tuple[int, int] | None = None


@dataclass
class Reading:
    facts: dict[str, Any] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    words_unread: int = 0
    used: set[int] = field(default_factory=set)
    """Where each word of a clause that gave a fact begins."""


class Discourse:
    """The state that rules work on. A template's subclass adds what its own rules record."""

    def __init__(self) -> None:
        self.reading = Reading()
        self.goal_is_open = False
        """A goal was announced, and may run on over the sentences that follow."""
        self.sentence: list[Clause] = []
        self.sentence_words: set[str] = set()
        self.has_command = False
        self.section = When.START
        self.scope: When | None = None
        self.previous: When | None = None
        self.awaits_goal = self._is_scope_inherited = False
        self.states_no_fact = False
        """A rule sets this for a clause that it only passes over."""

    def read(self, parsed: list[list[Clause]]) -> None:
        self.survey([clause for clauses in parsed for clause in clauses])
        for clauses in parsed:
            self.begin_sentence()
            self.sentence = clauses
            self.sentence_words = {token.word for clause in clauses for token in clause.tokens}
            self.has_command = any(clause.first in COMMANDS for clause in clauses)
            for is_read, run in groupby(_with_gaps_widened(clauses), lambda c: bool(c.rule)):
                if is_read:
                    for clause in run:
                        self.apply(clause)
                else:
                    self.reading.faults.append(Fault("not_understood", "", _span(list(run))))
            self.reading.words_unread += sum(len(c.tokens) for c in clauses if not c.rule)

    def survey(self, clauses: list[Clause]) -> None:
        """A look at the whole text, before any clause is given its meaning."""

    def begin_sentence(self) -> None:
        self.goal_is_open |= self.awaits_goal
        self.scope = When.GOAL if self.awaits_goal else None
        self._is_scope_inherited = self.awaits_goal
        self.previous, self.awaits_goal = self.scope, False

    def assume(self, assumption: str) -> None:
        if assumption not in self.reading.assumptions:
            self.reading.assumptions.append(assumption)

    def lack(self, message: str) -> None:
        self.reading.faults.append(Fault("missing_fact", message))

    def contradict(self, message: str) -> None:
        self.reading.faults.append(Fault("contradiction", message))

    def doubt(self, why: str, clauses: list[Clause]) -> None:
        self.reading.faults.append(Fault("unclear", why, _span(clauses)))

    def settle(self, known: dict[Any, Any], key: Any, value: Any, what: str) -> None:
        """Record a fact that may be stated twice, but not in two ways."""
        if known.setdefault(key, value) != value:
            self.contradict(f"{what} is given as both {known[key]} and {value}.")

    def when(self, clause: Clause) -> When:
        """The time that a clause speaks of, by its captures `goal`, `start` and `plain`."""
        cues = clause.cues
        if "goal" in clause or Cue.END in cues:
            if Cue.START in cues or "start" in clause:
                raise Unclear("It speaks of the start and of the goal at once.")
            when = When.GOAL
        elif "start" in clause or cues & {Cue.START, Cue.NOW}:
            when = When.START
        elif "plain" not in clause and self.previous:
            when = self.previous
        elif self.scope and not (self.scope is When.GOAL and "relative" in clause):
            when = self.scope
        else:
            when = When.START if self.section is When.START else When.UNSURE
        if "relative" not in clause or when is When.GOAL:
            self.previous = when
        self.awaits_goal = False
        return when

    def manner(self, clause: Clause) -> set[Cue]:
        if Cue.START in clause.tokens[0].cues and self.is_in_goal and not self.awaits_goal:
            return {Cue.ORDER, Cue.FIRST}  # "To begin with, go to the lab."
        return clause.cues & {Cue.ORDER, Cue.FIRST, Cue.APART, Cue.LAST, Cue.SERIES}

    def in_this_manner(self, cues: set[Cue]) -> None:
        """The clause just read had a word such as "first" or "separately"."""
        raise Unclear("An order or manner of doing things cannot be planned for.")

    def wants(self) -> None:
        """Note an order, so that a clause with no verb after it is part of the order."""
        self.previous, self.awaits_goal = When.GOAL, False

    def turn_to_start(self) -> None:
        """What follows describes the start, until something says otherwise."""
        self.section = self.scope = self.previous = When.START
        self.goal_is_open = self.awaits_goal = False

    def turn_to_goal(self) -> None:
        self.section = self.scope = self.previous = When.GOAL
        self.awaits_goal, self._is_scope_inherited = True, False

    def doubt_the_goal(self) -> None:
        """A goal announced by the sentence before may not be what this one describes."""
        if self.scope is When.GOAL and self._is_scope_inherited:
            self.scope = self.previous = None

    @property
    def is_in_goal(self) -> bool:
        return self.previous is When.GOAL

    @property
    def is_goal_announced(self) -> bool:
        return self.section is When.GOAL

    def apply(self, clause: Clause) -> None:
        assert clause.rule
        first = clause.tokens[0]
        # A line may be a new sentence, an item of a list, or the rest of a wrapped sentence.
        if first.begins_line and first.word != ":" and not self.awaits_goal:
            self.scope = None if self.scope is When.GOAL else self.scope
        is_link = clause.has_role(Role.LEAD, Role.JOINT)
        cues = clause.cues if is_link else set() if "relative" in clause else first.cues
        if Cue.START in cues or (Cue.NOW in cues and not is_link and "goal" not in clause):
            self.turn_to_start()
        elif Cue.END in cues:
            self.turn_to_goal()
        self.states_no_fact = clause.rule.role is Role.JOINT and not clause.captures
        try:
            clause.rule.meaning(self, clause)
            if manner := self.manner(clause):
                self.in_this_manner(manner)
            if not self.states_no_fact:
                self.reading.used.update(token.start for token in clause.tokens)
        except Unclear as why:
            self.doubt(str(why), [clause])


def _with_gaps_widened(clauses: list[Clause]) -> Iterator[Clause]:
    """Words that run on into unread ones were read by chance, so the whole stretch is unread."""
    lines = accumulate(int(clause.tokens[0].begins_line) for clause in clauses)
    runs = groupby(clauses, lambda clause: (clause.has_role(Role.JOINT), next(lines)))
    stretches = [list(run) for _, run in runs]
    is_unread = [not all(clause.rule for clause in stretch) for stretch in stretches]
    for n, stretch in enumerate(stretches):
        is_between = 0 < n < len(stretches) - 1 and is_unread[n - 1] and is_unread[n + 1]
        for clause in stretch:
            is_lost = is_unread[n] or (is_between and clause.has_role(Role.JOINT))
            yield Clause(None, clause.tokens, ()) if is_lost else clause


def _span(clauses: list[Clause]) -> tuple[int, int]:
    return clauses[0].tokens[0].start, clauses[-1].tokens[-1].end


def require_a_limit(clause: Clause) -> None:
    """ "Carry one item on each trip" may demand a load, where "can carry" only allows it."""
    demands = Cue.EXACT in clause.cues or (
        clause.says("each", "every") and clause.says("trip", "crossing")
    )
    allows = "can may only most more up hold holds fit fits room space capacity able"
    if demands and not clause.says(*allows.split()):
        raise Unclear('Only an upper limit can be planned for. Say "at most".')
