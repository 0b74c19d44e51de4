"""No one engine's word ends a search."""

import random
from fractions import Fraction
from itertools import product

import pytest

from solver_mcp.engines.context import Bound, Found, Infeasible, SearchContext
from solver_mcp.engines.cpsat import AssignmentProver
from solver_mcp.engines.cpsat.search import whole_bound
from solver_mcp.engines.engine import Engine, Role
from solver_mcp.engines.table import ENGINES
from solver_mcp.grounding import ground
from solver_mcp.levels import Level
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.lists import Lists
from solver_mcp.pictures.page import answer_page
from support.sequence_specs import problem_of

FITS = {
    "type": "group_sum",
    "groupBy": "value.id",
    "sumExpr": "entity.attrs.weight",
    "max": "value.attrs.most",
}
PRICE = {"type": "objective", "expr": "entity.attrs.cost[value.id]"}


def loads(rows):
    return {
        f"e{number}": {"weight": weight, "cost": dict(zip("xyz", costs, strict=False))}
        for number, (weight, *costs) in enumerate(rows)
    }


def cpsat_alone(spec):
    """Its bound on the soft penalty, or None for a refutation."""
    reports, model = [], ground(problem_of(spec)).model
    search = SearchContext(1, 1, 2**31, 0, reports.append, lambda: [0] * model.entities)
    assert AssignmentProver().run(model, SearchContext(**vars(search) | {"clock": lambda: -60}))
    if any(isinstance(each, Infeasible) for each in reports):
        return None
    return max(x.penalty for x in reports if isinstance(x, Bound) and x.level is Level.SOFT)


def test_weights_with_nine_decimals_get_their_true_optimum(make_spec, solve):
    rows = [(4.08225084, 3, 8), (7.914394655, 4, 6), (1.891895792, 1, 9), (5.016456911, 9, 9)]
    rooms = {"x": {"most": 13.991194784}, "y": {"most": 18.674525002}}
    spec = make_spec(loads([*rows, (7.865184421, 8, 2)]), rooms, FITS, PRICE)
    result = solve(spec)
    assert (result.outcome, result.score.soft, cpsat_alone(spec)) == ("optimal", -19, 19)


@pytest.mark.parametrize("digits", [6, 9, 10, 12])
def test_cpsat_proves_the_truth_about_long_numbers_in_tight_capacities(digits, make_spec):
    rng = random.Random(digits)
    for _ in range(60):
        values, unit = rng.choice([2, 2, 3]), rng.choice([1, 10 ** (digits - 1)])
        dearest = rng.choice([10, 10**digits])
        weights = [rng.randrange(10 ** (digits - 1), 10**digits) for _ in range(rng.randint(4, 6))]
        costs = [[rng.randrange(1, dearest) for _ in range(values)] for _ in weights]
        rooms = [round(sum(weights) / values * rng.uniform(0.95, 1.45)) for _ in range(values)]
        prices = [
            sum(own[value] for own, value in zip(costs, choice, strict=True))
            for choice in product(range(values), repeat=len(weights))
            if all(
                sum(x for x, at in zip(weights, choice, strict=True) if at == value) <= room
                for value, room in enumerate(rooms)
            )
        ]
        rows = [(weight / unit, *own) for weight, own in zip(weights, costs, strict=True)]
        most = {name: {"most": room / unit} for name, room in zip("xyz", rooms, strict=False)}
        spec = make_spec(loads(rows), most, FITS, PRICE)
        assert cpsat_alone(spec) == min(prices, default=None), spec


@pytest.mark.parametrize("bound", [31742088783.000004, 31742088782.999996, 31742088783.0])
def test_a_bound_is_not_raised_by_the_noise_of_a_float(bound):
    assert whole_bound(bound) == 31742088783


class Overconfident(Engine):
    """Calls the incumbent the best there is."""

    name, role = "overconfident", Role.EXACT

    def objections(self, model):
        return []

    def head_start(self, model):
        return 60

    def run(self, model, search):
        search.report(Found(self.name, search.incumbent()))
        soft = search.penalties_of(search.incumbent())[-1]
        search.report(Bound(Level.SOFT, Fraction(soft), if_feasible=True))
        return True


@pytest.mark.parametrize(("pairs", "outcome"), [(2, "optimal"), (20, "solved")])
def test_a_false_proof_does_not_stand(pairs, outcome, make_spec, solve, monkeypatch):
    heuristics = [engine for engine in ENGINES if engine.role is not Role.EXACT]
    monkeypatch.setattr("solver_mcp.search.portfolio.ENGINES", (Overconfident(), *heuristics))
    rows = [(1, 1, 2)] * pairs + [(1, 1, 9)] * pairs  # greed gives x to those who gain least
    spec = make_spec(loads(rows), {x: {"most": pairs} for x in "xy"}, FITS, PRICE)
    result = solve(spec, seconds=1.5)
    assert result.outcome == outcome
    assert -3 * pairs >= result.score.soft > -10 * pairs
    assert ("proof_withdrawn" in {x.code for x in result.findings}) == (outcome == "solved")


def test_a_fallback_says_so_and_leads_with_the_unassigned(make_spec, solve):
    shifts = {f"s{number}": {} for number in range(30)}
    rules = {"type": "cardinality", "max": 9}, {"type": "unassigned"}
    result = solve(make_spec(shifts, "ab", *rules, allowUnassigned=True), memory=1)
    assert result.message.startswith("12 of 30 unassigned: ")
    assert "No search ran, so this is only the fall-back" in result.message
    assert answer_page(Lists(Answer(result))).caveat == "12 of 30 unassigned"


def test_a_fallback_leaves_out_only_those_who_break_a_rule(make_spec, solve):
    shifts = {f"s{number}": {} for number in range(30)}
    rules = {"type": "cardinality", "max": 14}, {"type": "unassigned"}
    spec = make_spec(shifts, "ab", *rules, allowUnassigned=True)
    result = solve(spec, memory=1, initial={name: "ab"[n % 2] for n, name in enumerate(shifts)})
    assert (result.score.hard, result.score.medium) == (0, -2)
