"""What SEQUENCE means, on lists worked out by hand, and its part in each tool."""

import csv
import json
from itertools import pairwise, permutations
from pathlib import Path

import pytest

from support.stdio import EXAMPLES

STOPS = {
    "p": {"x": 2, "work": 3, "open": 0, "drop": 2, "take": 0},
    "q": {"x": 6, "work": 1, "open": 20, "drop": 1, "take": 5, "after": "p"},
    "r": {"x": 1, "work": 0.5, "open": 0, "drop": 3, "take": 0},
}
VANS = {"u": {"x": 0, "room": 5}, "v": {"x": 4, "room": 9}}
CLOCK = {
    "travel": "abs(a.attrs.x - b.attrs.x)",
    "start": "10",
    "duration": "entity.attrs.work",
    "earliest": "entity.attrs.open",
    "closed": True,
}
AFTER = {"type": "precedence", "pairFilter": "b.attrs.after == a.id"}
LOAD = {
    "type": "running_sum",
    "preload": "entity.attrs.drop",
    "sumExpr": "entity.attrs.take - entity.attrs.drop",
    "max": "value.attrs.room",
}


@pytest.fixture
def spec(make_spec):
    def make(*rules, **clock):
        return make_spec(STOPS, VANS, *rules, archetype="SEQUENCE", sequence=CLOCK | clock)

    return make


def spans(result):
    return {name: (each["start"], each["end"]) for name, each in result["schedule"].items()}


def codes(result):
    return [each["code"] for each in result["findings"]]


def test_each_entity_starts_as_early_as_it_can(server, spec):
    result = server.call("explain_solution", spec=spec(), sequences={"u": ["p", "q", "r"]})
    assert spans(result) == {"p": (12, 15), "q": (20, 21), "r": (26, 26.5)}


@pytest.mark.parametrize(
    ("rule", "cost"),
    [
        ({"type": "travel"}, 2 + 4 + 5 + 1),
        ({"type": "travel", "expr": "if(b.index == null, 100, 1)"}, 103),
        ({"type": "makespan"}, 27.5),
        ({"type": "makespan", "filter": "entity.id == 'q'"}, 21),
        (LOAD, 1 + 0 + 3 + 0),
        ({"type": "objective", "expr": "entity.index * entity.attrs.drop"}, 1 + 6),
        (
            {
                "type": "forbid",
                "when": "entity.previous.attrs.x > entity.attrs.x",
                "filter": "entity.index > 0",
            },
            1,
        ),
        ({"type": "require", "when": "entity.next != null"}, 1),
        ({"type": "require", "when": "value.end - value.start <= 17"}, 3),
    ],
)
def test_costs(server, spec, rule, cost):
    result = server.call("explain_solution", spec=spec(rule), sequences={"u": ["p", "q", "r"]})
    assert sum(result["score"].values()) == -cost


def test_a_hard_precedence_makes_wait_and_a_soft_one_does_not(server, spec):
    lists, rule = {"u": ["r", "p"], "v": ["q"]}, AFTER | {"gap": "10"}
    hard = server.call("explain_solution", spec=spec(rule), sequences=lists)
    soft = server.call("explain_solution", spec=spec(rule | {"level": "SOFT"}), sequences=lists)
    assert (spans(hard)["q"], hard["score"]["hard"]) == ((25.5, 26.5), 0)
    assert (spans(soft)["q"], soft["score"]["soft"]) == ((20, 21), -1)


@pytest.mark.parametrize(
    ("rule", "lists", "words"),
    [
        (AFTER, {"u": ["q", "r", "p"]}, "cycle:p before q"),
        (AFTER | {"sameValue": True}, {"u": ["p", "r"], "v": ["q"]}, "in different lists"),
    ],
)
def test_broken_precedences_say_how(server, spec, rule, lists, words):
    result = server.call("explain_solution", spec=spec(rule), sequences=lists)
    assert result["score"]["hard"] == -1
    assert words.replace(":", " ", 1) in result["summary"]


def test_null_forbids_a_leg_or_a_placement(server, spec):
    closed = spec(
        {"type": "travel"},
        travel="if(a.id == 'u' && b.id != 'q', null, abs(a.attrs.x - b.attrs.x))",
        duration="if(value.id == 'v', null, 1)",
    )
    result = server.call("solve", spec=closed)
    assert (result["outcome"], result["sequences"]["u"][0]) == ("optimal", "q")
    moved = server.call("explain_solution", spec=closed, sequences=result, whatIf={"q": "v"})
    changed = [rule["id"] for rule in moved["whatIf"]["perConstraint"]]
    assert {"sequence.duration", "sequence.travel"} <= set(changed)


