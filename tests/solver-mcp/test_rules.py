"""What each primitive means, on cases small enough to work out by hand."""

import json

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.grounding import ground
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.lowering import lower, lower_in_parts, lower_order
from solver_mcp.results.scores import total_score
from solver_mcp.score import score
from solver_mcp.spec import read_spec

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
        ("used_values", {"amount": "value.attrs.cap"}, "soft", -1.3),
        ("changed", {"from": "'v'", "amount": "4"}, "soft", -4),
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
        ({"type": "changed"}, "missing_field", ".from"),
        ({"type": "unassigned", "amount": "value.attrs.cap"}, "wrong_scope", ".amount"),
        (
            {"type": "consecutive", **PER_VALUE, "position": "entity.attrs.n", "max": 1},
            "evaluation_failed",
            ".position",
        ),
        (
            {"type": "consecutive", **PER_VALUE, "position": "1", "max": 1, "of": "gap"},
            "invalid_stretch",
            ".of",
        ),
        ({"type": "travel"}, "needs_sequence", ".type"),
        ({"type": "trip"}, "unsupported_primitive", ".type"),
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
        ({"type": "cardinality", "max": "a.attrs.n"}, "wrong_scope", ".max"),
        ({"type": "group_count", "groupBy": "1", "max": "value.attrs.cap"}, "ambiguous_bound", ""),
        ({"type": "objective", "expr": "1 / (value.attrs.cap - 5)"}, "evaluation_failed", ".expr"),
    ],
)
def test_errors(problem, rule, code, key):
    with pytest.raises(InvalidInput) as refused:
        ground(problem(rule))
    assert [(x.code, x.path) for x in refused.value.findings] == [(code, f"constraints[0]{key}")]


@pytest.mark.parametrize(
    ("fields", "days", "pinned", "hard"),
    [
        ({"max": 2}, [1, 2, 2, 3, 4, 6], 0, -2),
        ({"min": 3}, [1, 3, 4], 0, -3),
        ({"of": "gaps", "min": 2}, [1, 3, 6], 0, -1),
        ({"of": "GAPS", "max": 0}, [2, 5, 6, 8], 0, -3),
        ({"max": 2}, [1, 2, 3, 4, 6], 4, 0),
        ({"max": 2}, [1, 2, 3, 4, 5], 4, -1),
        ({"of": "gaps", "min": 2}, [1, 3, 5], 2, -1),
    ],
)
def test_stretches_after_some_pinned_days(make_spec, fields, days, pinned, hard):
    rule = {"type": "consecutive", **PER_VALUE, "position": "entity.attrs.day", **fields}
    spec = make_spec({f"e{index}": {"day": day} for index, day in enumerate(days)}, "uv", rule)
    for entity in spec["entities"][:pinned]:
        entity["pinned"] = "u"
    read = read_spec(json.dumps(spec))
    assert total_score(score(read, read.place([0] * len(days)))).hard == hard


@pytest.mark.parametrize(
    ("rule", "alone", "beside"),
    [
        ({"type": "forbid", "when": "value.id == 'u'"}, 0, -1),
        ({"type": "all_different", "expr": "value.id"}, 0, -2),
        ({"type": "pair_rule", "forbid": SAME}, 0, -2),
        ({"type": "cardinality", "max": 1}, 0, -1),
        ({"type": "group_count", "groupBy": ["value.id", "entity.attrs.old"], "min": 1}, -1, -1),
    ],
)
def test_what_only_pins_could_mend_is_a_warning(make_spec, rule, alone, beside):
    spec = make_spec({"a": {"old": True}, "b": {"old": True}, "c": {"old": False}}, "uv", rule)
    spec["entities"][0]["pinned"] = spec["entities"][1]["pinned"] = "u"
    read = read_spec(json.dumps(spec))
    scores = [total_score(score(read, read.place([0, 0, last]))).hard for last in (1, 0)]
    assert scores == [alone, beside]
    assert "broken_by_pins" in [each.code for each in ground(read).warnings]


def test_only_unassigned_and_changed_see_an_entity_without_a_value(problem):
    rules = [{"type": "forbid", "when": "true"}, {"type": "unassigned", "amount": "2"}]
    read = problem(*rules, {"type": "changed", "from": "'u'"}, allowUnassigned=True)
    assert str(total_score(score(read, read.place([0, 1, 3])))) == "hard -2, medium -2, soft -2"
    free = ground(problem(rules[0], allowUnassigned=True))
    assert [each.code for each in free.warnings] == ["unassigned_is_free"]


def test_a_product_makes_every_combination(problem):
    parts = {"room": [{"id": "r", "attrs": {"seats": 9}}], "slot": [{"id": 1}, {"id": 2}]}
    first, second = problem(values={"product": parts}).data.values
    assert first == {"id": "r|1", "attrs": {"room": {"id": "r", "seats": 9}, "slot": {"id": "1"}}}
    assert second["id"] == "r|2"


