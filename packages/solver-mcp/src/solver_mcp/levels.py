"""The levels of a score."""

from enum import StrEnum


class Level(StrEnum):
    """In order of rank: no gain on a later level makes up for a loss on an earlier one."""

    HARD = "HARD"
    MEDIUM = "MEDIUM"
    SOFT = "SOFT"
