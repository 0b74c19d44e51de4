"""Proved, checked and unknown are kept apart."""

import json
import random

from solver_mcp.levels import Level
from solver_mcp.solving.ledger import Ledger
from solver_mcp.spec import read_spec

DIFFER = {"type": "pair_rule", "forbid": "a.value.id == b.value.id"}


def codes(result):
    return {finding.code for finding in result.findings}


def test_a_triangle_cannot_take_two_colours(make_spec, solve):
    result = solve(make_spec("abc", "rg", DIFFER))
    assert (result.outcome, result.status, result.verified) == (
        "unsolvable",
        "HARD_INFEASIBLE",
        True,
    )
    assert result.score.hard == -1
    assert "exhaustive search" in result.message
    assert '"r0"' in result.findings[0].message


def test_forty_guests_do_not_fit_thirty_nine_seats(make_spec, solve):
    guests = {f"g{index}": {} for index in range(40)}
    result = solve(make_spec(guests, "abc", {"type": "cardinality", "max": 13}))
    assert (result.outcome, result.verified, result.score.hard) == ("unsolvable", True, -1)
    assert "counting" in result.message


def test_a_proof_by_one_method_is_not_verified(make_spec, solve):
    guests = {f"g{index}": {} for index in range(40)}
    halves = [
        {"type": "cardinality", "max": 13, "valueFilter": f"value.id {x} 'a'"} for x in ("==", "!=")
    ]
    result = solve(make_spec(guests, "abc", *halves), seconds=2)
    assert (result.outcome, result.verified) == ("unsolvable", False)


def test_no_proof_and_no_answer_is_unknown(make_spec, solve):
    result = solve(make_spec("abc", "rg", DIFFER), memory=1)
    assert (result.outcome, result.status, result.verified) == (
        "unknown",
        "NO_FEASIBLE_FOUND",
        False,
    )
    assert len(result.assignments) == 3
    assert {"engine_skipped", "no_feasible_found"} <= codes(result)


def test_a_hard_search_ends_with_its_least_bad_assignment(make_spec, server):
    rng = random.Random(1)
    near = {
        f"n{i}": {"near": [f"n{j}" for j in range(i) if rng.random() < 0.5]} for i in range(125)
    }
    spec = make_spec(near, "abcdefghijklmno", DIFFER | {"pairFilter": "b.id in a.attrs.near"})
    server.call("modeling_guide")  # so that loading the engines is not part of the limit
    result = server.call("solve", spec=spec, timeLimitSeconds=2)
    chosen = result["assignments"]
    clashes = sum(chosen[a] == chosen[b] for a in near for b in near[a]["near"])
    assert (result["outcome"], result["score"]["hard"]) == ("unknown", -clashes)


def test_medium_outranks_any_soft_gain(make_spec, solve):
    wish = {"type": "require", "when": "value.id == 'v'", "level": "MEDIUM", "weight": 0.001}
    cost = {"type": "objective", "expr": "if(value.id == 'v', 1000000000, 0)"}
    result = solve(make_spec("a", "uv", wish, cost))
    assert (result.outcome, result.assignments) == ("optimal", {"a": "v"})


def test_a_proof_that_the_evaluator_contradicts_is_withdrawn(make_spec):
    ledger = Ledger(read_spec(json.dumps(make_spec("a", "u", {"type": "objective", "expr": "1"}))))
    ledger.raise_bound(Level.MEDIUM, 0)
    ledger.raise_bound(Level.SOFT, 1)
    assert (ledger.outcome, ledger.soft_bound) == ("optimal", 1)
    ledger.raise_bound(Level.SOFT, 2)
    assert (ledger.outcome, ledger.soft_bound, ledger.is_contradicted) == ("solved", None, True)
