"""From what was said of a crossing to its facts."""

from itertools import pairwise
from typing import Any

from pddl_mcp.words.grammar.lexicon import plural, words
from pddl_mcp.words.river.rules import RiverRules

_CLASSICS = [
    (words("wolf"), words("goat sheep lamb"), words("cabbage cabbages")),
    (words("fox"), words("goose chicken hen duck"), words("beans grain corn wheat")),
]


class RiverReader(RiverRules):
    sample = (
        "Get a cat and a mouse over the river. The boat holds the rower and one item. "
        "The cat eats the mouse."
    )
    sure_signs = words("river 河")

    signs = words(
        "river boat raft canoe rowboat ferry stream farmer wolf goat cabbage 河 农 狼 羊 船"
    )

    def facts(self) -> dict[str, Any]:
        if self._is_classic and not self._items:
            self._items = dict.fromkeys(["wolf", "goat", "cabbage"])
            self.assume("The items are a wolf, a goat and a cabbage.")
        items = list(self._items)
        if self._is_classic:
            self._complete_the_classic(items)
        conflicts = [[self._item(name) for name in pair] for pair in self._conflicts.values()]
        if not self._crosses:
            self.lack("It is not said what should cross the river.")
        if self._sent and self._sent != set(items):
            self.lack(
                f"It is not said where {', '.join(sorted(set(items) - self._sent))} should end."
            )
        if self._placed and self._placed != set(items):
            self.lack("Only a start with everything on one bank can be planned for.")
        for eater, _ in conflicts:
            if eater.endswith("s") and not eater.endswith(("ss", "us")):
                self.lack(f"It is not said how many {eater} there are. Name each.")
        if self._known.get("count", len(items)) != len(items):
            self.contradict(
                f"{self._known['count']} items are counted, but {len(items)} are named."
            )
        if self._is_peaceful and conflicts:
            self.contradict("Nothing is said to eat anything, and yet something does.")
        if not conflicts and not self._is_peaceful:
            famous = {name for roles in _CLASSICS for role in roles for name in role}
            if len(famous.intersection(items)) > 1:
                self.lack(
                    "It is not said what may not be left together. If nothing, say "
                    '"Nothing eats anything".'
                )
            self.assume("Anything may be left with anything.")
        facts = {"items": items, "conflicts": conflicts, **self._banks()}
        if "capacity" not in self._known:
            self.lack("It is not said how many items the boat takes.")
            return facts
        return facts | {"capacity": self._known["capacity"]}

    def _item(self, name: str) -> str:
        return next(
            (item for item in self._items if name in (item, plural(item)) or plural(name) == item),
            name,
        )

    def _banks(self) -> dict[str, str]:
        opposites = [("left", "right"), ("north", "south"), ("east", "west"), ("near", "far")]
        opposite = {a: b for pair in opposites for a, b in (pair, pair[::-1])}
        start, goal = self._known.get("from"), self._known.get("to")
        start = start or opposite.get(goal or "right", "near")
        return {"start": start, "goal": goal or opposite.get(start, "far")}

    def _complete_the_classic(self, items: list[str]) -> None:
        for roles in _CLASSICS:
            chain = [item for role in roles for item in items if item in role]
            if len(chain) == len(items) == len(roles):
                usual = {frozenset(pair) for pair in pairwise(chain)}
                if self._is_named and self._conflicts and not usual <= self._conflicts.keys():
                    self.lack("Do the classic puzzle's conflicts hold too? Give every conflict.")
                if not self._conflicts:
                    self._conflicts = {frozenset(p): p for p in pairwise(chain)}
                    self.assume(
                        "As in the classic puzzle, the {} eats the {}, which eats the {}.".format(
                            *chain
                        )
                    )
                if "capacity" not in self._known:
                    self._known["capacity"] = 1
                    self.assume("As in the classic puzzle, the boat takes one item.")
