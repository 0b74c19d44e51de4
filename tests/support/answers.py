"""The run folder of an answer that a test gives, so that no search has to run."""

import json
import math
from datetime import date, timedelta
from pathlib import Path

from mcp_shared.pages.allowance import Allowance
from solver_mcp.inputs import Solution, SpecRequest
from solver_mcp.inputs.attachments import attach_files
from solver_mcp.pictures.cataloguing import catalogue
from solver_mcp.pictures.sketch import Delivery
from solver_mcp.pictures.sketching import sketch
from solver_mcp.search.incumbent import Incumbent
from solver_mcp.spec import read_spec
from solver_mcp.tools.solutions import read_start
from solver_mcp.tools.solve.artifacts import save_run
from solver_mcp.tools.solve.changes import Baseline
from solver_mcp.tools.solve.verdict import verdict

NURSES = "Ada Bela Cato Eli Fay Gus Hana Ivo Jun Kai Lea Mo Nia Oz Pia Quin Rae Sol Tam Uma Vik Wren Xia Yan Zoe Dov".split()  # noqa: SIM905, E501
HOURS = {"early": ("06:00", "14:00"), "late": ("14:00", "22:00"), "night": ("22:00", "06:00")}


def answered(spec, before=None, **solution):
    """The result, and what a job delivers with it. `spec` may be a path, `before` an `initial`."""
    request = SpecRequest(text=spec.read_text() if isinstance(spec, Path) else json.dumps(spec))
    if isinstance(spec, Path):
        request.attachments = attach_files(request.text, spec.parent)
    problem = read_spec(request.text, None, request.attachments)
    incumbent = Incumbent(problem, read_start(problem, Solution(**solution))[0])
    result = verdict(incumbent, 1)
    if before:
        earlier = Solution(**before)
        result.changes = Baseline(problem, earlier, read_start(problem, earlier)[0]).changes(result)
    drawn = sketch(problem, incumbent.best, incumbent.history, Allowance(math.inf))
    parts = Delivery(catalogue=catalogue(problem, request)), Delivery(sketch=drawn)
    return result, [each.model_dump_json() for each in parts]


def saved(folder, spec, **solution):
    return save_run(folder, "{}", *answered(spec, **solution)).model_dump(mode="json")


def spec_of(entities, values, rules=None, **more):
    """Entities, values and rules are by id. With `sequence`, the spec is one."""
    return {
        "archetype": "SEQUENCE" if "sequence" in more else "ASSIGNMENT",
        "entities": [{"id": name, "attrs": attrs} for name, attrs in entities.items()],
        "values": [{"id": name, "attrs": attrs} for name, attrs in values.items()],
        "constraints": [{"id": name, **rule} for name, rule in (rules or {}).items()],
    } | more


def roster(days=28):
    """From Monday 1 March 2027. The night of day 17 is open, and Ada works against her wish."""
    shifts, assignments = {}, {}
    for day in range(1, days + 1):
        for n, (kind, (start, end)) in enumerate([*HOURS.items()] * 4):
            name, today = f"d{day}-{kind}-{n // 3}", date(2027, 3, 1) + timedelta(day - 1)
            shifts[name] = {"day": day, "week": (day + 6) // 7, "kind": kind, "hours": 8}
            shifts[name] |= {"date": f"{today}", "start": start, "end": end}
            assignments[name] = NURSES[(12 * (day - 1) + n) % len(NURSES)]
    weekly = {"groupBy": ["value.id", "entity.attrs.week"], "sumExpr": "entity.attrs.hours"}
    wish = "value.id == 'Ada' && entity.attrs.day == 1"
    rules = {
        "contract": {"type": "group_sum", "max": 40, **weekly},
        "wishes": {"type": "forbid", "level": "SOFT", "when": wish},
        "open shifts": {"type": "unassigned"},
    }
    spec = spec_of(shifts, {name: {} for name in NURSES}, rules, allowUnassigned=True)
    return spec, assignments | {"d17-night-0": None}


def project(unit="days", week="Mon-Fri"):
    """From Thursday 4 March 2027. The pour pauses over the weekend."""
    tasks = {"dig": {"length": 1, "crew": 2}, "pour": {"length": 3, "crew": 3}}
    timing = {"duration": "entity.attrs.length", "start": "2027-03-04", "pauses": "true"}
    crew = {"type": "cumulative", "demand": "entity.attrs.crew", "max": 3}
    spec = spec_of(tasks, {}, {"crew": crew}, schedule=timing | {"unit": unit, "week": week})
    return {key: part for key, part in spec.items() if part} | {"archetype": "SCHEDULE"}


def two_trips():
    """The van reloads between its two stops, is overloaded for the second, and rests there."""
    stops = {"mill": {"x": 10, "y": 0, "kg": 4}, "farm": {"x": 0, "y": 20, "kg": 7}}
    timing = {
        "travel": "abs(a.attrs.x - b.attrs.x) + abs(a.attrs.y - b.attrs.y)",
        "start": "480",
        "duration": "10",
        "closed": True,
        "reload": {"duration": "15"},
        "breaks": [{"duration": 30, "from": "09:05", "to": "09:10"}],
    }
    load = {"type": "running_sum", "preload": "entity.attrs.kg", "sumExpr": "-entity.attrs.kg"}
    van = {"van": {"x": 0, "y": 0, "date": "2027-03-01"}}
    spec = spec_of(stops, van, {"load": load | {"max": 5}}, sequence=timing)
    itinerary = {"trips": {"van": [["mill"], ["farm"]]}}
    return spec, {"sequences": {"van": list(stops)}, "itinerary": itinerary}


def deliveries(start="08:00"):
    """Both vans are overloaded, and the last two stops of the red one are late."""
    stops = {
        f"the shop at number {n}": {"x": 10 * n, "y": n % 2, "crates": 4, "closes": "09:30"}
        for n in range(1, 9)
    }
    vans = {name: {"x": 0, "y": 0, "room": 10, "starts": start} for name in ("red", "blue")}
    late = "entity.start - value.start <= minutes(entity.attrs.closes) - minutes('08:00')"
    load = {"sumExpr": "entity.attrs.crates", "max": "value.attrs.room"}
    rules = {
        "on time": {"type": "require", "when": late},
        "crates fit": {"type": "group_sum", "groupBy": "value.id", **load},
        "short day": {"type": "require", "when": "value.end - value.start <= 200"},
    }
    timing = {"travel": "abs(a.attrs.x - b.attrs.x)", "start": "minutes(value.attrs.starts)"}
    spec = spec_of(stops, vans, rules, sequence=timing | {"duration": "10", "closed": True})
    return spec, {"blue": list(stops)[:3], "red": list(stops)[3:]}
