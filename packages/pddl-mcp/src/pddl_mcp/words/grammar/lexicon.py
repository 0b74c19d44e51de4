"""Words. A word that is not here or in a pattern can only ever be read as a name."""

from enum import Enum


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def plural(noun: str) -> str:
    """Also a verb's form after "it"."""
    if noun.endswith(("s", "x", "z", "ch", "sh", "o")):
        return f"{noun}es"
    return f"{noun[:-1]}ies" if noun[-1] == "y" and noun[-2:-1] not in "aeiou" else f"{noun}s"


_IRREGULAR = {
    "bring": "brought", "build": "built", "do": "done", "drive": "driven", "eat": "eaten",
    "find": "found", "fly": "flown", "give": "given", "have": "has", "hold": "held",
    "keep": "kept", "know": "known", "lay": "laid", "leave": "left", "lie": "lying",
    "make": "made", "send": "sent", "show": "shown", "take": "taken",
}  # fmt: skip


def inflections(verb: str) -> set[str]:
    stem = verb.removesuffix("e")
    past = f"{verb[:-1]}ied" if plural(verb).endswith("ies") and verb[-1] == "y" else f"{stem}ed"
    doubled = (f"{verb}{verb[-1]}{ending}" for ending in ("ed", "ing"))
    return {verb, plural(verb), past, f"{stem}ing", *doubled, *_IRREGULAR.get(verb, "").split()}


class Cue(Enum):
    """What an aside tells about the clause that it stood in. The value lists such asides."""

    START = """initially, currently, originally, presently, at first, at the start, at present, at
        the beginning, in the beginning, at the outset, at the moment, at this stage, at the onset,
        from the start, from the outset, as it stands, as things stand, for starters, to start off,
        at this moment, at this point, starting out, starting off, right at the start, at the very
        start, to begin with, to start with, already,
        最 初, 初 始 时, 初 始 状 态, 一 开 始, 开 始 时, 目 前, 当 前, 起 初"""
    NOW = "now, right now, 现 在"
    END = """in the end, at the end, by the end, eventually, ultimately, upon completion, on
        completion, when all is done, when finished, once finished, at the finish,
        最 终, 最 后"""
    ORDER = """then, next, afterwards, afterward, after that, following that, following this, after
        this, once this is done, once that is done, after which, from there, thereafter,
        subsequently,
        然 后, 再"""
    FIRST = "first, firstly, first of all, start by, begin by, 先"
    APART = """separately, individually, independently, side by side, in turn, by itself, by
        themselves, on its own, on their own, elsewhere, meanwhile, off to the side, off to one
        side, off on its own, off by itself, all by itself, all alone, in isolation, in its own
        spot, in its own stack, in their own spots, distinctly"""
    """Often only a way to go on talking, but perhaps a demand."""
    LAST = "lastly, finally, further"
    SERIES = """sequentially, in sequence, consecutively, successively, in succession, one after
        another, one after the other, immediately, right away, straight away"""
    DIRECT = "directly"
    TOTAL = "in total, altogether, in all, collectively, overall"
    EXACT = "exactly, precisely"
    OPTIONAL = "if possible, if you can"
    NUMBERED = ""
    """It begins an item of a numbered list."""
    IDLE = """also, please, pls, plz, kindly, simply, additionally, in addition, very, furthermore,
        moreover, similarly, likewise, however, notably, specifically, as well, too, safely,
        successfully, correctly, of course, as usual, importantly, important to note, on the other
        hand, efficiently, optimally, somehow, neatly, firmly, conveniently, appropriately,
        accordingly, properly, accurately, effectively, in particular, in other words, apart from
        these, essentially, basically, squarely, securely, interestingly, crucially,
        correspondingly, completely, entirely, strategically, thankfully, fortunately, conversely,
        in contrast, in summary, as a result, hi, hello, hey, thanks, thank you, good luck, have
        fun, okay, ok, step by step, for me, at our disposal, at your disposal, actually, really,
        indeed, in fact, therefore, thus, hence, consequently, naturally, obviously, evidently,
        carefully, perfectly, nicely, solidly, snugly, comfortably, stably, steadily, gently,
        proudly, quietly, patiently, totally, fully, vertically, in short, in essence, to summarize,
        to sum up, to clarify, to be specific, for now, more specifically, apart from that, aside
        from that, aside from these, apart from this, beyond that, besides that, besides this, in
        addition to this, in addition to that, in addition to these, in a similar manner, in a
        similar fashion, in the same way, by contrast, for reference, by the way, as expected, you
        know, all right, geographically, to get there, to get it done, at all, once again, as
        before, as mentioned, as described, as specified, as required, as needed, as necessary, for
        this purpose, in this case, that is to say, luckily, unfortunately, sadly, in one piece,
        safe and sound, readily, as often as you like, as often as you want, as often as needed, as
        many times as you like, as many times as you want, as many times as needed, whenever you
        like, at will, freely, for us, if you would, if you could, alright, quickly,
        请 问, 请, 帮 我, 谢 谢, 安 全 地, 安 全"""


