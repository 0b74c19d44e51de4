"""A rule that waiting might help is warned of, and no other."""

import json

import pytest

from solver_mcp.grounding import ground
from solver_mcp.spec import read_spec

JOBS = {
    "p": {"work": 3, "open": 2, "due": 6, "fine": 2, "after": "q", "rate": 1},
    "q": {"work": 2, "open": 0, "due": 4, "fine": 5, "after": "p", "rate": -1},
    "r": {"work": 1, "open": 9, "due": None, "fine": 1, "rate": 1},
}
WORK = {"duration": "entity.attrs.work"}
OPENING = WORK | {"earliest": "entity.attrs.open"}
DUE = {"filter": "entity.attrs.due != null"}
LATE = "(entity.end - entity.attrs.due)"


def require(when):
    return {"type": "require", "when": when}


def cost(expr, **more):
    return {"type": "objective", "expr": expr, **DUE, **more}


@pytest.fixture
def warned(make_spec):
    def run(rule, sequence=WORK, code="waiting_not_tried", **more):
        spec = make_spec(JOBS, "uv", rule, archetype="SEQUENCE", sequence=sequence, **more)
        return [x for x in ground(read_spec(json.dumps(spec))).warnings if x.code == code]

    return run


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "pair_rule", "forbid": "overlap(a.start, a.end, b.start, b.end) > 0"},
        {"type": "forbid", "when": "overlap(entity.start, entity.end, 2, 4) > 0"},
        require("entity.end <= 2 || (entity.start >= 8 && entity.end <= 20)"),
        {
            "type": "pair_rule",
            "pairFilter": "b.attrs.after == a.id",
            "forbid": "a.start != b.start",
        },
        cost(f"max(0, -{LATE})"),
        cost(f"abs({LATE})"),
        cost(f"entity.attrs.rate * max(0, {LATE})"),
        cost("entity.start", direction="maximize"),
        cost("if(entity.start < 3, 5, 1)"),
        cost("if(entity.end > 3, 1, entity.end)"),
        cost("entity.start % 4"),
        cost("10 / (1 + entity.end)"),
        require("entity.start >= entity.attrs.open"),
        require("entity.previous == null || entity.start >= entity.previous.end + 1"),
        {"type": "precedence", "level": "SOFT", "pairFilter": "a.id == 'p' && b.id == 'q'"},
        {"type": "group_count", "groupBy": "floor(entity.start / 2)", "max": 1},
        {"type": "cardinality", "filter": "entity.start < 2", "max": 0},
    ],
)
def test_waiting_might_help(warned, rule):
    [warning] = warned(rule)
    assert ('"r0"' in warning.message, warning.path) == (True, "constraints[0]")


@pytest.mark.parametrize("sequence", [WORK, OPENING])
@pytest.mark.parametrize(
    "rule",
    [
        {"type": "makespan"},
        {"type": "travel", "expr": "1"},
        {"type": "precedence", "pairFilter": "a.id == 'p' && b.id == 'q'", "gap": 2},
        require("entity.attrs.due == null || entity.end <= entity.attrs.due"),
        require("entity.start < 5 && value.end <= 9"),
        require("entity.end - entity.start <= 2"),
        require("entity.index < 2 && entity.start >= 0"),
        {"type": "forbid", "when": "entity.start + entity.attrs.work > 7"},
        cost(f"entity.attrs.fine * max(0, {LATE})"),
        cost(f"max(0, {LATE}) * max(0, {LATE})"),
        cost(f"ceil(max(0, {LATE}) / 2)"),
        cost(f"if(entity.end > entity.attrs.due, {LATE} * entity.attrs.fine, 0)"),
        cost(f"if(entity.end <= entity.attrs.due, 0, 10 + {LATE})"),
        cost("if(entity.end <= entity.attrs.due, entity.attrs.fine, 0)", direction="maximize"),
        {"type": "group_sum", "groupBy": "value.id", "sumExpr": "entity.end", "max": 9},
        {"type": "balance", "groupBy": "value.id", "expr": "entity.end"},
        {"type": "used_values", "amount": "max(0, value.end - 4)"},
    ],
)
def test_waiting_cannot_help(warned, rule, sequence):
    assert not warned(rule, sequence)


def test_an_opening_time_that_is_waited_for_needs_no_warning(warned):
    assert not warned(require("entity.start >= entity.attrs.open && entity.end <= 30"), OPENING)


def test_leaving_later_shortens_a_shift_only_if_it_has_idle_time(warned):
    shift = require("value.end - value.start <= 5")
    assert (len(warned(shift, OPENING)), len(warned(shift))) == (1, 0)


def test_a_duration_that_falls_later_on_is_named(warned):
    [warning] = warned({"type": "makespan"}, {"duration": "if(entity.start < 1, 9, 1)"})
    assert warning.path == "sequence.duration"
    assert not warned({"type": "makespan"}, {"duration": "1 + entity.start / 10"})


@pytest.mark.parametrize("optional", [False, True])
def test_a_cycle_is_warned_of_even_if_its_entities_may_stay_unassigned(warned, optional):
    rule = {"type": "precedence", "pairFilter": "b.attrs.after == a.id"}
    [warning] = warned(rule, code="never_met", allowUnassigned=optional)
    assert "cycle" in warning.message
