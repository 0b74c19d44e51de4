"""Pins excuse their own part of a broken rule, and no more."""

import json

import pytest

from solver_mcp.grounding import ground
from solver_mcp.score import score
from solver_mcp.spec import read_spec

PER_VALUE = {"groupBy": "value.id"}
SENIORS = {"type": "group_sum", **PER_VALUE, "sumExpr": "entity.attrs.n"}
RUNS = {"type": "consecutive", "position": "entity.attrs.day", "max": 1}


@pytest.fixture
def hard(make_spec):
    """The hard penalty with all on the first value, and all but the last entity pinned there."""

    def run(rule, sizes, values="uv", **more):
        entities = {f"e{day}": {"n": n, "day": day} for day, n in enumerate(sizes)}
        spec = make_spec(entities, values, rule, **more)
        for entity in spec["entities"][:-1]:
            entity["pinned"] = "u"
        problem = read_spec(json.dumps(spec))
        penalty = score(problem, problem.place([0] * len(sizes))).penalties[0]
        return penalty, {each.code for each in ground(problem).warnings}

    return run


@pytest.mark.parametrize(
    ("rule", "sizes", "values", "scored", "is_warned"),
    [
        (SENIORS | {"min": 1}, [0, 0, 0], "uvw", 3, False),  # nobody is a senior
        (SENIORS | {"min": 1}, [1, 0, 0], "uv", 1, False),  # the one senior is needed where she is
        (SENIORS | {"min": 1}, [1, 1, 0], "uv", 0, True),
        (SENIORS | {"min": 1}, [1, 1, 0], "uvw", 1, True),
        (SENIORS | {"max": 1}, [1, 1, 0], "uv", 0, True),
        (SENIORS | {"max": 1}, [1, 1, 1, 0], "uv", 1, True),
        (SENIORS | {"max": 1}, [1, 1, 0], "u", 1, False),
        (SENIORS | {"min": 3, "allowEmpty": True}, [1, 1, 0], "uv", 0, True),
        ({"type": "forbid", "when": "entity.attrs.n == 1"}, [1, 0], "uv", 1, False),
        ({"type": "all_different", "expr": "entity.attrs.n"}, [1, 1, 0], "uv", 1, False),
        ({"type": "pair_rule", "forbid": "a.attrs.n == b.attrs.n"}, [1, 1, 0], "uv", 1, False),
        ({"type": "used_values", "level": "HARD"}, [1, 0], "uv", 1, False),
        (RUNS | {"groupBy": "1"}, [0, 0, 0], "uv", 2, False),
        (RUNS | PER_VALUE, [0, 0, 0], "uv", 1, True),
    ],
)
def test_what_nobody_could_mend_is_scored(hard, rule, sizes, values, scored, is_warned):
    penalty, warnings = hard(rule, sizes, values)
    assert (penalty, "broken_by_pins" in warnings) == (scored, is_warned)


def test_a_pinned_entity_could_mend_a_rule_by_staying_unassigned(hard):
    rule = {"type": "forbid", "when": "entity.attrs.n == 1"}
    assert hard(rule, [1, 0], allowUnassigned=True)[0] == 0
