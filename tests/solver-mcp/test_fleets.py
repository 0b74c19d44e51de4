"""Windows, free starts, reloads, breaks, jobs for two and `freezeUntil`, worked out by hand."""

import csv
import re
from pathlib import Path

import pytest

from support.stdio import EXAMPLES

STOPS = {"p": {"x": 10, "load": 3}, "q": {"x": 30, "load": 3}, "r": {"x": -20, "load": 3}}
CLOCK = {"travel": "abs(a.attrs.x - b.attrs.x)", "start": 480, "duration": 15, "closed": True}
DRIVE = {"type": "travel"}
LUNCH = [{"duration": 30, "from": "08:30", "to": "09:00"}]
BY_TRIP = {
    "type": "group_sum",
    "groupBy": ["value.id", "entity.trip"],
    "sumExpr": "entity.attrs.load",
    "max": 6,
}


@pytest.fixture
def spec(make_spec):
    def make(*rules, attrs=None, vans="u", **clock):
        stops = {name: own | (attrs or {}).get(name, {}) for name, own in STOPS.items()}
        values = {name: {"x": 0} for name in vans}
        return make_spec(stops, values, *rules, archetype="SEQUENCE", sequence=CLOCK | clock)

    return make


def starts(result):
    return {name: each["start"] for name, each in result["schedule"].items()}


def said(result):
    return {each["code"]: f"{each['message']} {each['hint']}" for each in result["findings"]}


@pytest.mark.parametrize(
    "hours",
    [
        [[480, 485], [600, 660]],
        [["10:00", "11:00"], ["08:00", "08:05"]],
        ["08:00-08:05", "10:00 - 11:00"],
        "8:00 to 8:05; 10am-11am",
        [{"from": 600, "to": None}, [None, None]],
        [600, 660],
    ],
)
def test_a_stop_waits_for_the_first_window_that_it_can_reach(server, spec, hours):
    shops = spec(attrs={"p": {"open": hours}}, windows="entity.attrs.open")
    result = server.call("explain_solution", spec=shops, sequences={"u": ["p", "q", "r"]})
    assert (starts(result), result["score"]["hard"]) == ({"p": 600, "q": 635, "r": 700}, 0)


def test_one_that_misses_every_window_starts_on_arrival(server, spec):
    result = server.call(
        "explain_solution", spec=spec(windows=[[0, 530]]), sequences={"u": ["p", "q", "r"]}
    )
    assert (starts(result)["r"], result["score"]["hard"]) == (590, -1)
    assert "sequence.windows" in result["summary"]


@pytest.mark.parametrize(
    ("clock", "words"),
    [
        ({"windows": [[600, 540]]}, "ends before it begins"),
        ({"windows": [[1, 2, 3]]}, "a window is [from, to]"),
        ({"windows": "[]"}, "windows are needed"),
        ({"windows": "[['noon', 900]]"}, "is no time"),
        ({"breaks": [{"duration": 30, "form": 1, "to": 2}]}, "duration, from and to"),
        ({"breaks": [{"duration": -1, "from": 1, "to": 2}]}, "cannot last"),
        ({"breaks": [{"duration": 1, "from": "13:00", "to": "12:00"}]}, "cannot start from"),
        ({"reload": {"maxTrips": 0}}, "whole and at least 1"),
        ({"reload": {}, "closed": False}, "closed"),
        ({"reload": {"trips": 2}}, "is not a key"),
    ],
)
def test_malformed_hours_are_refused(server, spec, clock, words):
    [error] = server.call("validate_spec", spec=spec(DRIVE, **clock))["errors"]
    assert words in error["message"]
    assert error["path"].startswith(f"sequence.{next(iter(clock))}")


@pytest.mark.parametrize("travel", [CLOCK["travel"], f"{CLOCK['travel']} * if(a.end < 0, 2, 1)"])
@pytest.mark.parametrize(("latest", "leaves"), [(900, 550), (500, 500)])
def test_a_list_leaves_as_late_as_its_windows_allow(server, spec, travel, latest, leaves):
    hours = {"p": {"open": [[0, 560]]}, "q": {"open": [[700, 800]]}}
    day = spec(attrs=hours, windows="entity.attrs.open", latestStart=latest, travel=travel)
    result = server.call("explain_solution", spec=day, sequences={"u": ["p", "q", "r"]})
    assert result["shifts"] == {"u": {"start": leaves, "end": 800}}
    assert starts(result) == {"p": leaves + 10, "q": 700, "r": 765}


