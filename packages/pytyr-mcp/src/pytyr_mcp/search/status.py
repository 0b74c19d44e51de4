"""How a search ends."""

from enum import StrEnum


class Status(StrEnum):
    SOLVED = "SOLVED"
    UNSOLVABLE = "UNSOLVABLE"  # seen without expanding a state
    EXHAUSTED = "EXHAUSTED"
    GAVE_UP = "GAVE_UP"  # of a search that is not complete, so never a task's status
    OUT_OF_TIME = "OUT_OF_TIME"
    OUT_OF_STATES = "OUT_OF_STATES"
    OUT_OF_MEMORY = "OUT_OF_MEMORY"

    @property
    def denies_a_plan(self) -> bool:
        return self in (Status.UNSOLVABLE, Status.EXHAUSTED)
