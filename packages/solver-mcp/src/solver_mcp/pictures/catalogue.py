"""The spec's own names, columns and times. The job sends them before it searches."""

from typing import NamedTuple

from pydantic import BaseModel

from solver_mcp.pictures.timescale import Timescale

Cell = bool | int | float | str | None


class Times(NamedTuple):
    """What an element's attributes say."""

    date: float | None
    start: float | None
    end: float | None


class Elements(BaseModel):
    noun: str = ""
    """What the spec calls them, in the plural."""
    ids: list[str] = []
    columns: dict[str, list[Cell]] = {}
    """Their attributes, in the order of `ids`."""
    text_columns: list[str] = []
    """Those that hold neither numbers nor lists."""
    times: dict[str, Times] = {}
    time_columns: list[str] = []
    """Those that `times` was read from."""
    ambiguous: str = ""
    """One whose dates could be read in two ways."""


class Catalogue(BaseModel):
    entities: Elements = Elements()
    values: Elements = Elements()
    timescale: Timescale | None = None
    """None if times are plain numbers."""
    are_slots: bool = False
    """Whether values are times or rooms, which nobody is handed a list for."""
    parts: list[str] = []
    """If the values are a product, the columns that name their parts."""
    people: list[str] = []
    """The entities' columns that name a person or a class."""
