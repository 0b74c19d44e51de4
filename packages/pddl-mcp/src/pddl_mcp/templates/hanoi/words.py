"""The Tower of Hanoi, in words."""

from collections.abc import Iterator
from typing import Any

from pddl_mcp.grammar.frame import FrameReader
from pddl_mcp.grammar.lexicon import words
from pddl_mcp.grammar.parsing import Clause, Role
from pddl_mcp.grammar.patterns import Scan
from pddl_mcp.grammar.phrases import listing
from pddl_mcp.grammar.reader import Unclear, rule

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


class HanoiReader(FrameReader):
    signs = words("hanoi disk disks disc discs peg pegs rod rods 汉")
    phrases = {
        "topic": "[classic/standard] ([tower/towers of] hanoi [tower/towers]) | 汉诺塔",
        "label": _label,
        "rod": "peg/rod/pole/post/tower/pin/spindle",
        "rods": "pegs/rods/poles/posts/towers/pins/spindles",
        "disk": "disk/disc/ring/one",
        "disks": "disks/discs/rings/disk/disc/ring",
        "peg": "[the] (<rod> <label> | <label> [<rod> | one])",
        "pegs": listing("<peg>"),
        "tower": """[all] [of] [the | a/the tower/stack/pile of] [<number:disks>] <disks> [of
            different/decreasing/increasing sizes/size] | them [all] | it
            | the [whole/entire] tower/stack/pile | everything
            | a <number:disks> disk/disc tower/stack""",
        "move": "move~/transfer~/get~/shift~/bring~/take~",
        "larger": "[a/any/no] larger/bigger/large/big/wider [<disks>]",
        "smaller": "[a/any] smaller/small/narrower [<disks> | one/ones]",
        "onto": "on/onto/above/over | on top of",
        "put": "put~/place~/stack~/set~/go~/sit~/rest~/move~",
        "size": """(with/for/of/using | ,/: | and) (<number:disks> <disks>
            | <number:pegs> <rods>) | on <number:pegs> <rods>""",
    }

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[str, Any] = {}
        self._pegs: dict[str, None] = {}
        self._is_asked = False

    @rule(
        "[solve | play] [the/a] [<number:disks> disk/disc/ring] <topic> [<game>] {<size>}",
        "[解决/求解/解] <number:disks> (层/阶 | 个 盘子/圆盘/盘) [的] 汉诺塔 [问题]",
        "<move> <tower> [from <peg:start>] to/onto <peg:goal>",
        "<move> <tower> from one <rod> to another",
        "<tower> <should> (end up | be [moved]) on/to/at <peg:goal>",
        cost=0.9,
    )
    @rule("from <peg:start> to <peg:goal>", role=Role.TAIL, cost=1.5)
    def asks(self, clause: Clause) -> None:
        self._is_asked = True
        self.describes(clause)

    @rule(
        "[there <be> | <we> have] <tower> [<be> | start~/sit~] [all] [stacked] on <peg:start>",
        "<peg:start> has/holds <tower>",
        "[there <be> | <we> have] (<number:disks> <disks> | <number:pegs> <rods>)",
        """[there <be> | <we> have] [<number:pegs> | the] <rods> [,/:
            | <be>] [\\(] [<named>] <pegs:peg> [\\)]""",
        "there <be> (<number:spares> | a) spare/auxiliary/extra/helper (<rod> | <rods>)",
    )
    @rule(
        """(using/with/via) <peg:peg> [as [a/an/the]
            spare/auxiliary/helper/buffer/intermediate [<rod>]]""",
        "(using/with) (<number:spares> | a) spare/auxiliary/extra/helper (<rod> | <rods>)",
        "(using/with) <number:pegs> <rods>",
        role=Role.TAIL,
    )
    def describes(self, clause: Clause) -> None:
        if self.is_in_goal and clause.says("on") and not clause.says("to") and "start" in clause:
            raise Unclear('Say "move ... to" for the goal.')
        if clause.says("via") and not clause.says("as"):
            self.assume('"Via" names the spare peg.')
        for label in ("disks", "pegs", "spares", "start", "goal"):
            for value in clause.all(label):
                self.settle(self._known, label, value, f"The {label}")
        self._pegs |= dict.fromkeys(clause.all("start") + clause.all("peg") + clause.all("goal"))

    @rule(
        "[moving] [only] one [<disk>] <at_a_time>",
        "(never/without | do not) [ever] <put> <larger> <onto> <smaller>",
        """[with the] largest/biggest [<disk>] at/on the bottom
            | [with the] smallest [<disk>] on top""",
        """in (decreasing order [of size] | order of [decreasing] size)
            | (following/under/with/by) the usual/standard/classic rules""",
        role=Role.TAIL,
    )
    @rule(
        "[<we> <can>] [only] move [only] one <disk> <at_a_time>",
        "only one <disk> (<can> be moved | <can> move | moves) <at_a_time>",
        """<larger> (<cannot> | never) [be] <put> <onto> <smaller>
            | <larger> <cannot> be <onto> <smaller>""",
        "no (larger/bigger <disks> | <disk>) <can> [ever] [be] <put> <onto> <smaller>",
        "<we> <cannot> <put> <larger> <onto> <smaller> | the usual/standard rules apply",
    )
    def is_as_always(self, _: Clause) -> None:
        pass

    def facts(self) -> dict[str, Any]:
        known, pegs = self._known, list(self._pegs)
        size = known.get("pegs") or known.get("spares", 1) + 2
        if "spares" in known and size != known["spares"] + 2:
            self.contradict("The numbers of pegs and of spare pegs do not agree.")
        if "pegs" not in known and "spares" not in known:
            size = max(size, len(pegs))
            self.assume(f"There are {size} pegs.")
        if not self._is_asked or "disks" not in known:
            self.lack("It is not said how many disks to move, or where.")
        named = [peg for peg in pegs if peg != "last"]
        series = next((s for s in _SERIES if set(named) <= set(s)), None)
        if series is None and len(pegs) < size:
            self.lack("Name every peg, in one way.")
        pegs = series if series and size >= len(series) else named
        if len(pegs) > size or size > 64:
            self.contradict(f"There are said to be {size} pegs, but {len(pegs)} are named.")
            size = len(pegs)
        pegs = [*pegs, *(f"peg-{n + 1}" for n in range(len(pegs), size))] or ["left"]
        ends = {"start": pegs[0], "goal": pegs[-1] if series != _SERIES[0] or size < 3 else "right"}
        for end, usual in ends.items():
            if end not in known:
                self.assume(f"The {end} is {usual}.")
            ends[end] = pegs[-1] if known.get(end) == "last" else known.get(end, usual)
        if ends["start"] == ends["goal"] and not known.keys() >= ends.keys():
            self.lack("Say both where the disks start and where they should end.")
        return {"disks": known.get("disks"), "pegs": pegs, **ends}