@pytest.mark.parametrize(
    ("matrix", "code", "words"),
    [
        ("notes,to,p,q,r\n,u,1,1,1\n,v,1,1,1\n,p,,2,2\n,q,2,,2\n,r,2,2,", None, ""),
        (",p,Q,r\nu,1,1,1\nv,1,1,1\np,,2,2\nq,2,,2\nr,2,2,", "cut_off", 'every leg to "q".'),
        (",p,q,r\nu,1,1,1\np,,2,2\nq,2,,2\nr,2,2,", "cut_off", 'every leg from "v".'),
        (",p,q,r\nu,1,1,1\nv,1,1,1\np,,2,2\nq,,,2", "null_legs", "on 3 of 6 legs"),
    ],
)
def test_gaps_in_a_matrix_are_pointed_out(server, spec, tmp_path, matrix, code, words):
    (file := tmp_path / "road.csv").write_text(matrix)
    by_road = spec({"type": "travel"}, travel="tables.road[a.id][b.id]", closed=False)
    result = server.call("validate_spec", spec=by_road | {"tables": {"road": {"file": str(file)}}})
    said = {each["code"]: each["message"] for each in result["findings"]}
    assert words in said[code] if code else said == {}


def test_haversine_gives_kilometres(server, spec):
    quarter = spec(
        {"type": "objective", "expr": "haversine(0, 0, 0, 90)", "filter": "entity.id == 'p'"}
    )
    assert server.call("solve", spec=quarter)["score"]["soft"] == pytest.approx(-10007.543)
    swapped = spec({"type": "objective", "expr": "haversine(151.2, -33.9, 0, 0)"})
    assert "is no latitude" in server.call("validate_spec", spec=swapped)["errors"][0]["message"]


def test_a_move_takes_the_best_place_in_its_new_list(server, spec):
    lists = {"u": ["r", "q"], "v": ["p"]}
    rule = {"type": "objective", "expr": "entity.end"}
    result = server.call("explain_solution", spec=spec(rule), sequences=lists, whatIf={"p": "u"})
    assert result["whatIf"]["sequences"] == {"u": ["r", "p", "q"], "v": []}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"assignments": {"p": "u", "q": "u", "r": "v"}}, "missing_argument"),
        ({}, "missing_argument"),
        ({"sequences": {"u": ["p", "q"], "v": ["r", "p"]}}, "duplicate_entity"),
        ({"sequences": {"w": ["p", "q", "r"]}}, "unknown_value"),
        ({"sequences": {"u": ["p"], "v": "q"}}, "invalid_argument"),
    ],
)
def test_lists_that_cannot_be_scored_are_refused(server, spec, arguments, code):
    result = server.call("explain_solution", spec=spec(), **arguments)
    assert (result["outcome"], codes(result)[0]) == ("invalid_input", code)


def test_a_result_is_a_warm_start_and_can_be_explained(server, spec):
    any_will_do = spec(LOAD)
    given = {"u": ["r", "p"], "v": ["q"]}
    result = server.call("solve", spec=any_will_do, initial=given)
    assert result["sequences"] == given
    path = result["artifacts"]["result"]
    assert server.call("solve", spec=any_will_do, initial=path)["sequences"] == given
    explained = server.call("explain_solution", spec=any_will_do, assignments=path)
    assert explained["schedule"] == result["schedule"]
    with Path(result["artifacts"]["assignments"]).open(newline="") as file:
        assert list(csv.reader(file))[1:3] == [
            ["r", "u", "0", "11", "11.5"],
            ["p", "u", "1", "12.5", "15.5"],
        ]


@pytest.mark.parametrize(
    "deadline",
    [
        {"type": "require", "when": "entity.start <= entity.attrs.open + 30"},
        {"type": "require", "when": "entity.attrs.open + 30 >= entity.start"},
        {"type": "forbid", "when": "entity.end - entity.attrs.open > 30"},
        {"type": "require", "when": "entity.attrs.open == 0 || !(entity.start / 60 > 1)"},
    ],
)
def test_a_deadline_is_recognised_however_it_is_worded(server, spec, deadline):
    result = server.call("validate_spec", spec=spec({"type": "travel"}, LOAD, deadline))
    assert codes(result) == []


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ({"type": "group_count", "groupBy": "entity.index", "max": 1}, "cannot be compiled"),
        ({"type": "balance", "groupBy": "entity.index"}, "cannot be compiled"),
    ],
)
def test_the_rule_that_keeps_a_spec_off_a_faster_engine_is_named(server, spec, rule, words):
    [note] = server.call("validate_spec", spec=spec({"type": "travel"}, rule))["findings"]
    assert (note["code"], note["path"]) == ("slower_engine", "constraints[1]")
    assert words in note["message"]


