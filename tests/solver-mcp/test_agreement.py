"""On small random specs, brute force, the direct evaluator, CP-SAT and the local search agree."""

import json
import random
import time
from itertools import product

import pytest

from solver_mcp.diagnosis.trials import Trials
from solver_mcp.engines.annealing.layout import Arrays
from solver_mcp.engines.annealing.walker import Walker, Weighting
from solver_mcp.engines.shortages import find_shortage
from solver_mcp.grounding import ground
from solver_mcp.levels import Level
from solver_mcp.model.merging import merged
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.results.scores import points
from solver_mcp.score import find_feasible, score
from solver_mcp.search.portfolio import Budget
from solver_mcp.spec import read_spec

SEEDS = 24
KINDS = [name for name, each in PRIMITIVES.items() if not each.needs_sequence]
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
TEAM_BOUNDS = [
    "if(entity.attrs.team == 'x', 1, 2)",
    "if(entity.attrs.team == 'y', value.attrs.n, 1)",
]
POSITIONS = ["entity.attrs.day", "entity.attrs.day + 2 * value.attrs.zone"]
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
        limits += TEAM_BOUNDS[: 1 + ("value.id" in str(group_by))] * 2 * ("team" in str(group_by))
        return maybe(min=limits, max=limits) or {"max": rng.choice(limits)}

    key = rng.choice([*KEYS, ["value.id", "entity.attrs.team"]])
    level = rng.choice(PRIMITIVES[kind].levels)
    amounts = PAIR_AMOUNTS + ["a.attrs.n - b.value.attrs.n"] * (level != "HARD")
    lengths = [0, 1, 2] + TEAM_BOUNDS[:1] * 2 * ("team" in str(key))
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
        "consecutive": {"groupBy": key, "position": rng.choice(POSITIONS), **maybe(of=["gaps"])}
        | (maybe(min=[2, 3], max=lengths) or {"max": 1, "of": "gaps"}),
        "window": {"groupBy": key, "position": rng.choice(POSITIONS), "length": rng.randint(1, 4)}
        | bounds(key)
        | (maybe(sumExpr=numbers) or maybe(distinct=[*KEYS, POSITIONS[0]])),
        "used_values": maybe(amount=["abs(value.attrs.n)"] + ["value.attrs.n"] * (level != "HARD")),
        "unassigned": maybe(amount=["abs(entity.attrs.n)"]),
        "changed": {"from": "entity.attrs.likes[0]", **maybe(amount=["abs(entity.attrs.n)"])},
    }[kind]
    filters = ["entity.attrs.n > 0"] if kind in ("unassigned", "changed") else CONDITIONS
    return {"type": kind, "level": level, **fields, **maybe(filter=filters, weight=[3, 0.5])}


@pytest.fixture
def random_spec(make_spec):
    def make(kind, seed, numbers=NUMBERS, sizes_of_spec=(1, 3, 4, 4)):
        rng = random.Random(f"{kind}{seed}")
        sizes = [-1, 0, 0.5, 1, 2, 3]
        values = {
            name: {"n": rng.choice(sizes), "zone": rng.randrange(2)}
            for name in "uvw"[: rng.choice([1, 2, 3, 3])]
        }
        entities = {
            name: {"n": rng.choice(sizes), "team": rng.choice("xy"), "likes": rng.sample("uvw", 2)}
            | {"day": rng.randrange(5)}
            for name in rng.sample(["10", "2", "a", "B", *"cdefghij"], rng.choice(sizes_of_spec))
        }
        kinds = [kind, *rng.choices(KINDS, k=rng.randrange(4))]
        if seed % 4 == 0:  # alike values, for the symmetry breaking
            values = dict.fromkeys(values, values["u"])
        spec = make_spec(entities, values, *(random_rule(each, rng, numbers) for each in kinds))
        for entity in spec["entities"]:
            if seed % 3 == 0 and rng.random() < 0.5:
                entity["pinned"] = rng.choice(list(values))
        return spec | {"allowUnassigned": rng.random() < (0.8 if kind == "unassigned" else 0.25)}

    return make


def every_assignment(problem, optional=()):
    """As indices. An optional entity may also be absent."""
    data = problem.data
    values = range(len(data.values) + data.allow_unassigned)
    options = [
        [pin] if pin >= 0 else range(len(data.values) + 1) if entity["id"] in optional else values
        for entity, pin in zip(data.entities, data.pin_index.tolist(), strict=True)
    ]
    return product(*options)


