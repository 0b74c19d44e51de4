"""A small picture for a name, where Unicode has one."""

from contextlib import suppress
from unicodedata import lookup

_KNOWN_AS = {
    "cabbage": "leafy green",
    "lettuce": "leafy green",
    "cheese": "cheese wedge",
    "corn": "ear of maize",
    "grain": "ear of rice",
    "wheat": "ear of rice",
    "hen": "chicken",
    "goose": "duck",
    "grass": "herb",
    "apple": "red apple",
}
_FIRST_EMOJI = "\U0001f300"


def icon_for(name: str, otherwise: str = "📦") -> str:
    for word in reversed(name.rstrip("0123456789").split("-")):
        for spelling in (_KNOWN_AS.get(word, word), f"{word} face"):
            with suppress(KeyError):
                if (found := lookup(spelling)) >= _FIRST_EMOJI:
                    return found
    return otherwise
