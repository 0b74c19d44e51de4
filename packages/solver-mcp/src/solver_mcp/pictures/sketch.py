"""What a page needs besides the result, as the job sends it."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from pydantic import BaseModel

from solver_mcp.levels import Level
from solver_mcp.pictures.catalogue import Catalogue

MOST_ENTITIES = 3000
_HUGE = 10**300

Pair = tuple[float, float]


def as_float(number: int | Fraction) -> float:
    return float(max(-_HUGE, min(_HUGE, number)))


class Gauge(NamedTuple):
    group: str
    total: float
    low: float | None
    high: float | None
    is_scored: bool


class Profile(NamedTuple):
    name: str
    capacity: float
    periods: list[tuple[float, float, float]]
    """The start, end and load of each."""


class Activity(StrEnum):
    DEPARTURE = "Departure"
    WORK = "Work"
    BREAK = "Break"
    RELOAD = "Reload"
    RETURN = "Return"


class Step(NamedTuple):
    activity: Activity
    entity: str | None
    """The one that is worked on, or at whose place a break is taken."""
    arrival: float | None
    start: float
    end: float

    @property
    def name(self) -> str:
        if self.activity is Activity.BREAK and self.entity:
            return f"Break at {self.entity}"
        return self.entity or self.activity.value


class RuleSketch(BaseModel):
    level: Level
    worst: list[tuple[float, str]] = []
    """The points and the parties of its costliest matches."""
    loads: list[Gauge] = []
    groups: int = 0
    by_value: dict[str, Gauge] = {}
    """Each value's load, if the rule bounds values. Of several trips, the fullest."""


class Attribute(BaseModel):
    name: str = ""
    of: dict[str, str] = {}
    """By id."""
    order: list[str] = []


class Chart(BaseModel):
    across: str
    up: str
    stretch: float
    """How long a unit across is, in units up."""
    entities: dict[str, Pair]
    values: dict[str, Pair]


class Sketch(BaseModel):
    rules: dict[str, RuleSketch] = {}
    marks: dict[str, list[str]] = {}
    """For an entity, the rules that it has a part in breaking."""
    value_marks: dict[str, list[str]] = {}
    """For a value, the rules that it breaks as a whole, such as by its load."""
    is_whole: bool = False
    """Whether there was time to find all marks and loads."""
    history: list[tuple[float, float, float, float]] = []
    """Each better score: its second, and its points on each level."""
    entities: list[str] = []
    """Those to show, in the spec's order."""
    values: list[str] = []
    kinds: Attribute = Attribute()
    """What the entities are coloured by."""
    periods: Attribute = Attribute()
    """The columns of a roster."""
    people: Attribute = Attribute()
    """Its rows, if each entity is somebody's day and the values are shifts."""
    factors: list[Attribute] = []
    """The rows and columns of values that are a product."""
    chart: Chart | None = None
    is_closed: bool = False
    is_travel_only: bool = False
    """Whether a sequence's times are no more than the distance covered."""
    legs: dict[str, list[Pair]] = {}
    """For a value, each departure and arrival."""
    steps: dict[str, list[Step]] = {}
    """For a vehicle, all that it does."""
    work: dict[str, float] = {}
    """How long each entity is worked on, if it may pause between its start and its end."""
    profiles: list[Profile] = []
    resources: int = 0
    """How many profiles there would be, were all shown."""

    @property
    def coordinates(self) -> list[str]:
        return [self.chart.across, self.chart.up] if self.chart else []


class Delivery(BaseModel):
    catalogue: Catalogue | None = None
    sketch: Sketch | None = None