def brute_force(spec):
    """The least penalties, with the incremental score checked at every assignment."""
    problem = read_spec(json.dumps(spec))
    model = merged(ground(problem).model)
    arrays = Arrays(model)
    walker, scores = Walker(arrays, seed=0), []
    for choice in every_assignment(problem):
        scores.append(score(problem, problem.place(choice)).penalties)
        if arrays.domains[range(model.entities), choice].all():
            walker.load(choice)
            assert_scored_alike(walker, "total", scores[-1], spec)
    feasible = find_feasible(problem, time.monotonic() + 60) is not None
    assert feasible == (min(scores)[0] == 0), spec
    return dict(zip(Level, map(points, min(scores)), strict=True))


def assert_scored_alike(walker, which, penalties, spec):
    totals, model = walker.state.levels[which], walker.arrays.model
    for level, unit, total, penalty in zip(
        Level, walker.arrays.units, totals, penalties, strict=False
    ):
        assert abs(unit * total - penalty) <= model.error(level) + 1e-6, spec


def can_be_met(spec, rules, entities):
    problem = read_spec(
        json.dumps(spec | {"constraints": [x for x in spec["constraints"] if x["id"] in rules]})
    )
    for choice in every_assignment(problem, problem.entity_index.keys() - entities):
        placements = problem.place(choice)
        left_out = [x for x in problem.unassigned(placements) if x["id"] in entities]
        if not score(problem, placements, left_out).broken:
            return True
    return False


def levels(result):
    return {level: getattr(result.score, level.lower()) for level in Level}


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_is_the_best_that_brute_force_finds(kind, random_spec, solve):
    for seed in range(SEEDS):
        spec = random_spec(kind, seed)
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


@pytest.mark.parametrize("kind", ["group_sum", "window"])
def test_large_numbers_that_only_just_fit_get_no_false_proof(kind, make_spec, solve):
    outcomes = set()
    for seed in range(30):
        rng = random.Random(f"{kind}{seed}")
        digits, decimals = rng.choice([7, 10, 13, 17, 25]), rng.choice([0, 0, 6])
        sizes = [rng.randrange(10 ** (digits - 1), 10**digits) for _ in range(5)]
        rng.shuffle(order := list(sizes))
        rooms = sum(order[:2]) - rng.randrange(2), sum(order[2:]) + rng.randrange(2)
        rule = {"type": kind, "groupBy": "value.id", "sumExpr": f"entity.attrs.n / {10**decimals}"}
        rule["max"] = f"value.attrs.n / {10**decimals}"
        if kind == "window":
            rule |= {"position": "entity.attrs.day", "length": 3}
        spec = make_spec(
            {f"e{x}": {"n": size, "day": rng.randrange(4)} for x, size in enumerate(sizes)},
            {name: {"n": room} for name, room in zip("uv", rooms, strict=True)},
            rule,
            {"type": "objective", "expr": "if(value.id == 'u', entity.attrs.n, 0)"},
        )
        problem, result = read_spec(json.dumps(spec)), solve(spec)
        least = min(score(problem, problem.place(x)).penalties for x in every_assignment(problem))
        assert result.outcome == ("unsolvable" if least[0] else "optimal"), spec
        assert least[0] or result.score.soft == points(least[2]), spec
        outcomes.add(result.outcome)
    assert len(outcomes) == 2


