"""What an engine says of itself, so that one scheduler can run them all."""

from enum import Enum, auto
from typing import NamedTuple, Protocol

from solver_mcp.engines.context import SearchContext
from solver_mcp.model import Model
from solver_mcp.model.recognition import recognise


class Role(Enum):
    EXACT = auto()
    """Seeks bounds and proofs. These take turns on half the cores, and then give them up."""
    SPECIALISED = auto()
    """A heuristic for one kind of problem. It reports feasible answers only."""
    GENERAL = auto()
    """A heuristic for any rules, which also finds the least bad answer where none is feasible."""
    REFUTATION = auto()
    """Asks whether anything is feasible, once the others have found nothing for a while."""


class Objection(NamedTuple):
    reason: str
    """With a `rule`, it completes "rule so-and-so ...", and the user is told."""
    rule: str = ""
    can_start: bool = False
    """Whether the engine can ignore that rule, to give another engine a start."""


class Engine(Protocol):
    name: str
    role: Role
    chooses_starts: bool = False
    """Whether it is for a SCHEDULE. If so, it is for nothing else."""
    patience: float = 0.3
    """For a SPECIALISED one: its share of the time for finding anything feasible."""
    kernel: str | None = None
    """The folder under `engines` whose compiled `kernel` it needs."""

    def objections(self, model: Model) -> list[Objection]:
        """Why it does not take the model; none if it does."""

    def run(self, model: Model, search: SearchContext) -> bool | None:
        """Reports what it finds, while there are seconds left. True if it searched everything."""

    def prepare(self, model: Model) -> None:
        """What it does once for all cores."""
        return

    def bytes_per_core(self, model: Model) -> int:
        return 0

    def head_start(self, model: Model) -> float:
        """The seconds for which the heuristics wait, as it will likely end before they load."""
        return 0


def unless(holds: object, reason: str) -> list[Objection]:
    return [] if holds else [Objection(reason)]


def objections_to(model: Model, kind: type) -> list[Objection]:
    """Of an engine for this kind of classic problem."""
    if not model.order:
        return [Objection("the model has no order")]
    classic, unfit, resembles = model.derived(recognise)
    if resembles is not kind or not (classic or unfit):
        return [Objection("the model is another kind of problem")]
    return [Objection(reason, rule, can_start=bool(classic)) for rule, reason in unfit]
