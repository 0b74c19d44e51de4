"""Proved, checked and unknown are kept apart."""

import json
import random
from string import ascii_lowercase

from solver_mcp.levels import Level
from solver_mcp.search.incumbent import Incumbent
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
    result = solve(make_spec(ascii_lowercase, "rg", DIFFER), memory=1)
    assert (result.outcome, result.status, result.verified) == (
        "unknown",
        "NO_FEASIBLE_FOUND",
        False,
    )
    assert len(result.assignments) == 26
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
    incumbent = Incumbent(
        read_spec(json.dumps(make_spec("a", "u", {"type": "objective", "expr": "1"}))), {}
    )
    incumbent.raise_bound(Level.MEDIUM, 0)
    incumbent.raise_bound(Level.SOFT, 1)
    assert (incumbent.outcome, incumbent.soft_bound) == ("optimal", 1)
    incumbent.raise_bound(Level.SOFT, 2)
    assert (incumbent.outcome, incumbent.soft_bound, incumbent.is_contradicted) == (
        "solved",
        None,
        True,
    )


def test_a_warm_start_is_never_made_worse_and_pins_win(make_spec, solve):
    spec = make_spec("abc", "uvw", DIFFER)
    spec["entities"][0]["pinned"] = "w"
    result = solve(spec, memory=1, initial={"a": "u", "b": "v", "c": "u", "gone": "u"})
    assert result.assignments == {"a": "w", "b": "v", "c": "u"}
    assert codes(result) == {"pin_wins", "unknown_entity"}


def test_a_partial_start_with_a_stale_value_is_completed(make_spec, solve):
    result = solve(make_spec("abc", "uvw", DIFFER), initial={"a": "v", "b": "closed"})
    assert (result.outcome, result.assignments["a"]) == ("optimal", "v")
    assert codes(result) == {"unknown_value"}


def test_local_search_finds_a_planted_colouring_that_greed_misses(make_spec, solve):
    rng = random.Random(2)
    near = {
        f"n{i}": {"near": [f"n{j}" for j in range(i) if (i - j) % 6 and rng.random() < 0.25]}
        for i in range(300)
    }
    colours = {f"c{index}": {} for index in range(6)}
    rng.shuffle(names := list(near))
    rule = DIFFER | {"pairFilter": "b.id in a.attrs.near"}
    spec = make_spec({name: near[name] for name in names}, colours, rule)
    result = solve(spec, seconds=60, memory=2**20)  # too little for CP-SAT
    assert (result.outcome, result.solver_stats.solver) == ("optimal", "local search")


def test_bins_are_emptied_until_their_capacity_proves_the_count(make_spec, solve):
    items = {f"i{index}": {"size": size} for index, size in enumerate([44, 32, 24] * 10)}
    fits = {"type": "group_sum", "groupBy": "value.id", "sumExpr": "entity.attrs.size", "max": 100}
    spec = make_spec(items, "abcdefghijklmn", fits, {"type": "used_values"})
    result = solve(spec, seconds=60, memory=2**19)
    assert (result.outcome, result.score.soft, result.bound) == ("optimal", -10, -10)
