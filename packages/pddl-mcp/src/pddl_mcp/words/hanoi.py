"""The Tower of Hanoi, in words."""

from collections.abc import Iterator
from typing import Any

from pddl_mcp.words.grammar import Clause, Discourse, Reader, RuleSet, Scan, Unclear, words
from pddl_mcp.words.grammar.connectives import as_always
from pddl_mcp.words.grammar.phrases import listing

_SERIES = [
    ["left", "middle", "right"],
    ["a", "b", "c"],
    ["peg-1", "peg-2", "peg-3"],
    ["source", "spare", "target"],
]
_SYNONYMS = {
    "first": "1", "second": "2", "third": "3", "fourth": "4", "leftmost": "left",
    "rightmost": "right", "center": "middle", "centre": "middle", "start": "source",
    "starting": "source", "destination": "target", "goal": "target", "auxiliary": "spare",
}  # fmt: skip
_POSITIONS = words("left middle right source target spare last")


def _label(scan: Scan, at: int) -> Iterator[tuple[int, str]]:
    word = _SYNONYMS.get(scan.words[at], scan.words[at])
    if word.isascii() and word.isdigit():
        yield at + 1, f"peg-{word}"
    elif word[:3] in ("peg", "rod") and word[3:].isdigit():
        yield at + 1, f"peg-{word[3:]}"
    elif word in _POSITIONS or (len(word) == 1 and "a" <= word <= "z"):
        yield at + 1, word


class HanoiState(Discourse):
    def __init__(self) -> None:
        super().__init__()
        self.known: dict[str, Any] = {}
        self.pegs: dict[str, None] = {}
        self.empty: list[str] = []
        self.is_asked = False


RULES = RuleSet()
RULES.phrases = {
    "puzzle": "[the/a/an] [<number:disks> <disks>] <topic> [<game>] {<size>}",
    "topic": "[classic/standard] ([tower/towers of] hanoi [tower/towers]) | 汉诺塔",
    "label": _label,
    "rod": "peg/rod/pole/post/tower/pin/spindle/stick/needle/pillar/column",
    "rods": "pegs/rods/poles/posts/towers/pins/spindles/sticks/needles/pillars/columns",
    "disk": "disk/disc/ring/one",
    "disks": "disks/discs/rings/disk/disc/ring",
    "peg": """[the] (<rod> <label> | <label> [<rod> | one
    | of [the] <number:pegs> <rods>]) | <label> 柱/柱子/杆 | 柱子/柱 <label>""",
    "pegs": listing("<peg>"),
    "tower": """[all] [of] [the | a/the [whole/entire] tower/stack/pile of] [<number:disks>]
        [different-sized/wooden/graduated | differently sized] <disks> [of
        different/decreasing/increasing/varying/distinct sizes/size] | them [all] | it | all of them
        | all <number:disks> | the [whole/entire] tower/stack/pile | everything | a/an/the
        <number:disks> disk/disc/ring tower/stack""",
    "move": "move~/transfer~/get~/shift~/bring~/take~/relocate~/transport~/carry~",
    "larger": "[a/any/no] larger/bigger/large/big/wider [<disks> | one/ones]",
    "smaller": "[a/any] smaller/small/narrower/little [<disks> | one/ones]",
    "onto": "on/onto/above/over | on top of",
    "put": "put~/place~/stack~/set~/go~/sit~/rest~/move~/lie~/be",
    "heavier": "<larger> | a/any/no <disk>",
    "size": """[with/for/of/using/on | ,/: | and] ([n = | just/only] <number:disks> <disks>
        | <number:pegs> <rods>) | [with/for/,] n = <number:disks> | \\( <number:disks> <disks>
        \\)""",
    "helper": "spare/auxiliary/helper/buffer/intermediate/extra/temporary",
    "zh_disks": "<number:disks> (层/阶 | 个 盘子/圆盘/盘)",
    "sorted": """in (decreasing/descending order [of size] | order of [decreasing] size | size
        order)""",
}


@RULES.rule(
    "[solve~/play~ | do | [<find>] <plan> to/for/of] <puzzle>",
    "[解决/求解/解] <zh_disks> [的] 汉诺塔 [问题]",
    "[汉诺塔] [有] <zh_disks> | 从 <peg:start> 移到/移动到/搬到 <peg:goal> [上]",
    """把/将 (<zh_disks> | 它们/所有盘子) [全部/都] 从 <peg:start> 移到/移动到/搬到 <peg:goal>
        [上]""",
    "<move> <tower> [from/off <peg:start>] [over] to/onto <peg:goal>",
    "<move> <tower> to/onto <peg:goal> from <peg:start>",
    "[<we>] want/need <tower> (on | [moved] to) <peg:goal>",
    "(rebuild/restack | end [up] with) <tower> on <peg:goal>",
    "[the] goal/target/destination <rod> is <peg:goal>",
    "<move> <tower> from one <rod> to another",
    """[<tower> | they [all]] <should> [all] (end [up] | finish/go/get | be [<move>])
        on/to/at/onto <peg:goal>""",
    "how many <effort> does [the/a] <topic> [<game>] take/need {<size>}",
    """(how many <effort> (do <we> need | <be> needed/required) | what is the <few> number of
        <effort>) for/in <puzzle>""",
    "<we> (have | <be> playing/doing/solving) <puzzle>",
    cost=0.9,
)
@RULES.tail("ending/finishing [up] on/at <peg:goal>", cost=1.5)
@RULES.tail("from <peg:start> to <peg:goal>", cost=1.5)
def asks(state: HanoiState, clause: Clause) -> None:
    if clause.says("disk", "disc", "ring") and "disks" not in clause:
        raise Unclear("Only the whole tower can be moved.")
    state.is_asked = True
    describes(state, clause)


