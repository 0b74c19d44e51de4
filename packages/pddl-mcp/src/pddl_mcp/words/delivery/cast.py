"""Which robot, item or place is meant."""

import re
from collections import Counter
from itertools import pairwise

from pddl_mcp.words.delivery.nouns import CARRYING, CHINESE, NOUNS, mentions
from pddl_mcp.words.grammar.lexicon import words
from pddl_mcp.words.grammar.names import Mention, stem
from pddl_mcp.words.grammar.parsing import Clause
from pddl_mcp.words.grammar.reader import Unclear, When, rule
from pddl_mcp.words.grammar.references import Every
from pddl_mcp.words.grammar.scene import SceneReader

_DIRECTIONS = words("left right north south east west front rear middle end start")


def _is_indefinite(value: object) -> bool:
    return isinstance(value, Mention) and not (value.label or value.is_definite)


class CastReader(SceneReader):
    nouns, cargo = NOUNS, "item"
    phrases = {
        "thing": mentions,
        "topic": "delivery/navigation/gripper/grippers/robot",
        "building": "house/office/building/warehouse/flat/apartment/floor/factory/hospital/home",
        "prep": "at/in/inside/on",
        "actor": """<thing:actor> [[,] [\\(] [<which> <be>] [<posture>
            | starting] <prep> <thing:base> [,] [\\)]] | it/he/she | <we>""",
    }

    def __init__(self) -> None:
        super().__init__()
        self._symbols: dict[str, str] = {}
        self.actors: set[str] = set()
        self._picked: list[str | Every] = []
        self._last_items: list[str | Every] = []

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        capitals = (t.word for clause in clauses for t in clause.tokens if t.is_capital)
        self._proper = {word for word in capitals if word.isalpha() and len(word) > 1}
        said = [token.word for clause in clauses for token in clause.tokens]
        unnamed = {m.noun for c in clauses for _, m in c.captures if _is_indefinite(m)}
        for noun, times in Counter(b for a, b in pairwise(said) if a in ("a", "an")).items():
            if times > 1 and noun in unnamed and NOUNS.kind[noun] != "place" and noun != "key":
                self.lack(f"Is there one {noun}, or more? Give each a name.")
        self._written = {token.word for clause in clauses for token in clause.tokens}

    @rule("<det> <building> (has/contains | consists of) <group> <called> <roster:x>")
    def building_has(self, clause: Clause) -> None:
        if self.nouns.kind[clause.get("kind")] != "place":
            raise Unclear("It does not say where in it they are.")
        self.introduces(clause)

    def name_of(self, mention: Mention) -> str:
        if not mention.noun and mention.modifier in _DIRECTIONS:
            raise Unclear(f'"{mention.modifier}" is a direction, not a place.')
        if mention.alias and not mention.label:
            alike = self._called(mention.noun) if mention.alias in CHINESE else []
            alike = [name for name in alike if name not in self._symbols.values()]
            if len(alike) == 1 and mention.noun != "place":
                return alike[0]
            return self._symbol(mention)
        if mention.noun and not (mention.label or mention.modifier):
            is_place = self.nouns.kind[mention.noun] == "place"
            if len(alike := [] if is_place else self._called(mention.noun)) > 1:
                raise Unclear(f"The {mention.noun} could be {alike[0]} or {alike[1]}.")
            if alike:
                return alike[0]
        return super().name_of(mention)

    def _called(self, noun: str) -> list[str]:
        known = {**dict.fromkeys(self.named), **self.register.nouns}
        exact = [n for n in known if n != noun and noun in (self.register.nouns.get(n), stem(n))]
        return exact or [n for n in known if noun == "robot" and re.fullmatch(r"r\d+", n)]

    def _symbol(self, mention: Mention) -> str:
        if mention.alias not in self._symbols:
            taken = {*self._symbols.values(), *self._written}
            free = (
                name
                for n in range(1, len(taken) + 2)
                if (name := f"{mention.noun}{n}") not in taken
            )
            self._symbols[mention.alias] = name = next(free)
            self.assume(f"{name} stands for {mention.alias}.")
        return self._symbols[mention.alias]

    def kind_of(self, name: str) -> str | None:
        return super().kind_of(name) or ("robot" if re.fullmatch(r"r\d+", name) else None)

    def _is(self, thing: str | Every, kind: str) -> bool:
        if isinstance(thing, Every):
            return self.nouns.kind.get(thing.noun, "item") == kind
        return self.kind_of(thing) == kind

    def is_key(self, thing: str | Every) -> bool:
        called = thing.noun if isinstance(thing, Every) else self.register.nouns.get(thing)
        return (called or stem(str(thing))) in ("key", "keycard", "card", "badge")

    def remember(self, subjects: list[str | Every]) -> None:
        super().remember(subjects)
        if not any(self._is(each, "robot") or self._is(each, "place") for each in subjects):
            self._last_items = subjects

    def it(self, clause: Clause) -> str:
        robots = self.members(Every("robot"))
        is_carried = clause.says(*CARRYING, "take", "pick", "grab") or "actor" in clause
        item = self._last_items[0] if len(self._last_items) == 1 else None
        is_placed = any(p.thing == item and p.when is When.START for p in self.placements)
        if "start" in clause and is_placed and len(robots) == 1:
            return robots[0]
        if (is_carried or self._picked) and isinstance(item, str):
            return item
        if not self._last_items and len(robots) == 1 and (self.is_in_goal or "goal" in clause):
            return robots[0]
        if (
            robots
            and self._last_items
            and self._is(it := super().it(clause), "robot")
            and self.is_in_goal
        ):
            raise Unclear(f'"It" could be {it} or an item.')
        return super().it(clause)

    def _travellers(self, clause: Clause) -> list[str | Every]:
        follows_an_item = self.subjects and not self._is(self.subjects[0], "robot")
        if clause.says("it") and follows_an_item and not self._has_errands:
            return [self.it(clause)]
        robots = self.members(Every("robot"))
        if len(robots) > 1:
            raise Unclear("It does not say which robot.")
        return [robots[0] if robots else self._default_robot()]

    def _default_robot(self) -> str:
        self.assume("There is one robot, robot1.")
        self.named["robot1"] = None
        return "robot1"

    @property
    def _has_errands(self) -> bool:
        return any(p.when is When.GOAL and not self._is(p.thing, "robot") for p in self.placements)

    def places(self, clause: Clause, label: str) -> list[str]:
        names = self.names(clause, label)
        self.declare(names, "place")
        return names

    def actor(self, clause: Clause, is_bound: bool = True) -> list[str | Every]:
        """`is_bound`: the clause is for this robot alone, which matters if there are others."""
        names = self.names(clause, "actor")
        if is_bound:
            self.declare(names, "robot")
            self.actors.update(names)
        for base in self.places(clause, "base"):
            self.put(names[0], base, When.START, clause)
        return list(names)