def test_a_product_past_the_limit_is_refused_before_it_is_made(problem):
    parts = {name: [{"id": index} for index in range(100)] for name in "abcdef"}
    with pytest.raises(InvalidInput, match="the limit is"):
        problem(values={"product": parts})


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


@pytest.mark.parametrize("primitive", PRIMITIVES.values())
def test_every_primitive_has_a_lowering(primitive):
    lowerings = [lower_order] if primitive.needs_sequence else [lower, lower_in_parts]
    assert any(each.dispatch(primitive) is not each.dispatch(Rule) for each in lowerings)


@pytest.mark.parametrize(
    ("fields", "hard", "said"),
    [
        ({}, -1, ["empty_groups_count"]),
        ({"allowEmpty": False}, -1, []),
        ({"allowEmpty": True, "min": 3}, -2, []),
        ({"filter": "value.id == 'u' && entity.attrs.day == 1"}, 0, ["empty_groups_count"]),
        ({"groupBy": "value.id + entity.attrs.day", "min": 2}, -1, ["empty_groups_skipped"]),
        ({"groupBy": "value.id + entity.attrs.day", "allowEmpty": False}, -1, []),
        ({"groupBy": "value.id", "filter": None, "min": 2, "allowEmpty": True}, -1, []),
    ],
)
def test_an_empty_group_counts_unless_it_is_allowed(problem, fields, hard, said):
    each_day = {"groupBy": "entity.attrs.day", "filter": "value.id == 'u'", "min": 1}
    read = problem({"type": "group_count", **each_day, **fields})
    assert total_score(score(read, read.place(ON_U_V_V))).hard == hard
    assert [each.code for each in read.warnings] == said
    assert all("allowEmpty" in each.hint for each in read.warnings)


def test_each_day_gets_its_supervisor(make_spec, solve):
    shifts = {f"d{day}-{seat}": {"day": day} for day in (1, 2) for seat in (1, 2)}
    staff = {"lead": {"wage": 9}, "x": {"wage": 3}, "y": {"wage": 4}}
    spec = make_spec(
        shifts,
        staff,
        {"type": "group_count", "groupBy": ["value.id", "entity.attrs.day"], "max": 1},
        {
            "type": "group_count",
            "groupBy": "entity.attrs.day",
            "filter": "value.id == 'lead'",
            "min": 1,
        },
        {"type": "objective", "expr": "value.attrs.wage"},
    )
    assert solve(spec).score.soft == -24


@pytest.mark.parametrize(
    ("count", "rule", "code"),
    [
        (2001, {"type": "precedence", "pairFilter": "a.attrs.n < b.attrs.n"}, "too_many_pairs"),
        (2, {"position": "entity.attrs.n * 5000000"}, "too_many_positions"),
        (2, {"position": "entity.index * 5000000"}, "too_many_positions"),
    ],
)
def test_a_rule_just_past_its_limit_is_refused(make_spec, count, rule, code):
    rule = rule if "type" in rule else {"type": "consecutive", **PER_VALUE, "max": 1, **rule}
    spec = make_spec({f"e{n}": {"n": n} for n in range(count)}, "u", rule, archetype="SEQUENCE")
    with pytest.raises(InvalidInput) as refused:
        ground(read_spec(json.dumps(spec)))
    assert refused.value.findings[0].code == code


@pytest.mark.parametrize("archetype", ["ASSIGNMENT", "SEQUENCE"])
def test_clock_times_are_ordered_as_times(make_spec, solve, archetype):
    when = "entity.attrs.at >= value.attrs.from" + " && entity.index < 9" * (
        archetype == "SEQUENCE"
    )
    spec = make_spec(
        {"early": {"at": "9:00"}, "late": {"at": "14:00"}},
        {"bob": {"from": "15:00", "wage": 0}, "cy": {"from": "08:00", "wage": 5}},
        {"type": "require", "when": when},
        {"type": "objective", "expr": "value.attrs.wage"},
        archetype=archetype,
    )
    assert solve(spec).assignments == {"early": "cy", "late": "cy"}


@pytest.mark.parametrize(("allowed", "hard"), [(True, 0), (False, -2)])
def test_a_list_may_be_allowed_to_stay_empty(make_spec, solve, allowed, hard):
    rule = {"type": "cardinality", "filter": "entity.index < 9", "min": 2, "allowEmpty": allowed}
    result = solve(make_spec("ab", "uv", rule, archetype="SEQUENCE"))
    assert (result.score.hard, result.verified) == (hard, True)
    assert "proof_withdrawn" not in [each.code for each in result.findings]
