"""What each primitive means, on cases small enough to work out by hand."""

import json

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.report import total_score
from solver_mcp.score import score
from solver_mcp.spec import ground, read_spec

ENTITIES = {"10": {"n": -2.9, "day": 1}, "2": {"n": 0.1, "day": 1.0}, "3": {"n": 0.2, "day": 2}}
VALUES = {"u": {"cap": 1}, "v": {"cap": 0.3}, "w": {"cap": 5}}
ON_U_V_V = [0, 1, 1]
SAME = "a.value.id == b.value.id"
PER_VALUE = {"groupBy": "value.id"}


@pytest.fixture
def problem(make_spec):
    return lambda *rules, **more: read_spec(json.dumps(make_spec(ENTITIES, VALUES, *rules) | more))


@pytest.mark.parametrize(
    ("kind", "fields", "level", "expected"),
    [
        ("require", {"when": "value.id == 'u'", "weight": 2.5}, "hard", -5),
        (
            "forbid",
            {"when": "true", "filter": "entity.attrs.n > 0", "level": "medium"},
            "medium",
            -2,
        ),
        ("forbid", {"when": "true", "weight": "SOFT"}, "soft", -3),
        ("forbid", {"when": "true", "weight": {"soft": 2, "hard": 0}}, "soft", -6),
        ("forbid", {"when": "true", "weight": {"weight": 2}, "level": None}, "hard", -6),
        ("all_different", {"expr": "entity.attrs.day"}, "hard", -1),
        ("all_different", {"expr": "null"}, "hard", -3),
        ("pair_rule", {"penalizeIf": SAME}, "hard", -1),
        ("pair_rule", {"pairFilter": "a.id == '3' && b.id == '2'", "forbid": SAME}, "hard", -1),
        ("pair_rule", {"amount": "a.attrs.n", "level": "SOFT"}, "soft", 5.7),
        ("group_count", {**PER_VALUE, "min": 1}, "hard", -1),
        ("group_count", {**PER_VALUE, "min": 1, "filter": "value.id != 'w'"}, "hard", 0),
        ("group_count", {"groupBy": "value.id + entity.attrs.day", "min": 1}, "hard", 0),
        ("group_count", {"groupBy": ["value.id", "entity.attrs.day"], "min": 1}, "hard", -3),
        ("group_count", {"groupBy": "1", "distinct": "value.id", "max": 1}, "hard", -1),
        (
            "group_sum",
            {**PER_VALUE, "sumExpr": "entity.attrs.n", "max": "value.attrs.cap"},
            "hard",
            0,
        ),
        ("group_sum", {**PER_VALUE, "sumExpr": "entity.attrs.n", "min": 0.1}, "hard", -3.1),
        ("cardinality", {"min": 1, "max": 1}, "hard", -2),
        ("cardinality", {"min": 2, "valueFilter": "value.attrs.cap > 1"}, "hard", -2),
        ("balance", PER_VALUE, "soft", -5),
        ("balance", {**PER_VALUE, "expr": "entity.attrs.n"}, "soft", -8.5),
        ("objective", {"expr": "entity.attrs.n"}, "soft", 2.6),
        ("objective", {"expr": "entity.attrs.n", "goal": "MAXIMIZE"}, "soft", -2.6),
    ],
)
def test_scores(problem, kind, fields, level, expected):
    read = problem({"type": kind, **fields})
    found = total_score(score(read, read.place(ON_U_V_V))).model_dump()
    assert found == {"hard": 0, "medium": 0, "soft": 0, level: expected}


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ({"type": "forbid", "when": "entity.attrs.n > 9"}, "never_fires"),
        ({"type": "cardinality", "max": 3}, "never_fires"),
        ({"type": "pair_rule", "pairFilter": "a.id == b.id", "forbid": SAME}, "never_fires"),
        ({"type": "require", "when": "entity.attrs.n > 0"}, "never_met"),
        ({"type": "cardinality", "min": 2}, "never_met"),
        ({"type": "cardinality", "min": 1, "max": 0}, "never_met"),
        ({"type": "pair_rule", "forbid": "a.attrs.day == b.attrs.day"}, "never_met"),
        ({"type": "pair_rule", "forbid": "a.value.id < b.value.id"}, "depends_on_id_order"),
        ({"type": "pair_rule", "forbid": SAME, "filterA": "true"}, "unused_field"),
        ({"type": "pair_rule", "forbid": SAME}, None),
    ],
)
def test_warnings(problem, rule, code):
    read = problem(rule)
    assert [each.code for each in read.warnings + ground(read).warnings] == [code] * bool(code)