@pytest.mark.parametrize("kind", KINDS)
def test_the_cost_of_adding_an_entity_is_the_rise_in_the_score(kind, random_spec):
    for seed in range(SEEDS):
        spec = random_spec(kind, seed, sizes_of_spec=[6]) | {"allowUnassigned": True}
        spec["entities"][0].pop("pinned", None)
        problem = read_spec(json.dumps(spec))
        data, rng = problem.data, random.Random(seed)
        rest = [(x, data.pins.get(x["id"]) or rng.choice(data.values)) for x in data.entities[1:]]
        for new in product(data.entities[:1], data.values):
            before, after = score(problem, rest), score(problem, [*rest, new])
            for rule in problem.rules:
                rise = after.of(rule).penalty - before.of(rule).penalty
                assert rule.weight * rule.cost_of_adding(rest)(new) == rise, spec


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_move_keeps_the_score_true(kind, random_spec):
    for seed in range(SEEDS // 2):
        spec = random_spec(kind, seed, sizes_of_spec=[12])
        problem = read_spec(json.dumps(spec))
        walker = Walker(Arrays(ground(problem).model), seed)
        walker.load([0] * 12)
        for focus in range(3):
            walker.aim(focus, (-1, 0, 0), 1, Weighting(1.01, 0.99, 0.99, 30, 30, rebate=focus / 4))
            walker.blame(0.01)
            walker.walk(temperature=5, seconds=0.0005)
            for which, choice in (("total", walker.state.value), ("best", walker.state.best)):
                placements = problem.place(choice.tolist())
                assert problem.admits(placements), spec
                assert_scored_alike(walker, which, score(problem, placements).penalties, spec)


@pytest.mark.parametrize("kind", [x for x in KINDS if Level.HARD in PRIMITIVES[x].levels])
def test_each_conflict_is_true_and_minimal_and_each_repair_works(
    kind, random_spec, diagnose, patched
):
    conflicts = patches = 0
    for seed in range(SEEDS):
        spec = random_spec(kind, seed)
        first = spec["constraints"][0]
        first["level"] = "HARD"
        if "amount" in first:
            first["amount"] = f"abs({first['amount']})"
        rules = {x["id"] for x in spec["constraints"] if x["level"] == "HARD"}
        everyone = {x["id"] for x in spec["entities"]}
        result = diagnose(spec)
        assert result.outcome == (
            "solved" if can_be_met(spec, rules, everyone) else "unsolvable"
        ), spec
        assert result.verified, spec
        if not (conflict := result.conflict):
            continue
        conflicts += 1
        blamed, entities = set(conflict.constraints), set(conflict.entities)
        assert conflict.minimal, spec
        assert not can_be_met(spec, blamed, entities), spec
        assert all(can_be_met(spec, blamed - {x}, entities) for x in blamed), spec
        assert all(can_be_met(spec, blamed, entities - {x}) for x in entities), spec
        cures = sorted(x for x in rules if can_be_met(spec, rules - {x}, everyone))
        assert result.feasible_single_relaxations == cures, spec
        for repair in result.repairs:
            changed = [
                rule | {x.field: x.to for x in repair.changes if x.constraint == rule["id"]}
                for rule in spec["constraints"]
            ]
            assert can_be_met(spec | {"constraints": changed}, rules, everyone), spec
        for repair in result.model_dump(mode="json")["localRepairs"]:
            patches += 1
            problem = read_spec(json.dumps(patched(spec, repair)))
            assert not all(
                score(problem, problem.place(x)).broken for x in every_assignment(problem)
            )
    assert conflicts
    assert patches


@pytest.mark.parametrize("kind", ["all_different", "group_count", "group_sum", "window"])
def test_a_shortage_is_true_of_the_entities_that_it_names(kind, random_spec):
    shortages = 0
    for seed in range(6 * SEEDS):
        spec = random_spec(kind, seed)
        spec["constraints"][0]["level"] = "HARD"
        spec["constraints"].append({"id": "likes", "type": "require", "when": CONDITIONS[1]})
        if shortage := find_shortage(ground(read_spec(json.dumps(spec))).model):
            shortages += 1
            names = {spec["entities"][index]["id"] for index in shortage.entities}
            assert not can_be_met(spec, {x["id"] for x in spec["constraints"]}, names), spec
    assert shortages > 5


@pytest.mark.parametrize("kind", [x for x in KINDS if Level.HARD in PRIMITIVES[x].levels])
def test_a_part_is_refuted_only_if_no_help_from_the_others_would_do(kind, random_spec):
    refuted = 0
    for seed in range(2 * SEEDS):
        spec = random_spec(kind, seed, sizes_of_spec=[4])
        spec["constraints"][0] |= {"level": "HARD"} | (
            {"amount": 1} if "amount" in spec["constraints"][0] else {}
        )
        problem = read_spec(json.dumps(spec))
        hard = [rule for rule in problem.rules if rule.level is Level.HARD]
        trials = Trials(problem, ground(problem), Budget(time.monotonic() + 60, 1, 2**31))
        part = range(1 + seed % 3)
        if trials.try_part(hard, part).refuted:
            refuted += 1
            names = {spec["entities"][index]["id"] for index in part}
            assert not can_be_met(spec, {rule.id for rule in hard}, names), spec
    assert refuted
