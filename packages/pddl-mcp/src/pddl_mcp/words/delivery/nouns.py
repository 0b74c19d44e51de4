"""What delivery requests are about, in English and in Chinese."""

import re
from collections.abc import Iterator

from pddl_mcp.words.grammar import Mention, Nouns, Scan, words
from pddl_mcp.words.grammar.lexicon import VERBS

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
