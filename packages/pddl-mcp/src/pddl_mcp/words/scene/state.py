"""Which things a text has named, what its pronouns mean, and where it has put each thing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from pddl_mcp.words.grammar import Clause, Cue, Discourse, Mention, Nouns, Unclear, When
from pddl_mcp.words.grammar.lexicon import COLOURS, COMMANDS, plural
from pddl_mcp.words.grammar.names import SymbolTable, spelled_out, stem
from pddl_mcp.words.grammar.parsing import Role
from pddl_mcp.words.grammar.tokens import Token

_EACH = ("each", "all", "each one", "every one")
_GENERAL = ("", "item", "object", "package", "parcel", "shipment")


@dataclass(frozen=True)
class Every:
    """All things of a kind; which those are is known only when the text has been read."""

    noun: str = ""
    others: bool = False
    but: tuple[str, ...] = ()


@dataclass(frozen=True)
class Placement:
    thing: str | Every
    where: str
    when: When


def names_something(clause: Clause) -> bool:
    return any(isinstance(value, Mention) and value.label for _, value in clause.captures)


def _may_be_one_list(before: Clause, after: Clause) -> bool:
    """In "... has mill and dock in north", is only the dock in north?"""
    if not (before.captures and after.captures):
        return False
    (label, last), (next_label, first) = before.captures[-1], after.captures[0]
    has_verb = any(each in after for each in ("plain", "start", "goal"))
    is_cut = (
        label == next_label == "x" and "y" in before and not has_verb and after.says("in", "at")
    )
    return is_cut and _says(last, before.tokens[-1:]) and _says(first, after.tokens[:2])


def _says(mention: object, tokens: list[Token]) -> bool:
    parts = (mention.noun, mention.label, mention.modifier) if isinstance(mention, Mention) else ()
    return any(token.word in parts for token in tokens)


class Scene(Discourse):
    nouns: ClassVar[Nouns]
    cargo: ClassVar[str]
    """The kind that "everything" means."""
    drops_noun: ClassVar[bool] = False
    usual_start: ClassVar[str] = ""
    """Where a thing is taken to start, if nothing is said."""
    vehicles: ClassVar[frozenset[str]] = frozenset()
    """Nouns for things that carry, about which a vague remark could be a rule."""
    vague: ClassVar[frozenset[str]] = frozenset()
    """Words that hint at a state. They are harmless only if both states are given in full."""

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
        self.placements: list[Placement] = []
        self.promised: dict[str, bool] = {}
        """Nouns whose things are said to have destinations, and whether every one of them is."""
        self.swaps: list[tuple[str, str]] = []
        self.unbound: list[str] = []
        """Things that are said to be free to end anywhere."""
        self.last_placed = self.clause_start = self.sentence_start = 0
        """Where the latest placements begin, and those of this clause and this sentence."""
        self.hints: list[Clause] = []
        """Those that are harmless only if both states are given in full."""
        self.has_small_talk = False
        self.claims: list[tuple[Clause, list[str | Every]]] = []
        self.checked: list[Clause] = []

    def survey(self, clauses: list[Clause]) -> None:
        mentions = [
            mention
            for clause in clauses
            for label in dict(clause.captures)
            for mention in self._mentions(clause, label)
        ]
        self.symbols = SymbolTable(self.nouns, mentions, self.cargo if self.drops_noun else "")
        self.uses = Counter(m.modifier or m.label for m in mentions)
        self._bare = {m.modifier for m in mentions if m.is_bare}
        for before, joint, after in zip(clauses, clauses[1:], clauses[2:], strict=False):
            if joint.says("and") and _may_be_one_list(before, after):
                why = "It is not clear where the list ends. Give each list a sentence of its own."
                self.doubt(why, [before, after])
        self.last_name_at = max(
            (c.tokens[0].start for c in clauses if names_something(c)), default=0
        )

    def apply(self, clause: Clause) -> None:
        """A later "it" or "which" must not reach back over a clause that names other things."""
        subjects, latest = self.subjects, self.latest
        self.clause_start = len(self.placements)
        super().apply(clause)
        names_things = any(isinstance(value, Mention) for _, value in clause.captures)
        if names_things and self.subjects is subjects and self.latest is latest:
            self.latest = []
            if clause.has_role(Role.CLAUSE):
                self.subjects = []

    def claim(self, clause: Clause, is_wish: bool = False) -> None:
        """Keep what a remark says of where things are, until the facts are known."""
        kinds = {self.nouns.kind_of(noun) for noun in clause.all("generic")[:1]}
        moves = "at" in clause and not (self.vague or kinds & {"place", "airport", "city"})
        if moves and (is_wish or self.goals) and clause.get("at") not in ("across", "among"):
            raise Unclear("Is that at the start, or in the end? Name the things meant.")
        self.claims.append((clause, self.subjects))

    def manner(self, clause: Clause) -> set[Cue]:
        """A command that follows another comes after it, in a numbered list or after "now"."""
        if Cue.OPTIONAL in clause.cues and self.had_goals:
            raise Unclear("Every goal has to be met: none can be optional.")
        follows = clause.cues & {Cue.NUMBERED, Cue.NOW, Cue.END} and clause.first in COMMANDS
        return super().manner(clause) | ({Cue.ORDER} if follows and self.had_goals else set())

    @property
    def had_goals(self) -> bool:
        """Before the clause in hand."""
        return any(each.when is When.GOAL for each in self.placements[: self.clause_start])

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
        if label == "x" and "kind" in clause:  # "the trucks t1 and t2"
            self.declare(names, self.nouns.kind[clause.get("kind")])
        return names

    def name_of(self, mention: Mention) -> str:
        word = mention.modifier or mention.label
        is_repeated = self.uses[word] > 1 and word in self._bare
        if mention.is_bare and not is_repeated and word not in self.proper:
            raise Unclear(f'If "{word}" is a name, give it an article or a capital.')
        return self.symbols.name(mention)

    def kind_of(self, name: str) -> str | None:
        return self.kinds.get(name) or self.symbols.kind(name)

    def is_movable(self, thing: str | Every) -> bool:
        return isinstance(thing, Every) or self.kind_of(thing) == self.cargo

    def declare(self, names: Iterable[str], kind: str) -> None:
        for name in names:
            self.settle(self.kinds, name, kind, f"The kind of {name}")

    def members(self, every: Every) -> list[str]:
        kind = self.nouns.kind.get(every.noun, self.cargo)
        alike = [name for name in self.named if self.kind_of(name) == kind]
        nouns = {name: self.symbols.nouns.get(name) or stem(name) for name in alike}
        stems = {stem(name) for name in alike if nouns[name] == every.noun}
        unnamed = [name for name in alike if nouns[name] not in self.nouns.kind]
        meant = [x for x in alike if nouns[x] == every.noun or (x in unnamed and stem(x) in stems)]
        is_general = kind != self.cargo or every.noun in _GENERAL
        return meant or (alike if is_general else unnamed)

    def subject(self, clause: Clause) -> list[str | Every]:
        found: list[str | Every]
        if "x" in clause:
            found = list(self.names(clause, "x"))
            if "count" in clause and clause.get("count") != len(found):
                raise Unclear(f"It counts {clause.get('count')} but names {len(found)}.")
        elif "it" in clause:
            found = [self.it(clause)]
        elif "so_many" in clause:
            number = 2 if clause.says("both") else clause.get("so_many")
            if len(found := [x for each in self.several for x in self.each_of(each)]) != number:
                raise Unclear(f"It is not clear which {number} are meant.")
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

    def _them(self, clause: Clause) -> list[str | Every]:
        if not self.several:
            raise Unclear('Nothing comes before it that "they" could mean.')
        first = self.several[0]
        if self._several_are_near or isinstance(first, Every) or not self.is_movable(first):
            return self.several
        if set(self.several) >= set(self.members(Every())) or clause.says("all"):
            return [Every()]
        raise Unclear('"They" could be all of them, or only those named last.')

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

    def begin_sentence(self) -> None:
        """ "Rearrange the blocks." may be followed by the start as well as by the goal."""
        leads_on = any(clause.says(":", "follows", "following", "like") for clause in self.sentence)
        if self.awaits_goal and not (self.placements or leads_on):
            self.turn_to_start()
        super().begin_sentence()
        self._several_are_near, self.sentence_start = False, len(self.placements)

    def targets(self, clause: Clause) -> list[str]:
        return self.names(clause, "y")

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        self.placements.append(Placement(thing, where, when))

    def put_all(self, things: list[str | Every], when: When, clause: Clause) -> None:
        targets, self.last_placed = self.targets(clause), len(self.placements)
        if "respectively" in clause and len(things) == 1 and isinstance(things[0], Every):
            things = list(self.members(things[0]))
        if (len(targets) > 1 or "respectively" in clause) and len(things) != len(targets):
            raise Unclear(f"It pairs {len(things)} things with {len(targets)} places.")
        for n, thing in enumerate(things):
            for origin in self.names(clause, "from"):
                self.put(thing, origin, When.START, clause)
            self.put(thing, targets[n % len(targets)], when, clause)
        self.latest = list(targets)

    def pair_off(self, names: list[str], clause: Clause) -> None:
        """Things are introduced "respectively", to match some that were named before."""
        raise Unclear("It is not clear what these are paired with.")

    @property
    def goals(self) -> list[Placement]:
        return [each for each in self.placements if each.when is When.GOAL]
