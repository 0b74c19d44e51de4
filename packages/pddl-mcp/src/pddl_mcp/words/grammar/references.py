"""Which things a clause is about: names, lists, "every parcel", "it" and "they"."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from pddl_mcp.words.grammar.frame import FrameReader
from pddl_mcp.words.grammar.lexicon import COLOURS, plural
from pddl_mcp.words.grammar.names import Mention, Nouns, spelled_out, stem
from pddl_mcp.words.grammar.parsing import Clause, Role
from pddl_mcp.words.grammar.patterns import Captures, Terminal
from pddl_mcp.words.grammar.phrases import listing
from pddl_mcp.words.grammar.reader import Unclear
from pddl_mcp.words.grammar.register import Register

_EACH = ("each", "all", "each one", "every one")


@dataclass(frozen=True)
class Every:
    """All things of a kind; which those are is known only when the text has been read."""

    noun: str = ""
    others: bool = False
    but: tuple[str, ...] = ()


class ReferenceReader(FrameReader):
    nouns: ClassVar[Nouns]
    cargo: ClassVar[str]
    """The kind that "everything" means."""
    drops_noun: ClassVar[bool] = False
    phrases = {
        "entry": "<range> | <thing>",
        "run": listing("<entry>"),
        "things": "<run> [[,] and <several> {, <entry>} [,] and <entry>]",
        "roster": listing("(<span> | <thing>)"),
        "it": "it | 它",
        "them": "they/them | 它们 | (all/both/each) of them/these | they/them all/both",
        "others": "other/remaining | rest of the",
        "rest": "the rest/others | everything else | all [the] others",
        "every": """[all/both/each] [of] [<the>] [<number:count>] <plural:every>
            | each/every [single/individual] <kind:every> | <everything:all> | <rest:others>
            | [all] [of] [the] <others:others> [<number> | the] <kind:every>
            | every <others:others> <kind:every>""",
        "everything": "everything | all | each/every [single] one | each",
        "subject": """<things:x> | [<the>] <number:count> <plural:every> <things:x> | <it:it>
            | <them:them> | <so_many> | <every> | <every> (\\( <things:x> \\) | ,/: <things:x>
            [,] | [,] <named> <roster:x> [,] | [,] from <span:x> [,] | [,] <except> <things:but>
            [,])""",
        "except": "except/save [for] | but | apart/aside from | other than | excluding",
        "each": "all/both/each",
        "which": "which/who/that [itself] | both/all/each of which",
        "so_many": "all <number:so_many> [of them] | <both:so_many>",
        "both": "both",
    }

    @classmethod
    def terminals(cls) -> dict[str, Terminal]:
        nouns = cls.nouns
        return {
            "thing": nouns.mentions,
            "several": nouns.first_of_several,
            "range": nouns.ranges,
            "span": nouns.spans,
            "kind": nouns.kinds,
            "plural": nouns.plurals,
        }

    @classmethod
    def surcharge(cls, captures: Captures) -> float:
        mentions = [value for _, value in captures if isinstance(value, Mention)]
        cost = sum(0.5 if each.is_bare else 0.01 for each in mentions if not each.label)
        cost += sum(0.8 for each in mentions if each.is_bare and each.label)
        listed = [value for label, value in captures if label == "x"]
        counted = dict(captures).get("count", len(listed))
        miscounts = listed and counted != len(listed) and not any(each.last for each in listed)
        kinds = {each.noun for each in listed if each.noun} | {dict(captures).get("kind")}
        mixes = None not in kinds and len({cls.nouns.kind[noun or ""] for noun in kinds}) > 1
        is_one = len(listed) == 1 and not (listed[0].last or listed[0].is_plural)
        disagrees = listed and dict(captures).get("plain") == ("are" if is_one else "is")
        cuts_a_list = is_one and "kind" in dict(captures) and "count" not in dict(captures)
        cost += 1.5 * bool(miscounts) * (1 + ("every" in dict(captures))) + 2 * mixes
        return cost + 0.05 * bool(disagrees) + 0.02 * cuts_a_list

    def __init__(self) -> None:
        super().__init__()
        self.kinds: dict[str, str] = {}
        self.named: dict[str, None] = {}
        self.counts: dict[str, int] = {}
        self.proper = set(COLOURS)
        """Bare words that are names, even if they are used only once."""
        self.subjects: list[str | Every] = []
        self.latest: list[str | Every] = []
        self.several: list[str | Every] = []
        self._several_are_near = False

    def survey(self, clauses: list[Clause]) -> None:
        mentions = [
            mention
            for clause in clauses
            for label in dict(clause.captures)
            for mention in self._mentions(clause, label)
        ]
        self.register = Register(self.nouns, mentions, self.cargo if self.drops_noun else "")
        self._uses = Counter(m.modifier or m.label for m in mentions)
        self._bare = {m.modifier for m in mentions if m.is_bare}

    def _apply(self, clause: Clause) -> None:
        """A later "it" or "which" must not reach back over a clause that names other things."""
        subjects, latest = self.subjects, self.latest
        super()._apply(clause)
        names_things = any(isinstance(value, Mention) for _, value in clause.captures)
        if names_things and self.subjects is subjects and self.latest is latest:
            self.latest = []
            if clause.rule and clause.rule.role is Role.CLAUSE:
                self.subjects = []

    def _mentions(self, clause: Clause, label: str) -> list[Mention]:
        found = [value for value in clause.all(label) if isinstance(value, Mention)]
        noun = clause.get("kind") or clause.get("every")
        if label == "x" and noun and not any(each.noun for each in found):
            found = [
                Mention(noun, m.label, last=m.last) if m.label and not m.noun else m for m in found
            ]
        return list(spelled_out(found))

    def names(self, clause: Clause, label: str) -> list[str]:
        names = [self.name_of(mention) for mention in self._mentions(clause, label)]
        self.named |= dict.fromkeys(names)
        return names

    def name_of(self, mention: Mention) -> str:
        word = mention.modifier or mention.label
        is_repeated = self._uses[word] > 1 and word in self._bare
        if mention.is_bare and not is_repeated and word not in self.proper:
            raise Unclear(f'If "{word}" is a name, give it an article or a capital.')
        return self.register.name(mention)

    def kind_of(self, name: str) -> str | None:
        return self.kinds.get(name) or self.register.kind(name)

    def is_movable(self, thing: str | Every) -> bool:
        return isinstance(thing, Every) or self.kind_of(thing) == self.cargo

    def declare(self, names: Iterable[str], kind: str) -> None:
        for name in names:
            self.settle(self.kinds, name, kind, f"The kind of {name}")

    def members(self, every: Every) -> list[str]:
        kind = self.nouns.kind.get(every.noun, self.cargo)
        alike = [name for name in self.named if self.kind_of(name) == kind]
        nouns = {name: self.register.nouns.get(name) or stem(name) for name in alike}
        return [name for name in alike if nouns[name] == every.noun] or alike

    def subject(self, clause: Clause) -> list[str | Every]:
        found: list[str | Every]
        if "x" in clause:
            found = list(self.names(clause, "x"))
            if "count" in clause and clause.get("count") != len(found):
                raise Unclear(f"It counts {clause.get('count')} but names {len(found)}.")
        elif "it" in clause:
            found = [self.it(clause)]
        elif "so_many" in clause:
            found = self._so_many(2 if clause.says("both") else clause.get("so_many"))
        elif "but" in clause:
            found = [Every(clause.get("every", ""), "others" in clause, self.exceptions(clause))]
        elif "them" in clause or (clause.get("all") in _EACH and self._several_are_near):
            found = self._them(clause)
        elif "all" in clause or "others" in clause or "every" in clause:
            found = [Every(clause.get("every", ""), "others" in clause)]
            if "count" in clause:
                self.count(clause.get("every"), clause.get("count"))
        elif not (found := self.latest if "relative" in clause else self.subjects):
            raise Unclear("It does not say what it is about.")
        self.remember(found)
        return found

    def exceptions(self, clause: Clause) -> tuple[str, ...]:
        if not all(each.label or each.is_definite for each in clause.all("but")):
            raise Unclear("It is not clear what is left out.")
        return tuple(self.names(clause, "but"))

    def remember(self, subjects: list[str | Every]) -> None:
        self.subjects = self.latest = subjects
        if len(subjects) > 1 or isinstance(subjects[0], Every):
            self.several, self._several_are_near = subjects, True
        elif self.is_movable(subjects[0]):
            self.several, self._several_are_near = [Every()], False

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self._several_are_near = False

    def _them(self, clause: Clause) -> list[str | Every]:
        if not self.several:
            raise Unclear('Nothing comes before it that "they" could mean.')
        first = self.several[0]
        if self._several_are_near or isinstance(first, Every) or not self.is_movable(first):
            return self.several
        if set(self.several) >= set(self.members(Every())) or clause.says("all"):
            return [Every()]
        raise Unclear('"They" could be all of them, or only those named last.')

    def _so_many(self, number: int) -> list[str | Every]:
        """What "both" or "all four" means."""
        meant = [x for each in self.several for x in self.each_of(each)]
        if len(meant) != number:
            raise Unclear(f"It is not clear which {number} are meant.")
        return list(meant)

    def each_of(self, thing: str | Every) -> list[str]:
        if isinstance(thing, str):
            return [thing]
        return [name for name in self.members(thing) if name not in thing.but]

    def it(self, clause: Clause) -> str:
        if len(self.subjects) != 1 or not isinstance(self.subjects[0], str):
            raise Unclear('It is not clear what "it" means.')
        return self.subjects[0]

    def count(self, noun: str, number: int) -> None:
        self.settle(self.counts, noun, number, f"The number of {plural(noun)}")