def test_a_trip_waits_for_its_goods_and_starts_with_a_fresh_load(server, spec):
    load = {
        "type": "running_sum",
        "preload": "entity.attrs.load",
        "sumExpr": "-entity.attrs.load",
        "max": 6,
    }
    reload = {"duration": 20, "release": "entity.attrs.packed", "maxTrips": 2}
    day = spec(DRIVE, load, BY_TRIP, attrs={"r": {"packed": 600}}, reload=reload)
    result = server.call("explain_solution", spec=day, trips={"u": [["p", "q"], ["r"]]})
    assert (starts(result), result["score"]["hard"]) == ({"p": 490, "q": 525, "r": 620}, 0)
    assert result["score"]["soft"] == -100
    thrice = server.call("explain_solution", spec=day, trips={"u": [["p"], ["q"], ["r"]]})
    assert (thrice["score"]["hard"], "sequence.reload" in thrice["summary"]) == (-1, True)


@pytest.mark.parametrize(
    ("given", "taken", "hard"),
    [
        ([{"after": "p", "start": 510}], {"start": 510, "end": 540, "after": "p", "at": "p"}, 0),
        ([{"after": "p", "start": 525}], {"start": 525, "end": 555, "after": "p", "at": "q"}, 0),
        ([{"after": "q", "at": "r"}], {"start": 590, "end": 620, "after": "q", "at": "r"}, -1),
        ([], None, -1),
    ],
)
def test_a_break_is_taken_where_it_is_given(server, spec, given, taken, hard):
    lists = {"u": ["p", "q", "r"]}
    result = server.call(
        "explain_solution", spec=spec(breaks=LUNCH), sequences=lists, breaks={"u": given}
    )
    assert (result["breaks"]["u"], result["score"]["hard"]) == ([taken] * bool(taken), hard)


def test_a_list_that_is_over_by_then_takes_no_break(server, spec):
    lists = {"u": ["p"], "v": ["q", "r"]}
    result = server.call("explain_solution", spec=spec(breaks=LUNCH, vans="uv"), sequences=lists)
    assert (len(result["breaks"]["u"]), len(result["breaks"]["v"]), result["score"]["hard"]) == (
        0,
        1,
        0,
    )


def test_partners_start_in_a_window_that_suits_both(server, spec):
    pair = {
        "p": {"job": 1, "open": [[0, 495], [520, 530], [600, 700]]},
        "q": {"job": 1, "open": [[0, 515], [590, 700]]},
    }
    day = spec(
        {"type": "synchronize", "groupBy": "entity.attrs.job"},
        attrs=pair,
        vans="uv",
        windows="entity.attrs.open",
    )
    result = server.call("explain_solution", spec=day, sequences={"u": ["p", "r"], "v": ["q"]})
    assert (starts(result), result["score"]["hard"]) == ({"p": 600, "q": 600, "r": 645}, 0)
    alone = server.call("explain_solution", spec=day, sequences={"u": ["p", "q", "r"]})
    assert "on one value" in alone["summary"]


def test_trips_and_breaks_reach_the_table_the_page_and_a_warm_start(server, spec):
    day = spec(DRIVE, BY_TRIP, reload={"duration": 20}, breaks=LUNCH, start="minutes('08:00')")
    result = server.call("solve", spec=day)
    assert (result["outcome"], sorted(map(sorted, result["trips"]["u"]))) == (
        "optimal",
        [["p", "q"], ["r"]],
    )
    with Path(result["artifacts"]["assignments"]).open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    [pause] = [row for row in rows if not row["entity"]]
    assert (int(pause["start"]), rows[-1]["trip"]) == (result["breaks"]["u"][0]["start"], "1")
    page = Path(result["artifacts"]["report"]).read_text(encoding="utf-8")
    assert all(f"{word} · " in page for word in ("Break", "Reload"))
    again = server.call("explain_solution", spec=day, assignments=result["artifacts"]["result"])
    assert all(again[key] == result[key] for key in ("score", "schedule", "trips", "breaks"))
    assert server.call("solve", spec=day, initial=result)["changes"] == {}


def test_the_past_stays_and_what_it_breaks_is_excused(server, spec):
    ill = {"type": "forbid", "when": "value.id == 'u'"}
    plan = {"u": ["p", "q", "r"]}
    result = server.call(
        "solve", spec=spec(DRIVE, ill, vans="uv"), initial=plan, freezeUntil="08:30"
    )
    assert (result["outcome"], result["sequences"]) == ("optimal", {"u": ["p", "q"], "v": ["r"]})
    assert starts(result) == {"p": 490, "q": 525, "r": 530}
    assert 'set out for "q"' in said(result)["under_way"]
    assert result["message"].startswith('"u" has set out for "q"')