ALSO_ADJECTIVES = words("first next further overall")
NOT_AFTER = {
    "as well": "as",
    "actually": ",",  # it may take back what was said
    "next": "to door",
    **dict.fromkeys(["following this", "following that"], "order pattern sequence"),
    **dict.fromkeys(["at the start", "at the beginning", "at the end", "by the end"], "of"),
    "in addition": "to",
}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: n for n, word in enumerate(_SMALL.split())}
NUMBERS |= {
    f"{tens}-{unit}".removesuffix("-zero"): 20 + 10 * t + u
    for t, tens in enumerate(_TENS.split())
    for u, unit in enumerate(_SMALL.split()[:10])
}
NUMBERS |= {word: n + 1 for n, word in enumerate("一二三四五六七八九十")} | {"两": 2}

COLOURS = words(
    """red green blue yellow orange purple pink black white grey gray brown cyan magenta violet
    silver gold golden teal indigo beige maroon navy"""
)

# These carry meaning of their own, so that none may vanish into a name.
NEVER_NAMES = frozenset(NUMBERS) | words(
    """a an the this that these those it its they them their we us our you your my me he him his she
    her who whom whose which what where when why how there here itself themselves and or but nor if
    unless until till while whereas because since so as than though although not no never none
    nothing nobody neither either without except only just even still yet again all any each every
    both some several few many much more most less least other others another else rest remaining
    same different such one ones everything something anything everyone anywhere everywhere
    somewhere nowhere elsewhere twice once always sometimes maybe perhaps etc is are am was were be
    been being has have had having do does did done can could may might must shall should will would
    need needs want wants get gets go goes in on at to from of by for with into onto over under
    above below beneath between among through via across along alongside around near beside besides
    inside outside within behind before after during up down off out away back about against toward
    towards atop upon per plus next first last then now later soon today tonight tomorrow yesterday
    noon midnight early late fast slow together apart alone instead nearest closest farthest
    furthest nearby adjacent opposite previous former latter original initial final starting current
    respective usual wrong empty full free clear open shut broken busy heavy fragile dangerous
    unsafe dead stuck frozen specific certain particular following given various corresponding
    designated these single another part available include includes map game scenario problem puzzle
    setup upward upwards downward downwards way move time place position location destination goal
    top bottom side table-top order forbidden hidden missing offline asleep faulty toxic explosive
    flammable oversized off-limits"""
)

VERBS = """move put take bring carry deliver send transport transfer relocate stack pick drop leave
    keep start starts begin begins end ends sit sits rests stand stands lie lies stay stays remain
    remains reach reaches arrive arrives contains holds connects leads moves avoid enter return
    returns fetch collect use using visit find plan make build solve reverse swap sitting resting
    standing lying waiting holding carrying placing stacking moving supporting supports containing
    found set named known stored parked placed locked closed linked joined tower pile column"""
STAYING = words("stay stays staying remain remains keep keeping kept leave leaving left")
COMMANDS = words(
    """put place move stack set take lift unstack bring carry deliver send ship transport transfer
    relocate go get continue follow finish 把 将"""
)
