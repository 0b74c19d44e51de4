"""On small random specs, brute force, the direct evaluator, the model and CP-SAT agree."""

import json
import math
import random
import time
from itertools import product

import numpy as np
import pytest

from solver_mcp.levels import Level
from solver_mcp.model import BoundedSums, Clashes, Costs, Pairs, SquaredSums
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.report import points
from solver_mcp.score import find_feasible, score
from solver_mcp.spec import ground, read_spec

CONDITIONS = [
    "entity.attrs.n <= value.attrs.n",
    "value.id in entity.attrs.likes",
    "entity.attrs.team == 'x' && value.attrs.zone != 1",
    "entity.attrs.n > 0",
    "value.attrs.zone == 0",
]
NUMBERS = [
    "entity.attrs.n",
    "entity.attrs.n * value.attrs.n - 0.1",
    "abs(entity.attrs.n) / 3",
    "if(value.id in entity.attrs.likes, 2, -1)",
]
IRRATIONAL = [
    "sqrt(abs(entity.attrs.n) + value.attrs.zone + 2)",
    "entity.attrs.n + 0.00000000000000001",
]
KEYS = ["value.id", "value.attrs.zone", "entity.attrs.team", "entity.attrs.team + value.id"]
PAIR_FILTERS = [
    "a.attrs.team == b.attrs.team",
    "a.attrs.n > b.attrs.n",
    "a.value.attrs.n > b.value.attrs.n",
]
PAIR_CONDITIONS = ["a.value.id == b.value.id", "a.value.attrs.n + a.attrs.n < b.value.attrs.n"]
PAIR_AMOUNTS = ["abs(a.attrs.n * b.value.attrs.n)", "len(a.attrs.likes) + a.value.attrs.zone / 4"]


def random_rule(kind, rng, numbers):
    def maybe(**options):
        return {key: rng.choice(each) for key, each in options.items() if rng.random() < 0.4}

    def bounds(group_by):
        limits = [0, 1, 2, 2.5, -1] + ["value.attrs.n"] * ("value.id" in str(group_by))
        return maybe(min=limits, max=limits) or {"max": rng.choice(limits)}

    key = rng.choice([*KEYS, ["value.id", "entity.attrs.team"]])
    level = rng.choice(PRIMITIVES[kind].levels)
    amounts = PAIR_AMOUNTS + ["a.attrs.n - b.value.attrs.n"] * (level != "HARD")
    fields = {
        "require": {"when": rng.choice(CONDITIONS)},
        "forbid": {"when": rng.choice(CONDITIONS)},
        "all_different": {"expr": rng.choice(KEYS)},
        "pair_rule": maybe(pairFilter=PAIR_FILTERS)
        | (maybe(forbid=PAIR_CONDITIONS, amount=amounts) or {"penalizeIf": PAIR_CONDITIONS[0]}),
        "group_count": {"groupBy": key, **bounds(key), **maybe(distinct=KEYS)},
        "group_sum": {"groupBy": key, "sumExpr": rng.choice(numbers), **bounds(key)},
        "cardinality": bounds("value.id") | maybe(valueFilter=["value.attrs.zone == 0"]),
        "balance": {"groupBy": key, **(maybe(expr=numbers) or maybe(distinct=KEYS))},
        "objective": {"expr": rng.choice(numbers), **maybe(direction=["maximize"])},
    }[kind]
    return {"type": kind, "level": level, **fields, **maybe(filter=CONDITIONS, weight=[3, 0.5])}


@pytest.fixture
def random_spec(make_spec):
    def make(kind, seed, numbers):
        rng = random.Random(f"{kind}{seed}")
        sizes = [-1, 0, 0.5, 1, 2, 3]
        values = {
            name: {"n": rng.choice(sizes), "zone": rng.randrange(2)}
            for name in "uvw"[: rng.choice([1, 2, 3, 3])]
        }
        entities = {
            name: {"n": rng.choice(sizes), "team": rng.choice("xy"), "likes": rng.sample("uvw", 2)}
            for name in rng.sample(["10", "2", "a", "B"], rng.choice([1, 3, 4, 4]))
        }
        kinds = [kind, *rng.choices(list(PRIMITIVES), k=rng.randrange(4))]
        return make_spec(entities, values, *(random_rule(each, rng, numbers) for each in kinds))

    return make


def term_value(term, choice):
    """What the model's documentation says that a term costs."""
    match term:
        case Costs():
            return term.table[np.arange(len(choice)), choice].sum()
        case Pairs():
            return term.tables[term.table, choice[term.first], choice[term.second]].sum()
    groups = term.groups
    present = [
        [m for m in each if choice[groups.entity[m]] == groups.value[m]] for each in groups.members
    ]
    if groups.label is not None:
        present = [list({groups.label[m]: m for m in each}.values()) for each in present]
    totals = [int(groups.amount[each].sum()) for each in present]
    match term:
        case SquaredSums():
            return sum(total**2 for total in totals)
        case Clashes():
            return sum(math.comb(total, 2) for total in totals)
        case BoundedSums():
            return sum(
                max(0, term.low[g] - total) + max(0, total - term.high[g])
                for g, total in enumerate(totals)
                if present[g] or term.standing[g]
            )


def brute_force(spec):
    """The least penalties, with the model checked against the evaluator on every assignment."""
    problem = read_spec(json.dumps(spec))
    model = ground(problem).model
    lowered = {penalty.rule: penalty for penalty in model.penalties}
    scores = []
    for choice in product(range(model.values), repeat=model.entities):
        scoring = score(problem, problem.place(choice))
        scores.append(scoring.penalties)
        for scored in scoring.rules:
            if penalty := lowered.get(scored.rule.id):
                modelled = penalty.unit * int(term_value(penalty.term, np.array(choice)))
                assert abs(modelled - scored.penalty) <= penalty.error, spec
            else:
                assert scored.penalty == 0, spec
    assert bool(find_feasible(problem, time.monotonic() + 60)) == (min(scores)[0] == 0), spec
    return dict(zip(Level, map(points, min(scores)), strict=True))


def levels(result):
    return {level: getattr(result.score, level.lower()) for level in Level}


@pytest.mark.parametrize("kind", PRIMITIVES)
def test_the_answer_is_the_best_that_brute_force_finds(kind, random_spec, solve):
    for seed in range(30):
        spec = random_spec(kind, seed, NUMBERS)
        best, result = brute_force(spec), solve(spec)
        assert levels(result) == best, spec
        assert result.outcome == ("unsolvable" if best["HARD"] else "optimal"), spec
        assert result.verified, spec
        assert result.bound == (None if best["HARD"] else best["SOFT"]), spec


@pytest.mark.parametrize("kind", ["group_sum", "balance", "objective"])
def test_rounding_never_makes_a_false_proof(kind, random_spec, solve):
    rounded = 0
    for seed in range(30):
        spec = random_spec(kind, seed, IRRATIONAL)
        best, result = brute_force(spec), solve(spec)
        codes = {finding.code for finding in result.findings}
        rounded += "rounded" in codes
        assert "proof_withdrawn" not in codes, spec
        assert result.outcome != "optimal" or levels(result) == best, spec
        assert result.outcome != "unsolvable" or best["HARD"] < 0, spec
        assert result.bound is None or result.bound >= best["SOFT"], spec
    assert rounded > 10
