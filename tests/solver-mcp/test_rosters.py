"""What rosters need: windows, bounds that read the entity, repeated rows, and short answers."""

import json
import random
from pathlib import Path

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.grounding import ground
from solver_mcp.inputs.attachments import Attachment
from solver_mcp.score import score
from solver_mcp.spec import read_spec

IN_ANY = {"type": "window", "groupBy": "value.id", "position": "entity.attrs.day"}
COVER = {"type": "group_count", "groupBy": ["entity.attrs.day", "entity.attrs.skill", "value.id"]}


def penalty(spec, choice):
    problem = read_spec(json.dumps(spec))
    return score(problem, problem.place(choice)).penalties[0]


def refusal(spec):
    with pytest.raises(InvalidInput) as refused:
        ground(read_spec(json.dumps(spec)))
    return refused.value.findings[0]


def test_a_window_costs_what_a_count_by_hand_gives(make_spec):
    for seed in range(60):
        rng = random.Random(seed)
        days = [rng.randrange(-3, 9) for _ in range(rng.randint(1, 9))]
        choice, length = [rng.randrange(2) for _ in days], rng.randint(1, 8)
        entities = {f"e{x}": {"day": day} for x, day in enumerate(days)}
        starts, expected = range(min(days), max(days) - length + 2), 0
        for value in range(2):
            own = [day for day, chosen in zip(days, choice, strict=True) if chosen == value]
            counts = [sum(start <= day < start + length for day in own) for start in starts]
            expected += sum(max(0, 1 - count, count - 2) for count in counts)
            expected += 0 if starts else max(0, len(own) - 2)
        spec = make_spec(entities, "uv", IN_ANY | {"length": length, "min": 1, "max": 2})
        assert penalty(spec, choice) == expected, spec


def test_last_months_shifts_count_in_a_window_but_cannot_break_it_alone(make_spec, solve):
    rule = IN_ANY | {"length": 4, "max": 2, "filter": "value.id == 'u'"}
    fee = {"type": "objective", "expr": "if(value.id == 'v', 1, 0)"}
    spec = make_spec({f"d{x}": {"day": x} for x in range(-2, 4)}, "uv", rule, fee)
    for entity in spec["entities"][:3]:
        entity["pinned"] = "u"
    result = solve(spec)
    assert (result.outcome, result.score.soft) == ("optimal", -2)
    assert [result.assignments[x] for x in ("d1", "d2", "d3")] == ["v", "v", "u"]
    assert "broken_by_pins" in {finding.code for finding in result.findings}


@pytest.mark.parametrize(("sunroofs", "outcome"), [(2, "optimal"), (3, "unsolvable")])
def test_a_window_spaces_cars_on_a_line(make_spec, solve, sunroofs, outcome):
    rule = IN_ANY | {"position": "entity.index", "length": 3, "min": 1, "max": 1}
    cars = {f"c{x}": {"sunroof": x < sunroofs} for x in range(6)}
    spec = make_spec(cars, "u", rule | {"filter": "entity.attrs.sunroof"}, archetype="SEQUENCE")
    result = solve(spec)
    assert result.outcome == outcome
    places = [x for x, car in enumerate(result.sequences["u"]) if cars[car]["sunroof"]]
    assert outcome == "unsolvable" or places[1] - places[0] == 3


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"length": 0}, "invalid_length"),
        ({"length": "value.attrs.n"}, "invalid_length"),
        ({"position": "entity.attrs.day / 2"}, "evaluation_failed"),
        ({"position": "entity.attrs.day * 1000000000"}, "too_many_positions"),
        ({"max": "entity.attrs.day"}, "ambiguous_bound"),
    ],
)
def test_a_faulty_window_is_refused(make_spec, fields, code):
    days = {f"d{x}": {"day": x} for x in range(3)}
    finding = refusal(make_spec(days, "u", IN_ANY | {"length": 2, "max": 1} | fields))
    assert (finding.code, finding.path[:14], bool(finding.hint)) == (code, "constraints[0]", True)


def test_cover_is_needed_even_on_a_day_when_nobody_has_the_skill(make_spec):
    staff = {"a0": {"day": 0, "skill": "icu"}, "b0": {"day": 0, "skill": "er"}}
    staff["b1"] = {"day": 1, "skill": "er"}
    tables = {"cover": [{"icu": 1, "er": 1}, {"icu": 4, "er": 1}]}
    rule = COVER | {"min": "tables.cover[entity.attrs.day][entity.attrs.skill]"}
    assert penalty(make_spec(staff, "u", rule, tables=tables), [0, 0, 0]) == 4
    assert refusal(make_spec(staff, "u", COVER | {"min": "len(entity.id)"})).code == (
        "ambiguous_bound"
    )


