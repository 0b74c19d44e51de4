"""A reason and its repairs in the terms of a template's facts, for a caller who wrote no PDDL."""

import re
from collections.abc import Callable, Mapping

from pddl_mcp.explain.repair import Repair

_ATOM = re.compile(r"\(([^\s()]+)((?: [^\s()]+)*)\)")
_NEGATED = re.compile(rf"\(not {_ATOM.pattern}\)")
_VALUE = re.compile(rf"\(= {_ATOM.pattern} ([\d.]+)\)")
_JOINED = re.compile(r'\((and|or)((?: "[^"]*")+)\)')
_AT = {"at": "{0} is at {1}"}
_PHRASES = {
    "blocks": {
        "on": "{0} is on {1}",
        "on-table": "{0} is on the table",
        "clear": "nothing is on {0}",
        "holding": "the arm holds {0}",
        "fixed": "{0} may not be moved",
        "arm-empty": "the arm is empty",
    },
    "delivery": _AT
    | {
        "holding": "{0} holds {1}",
        "connected": "there is a way from {0} to {1}",
        "locked": "the door from {0} to {1} is locked",
        "opens": "{0} opens the door from {1} to {2}",
        "forbidden": "{0} is forbidden",
        "full": "{0} can carry no more",
    },
    "hanoi": {"on": "{0} is on {1}"},
    "jugs": {
        "can-fill": "jugs may be filled",
        "can-empty": "jugs may be emptied",
        "holds": "the amount in {0}",
        "capacity": "the size of {0}",
    },
    "logistics": _AT
    | {"in": "{0} is in {1}", "in-city": "{0} is in {1}", "is-airport": "{0} is an airport"},
    "river": {
        "at": "{0} is on the {1} bank",
        "boat-at": "the boat is on the {0} bank",
        "conflict": "{0} cannot be left with {1}",
    },
    "steps": {"have": "you have {0}"},
}
"""Each template's facts that a caller can state. The others are its own bookkeeping."""


_NEGATIONS = (
    ("nothing is", "something is"),
    ("there is a way", "there is no way"),
    (" can carry no more", " can carry more"),
    (" cannot ", " can "),
    (" may not ", " may "),
    (" may ", " may not "),
    (" is ", " is not "),
    (" holds ", " does not hold "),
    (" opens ", " does not open "),
    (" have ", " lack "),
)


class Wording:
    def __init__(self, template: str, sentences: Mapping[str, str]) -> None:
        """`sentences` tell its actions."""
        self._phrases, self._sentences = _PHRASES.get(template, {}), sentences

    def text(self, pddl: str) -> str:
        def quoted(match: re.Match[str], vary: Callable[[str], str] = str) -> str:
            fact, step = self._phrases.get(match[1]), self._sentences.get(match[1], "").rstrip(".")
            phrase = (fact or step) if match[2] else (step or fact)  # a step may be named "have"
            return f'"{vary(phrase).format(*match[2].split())}"' if phrase else match[0]

        def joined(match: re.Match[str]) -> str:
            return f" {match[1]} ".join(re.findall(r'"[^"]*"', match[2]))

        pddl = _VALUE.sub(lambda match: quoted(match, lambda name: f"{name} is {match[3]}"), pddl)
        pddl = _NEGATED.sub(lambda match: quoted(match, _negated), pddl)
        return _JOINED.sub(joined, _ATOM.sub(quoted, pddl))

    def repair(self, repair: Repair) -> Repair | None:
        """None if it changes something that the facts cannot."""
        atoms = _ATOM.findall(" ".join([*repair.add, *repair.remove]))
        if any(name not in self._phrases for name, _ in atoms):
            return None
        add, remove = (" and ".join(map(self.text, each)) for each in (repair.add, repair.remove))
        words = f"add the fact {add}" if add else f"drop the fact {remove}"
        words = f"change {remove} to {add}" if add and remove else words
        return repair.model_copy(update={"in_words": words})


def _negated(phrase: str) -> str:
    swaps = (phrase.replace(old, new, 1) for old, new in _NEGATIONS if old in phrase)
    return next(swaps, f"not so: {phrase}")
