"""What a plan does to the facts, as a job sends it to the server."""

from collections.abc import Sequence

from pydantic import BaseModel

MOST_STEPS = 2000


class Moment(BaseModel):
    """A step, or the start or end of one that takes time."""

    step: int
    """From 1."""
    is_end: bool = False
    added: list[str] = []
    removed: list[str] = []
    values: dict[str, str] = {}


class Trace(BaseModel):
    facts: list[str] = []
    """At the start. Those that the plan changes come first."""
    values: dict[str, str] = {}
    goals: list[str] = []
    """The plain facts that the goal asks for."""
    omitted: int = 0
    """How many facts that could change, but never do, are left out."""
    moments: list[Moment] = []
    is_whole: bool = True


def last_trace(delivered: Sequence[str]) -> Trace | None:
    """A job that was cut short delivers none, and one that was run again may deliver two."""
    return Trace.model_validate_json(delivered[-1]) if delivered else None