@pytest.mark.parametrize(
    ("clock", "path"),
    [
        ({"duration": "entity.end"}, "sequence.duration"),
        ({"duration": "0 - entity.attrs.work"}, "sequence.duration"),
        ({"travel": "a.attrs.work"}, None),
        ({"travel": "a.attrs.work + 1"}, "sequence.travel"),
        ({"start": "entity.attrs.open"}, "sequence.start"),
        ({"close": True}, "sequence.close"),
    ],
)
def test_faults_of_the_clock_are_found_before_a_search(server, spec, clock, path):
    result = server.call("validate_spec", spec=spec({"type": "travel"}, **clock))
    assert [each["path"] for each in result["errors"]] == [path] * bool(path)


DATED = "minutes('2027-03-01T08:10')"


@pytest.mark.parametrize(
    ("clock", "deadline", "is_mixed"),
    [
        ({}, DATED, True),
        ({"earliest": DATED}, DATED, True),
        ({"start": DATED, "earliest": "0"}, "minutes('17:00')", True),
        ({"start": DATED, "earliest": "0"}, "value.start + 30", False),
        ({"start": "0", "earliest": DATED}, f"{DATED} + 30", False),
    ],
)
def test_times_with_and_without_dates_do_not_mix_silently(server, spec, clock, deadline, is_mixed):
    timed = spec({"type": "require", "when": f"entity.end <= {deadline}"}, **clock)
    assert ("mixed_clocks" in codes(server.call("validate_spec", spec=timed))) is is_mixed


@pytest.mark.parametrize("start", ["08:00", "'08:00'"])
def test_a_bare_time_is_told_of_minutes(server, spec, start):
    assert "minutes(" in server.call("validate_spec", spec=spec(start=start))["errors"][0]["hint"]


def rows(name):
    with (EXAMPLES / "solver-mcp/delivery-day" / name).open(newline="") as file:
        return {row.get("id") or row["from"]: row for row in csv.DictReader(file)}


def minute(text):
    return 60 * int(text[:2]) + int(text[3:])


def test_the_delivery_day_keeps_every_rule(server):
    path = EXAMPLES / "solver-mcp/delivery-day/day.json"
    result = server.call("solve", specPath=str(path), timeLimitSeconds=3)
    stops, vans, road, cost = rows("stops.csv"), rows("vans.csv"), rows("minutes.csv"), 0
    assert sorted(x for names in result["sequences"].values() for x in names) == sorted(stops)
    for van, names in ((vans[x], names) for x, names in result["sequences"].items() if names):
        now, cost = minute(van["starts"]), cost + int(van["hire"])
        for here, there in pairwise(["depot", *names, "depot"]):
            now, cost = now + int(road[here][there]), cost + int(road[here][there])
            if stop := stops.get(there):
                now = max(now, minute(stop["opens"]))
                assert now <= minute(stop["closes"])
                assert (stop["chilled"], van["fridge"]) != ("true", "false")
                assert result["schedule"][there]["start"] == now
                now += int(stop["unload"])
        assert now <= minute(van["ends"])
        assert sum(int(stops[x]["crates"]) for x in names) <= int(van["capacity"])
    assert result["score"] == {"hard": 0, "medium": 0, "soft": -cost}


def test_the_mixers_order_is_the_best_of_all(server):
    path = EXAMPLES / "solver-mcp/changeovers.json"
    spec = json.loads(path.read_text())

    def cost(orders):
        now, colour, total = 480, "white", 0
        for order in orders:
            cleaning = spec["tables"]["clean"][colour][colour := order["colour"]]
            now += cleaning + order["minutes"]
            total += cleaning / 2 + order["fine"] * max(0, now - minute(order["due"]))
        return total

    best = min(map(cost, permutations(each["attrs"] for each in spec["entities"])))
    assert server.call("solve", specPath=str(path), timeLimitSeconds=4)["score"]["soft"] == -best