@RULES.rule(
    """[there <be> | <we> have [got]] (<tower> | they) [<be> | start~/begin~/sit~/rest~] [all]
        [stacked/placed/piled] [<sorted>] on/at <peg:start>""",
    "[the] start/starting/source <rod> is <peg:start>",
    "<peg:start> (has/holds/contains | starts with) <tower>",
    "<pegs:empty> (<be> | start/starts) empty",
    "(use <peg:peg> as | <peg:peg> (is | serves/acts as | as)) [a/an/the] <helper> [<rod>]",
    """[there <be> | <we> have [got]] (<number:disks> <disks> [of different sizes]
        | <number:pegs> <rods>)""",
    "all [<be> | start~] [stacked] on <peg:start>",
    """[there <be> | <we> have] [<number:pegs> | the] <rods> [,/:
        | <be>] [\\(] [<named>] <pegs:peg> [\\)]""",
    "there <be> (<number:spares> | a) spare/auxiliary/extra/helper (<rod> | <rods>)",
)
@RULES.tail(
    "(using/with/via | with the help of) <peg:peg> [as [a/an/the] <helper> [<rod>]]",
    "(using/with) (<number:spares> | a) spare/auxiliary/extra/helper (<rod> | <rods>)",
    "(using/with) <number:pegs> <rods> | starting/beginning on/at/from <peg:start>",
    """(with/using) <peg:peg> (free/available [to use] | in between | for help | to help
        | as needed)""",
)
def describes(state: HanoiState, clause: Clause) -> None:
    is_marked = clause.says("to", "start", "starts", "starting", "begin", "beginning")
    if state.is_in_goal and clause.says("on") and not is_marked and "start" in clause:
        raise Unclear('Say "move ... to" for the goal.')
    if state.is_in_goal and "empty" in clause:
        raise Unclear("Is that at the start, or in the end?")
    if clause.says("via") and not clause.says("as"):
        state.assume('"Via" names the spare peg.')
    for label in ("disks", "pegs", "spares", "start", "goal"):
        for value in clause.all(label):
            state.settle(state.known, label, value, f"The {label}")
    state.empty += clause.all("empty")
    if len(clause.all("peg")) == 2:  # "The pegs are A and B."
        state.settle(state.known, "pegs", 2, "The number of pegs")
    state.pegs |= dict.fromkeys(clause.all("start") + clause.all("peg") + clause.all("goal"))


RULES.tail(
    "[moving] [only/just] one [<disk>] <at_a_time> | one by one",
    "(never/without | do not | [<we>] <cannot>) [ever] <put> <heavier> <onto> <smaller>",
    "with no <larger> [ever] [being] [<put>] <onto> <smaller>",
    """[with] [the] (largest/biggest [<disk>] at/on [the] bottom
        | smallest [<disk>] (on top | at the top))""",
    "<sorted> | from largest/biggest [at the bottom] to smallest [at/on [the] top]",
)(as_always)
RULES.rule(
    "[<we> <can>] [only] move (<at_most> one | [only] one | a single) [<disk>] <at_a_time>",
    "[only] one <disk> (<can> be moved | <can> move | moves | is moved) <at_a_time>",
    "only the top/topmost <disk> <can> be moved",
    "<heavier> (<cannot> | never | <be> never) [be] <put> <onto> <smaller>",
    "no (larger/bigger <disks> | <disk>) (<can> | <be>) [ever] [be] <put> <onto> <smaller>",
    "(a/each <disk> | <disks>) <can> only [be] <put> <onto> <larger> or [<onto>] an empty <rod>",
    "the other [<number>] [<rods>] <be> empty | (standard/usual/normal/classic) rules",
)(as_always)


def facts(state: HanoiState) -> dict[str, Any]:
    known, pegs = state.known, list(state.pegs)
    size = known.get("pegs") or known.get("spares", 1) + 2
    if "spares" in known and size != known["spares"] + 2:
        state.contradict("The numbers of pegs and of spare pegs do not agree.")
    if "pegs" not in known and "spares" not in known:
        size = max(size, len(pegs))
        state.assume(f"There are {size} pegs.")
    if not state.is_asked or "disks" not in known:
        state.lack("It is not said how many disks to move, or where.")
    named = [peg for peg in pegs if peg != "last"]
    series = next((s for s in _SERIES if set(named) <= set(s)), None)
    if series is None and len(pegs) < size:
        state.lack("Name every peg, in one way.")
    pegs = series if series and size >= len(series) else named
    if len(pegs) > size or size > 64:
        state.contradict(f"There are said to be {size} pegs, but {len(pegs)} are named.")
        size = len(pegs)
    pegs = [*pegs, *(f"peg-{n + 1}" for n in range(len(pegs), size))] or ["left"]
    ends = {"start": pegs[0], "goal": pegs[-1] if series != _SERIES[0] or size < 3 else "right"}
    for end, usual in ends.items():
        if end not in known:
            state.assume(f"The {end} is {usual}.")
        ends[end] = pegs[-1] if known.get(end) == "last" else known.get(end, usual)
    if set(state.empty) - (set(pegs) - {ends["start"]}):
        state.contradict("A peg that is said to be empty is the start, or is not a peg.")
    if ends["start"] == ends["goal"] and not known.keys() >= ends.keys():
        state.lack("Say both where the disks start and where they should end.")
    return {"disks": known.get("disks"), "pegs": pegs, **ends}


READER = Reader(
    HanoiState,
    [RULES],
    facts,
    sample="Move 4 discs from peg A to peg C.",
    signs="hanoi disk disks disc discs peg pegs rod rods pole poles post posts 汉",
    sure_signs="hanoi disks discs 汉",
)
