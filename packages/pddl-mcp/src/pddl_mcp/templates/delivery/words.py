"""Robots and what they carry, in words."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pddl_mcp.grammar.lexicon import plural, words
from pddl_mcp.grammar.names import Mention, stem
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.patterns import Scan
from pddl_mcp.grammar.reader import Unclear, When, rule
from pddl_mcp.grammar.scene import Every, Placement
from pddl_mcp.grammar.tokens import Cue
from pddl_mcp.templates.delivery.floorplan import FloorplanReader
from pddl_mcp.templates.delivery.nouns import CHINESE, NOUNS, chinese_mentions

_CARRYING = words(
    """deliver delivers delivered delivering carry carries carried bring brings brought fetch put
    place drop transport transported ship shipped 送 搬 运"""
)
_DIRECTIONS = words("left right north south east west front rear middle end start")
_MOST_UNNAMED = 50


def _mentions(scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
    yield from NOUNS.mentions(scan, at)
    yield from chinese_mentions(scan, at)


class DeliveryReader(FloorplanReader):
    signs = frozenset(
        [*NOUNS.kind, *NOUNS.singular, *_CARRYING, *(w[0] for w in CHINESE), "r", "从"]
    )
    cargo = "item"
    phrases = {
        "thing": _mentions,
        "topic": "delivery/navigation/gripper/grippers/robot",
        "prep": "at/in/inside/on",
        "actor": """<thing:actor> [[,] [\\(] [<which> <be>] [<posture>
            | starting] <prep> <thing:base> [,] [\\)]] | it/he/she | <we>""",
        "does": """[<actor> [<should>] | have/let/make <actor>
            | tell/ask/get/use/need/want <actor> to | <actor> to
            | [how] can/could/does/should <actor>]""",
        "carry": "carry~/hold~/transport~/take~/lift~/handle~/move~/fit~ | pick~ up",
        "load": "<kind> | thing/things | of them",
        "goods": "<things:x> | <it:it> | <them:them> | <every>",
        "grab": "pick~ up | grab~/collect~/fetch~/get~/take~/retrieve~/load~",
        "go": "go~/move~/travel~/head~/drive~/walk~/navigate~/proceed~/get~/fly~/come~",
        "carriers": "<things:x> | <it:it> | <them:them> | <every> | <each:each> [one] | <we>",
        "hands": "gripper/grippers/hand/hands/arm/arms",
        "zh_send": "移动/运送/配送/搬运/派送/送/搬/运/移/走/带/拿/前往/去",
        "zh_to": "[<zh_send>] 到/至/往/给 | 去/前往",
        "zh_place": "<thing:y> [里/内/中/处/那里]",
    }

    def __init__(self) -> None:
        super().__init__()
        self._capacity: dict[str | Every, int] = {}
        self._symbols: dict[str, str] = {}
        self._errands: list[Placement] = []
        self._is_ordered = False
        self._picked: list[str | Every] = []
        self._returns: list[str | Every] = []
        self._last_items: list[str | Every] = []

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

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        capitals = (t.word for clause in clauses for t in clause.tokens if t.is_capital)
        self._proper = {word for word in capitals if word.isalpha() and len(word) > 1}
        self._written = {token.word for clause in clauses for token in clause.tokens}

    def kind_of(self, name: str) -> str | None:
        return super().kind_of(name) or ("robot" if re.fullmatch(r"r\d+", name) else None)

    def _is(self, thing: str | Every, kind: str) -> bool:
        if isinstance(thing, Every):
            return self.nouns.kind.get(thing.noun, "item") == kind
        return self.kind_of(thing) == kind

    def remember(self, subjects: list[str | Every]) -> None:
        super().remember(subjects)
        if not any(self._is(each, "robot") or self._is(each, "place") for each in subjects):
            self._last_items = subjects

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal:
            # "..., and then return" orders nothing: a robot's end is last in any case.
            is_homeward = self._errands and not self._is_errand_last()
            self._is_ordered |= not is_homeward
        elif Cue.ORDER in cues:
            self._is_ordered = True

    def _is_errand_last(self) -> bool:
        return not self._returns and self.placements[-1] == self._errands[-1]

    def it(self, clause: Clause) -> str:
        robots = self.members(Every("robot"))
        is_carried = clause.says(*_CARRYING, "take", "pick", "grab") or "actor" in clause
        item = self._last_items[0] if len(self._last_items) == 1 else None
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

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL:
            if self._is(thing, "robot") and clause.says("stay", "stays", "remain", "remains"):
                raise Unclear("A robot cannot be made to stay put; only its end can be given.")
            is_errand = not self._is(thing, "robot")
            if is_errand:
                self._errands.append(Placement(thing, where, when))
            if is_errand and isinstance(thing, str) and clause.says(*_CARRYING):
                self.declare([thing], "item")
        super().put(thing, where, when, clause)

    @rule(
        "<does> (<send> | fetch) <goods> [from <thing:from>] [back] <to> <where> [<with_robot>]",
        """<does> <send> <goods> [,] [\\(] [<which> <be>] [<posture>] <prep> <thing:from>
            [\\)] [,] <to> <where>""",
        """<does> (drive/navigate/guide/steer/direct/fly/lead
            | <send>) <thing:x> [from <thing:from>] to <thing:y>""",
        "<does> (<put> | deliver) <goods> [off/down] <prep> <where>",
        "[<actor> [需要/要/必须]] 把/将 <goods> [都] [从 <thing:from>] <zh_to> <zh_place>",
        """[让/用] <actor> [需要/要] 从 <thing:from> (把/将 | <zh_send>
            | 取) <goods> <zh_to> <zh_place>""",
        "让/用 <actor> 把/将 <goods> [从 <thing:from>] <zh_to> <zh_place>",
        "[让] [<zh_send>] <goods> [需要/要/必须] [从 <thing:from> [出发 [,]]] <zh_to> <zh_place>",
        "从 <thing:from> (把/将 | <zh_send>) <goods> <zh_to> <zh_place>",
        cost=0.95,
    )
    def carries(self, clause: Clause) -> None:
        self.actor(clause)
        self.names(clause, "from")  # so that numbered symbols follow the text's order
        self.goes_to(clause)
        if clause.says("with", "using"):
            self.latest = list(self.names(clause, "actor"))

    phrases["with_robot"] = "with/using <actor>"

    @rule("<number:count> <plural:kind> [<state>] <prep> <thing:y>", cost=0.9)
    @rule("<does> <send> <number:count> <plural:kind> from <thing:from> <to> <thing:y>", cost=0.9)
    def unnamed_things(self, clause: Clause) -> None:
        noun, number = clause.get("kind"), clause.get("count")
        if self._called(noun) or not 0 < number <= _MOST_UNNAMED:
            raise Unclear(f"It does not say which {plural(noun)}.")
        self.actor(clause)
        if "from" in clause:
            self.wants()
        names = [self.register.name(Mention(noun, str(n + 1))) for n in range(number)]
        self.named |= dict.fromkeys(names)
        self.remember(list(names))
        self.put_all(list(names), self.when(clause), clause)

    @rule(
        "<does> (<grab> <goods> | pick <goods> up) [(from | <prep>) <thing:from> | there]",
        "<does> <go> to <thing:from> [,] (and/to | ,) (<grab> <goods> | pick <goods> up) [there]",
        cost=1.1,
    )
    def picks_up(self, clause: Clause) -> None:
        self.actor(clause)
        self.wants()
        things = self.subject(clause)
        self._picked += things
        self.declare((thing for thing in things if isinstance(thing, str)), "item")
        for place in self.places(clause, "from"):
            for thing in things:
                self.put(thing, place, When.START, clause)

    @rule(
        """<does> (<go> [from <thing:from>] [back] to/into | reach | return~ [back] to
            | end up in/at | finish in/at) <thing:y>""",
        "<does> <go> to <thing:y> from <thing:from>",
        "从 <thing:from> <zh_to> <zh_place> | 回到/返回 <zh_place>",
        "<plan> [for <actor>] from <thing:from> to <thing:y>",
        cost=1.1,
    )
    def travels(self, clause: Clause) -> None:
        self.wants()
        who = self.actor(clause, is_bound=False) or self._travellers(clause)
        self.put_all(who, When.GOAL, clause)

    def _travellers(self, clause: Clause) -> list[str | Every]:
        follows_an_item = self.subjects and not self._is(self.subjects[0], "robot")
        if clause.says("it") and follows_an_item and not self._errands:
            return [self.it(clause)]
        robots = self.members(Every("robot"))
        if len(robots) > 1:
            raise Unclear("It does not say which robot.")
        return [robots[0] if robots else self._default_robot()]

    def _default_robot(self) -> str:
        self.assume("There is one robot, robot1.")
        self.named["robot1"] = None
        return "robot1"

    @rule(
        """<does> (return | come/go back) [to (where it started/began
            | its starting point/place/position/room/location | the start)]"""
    )
    def returns(self, clause: Clause) -> None:
        if not self._errands:
            raise Unclear(
                "A round trip needs an errand: only the end of a route can be planned for."
            )
        self._returns += self.actor(clause) or self._travellers(clause)

    @rule("starting/beginning (from | <prep>) <thing:y>", role=Role.TAIL, cost=1.5)
    def starting_from(self, clause: Clause) -> None:
        robots = [name for name in self.register.nouns if self._is(name, "robot")]
        who = robots if len(robots) == 1 else self._travellers(clause)
        self.put_all(list(who), When.START, clause)

    @rule("<things:x> [都] 在/位于 <zh_place>")
    def is_at_in_chinese(self, clause: Clause) -> None:
        self.is_at(Clause(clause.rule, clause.tokens, (*clause.captures, ("plain", ""))))

    @rule(
        "<actor> (<be> holding/carrying | holds | <starts> holding/with | has) <things:x>",
        "<things:x> <be> held/carried by <actor>",
    )
    @rule("[<be>] holding/carrying <things:x>", role=Role.TAIL, cost=2)
    def holds(self, clause: Clause) -> None:
        if clause.says("has") and any(self._is(n, "place") for n in self.names(clause, "actor")):
            holders: list[str | Every] = list(self.names(clause, "actor"))
        else:
            holders = list(self.names(clause, "actor")) or self._travellers(clause)
            self.declare((name for name in holders if isinstance(name, str)), "robot")
        when = self.when(
            clause if "actor" not in clause else Clause(None, clause.tokens, (("plain", ""),))
        )
        items = self.names(clause, "x")
        self.declare(items, "item")
        self.remember(list(items))
        for item in items:
            self.put(item, str(holders[0]), when, clause)

    @rule(
        """[<carriers>] (<can> [only] <carry> | carries/holds [only]) [<at_most>] <number:n>
            [<load>] [<at_a_time>] [each]""",
        "[<carriers>] <cannot> <carry> more than <number:n> [<load>] [<at_a_time>]",
        """[<carriers>] (has/have a [carrying] capacity of | has/have capacity
            | has/have room for) [<at_most>] <number:n> [<load>]""",
        "(<thing:x> 's | its/the) [carrying] capacity is <number:n> [<load>]",
        "[<carriers>] has/have [only] (<number:n> <hands> | <two_hands:two>)",
        """[<carriers>] [一次/每次] [最多] [只] [能/可以] 携带/搬运/运送/拿/带/搬/运/装
            <number:n> 个/件 [包裹/货物/箱子/物品]""",
        cost=1.05,
    )
    @rule(
        "(<which> <can> [only] <carry> | carrying) [<at_most>] <number:n> [<load>] [<at_a_time>]",
        """[each] with (a [carrying] capacity [of] <number:n> [<load>] | <number:n> <hands>
            | <two_hands:two>)""",
        "[only] <number:n> [<load>] <at_a_time>",
        role=Role.TAIL,
        cost=1.3,
    )
    def capacity(self, clause: Clause) -> None:
        carriers: list[str | Every] = list(self.names(clause, "x"))
        if not carriers:
            is_general = "every" in clause or "each" in clause
            robots = [each for each in self.subjects if self._is(each, "robot")]
            if not (is_general or robots) and len(self.members(Every("robot"))) > 1:
                raise Unclear("It does not say which robot.")
            carriers = [Every("robot")] if is_general or not robots else robots
        self.declare((each for each in carriers if isinstance(each, str)), "robot")
        self.subjects = carriers
        for carrier in carriers:
            self.settle(self._capacity, carrier, clause.get("n", 2), "The capacity")

    phrases["two_hands"] = "a left [<hands>] and a right <hands>"

    @rule(
        "[all/both] [<the>] [robots/robot ['s] | <thing> 's] <hands> <be> [all/both] free/empty",
        """[<carriers>] (<be> empty-handed/empty | <starts> empty-handed/empty
            | <be> holding/carrying nothing)""",
        "each/every <hands> (<can> hold/carry | holds) [only] one <load> [<at_a_time>]",
    )
    def is_unladen(self, _: Clause) -> None:
        pass

    def facts(self) -> dict[str, Any]:
        self._check_order()
        start, goal = self.positions()
        for where in (*start.values(), *goal.values()):
            if self.kind_of(where) != "robot":
                self.declare([where], "place")
        robots = self.members(Every("robot")) or [self._default_robot()]
        items = [name for name in self.named if name not in robots and not self._is(name, "place")]
        self._check_roles(items, start, goal)
        self._place_robots(robots, start, goal)
        for robot in self._returns:
            self.settle(goal, robot, start.get(str(robot)), f"The goal of {robot}")
        for thing in self._picked:
            for item in [thing] if isinstance(thing, str) else self.members(thing):
                if item not in goal and not self._is_key(item):
                    self.lack(f"It is not said where to take {item}.")
        if len(robots) > 1 and self.actors:
            self.lack(
                "With several robots, an errand or a ban cannot be given to just one of them."
            )
        if self._is_ordered and max(len(goal.keys() - robots), len(goal.keys() & robots)) > 1:
            self.lack("An order or manner of several errands cannot be planned for.")
        if not goal:
            self.lack("It is not said what should end where.")
        facts = {
            "robots": {robot: start[robot] for robot in robots if robot in start},
            "items": {item: start[item] for item in items if item in start},
            "goal": goal,
            "capacity": self._capacities(robots, items),
        }
        plan = self.floorplan([item for item in items if self._is_key(item)])
        self._check_places(set(start.values()) | set(goal.values()))
        return facts | plan

    def _is_key(self, item: str) -> bool:
        called = self.register.nouns.get(item) or stem(item)
        return called in ("key", "keycard", "card", "badge") or item in self.locks.values()

    def _check_order(self) -> None:
        """ "Go to the lab, then deliver..." makes the lab a stop, which a goal cannot express."""
        stop = None
        for each in self.placements:
            if each.when is When.GOAL and self._is(each.thing, "robot"):
                stop = each.where
            elif each.when is When.GOAL and stop:
                self.lack(f"Is {stop} a stop on the way, or the end? Give a robot's end last.")
                return

    def _check_roles(self, items: list[str], start: dict[str, str], goal: dict[str, str]) -> None:
        has_robot = not self.reading.assumptions.count("There is one robot, robot1.")
        for item in items:
            is_cargo = self._is(item, "item") or (
                item in goal and has_robot and item not in self._proper
            )
            if not is_cargo:
                self.lack(f"It is not said whether {item} is a robot, or an item to carry.")
            elif item not in start:
                self.lack(f"It is not said where {item} starts.")
        for name in (*start, *goal):
            if self._is(name, "place"):
                self.contradict(f"{name} is used both as a place and as something that moves.")
        found = Counter(self.kind_of(name) or "item" for name in self.named)
        for noun, counted in self.counts.items():
            kind = self.nouns.kind[noun]
            named = len(self.members(Every(noun))) or found[kind]
            if named != counted and (
                kind != "place" or (self.forbidden and named < counted and not self.doors)
            ):
                self.contradict(f"{counted} {plural(noun)} are counted, but {named} are named.")

    def _place_robots(self, robots: list[str], start: dict[str, str], goal: dict[str, str]) -> None:
        origins = {start[item] for item in goal if item in start}
        for robot in robots:
            if robot in start:
                continue
            if len(robots) == len(origins) == 1 and robot not in goal and robot not in origins:
                start[robot] = origins.pop()
                self.assume(f"{robot} starts at {start[robot]}.")
            else:
                self.lack(f"It is not said where {robot} starts.")

    def _capacities(self, robots: list[str], items: list[str]) -> dict[str, int]:
        limits: dict[str, int] = {}
        for who, limit in self._capacity.items():
            for robot in robots if isinstance(who, Every) else [who]:
                self.settle(limits, robot, limit, f"The capacity of {robot}")
        if len(items) > 1 and (unlimited := [robot for robot in robots if robot not in limits]):
            self.assume(f"{', '.join(unlimited)} can carry any number of items.")
        return limits

    def _check_places(self, used: set[str]) -> None:
        places = [name for name in self.named if self._is(name, "place")]
        short = {place for place in places if place.isalpha() and len(place) > 1}
        for place in places:
            for part in short.intersection(place.split("-") if "-" in place else [stem(place)]) - {
                place
            }:
                self.lack(f"Are {part} and {place} the same place? Give each place one name.")
        if self.doors:
            mapped = {place for door in self.doors for place in door}
            for place in sorted(used.intersection(places) - mapped):
                self.assume(f"{place} has no door.")
