"""The base of every template's reader: rules, the frame of a request, and start versus goal.

Every clause is turned into facts, or is known to say nothing that changes the plan, or is reported.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby
from typing import Any, ClassVar, TypeVar

from pddl_mcp.grammar.parsing import Clause, Role, Rule, parse
from pddl_mcp.grammar.patterns import Captures, Grammar, Terminal
from pddl_mcp.grammar.phrases import PHRASES
from pddl_mcp.grammar.tokens import Cue, Token

_Meaning = TypeVar("_Meaning", bound=Callable[..., None])


class When(Enum):
    START = auto()
    GOAL = auto()
    UNSURE = auto()
    """The plain present, after the goal was brought up. The other facts must decide."""


class Unclear(Exception):
    """A clause fits a rule, but does not mean one thing that the template can hold."""


@dataclass(frozen=True)
class Doubt:
    code: str
    message: str
    span: tuple[int, int] | None = None


@dataclass
class Reading:
    facts: dict[str, Any] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    words_unread: int = 0


def rule(
    *patterns: str, role: Role = Role.CLAUSE, cost: float = 1
) -> Callable[[_Meaning], _Meaning]:
    """Call the method for each clause that fits. Of two readings the cheaper stands."""

    def mark(meaning: _Meaning) -> _Meaning:
        marks = vars(meaning).setdefault("patterns", [])
        marks += [(role, pattern, cost) for pattern in patterns]
        return meaning

    return mark


class Reader:
    """A subclass adds `signs`, `phrases`, rules and `facts`. An instance reads one text."""

    signs: ClassVar[frozenset[str]] = frozenset()
    """Words of which a text must hold one, for this reader to be tried."""
    phrases: ClassVar[dict[str, str | Terminal]] = {**PHRASES, "topic": "planning"}
    _rules: ClassVar[list[Rule]]

    def __init_subclass__(cls) -> None:
        if not cls.signs:
            return
        phrases: dict[str, str | Terminal] = dict(cls.terminals())
        members: dict[str, Any] = {}
        for ancestor in reversed(cls.__mro__):
            phrases |= vars(ancestor).get("phrases", {})
            members |= vars(ancestor)
        grammar = Grammar(phrases)
        cls._rules = [
            Rule(role, grammar.compile(pattern), meaning, cost)
            for meaning in reversed(members.values())
            if callable(meaning)
            for role, pattern, cost in getattr(meaning, "patterns", ())
        ]

    @classmethod
    def terminals(cls) -> dict[str, Terminal]:
        """Phrases that depend on the subclass's own words."""
        return {}

    def __init__(self) -> None:
        self.reading = Reading()
        self.goal_is_open = False
        """A goal was announced, and may run on over the sentences that follow."""
        self._section = When.START
        self._scope: When | None = None
        self._previous: When | None = None
        self._awaits_goal = False

    @classmethod
    def readings(cls, sentences: list[list[Token]]) -> list[Reading]:
        """One, or two where the text can be split into clauses in two ways."""
        covers = [parse(sentence, cls._rules, cls.surcharge) for sentence in sentences]
        early, late = ([cover[n] for cover in covers] for n in (0, 1))
        return [cls()._read(parsed) for parsed in ([early] if early == late else [early, late])]

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        """What makes a clause less likely than its rule's cost says."""
        return 0

    def _read(self, parsed: list[list[Clause]]) -> Reading:
        self.survey([clause for clauses in parsed for clause in clauses])
        for clauses in parsed:
            self.begin_sentence()
            for is_read, run in groupby(_with_gaps_closed(clauses), lambda c: bool(c.rule)):
                if is_read:
                    for clause in run:
                        self._apply(clause)
                else:
                    self._report_unread([token for clause in run for token in clause.tokens])
        self.reading.facts = self.facts()
        return self.reading

    def survey(self, clauses: list[Clause]) -> None:
        """A look at the whole text, before any clause is given its meaning."""

    def facts(self) -> dict[str, Any]:
        raise NotImplementedError

    def begin_sentence(self) -> None:
        self.goal_is_open |= self._awaits_goal
        self._scope = When.GOAL if self._awaits_goal else None
        self._previous, self._awaits_goal = self._scope, False

    def assume(self, assumption: str) -> None:
        if assumption not in self.reading.assumptions:
            self.reading.assumptions.append(assumption)

    def lack(self, message: str) -> None:
        self.reading.doubts.append(Doubt("missing_fact", message))

    def contradict(self, message: str) -> None:
        self.reading.doubts.append(Doubt("contradiction", message))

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
        elif "plain" not in clause and self._previous:
            when = self._previous
        elif self._scope and not (self._scope is When.GOAL and "relative" in clause):
            when = self._scope
        else:
            when = When.START if self._section is When.START else When.UNSURE
        if "relative" not in clause or when is When.GOAL:
            self._previous = when
        self._awaits_goal = False
        return when

    def in_this_manner(self, cues: set[Cue]) -> None:
        """The clause just read had a word such as "first" or "separately"."""
        raise Unclear("An order or manner of doing things cannot be planned for.")

    def wants(self) -> None:
        """Note an order, so that a clause with no verb after it is part of the order."""
        self._previous, self._awaits_goal = When.GOAL, False

    @property
    def is_in_goal(self) -> bool:
        return self._previous is When.GOAL

    def _apply(self, clause: Clause) -> None:
        assert clause.rule
        first = clause.tokens[0]
        if first.begins_line and first.word != ":":
            self._begin_line()
        is_link = clause.rule.role in (Role.LEAD, Role.JOINT)
        cues = clause.cues if is_link else set() if "relative" in clause else first.cues
        if Cue.START in cues or (Cue.NOW in cues and not is_link and "goal" not in clause):
            self.start_is(clause)
        elif Cue.END in cues:
            self.goal_is_that(clause)
        try:
            clause.rule.meaning(self, clause)
            if manner := clause.cues & {Cue.ORDER, Cue.APART}:
                self.in_this_manner(manner)
        except Unclear as why:
            span = first.start, clause.tokens[-1].end
            self.reading.doubts.append(Doubt("unclear", str(why), span))

    def _begin_line(self) -> None:
        """A line may be a new sentence, an item of a list, or the rest of a wrapped sentence."""
        if not self._awaits_goal and self._scope is When.GOAL:
            self._scope = None

    def _report_unread(self, tokens: list[Token]) -> None:
        self.reading.words_unread += len(tokens)
        self.reading.doubts.append(Doubt("not_understood", "", (tokens[0].start, tokens[-1].end)))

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
        self._section = self._scope = self._previous = When.START
        self.goal_is_open = self._awaits_goal = False

    phrases["arranged"] = (
        "arranged/defined/described/given/specified/set/laid/known/designated [up/out]"
    )
    phrases["our_aim"] = """[<the>] [ultimate/main/final/overall/primary/end] <aim>
        [of/in/for <det> [<topic>] <game> | here]"""
    phrases["achieve"] = "achieve~/reach~/obtain~/get~/create~/form~/produce~/attain~/match~"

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
        self._section = self._scope = self._previous = When.GOAL
        self._awaits_goal = True


def _with_gaps_closed(clauses: list[Clause]) -> Iterator[Clause]:
    """A comma between two runs of unread words belongs to them."""
    for n, clause in enumerate(clauses):
        is_joint = clause.rule and clause.rule.role is Role.JOINT
        if (
            is_joint
            and 0 < n < len(clauses) - 1
            and not (clauses[n - 1].rule or clauses[n + 1].rule)
        ):
            yield Clause(None, clause.tokens, ())
        else:
            yield clause
