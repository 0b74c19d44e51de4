"""A ward that lacks one nurse on one day: where the fault lies, and what a manager could do."""

import json

from solver_mcp.spec import read_spec

DAYS = range(1, 15)
NURSES = {f"N{x}": {"icu": x < 4, "leave": [9] * (x < 2)} for x in range(10)}


def test_a_missing_nurse_is_placed_and_each_local_repair_mends_it(
    make_spec, diagnose, solve, patched
):
    spec = make_spec(
        {
            f"{skill}{day}": {"day": day, "skill": skill}
            for day in DAYS
            for skill in ("icu", "ward")
        },
        NURSES,
        {
            "id": "skills",
            "type": "require",
            "when": "entity.attrs.skill != 'icu' || value.attrs.icu",
        },
        {"id": "leave", "type": "forbid", "when": "entity.attrs.day in value.attrs.leave"},
        {"id": "one", "type": "group_count", "groupBy": ["value.id", "entity.attrs.day"], "max": 1},
        {
            "type": "window",
            "groupBy": "value.id",
            "position": "entity.attrs.day",
            "length": 7,
            "max": 6,
        },
    )
    for entity in spec["entities"]:
        entity["count"] = 3
    result = diagnose(spec).model_dump(mode="json")
    conflict = result["conflict"]
    assert conflict["constraints"] == ["leave", "one", "skills"]
    assert conflict["entities"] == ["icu9#1", "icu9#2", "icu9#3"]
    assert (conflict["within"], conflict["minimal"]) == ("day 9, skill icu", True)
    repairs = result["localRepairs"]
    assert [x["kind"] for x in repairs] == ["exempt"] * 3 + ["leave_open", "add_one"]
    assert result["message"].index("exception") < result["message"].index("Change max")
    for repair in repairs:
        assert solve(patched(spec, repair)).outcome == "optimal", repair


def test_cover_that_falls_short_is_lowered_on_that_day_alone(diagnose, solve, patched):
    nurses = [{"id": name, "attrs": attrs} for name, attrs in NURSES.items()]
    away = "value.id == 'on' && entity.attrs.day.n in entity.attrs.nurse.leave"
    cover = {"id": "cover", "type": "group_count", "groupBy": "entity.attrs.day.id", "min": 3}
    cover["filter"] = "value.id == 'on' && entity.attrs.nurse.icu"
    days = [{"id": f"d{day}", "attrs": {"n": day}} for day in DAYS]
    spec = {
        "entities": {"product": {"nurse": nurses, "day": days}},
        "values": [{"id": "on"}, {"id": "off"}],
        "constraints": [cover, {"id": "leave", "type": "forbid", "when": away}],
    }
    result = diagnose(spec).model_dump(mode="json")
    assert "day d9" in result["conflict"]["within"]
    [repair] = [x for x in result["localRepairs"] if '"cover"' in x["text"]]
    assert "day d9 has 2 assigned (the least allowed is 3)" in repair["text"]
    rule = read_spec(json.dumps(patched(spec, repair))).rules[0]
    assert [load.low for load in rule.loads([])] == [3 - (day == 9) for day in DAYS]
    hire = result["localRepairs"][-1]
    assert hire["text"].startswith(("Add one more nurse like N2", "Add one more nurse like N3"))
    assert solve(patched(spec, hire)).outcome == "optimal"


def test_a_week_with_more_shifts_than_hours_is_refuted_by_counting(make_spec, diagnose, solve):
    hours = {"type": "group_sum", "groupBy": ["value.id", "entity.attrs.week"], "max": 44}
    spec = make_spec(
        {f"d{day}": {"day": day, "week": (day + 6) // 7} for day in DAYS},
        NURSES,
        hours | {"id": "hours", "sumExpr": 8},
        {"id": "course", "type": "forbid", "when": "entity.attrs.week == 2 && value.id == 'N0'"},
    )
    for entity in spec["entities"]:
        entity["count"] = 7
    assert "counting" in solve(spec, seconds=5).message
    conflict = diagnose(spec, seconds=8).conflict
    assert (conflict.constraints, conflict.within) == (["course", "hours"], "week 2")
    assert "they bring 392, and the groups open to them hold 360" in conflict.text


def test_a_match_is_said_in_the_words_of_the_spec(make_spec, diagnose):
    rule = {"id": "contract", "type": "group_sum", "sumExpr": "entity.attrs.hours", "max": 40}
    rule["groupBy"] = ["value.id", "entity.attrs.week"]
    result = diagnose(make_spec({"job": {"hours": 48, "week": 2}}, {"Ada": {}}, rule))
    [match] = result.broken_hard_constraints[0].matches
    assert match.text == "group:Ada|2, value:48"
    assert match.sentence == (
        'Ada, week 2 has a total of 48 hours (the most allowed is 40), which breaks "contract".'
    )
