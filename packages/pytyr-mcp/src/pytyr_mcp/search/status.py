"""How a search ends."""

from enum import StrEnum


class Status(StrEnum):
    SOLVED = "SOLVED"
    UNSOLVABLE = "UNSOLVABLE"  # seen without expanding a state
    EXHAUSTED = "EXHAUSTED"
    OUT_OF_TIME = "OUT_OF_TIME"
    OUT_OF_STATES = "OUT_OF_STATES"
    OUT_OF_MEMORY = "OUT_OF_MEMORY"

    @property
    def denies_a_plan(self) -> bool:
        return self in (Status.UNSOLVABLE, Status.EXHAUSTED)
