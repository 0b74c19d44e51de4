"""What rosters need: windows, and bounds that read the entity."""

import json
import random

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.grounding import ground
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
