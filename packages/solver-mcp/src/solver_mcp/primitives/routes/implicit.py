"""The hard rules that fields of `sequence` stand for. Each is named after its field."""

from collections.abc import Iterator, Sequence

from solver_mcp.expr import Vocabulary
from solver_mcp.expr.values import text_of
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.clock import Clock
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.schedule import SKIPPED, Activity, as_schedule


class ImplicitRule(Rule):
    guide = ""
    needs_sequence = is_implicit = True

    def __init__(self, clock: Clock, data: Vocabulary) -> None:
        super().__init__(
            CommonFields(id=self.name, type=self.name), Site(self.name, self.name, data)
        )
        self.clock = clock


class NullDuration(ImplicitRule):
    name = "sequence.duration"

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for route in as_schedule(placements).routes:
            for stop in route.without_duration:
                yield Match(1, [(stop, route.owner)], ["duration:null"])


class NullTravel(ImplicitRule):
    name = "sequence.travel"

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for leg in as_schedule(placements).legs:
            if leg.time is None:
                yield Match(1, leg.placements, [leg.fact, "travel:null"])


class MissedWindows(ImplicitRule):
    name = "sequence.windows"
    guide = "An entity must start within one of its windows."

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for route in as_schedule(placements).routes:
            for step in route.steps:
                if (
                    step.stop
                    and step.activity is Activity.WORK
                    and step.is_late
                    and not step.is_held
                ):
                    late = text_of(step.start - step.windows[-1][1])
                    yield Match(1, [(step.stop, route.owner)], [f"late by {late}"])

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        return self.is_broken(schedule)


class MissedBreaks(ImplicitRule):
    name = "sequence.breaks"
    guide = "A list that is under way when a break is due must start it in time."

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for route in as_schedule(placements).routes:
            for pause, place in zip(route.breaks, route.places, strict=True):
                is_met = route.is_waived(pause) if place == SKIPPED else not pause.is_late
                if not is_met and not pause.is_held:
                    due = f"no break by {text_of(pause.windows[0][1])}"
                    yield Match(1, facts=[f"group:{route.owner['id']}", due])

    def placements_in(
        self, matches: Sequence[Match], placements: Sequence[Placement]
    ) -> list[Placement]:
        named = {fact for match in matches for fact in match.facts}
        return [each for each in reversed(placements) if f"group:{each[1]['id']}" in named]


class TooManyTrips(ImplicitRule):
    name = "sequence.reload"
    guide = "A list makes no more trips than maxTrips."

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        for route in as_schedule(placements).routes:
            most = self.clock.max_trips_of((None, route.owner)) if route.stops else None
            for stop in (x for x in route.stops if most and (x.trip or 0) >= most):
                yield Match(1, [(stop, route.owner)], [f"trip:{stop.trip}", f"maxTrips:{most}"])


class TooLateToJoin(ImplicitRule):
    name = "freezeUntil"

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        release = self.clock.release
        for route, past in zip(as_schedule(placements).routes, self.clock.pasts, strict=True):
            joining = route.stops[len(past.stops) :] if past.stops else ()
            for stop in (each for each in joining if each.trip == past.trips[-1]):
                ready = release.number_or_null((stop, None)) if release else None
                if past.return_step is not None:
                    yield Match(1, [(stop, route.owner)], ["its list has already turned back"])
                elif ready is not None and ready > past.trip_start:
                    yield Match(1, [(stop, route.owner)], ["its trip left before its release"])


def implicit_rules(clock: Clock, data: Vocabulary) -> list[Rule]:
    given: dict[type[ImplicitRule], object] = {
        NullDuration: clock.duration,
        NullTravel: clock.travel,
        MissedWindows: clock.windows,
        MissedBreaks: clock.breaks,
        TooManyTrips: clock.max_trips,
        TooLateToJoin: clock.pasts,
    }
    return [kind(clock, data) for kind, field in given.items() if field]
