"""Packages by truck within a city, and by air between cities."""

from collections.abc import Iterator

from pydantic import Field

from mcp_shared.contract import Finding
from pddl_mcp.templates.template import Facts, Name, Template, namesakes, strangers
from pddl_mcp.templates.writing import Atom, write_problem


class Logistics(Facts):
    cities: dict[Name, list[Name]] = Field(description="The places of each, its airports included")
    airports: list[Name] = []
    trucks: dict[Name, Name] = Field({}, description="The place where each starts")
    airplanes: dict[Name, Name] = Field({}, description="The airport where each starts")
    packages: dict[Name, Name] = Field(description="The place, or vehicle, where each starts")
    goal: dict[Name, Name] = Field(
        min_length=1, description="The place where these packages and vehicles must end"
    )

    def places(self) -> list[str]:
        return [place for places in self.cities.values() for place in places]

    def faults(self) -> Iterator[Finding]:
        places, vehicles = self.places(), [*self.trucks, *self.airplanes]
        yield from namesakes("cities", self.cities, places, vehicles, self.packages)
        in_a_city = "a place in any city"
        yield from strangers("airports", self.airports, places, in_a_city)
        yield from strangers("trucks", self.trucks.values(), places, in_a_city)
        yield from strangers("airplanes", self.airplanes.values(), self.airports, "an airport")
        yield from strangers("packages", self.packages.values(), places + vehicles, in_a_city)
        yield from strangers("goal", self.goal.values(), places, in_a_city)
        movable = [*vehicles, *self.packages]
        yield from strangers("goal", self.goal, movable, "anything whose start is given")


def _problem(facts: Logistics) -> str:
    vehicles = facts.trucks | facts.airplanes
    init: list[Atom] = [
        *(("in-city", place, city) for city, places in facts.cities.items() for place in places),
        *(("is-airport", place) for place in facts.airports),
        *(
            ("in" if at in vehicles else "at", x, at)
            for x, at in (vehicles | facts.packages).items()
        ),
    ]
    objects = {
        "city": facts.cities,
        "place": facts.places(),
        "truck": facts.trucks,
        "airplane": facts.airplanes,
        "package": facts.packages,
    }
    return write_problem("logistics", objects, init, [("at", *end) for end in facts.goal.items()])


TEMPLATE = Template(
    __name__,
    "Ship packages by truck within cities and by airplane between their airports.",
    Logistics,
    {
        "cities": {"oslo": ["harbour", "osl"], "rome": ["fco"]},
        "airports": ["osl", "fco"],
        "trucks": {"van": "osl"},
        "airplanes": {"jet": "fco"},
        "packages": {"salmon": "harbour"},
        "goal": {"salmon": "fco"},
    },
    _problem,
    lambda _: {
        "load-truck": "Load {0} onto {1} at {2}.",
        "unload-truck": "Unload {0} from {1} at {2}.",
        "load-airplane": "Load {0} onto {1} at {2}.",
        "unload-airplane": "Unload {0} from {1} at {2}.",
        "drive-truck": "Drive {0} from {1} to {2} in {3}.",
        "fly-airplane": "Fly {0} from {1} to {2}.",
    },
)
