"""Texts that a person would take for the same, and a comparison would not."""

import unicodedata
from collections.abc import Iterable
from typing import Any


def find_lookalikes(data: Iterable[Any]) -> tuple[str, str] | None:
    """Two texts that differ only in case, width, spacing or a final stop."""
    first: dict[str, str] = {}
    for text in dict.fromkeys(each for each in data if type(each) is str):
        plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".,;")
        if first.setdefault(plain, text) != text:
            return first[plain], text
    return None