@pytest.mark.parametrize(
    ("rule", "code", "key"),
    [
        ({"type": "requires"}, "unsupported_primitive", ".type"),
        ({"type": "used_values"}, "unsupported_primitive", ".type"),
        ({}, "missing_field", ".type"),
        ({"type": "require"}, "missing_field", ".when"),
        ({"type": "require", "when": "true", "filtre": "true"}, "unknown_key", ".filtre"),
        ({"type": "require", "when": ["true"]}, "invalid_type", ".when"),
        ({"type": "require", "when": "1"}, "type_error", ".when"),
        ({"type": "require", "when": "true", "weight": -1}, "invalid_weight", ".weight"),
        ({"type": "balance", **PER_VALUE, "level": "HARD"}, "invalid_level", ".level"),
        ({"type": "objective", "expr": "1", "direction": "up"}, "invalid_direction", ".direction"),
        ({"type": "pair_rule"}, "missing_pair_condition", ""),
        ({"type": "pair_rule", "amount": "-1"}, "evaluation_failed", ".amount"),
        ({"type": "cardinality"}, "missing_bound", ""),
        ({"type": "cardinality", "max": "entity.attrs.n"}, "wrong_scope", ".max"),
        ({"type": "group_count", "groupBy": "1", "max": "value.attrs.cap"}, "ambiguous_bound", ""),
        ({"type": "objective", "expr": "1 / (value.attrs.cap - 5)"}, "evaluation_failed", ".expr"),
    ],
)
def test_errors(problem, rule, code, key):
    with pytest.raises(InvalidInput) as refused:
        ground(problem(rule))
    assert [(x.code, x.path) for x in refused.value.findings] == [(code, f"constraints[0]{key}")]


@pytest.mark.parametrize(
    "change",
    [
        {"allowUnassigned": True},
        {"archetype": "SEQUENCE"},
        {"entities": {"file": "staff.csv"}},
        {"values": {"product": {"room": []}}},
        {"entities": [{"id": "x", "pinned": "u"}]},
        {"tables": {"km": {"file": "km.csv"}}},
    ],
)
def test_a_missing_feature_is_refused_not_ignored(problem, change):
    with pytest.raises(InvalidInput) as refused:
        problem(**change)
    assert [each.code for each in refused.value.findings] == ["unsupported_feature"]


@pytest.mark.parametrize("typed", ["Saw", " saw", "saw.", "\uff53aw"])
@pytest.mark.parametrize(
    "rule",
    [
        {"type": "require", "when": "entity.attrs.tool in value.attrs.tools"},
        {"type": "require", "when": "entity.attrs.tool == value.id"},
        {"type": "all_different", "expr": "entity.attrs.tool"},
    ],
)
def test_a_text_typed_two_ways_is_pointed_out(make_spec, rule, typed):
    spec = make_spec(
        {"a": {"tool": "saw"}, "b": {"tool": typed}}, {"saw": {"tools": ["saw"]}}, rule
    )
    [warning] = read_spec(json.dumps(spec)).warnings
    assert warning.code == "similar_texts"
    assert repr(typed) in warning.message


def test_all_faults_come_at_once(problem):
    entities = [{"id": 1}, {"id": "1"}, {"id": " "}, "x"]
    with pytest.raises(InvalidInput) as refused:
        problem({"type": "forbid", "when": "("}, entities=entities, values=[], nmae="x")
    assert {each.code for each in refused.value.findings} == {
        *("duplicate_id", "blank_id", "invalid_type"),
        *("empty_values", "unknown_key", "expression_parse"),
    }


def test_equal_pair_tables_are_held_once(make_spec):
    entities = {f"e{index}": {"team": index % 5} for index in range(60)}
    rule = {"type": "pair_rule", "pairFilter": "a.attrs.team == b.attrs.team", "forbid": SAME}
    [penalty] = ground(read_spec(json.dumps(make_spec(entities, "uvwx", rule)))).model.penalties
    assert (len(penalty.term.first), penalty.term.tables.shape) == (5 * 66, (1, 4, 4))