def test_a_bound_that_differs_within_a_group_names_two_that_disagree(make_spec):
    rule = {"type": "cardinality", "max": "entity.attrs.n"}
    finding = refusal(make_spec({"a": {"n": 1}, "b": {"n": 2}}, "u", rule))
    assert 'no one max for group u: 1 for "a", but 2 for "b"' in finding.message


def from_file(text, count="needed"):
    spec = {
        "entities": {"file": "c.csv", "count": count},
        "values": [{"id": "Ada"}, {"id": "Bela"}],
    }
    return read_spec(json.dumps(spec), None, {"c.csv": Attachment(text=text)}).data


def test_a_row_stands_for_as_many_entities_as_it_says():
    data = from_file("id,Needed,pinned\nmon,3,Ada; Bela\ntue,0,\nwed,1.0,\n")
    assert [x["id"] for x in data.entities] == ["mon#1", "mon#2", "mon#3", "wed#1"]
    assert data.entities[1]["attrs"] == {"copyOf": "mon", "copy": 2, "Needed": 3}
    assert {x: value["id"] for x, value in data.pins.items()} == {"mon#1": "Ada", "mon#2": "Bela"}


@pytest.mark.parametrize(
    ("rows", "count", "code", "words"),
    [
        ("mon,,", "needed", "invalid_count", "line 2: the count is empty"),
        ("mon,1.5,", "needed", "invalid_count", "line 2: the count is 1.5"),
        ("mon,-1,", "needed", "invalid_count", "line 2"),
        ("mon,1,", "neded", "unknown_column", 'Did you mean "needed"'),
        ("mon,1,Ada; Bela", "needed", "too_many_pins", "line 2"),
        ("mon,1,Eve", "needed", "unknown_value", "line 2"),
        ("mon,1,\nmon,2,", "needed", "duplicate_id", "line 3"),
        ("mon,1,\ntue,1000000000000,", "needed", "spec_too_large", "line 3"),
    ],
)
def test_a_faulty_count_is_placed(rows, count, code, words):
    with pytest.raises(InvalidInput) as refused:
        from_file(f"id,needed,pinned\n{rows}\n", count)
    [finding] = refused.value.findings
    assert (finding.code, words in str(finding)) == (code, True)


def test_one_more_needed_is_the_only_change_and_says_what_keeps_it_open(make_spec, solve):
    spec = make_spec(
        {"icu": {}},
        {"Ada": {"icu": True}, "Bela": {"icu": True}, "Cato": {"icu": False}},
        {"type": "require", "when": "value.attrs.icu"},
        {"type": "cardinality", "max": 1},
        {"type": "unassigned"},
        allowUnassigned=True,
    )
    spec["entities"][0]["count"] = 3
    assert solve(spec).changes is None
    result = solve(spec, initial={"icu#1": "Bela", "icu#2": "Ada"}).model_dump()
    assert result["changes"] == {"icu#3": {"from": None, "to": None}}
    assert result["unassigned"]["icu#3"]["rules"] == {"r1": 2, "r0": 1}


def test_a_stop_that_starts_later_is_a_change_and_a_late_one_is_explained(make_spec, solve):
    spec = make_spec(
        {"a": {"due": 5}, "b": {"due": 10}, "c": {"due": 1}},
        "u",
        {"type": "require", "when": "entity.end <= entity.attrs.due"},
        {"type": "unassigned"},
        archetype="SEQUENCE",
        sequence={"duration": 5},
        allowUnassigned=True,
    )
    times = {"a": {"start": 0, "end": 4}, "b": {"start": 4, "end": 8}}
    earlier = {"assignments": {"c": None}, "sequences": {"u": ["a", "b"]}, "schedule": times}
    result = solve(spec, initial=earlier).model_dump()
    assert result["changes"] == {"b": {"from": "u", "to": "u", "fromStart": 4, "toStart": 5}}
    assert result["unassigned"]["c"]["rules"] == {"r0": 1}


@pytest.mark.parametrize("when", ["true", "entity.attrs.typo"])
def test_a_brief_answer_is_short_at_any_size_and_its_artifacts_are_whole(server, make_spec, when):
    names = [f"{'護' * 300}{x}" for x in range(120)]
    rules = [{"type": "forbid", "id": name, "level": "SOFT", "when": when} for name in names]
    spec = make_spec({name: {} for name in names}, "u", *rules)
    result = server.call("solve", spec=spec, detail="brief", initial={"x": "u"})
    assert len(json.dumps(result)) < 8000
    assert list(result)[:2] == ["outcome", "message"]
    assert "assignments" not in result
    if when == "true":
        assert (result["counts"]["brokenRules"], result["counts"]["changes"]) == (120, 120)
        saved = json.loads(Path(result["artifacts"]["result"]).read_text(encoding="utf-8"))
        assert saved["assignments"].keys() == set(names)
        [note] = server.call("validate_spec", spec=spec | {"constraints": []})["findings"]
        assert "brief" in note["hint"]
    else:
        assert result["outcome"] == "invalid_input"
