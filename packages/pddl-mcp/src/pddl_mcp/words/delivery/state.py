"""What a text has said of its robots, items and places so far, and which of them a word means."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, pairwise

from pddl_mcp.words.grammar import Clause, Cue, Mention, Nouns, Scan, Unclear, When, stem, words
from pddl_mcp.words.grammar.lexicon import STAYING, VERBS
from pddl_mcp.words.grammar.names import CALL_SIGNS, TRADES
from pddl_mcp.words.scene.state import Every, Placement, Scene

NOUNS = Nouns(
    f"{VERBS} door doors doorway passage open opens unlock unlocks connect lead grab "
    "gripper hand navigate guide",
    robot="""robot bot rover drone agent courier truck van forklift cart vehicle agv porter
        worker driver messenger""",
    item="""package parcel box crate ball item object letter book cup mug bottle tool tray pallet
        sample document envelope bag laptop plate apple toy part container shipment medicine coffee
        pizza meal towel mail wrench hammer phone lamp chair vase newspaper magazine file folder
        glass sandwich drink soda battery basket bin carton barrel suitcase packet gift remote pen
        notebook screwdriver toolbox kit banana key keycard card badge""",
    place="""room location place area zone bay dock station office lab laboratory hall hallway
        corridor kitchen bedroom bathroom garage garden yard lobby depot warehouse shop store
        storage storeroom pantry library study workshop ward pharmacy reception cellar basement
        attic entrance exit gate shelf desk building site house home base customer vault closet
        waypoint node cell point aisle factory school market hub center centre lounge cafeteria
        clinic hospital hotel mailroom classroom shed barn den porch patio balcony foyer atrium
        gym restaurant cafe bakery bank park plant terminal port hangar rack table counter""",
)
CARRYING = words(
    """deliver delivers delivered delivering carry carries carried bring brings brought fetch put
    place drop transport transported ship shipped 送 搬 运"""
)
_ZH_NOUNS = {
    "robot": "机器人 无人机 快递员 配送员 小车 卡车 货车",
    "package": "包裹 货物 箱子 快递 物品 杯子 文件",
    "key": "钥匙",
    "place": """房间 位置 地点 仓库 客户家 客户 厨房 客厅 卧室 书房 餐厅 走廊
        大厅 办公室 实验室 会议室 商店 超市 车间 工厂 学校 医院 车站 码头
        门口 阳台 花园 车库 前台 食堂 宿舍 图书馆 配送中心 配送站 充电站 储藏室
        卫生间 浴室 北京 上海 广州 深圳 家""",
}
CHINESE = {word: noun for noun, listed in _ZH_NOUNS.items() for word in listed.split()}


def chinese_mentions(scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
    """A known noun, with or without a label. The noun is kept as `alias`."""
    for size in range(1, 5):
        if scan.words[at + size - 1] and (word := "".join(scan.words[at : at + size])) in CHINESE:
            end, noun = at + size, CHINESE[word]
            label = scan.words[end]
            if re.fullmatch(r"[a-z][\w-]*\d[\w-]*", label, re.ASCII):
                yield end + 1, Mention(noun, label)
            elif re.fullmatch(r"[a-z]|\d+|[一二三四五六七八九甲乙丙丁]", label):
                yield end + 1, Mention(noun, alias=word + label)
            yield end, Mention(noun, alias=word)


def mentions(scan: Scan, at: int) -> Iterator[tuple[int, Mention]]:
    yield from NOUNS.mentions(scan, at)
    yield from chinese_mentions(scan, at)


_DIRECTIONS = words("left right north south east west front rear middle end start")


Pair = tuple[str, str]


class DeliveryState(Scene):
    nouns, cargo = NOUNS, "item"

    def __init__(self) -> None:
        super().__init__()
        self._aliases: dict[str, str] = {}
        self.actors: set[str] = set()
        self.picked: list[str | Every] = []
        self.last_items: list[str | Every] = []
        self.doors: dict[Pair, bool] = {}
        """Whether each is one-way."""
        self.locks: dict[tuple[str | None, str], str | None] = {}
        """The key of each; a lock on a room has no first place."""
        self.maybe_one_way: list[Pair] = []
        self.likely_two_way: list[Pair] = []
        self.was_one_way = self.are_all_one_way = False
        self.is_map_whole = False
        self.isolated: list[str] = []
        self.walls: list[Pair] = []
        self.reached: list[str] = []
        self.all_connected = self.all_two_way = self.was_door_last = self.lists_doors = False
        self.door: tuple[str | None, str] | None = None
        self.shut: list[tuple[str | None, str]] = []
        self.forbidden: list[str] = []
        self.was_barred_last = False
        self.deliveries: list[Placement] = []
        self.is_ordered = False
        self.returns: list[str | Every] = []
        self.capacity: dict[str | Every, int] = {}
        self.owned: list[str] = []
        self.loads: list[str] = []
        """The nouns in which a capacity was given; "hands" if only that of one hand."""
        self.ban_scope: list[Placement] | None = None
        """The orders that a ban such as "avoiding the lab" stood among."""

    def survey(self, clauses: list[Clause]) -> None:
        super().survey(clauses)
        capitals = (t.word for clause in clauses for t in clause.tokens if t.is_capital)
        self.capitalised = {word for word in capitals if word.isalpha() and len(word) > 1}
        self.generic = {noun for c in clauses for noun in c.all("generic") + c.all("kind")}
        said = [token.word for clause in clauses for token in clause.tokens]
        found = (m for clause in clauses for _, m in clause.captures if isinstance(m, Mention))
        unnamed = {each.noun for each in found if not (each.label or each.is_definite)}
        for noun, times in Counter(b for a, b in pairwise(said) if a in ("a", "an")).items():
            if times > 1 and noun in unnamed and NOUNS.kind[noun] != "place" and noun != "key":
                self.lack(f"Is there one {noun}, or more? Give each a name.")
        self._written = set(said)

    def name_of(self, mention: Mention) -> str:
        if not mention.noun and mention.modifier in _DIRECTIONS:
            raise Unclear(f'"{mention.modifier}" is a direction, not a place.')
        is_plain = mention.modifier in ("", *TRADES, *CALL_SIGNS, *self.capitalised)
        if self.nouns.kind.get(mention.noun) == "robot" and not is_plain:
            raise Unclear(
                f'"{mention.modifier}" may limit what it can do. Give it a name such as r1.'
            )
        if mention.alias and not mention.label:
            alike = self.called(mention.noun) if mention.alias in CHINESE else []
            alike = [name for name in alike if name not in self._aliases.values()]
            if len(alike) == 1 and mention.noun != "place":
                return alike[0]
            return self._symbol(mention)
        if mention.noun and not (mention.label or mention.modifier):
            is_place = self.nouns.kind[mention.noun] == "place"
            if len(alike := [] if is_place else self.called(mention.noun)) > 1:
                raise Unclear(f"The {mention.noun} could be {alike[0]} or {alike[1]}.")
            if alike:
                return alike[0]
        return super().name_of(mention)

    def called(self, noun: str) -> list[str]:
        known = {**dict.fromkeys(self.named), **self.symbols.nouns}
        exact = [n for n in known if n != noun and noun in (self.symbols.nouns.get(n), stem(n))]
        return exact or [n for n in known if noun == "robot" and re.fullmatch(r"r\d+", n)]

    def _symbol(self, mention: Mention) -> str:
        if mention.alias not in self._aliases:
            taken = {*self._aliases.values(), *self._written}
            numbered = (f"{mention.noun}{n}" for n in count(1))
            self._aliases[mention.alias] = name = next(x for x in numbered if x not in taken)
            self.assume(f"{name} stands for {mention.alias}.")
        return self._aliases[mention.alias]

    def kind_of(self, name: str) -> str | None:
        return super().kind_of(name) or ("robot" if re.fullmatch(r"r\d+", name) else None)

    def is_a(self, thing: str | Every, kind: str) -> bool:
        if isinstance(thing, Every):
            return self.nouns.kind.get(thing.noun, "item") == kind
        return self.kind_of(thing) == kind

    def is_key(self, thing: str | Every) -> bool:
        called = thing.noun if isinstance(thing, Every) else self.symbols.nouns.get(thing)
        return (called or stem(str(thing))) in ("key", "keycard", "card", "badge")

    def remember(self, subjects: list[str | Every]) -> None:
        super().remember(subjects)
        if not any(self.is_a(each, "robot") or self.is_a(each, "place") for each in subjects):
            self.last_items = subjects

    def it(self, clause: Clause) -> str:
        robots = self.members(Every("robot"))
        is_carried = clause.says(*CARRYING, "take", "pick", "grab") or "actor" in clause
        item = self.last_items[0] if len(self.last_items) == 1 else None
        is_placed = any(p.thing == item and p.when is When.START for p in self.placements)
        if "start" in clause and is_placed and len(robots) == 1:
            return robots[0]
        if (is_carried or self.picked) and isinstance(item, str):
            return item
        if not self.last_items and len(robots) == 1 and (self.is_in_goal or "goal" in clause):
            return robots[0]
        if self.is_a(it := super().it(clause), "robot") and self.last_items and self.is_in_goal:
            raise Unclear(f'"It" could be {it} or an item.')
        return it

    def travellers(self, clause: Clause) -> list[str | Every]:
        follows_an_item = self.subjects and not self.is_a(self.subjects[0], "robot")
        if clause.says("it") and follows_an_item and not self.deliveries:
            return [self.it(clause)]
        robots = self.members(Every("robot"))
        if len(robots) > 1:
            raise Unclear("It does not say which robot.")
        return [robots[0] if robots else self.default_robot()]

    def default_robot(self) -> str:
        self.assume("There is one robot, robot1.")
        self.named["robot1"] = None
        return "robot1"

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

    def begin_sentence(self) -> None:
        super().begin_sentence()
        self.was_door_last = self.was_barred_last = False

    def in_this_manner(self, cues: set[Cue]) -> None:
        if self.is_in_goal:
            # "..., and then return" orders nothing: a robot's end is last in any case.
            last = self.deliveries[-1:]
            is_homeward = last and (self.returns or self.placements[-1:] != last)
            if is_homeward and not cues <= {Cue.ORDER, Cue.LAST}:
                raise Unclear("A stop on the way cannot be planned for.")
            self.is_ordered |= not is_homeward
        elif Cue.ORDER in cues:
            self.is_ordered = True

    def put(self, thing: str | Every, where: str, when: When, clause: Clause) -> None:
        if when is When.GOAL:
            stays = clause.says(*STAYING - {"leave", "leaving", "left"})
            is_meanwhile = "while" in self.sentence_words and "goal" not in clause
            if (stays or is_meanwhile) and (self.is_a(thing, "robot") or self.is_key(thing)):
                raise Unclear('Only its end can be planned for. Say where it "should end".')
            is_delivery = not self.is_a(thing, "robot")
            if is_delivery and self.returns:
                raise Unclear("A robot can return only at the end. Give that last.")
            if is_delivery:
                self.deliveries.append(Placement(thing, where, when))
            if is_delivery and isinstance(thing, str) and clause.says(*CARRYING):
                self.declare([thing], "item")
        super().put(thing, where, when, clause)
