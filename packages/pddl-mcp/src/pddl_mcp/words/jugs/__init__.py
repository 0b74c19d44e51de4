"""From what was said of jugs to their facts."""

from math import gcd
from typing import Any

from pddl_mcp.words.grammar.lexicon import words
from pddl_mcp.words.jugs.rules import UNITS, JugsRules

_ORDINALS = ["first", "second", "third"]


class JugsReader(JugsRules):
    sample = "With jugs of 4 and 9 litres, measure 6 litres."
    sure_signs = words("jug jugs")

    signs = frozenset(UNITS) - {"l"} | words("jug jugs bucket buckets pitcher measure")

    def facts(self) -> dict[str, Any]:
        jugs: dict[str, int] = {}
        for n, size in enumerate(self._sizes):
            jugs[f"jug-{size}-{n + 1}" if f"jug-{size}" in jugs else f"jug-{size}"] = size
        if not jugs:
            self.lack("It is not said which jugs there are.")
        if self._known.get("count", len(jugs)) != len(jugs):
            self.contradict(f"{self._known['count']} jugs are counted, but {len(jugs)} have sizes.")
        if self._has_tap and not self._can["can_fill"]:
            self.contradict("There is said to be a tap, and none.")
        start: dict[str, int | None] = {}
        for which, held in self._start.items():
            self.settle(start, self._jug(which), held, "A jug's start")
        goal: dict[str, int] = {}
        for which, amount in self._goal.items():
            self.settle(goal, self._jug(which), amount, "A jug's goal")
        start = {jug: jugs.get(jug, 0) if held is None else held for jug, held in start.items()}
        if self._halves:
            self._halve(jugs, sum(held or 0 for held in start.values()), goal)
        if self._are_all_empty and any(held != 0 for held in start.values()):
            self.contradict("The jugs are said to start empty, and one with water.")
        if (
            any(held != 0 for held in start.values())
            and self._can["can_fill"]
            and not self._has_tap
        ):
            self.lack('A jug starts with water. Say "There is a tap" or "There is no tap".')
        if all(self._can.values()):
            self.assume("Jugs may be filled from a tap and emptied, and start empty unless told.")
        if "target" in self._known:
            self.assume("The amount must end in one jug, whichever.")
            target, step = self._known["target"], gcd(*self._sizes) or 1
            if max(self._sizes, default=0) < target <= sum(self._sizes) and not target % step:
                self.lack(f"No one jug holds {target}. Say what each jug should hold.")
        return {
            "jugs": jugs,
            "start": start,
            "target": self._known.get("target"),
            "goal": goal,
            **self._can,
        }

    def _halve(self, jugs: dict[str, int], total: int, goal: dict[str, int]) -> None:
        holders = [jug for jug, size in jugs.items() if 2 * size >= total]
        if not total or total % 2 or len(holders) != 2:
            self.lack("It is not clear where the halves go. Say what each jug should hold.")
            return
        self.assume(f"The halves end in {' and '.join(holders)}.")
        for jug in holders:
            self.settle(goal, jug, total // 2, "A jug's goal")

    def _jug(self, which: int | str) -> str:
        if which in _ORDINALS[: len(self._sizes)]:
            which = self._sizes[_ORDINALS.index(str(which))]
        elif isinstance(which, str) and (len(which) == 1 or which in _ORDINALS):
            if which not in self._names:
                self.lack(f"It is not said how large jug {which} is.")
            which = self._names.get(which, 0)
        elif isinstance(which, str):
            pick = min if which.startswith(("small", "little")) else max
            which = pick(self._sizes, default=0)
        if self._sizes.count(which) > 1:
            self.lack(f"Several jugs hold {which}, and it is not said which is meant.")
        return f"jug-{which}"