def test_recorded_times_outlast_a_change_of_the_spec(server, spec):
    plan = {"sequences": {"u": ["p", "q", "r"]}, "schedule": {"p": {"start": 495, "end": 560}}}
    late = {"type": "require", "when": "entity.end <= 540", "filter": "entity.id == 'p'"}
    result = server.call("solve", spec=spec(DRIVE, late), initial=plan, freezeUntil=500)
    assert (result["outcome"], result["schedule"]["p"]) == ("optimal", {"start": 495, "end": 560})
    assert "broken_by_pins" in said(result)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"freezeUntil": 500}, "needs the plan"),
        ({"freezeUntil": "soon", "initial": {"u": ["p"]}}, "is no time"),
        ({"freezeUntil": 500, "initial": {"gone": ["p"]}}, "no longer a value"),
    ],
)
def test_freezing_needs_a_plan_and_a_time(server, spec, arguments, words):
    result = server.call("solve", spec=spec(DRIVE), **arguments)
    assert (result["outcome"], words in result["message"]) == ("invalid_input", True)


@pytest.mark.parametrize(
    ("rule", "clock", "feature"),
    [
        (
            {"type": "require", "when": "value.end - value.start < 99"},
            {"earliest": 600},
            "latestStart",
        ),
        (
            {"type": "require", "when": "entity.start < 500 || entity.start > 600"},
            {},
            "sequence.windows",
        ),
        ({"type": "pair_rule", "forbid": "a.start != b.start"}, {}, "synchronize"),
        (
            {"type": "require", "when": "entity.start < 900"},
            {"latestStart": 600},
            "sequence.windows",
        ),
        ({"type": "require", "when": "value.end - value.start < 99"}, {"latestStart": 600}, ""),
    ],
)
def test_a_warning_of_waiting_names_the_feature(server, spec, rule, clock, feature):
    warning = said(server.call("validate_spec", spec=spec(rule, **clock))).get(
        "waiting_not_tried", ""
    )
    assert feature in warning
    assert bool(warning) == bool(feature)


def test_the_field_service_day_keeps_every_rule_when_it_is_planned_again(server):
    folder = EXAMPLES / "solver-mcp/field-service"
    with (folder / "jobs.csv").open(newline="") as file:
        jobs = {row["id"]: row for row in csv.DictReader(file)}
    morning = server.call("solve", specPath=str(folder / "day.json"), timeLimitSeconds=3)
    spec = str(folder / "eleven-o-clock.json")
    later = server.call(
        "solve", specPath=spec, initial=morning, freezeUntil="11:00", timeLimitSeconds=3
    )
    assert (morning["outcome"], later["outcome"]) == ("solved", "solved")
    for name, span in later["schedule"].items():
        before = morning["schedule"].get(name, {"start": 660})
        assert span == before if before["start"] < 660 else span["start"] >= 660
        if hours := jobs.get(name.partition("#")[0], {}).get("open[]"):
            ends = [60 * int(x[:2]) + int(x[3:]) for x in re.findall(r"\d\d:\d\d", hours)]
            assert any(x <= span["start"] <= y for x, y in zip(ends[::2], ends[1::2], strict=True))
        if name.endswith("#2"):
            assert span == later["schedule"][name.replace("#2", "#1")]
    for name, shift in later["shifts"].items():
        assert len(later["breaks"][name]) == 1 or not shift["start"] <= 810 < shift["end"]
    assert sum(later["schedule"][x]["start"] >= 660 for x in later["sequences"]["ben"]) <= 1


def test_a_fleet_is_not_told_of_machines_or_of_nulls_that_it_lacks(server, spec):
    rush = f"if(a.id == b.id, null, {CLOCK['travel']}) * if(a.end < 500, 2, 1)"
    assert "slower_engine" not in said(
        server.call("validate_spec", spec=spec({"type": "makespan"}, travel=rush))
    )
    diagnosis = server.call("diagnose_infeasible", spec=spec(DRIVE, windows=[[0, 500]]))
    assert diagnosis["conflict"]["constraints"] == ["sequence.windows"]
    assert "null" not in diagnosis["message"]


def test_reloading_without_a_limit_by_trip_is_warned_of(server, spec):
    by_day = spec(DRIVE, BY_TRIP | {"groupBy": "value.id", "max": 9}, reload={})
    assert "entity.trip" in said(server.call("validate_spec", spec=by_day))["no_limit_by_trip"]


def test_most_jobs_are_planned_before_the_searches_are_compiled(solve, make_spec, monkeypatch):
    for engine in ("routing", "rich_routing"):
        monkeypatch.setattr(f"solver_mcp.engines.{engine}.search.is_compiled", lambda _: False)
    jobs = {f"j{x}": {"x": x % 37, "job": "lift" if x < 2 else None} for x in range(60)}
    rules = DRIVE, {"type": "unassigned"}, {"type": "synchronize", "groupBy": "entity.attrs.job"}
    vans = {name: {"x": 0} for name in "uvw"}
    day = make_spec(jobs, vans, *rules, archetype="SEQUENCE", sequence=CLOCK, allowUnassigned=True)
    result = solve(day, 1.5, initial=dict.fromkeys(jobs))
    assert (result.score.hard, result.score.medium >= -2) == (0, True)
