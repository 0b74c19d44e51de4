"""What an earlier result of a SEQUENCE says besides its lists."""

from pydantic import BaseModel, ConfigDict, FiniteFloat


class _Given(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class GivenSpan(_Given):
    start: FiniteFloat
    end: FiniteFloat | None = None


class GivenBreak(_Given):
    start: FiniteFloat | None = None
    after: str | None = None
    at: str | None = None


class Itinerary(_Given):
    trips: dict[str, list[list[str]]] | None = None
    breaks: dict[str, list[GivenBreak]] | None = None
    shifts: dict[str, GivenSpan] | None = None
    schedule: dict[str, GivenSpan] | None = None

    def sequences(self) -> dict[str, list[str]] | None:
        if self.trips is None:
            return None
        return {value: [x for trip in trips for x in trip] for value, trips in self.trips.items()}
