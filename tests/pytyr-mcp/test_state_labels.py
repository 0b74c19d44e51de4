"""Each way of labelling a task's states, against an exact enumeration."""

import random
import time
from pathlib import Path

import pytest

from mcp_shared.jobs import JobContext
from mcp_shared.pddl import TaskReader, read_task
from pytyr_mcp.proving.proof import Effort
from pytyr_mcp.tools.build_dataset.graph import StateGraph
from pytyr_mcp.tools.build_dataset.labeller import Assignment, Labeller, Turn
from pytyr_mcp.tools.build_dataset.schema import LabelRequest, Problem
from pytyr_mcp.tools.build_dataset.whole_space import CheckedCosts, Refuted, find_costs
from pytyr_mcp.tools.state_space.enumeration import exactly, step_prices

pytest.importorskip("pytyr")
# A job forks from a process with one thread, and pytest's may have more.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def label(domain, problem, states, turn=Turn.ALL_ROWS, seconds=60):
    effort = Effort(optimal=True, max_states=10_000, threads=1)
    request = LabelRequest(
        domain=domain, states=states, effort=effort, seconds_each=seconds, total=1
    )
    context = JobContext(0, 1, 2**32, Path(), lambda _event: None)
    labeller = Labeller(request, TaskReader(domain), None, context)
    return labeller(Assignment(Problem(position=1, text=problem, may_overlap=False), turn, seconds))


def true_costs(domain, problem):
    task = read_task(domain, problem)[0]
    space = exactly(task, 10_000, time.monotonic() + 60)
    costs = space.costs_to_go(step_prices(task) or (lambda _step: 1))
    return {
        (node.facts, tuple(float(x) for _, x in node.values)): None if cost is None else float(cost)
        for node, cost in zip(space.nodes, costs, strict=True)
    }


def costs_of(labelled):
    rows = labelled.states
    keys = zip(rows.facts, (tuple(each.values()) for each in rows.values), strict=True)
    assert rows.dead_end == [cost is None for cost in rows.cost_to_go]
    assert all(rows.exact)
    return dict(zip(keys, rows.cost_to_go, strict=True))


def trip(seed):
    """One-way roads with dead ends, free circles, decimal tolls and tolls that have no value."""
    chance, towns = random.Random(seed), [f"t{n}" for n in range(7)]
    roads = {tuple(chance.sample(towns, 2)) for _ in range(13)}
    init = " ".join(
        f"(road {a} {b})"
        + f" (= (toll {a} {b}) {chance.choice([0, 0, 0.1, 2, 7])})" * (chance.random() < 0.9)
        for a, b in sorted(roads)
    )
    return f"""(define (problem p) (:domain roads) (:objects {" ".join(towns)} - town)
      (:init (at t0) (= (total-cost) 0) {init}) (:goal (at t6)) (:metric minimize (total-cost)))"""


def test_a_backward_search_gives_true_costs_and_dead_ends(pddl):
    outcomes, dead_ends = set(), 0
    for problem in map(trip, range(25)):
        labelled, truth = label(pddl("roads"), problem, "all"), true_costs(pddl("roads"), problem)
        assert costs_of(labelled) == truth
        assert (labelled.task.cost, labelled.task.verified) == (truth[("(at t0)",), ()], True)
        assert all(labelled.states.verified)
        assert bool(labelled.task.reason) == (labelled.task.cost is None)
        outcomes.add(labelled.task.outcome)
        dead_ends += labelled.task.cost is not None and any(labelled.states.dead_end)
    assert (outcomes, dead_ends > 0) == ({"optimal", "unsolvable"}, True)


@pytest.mark.parametrize("seed", range(4))
def test_a_search_for_each_sibling_gives_the_same_costs(pddl, seed):
    labelled = label(pddl("roads"), trip(seed), "siblings", Turn.THOROUGH)
    assert costs_of(labelled).items() <= true_costs(pddl("roads"), trip(seed)).items()


@pytest.mark.parametrize(("turn", "states"), [(Turn.ALL_ROWS, "all"), (Turn.THOROUGH, "siblings")])
def test_numeric_states_keep_their_values(pddl, turn, states):
    problem = """(define (problem p) (:domain tank) (:init (= (level) 0) (= (effort) 3))
      (:goal (= (level) 8)) (:metric minimize (effort)))"""
    labelled = label(pddl("tank"), problem, states, turn)
    assert costs_of(labelled).items() <= true_costs(pddl("tank"), problem).items()
    assert (labelled.task.cost, labelled.states.cost_to_go[0]) == (7, 4)
    assert labelled.states.values[1] == {"(level)": 2}
    assert any(labelled.states.dead_end)


def test_states_wider_than_a_word_are_told_apart(pddl):
    towns = [f"t{n}" for n in range(150)]
    roads = " ".join(f"(road t{n} t{n + 1}) (= (toll t{n} t{n + 1}) 2)" for n in range(149))
    problem = f"""(define (problem p) (:domain roads) (:objects {" ".join(towns)} - town)
      (:init (at t0) (= (total-cost) 0) {roads})
      (:goal (at t149)) (:metric minimize (total-cost)))"""
    assert label(pddl("roads"), problem, "plan").states.cost_to_go == list(range(298, -1, -2))


@pytest.mark.parametrize("wrong", [0, 2, None])
def test_a_wrong_cost_is_refuted(lamps, wrong):
    graph = StateGraph(read_task(*lamps(4))[0])
    costs = find_costs(graph, 100, 100, time.monotonic() + 60)
    middle = CheckedCosts(graph, costs).plan()[0].target
    assert costs.of(middle) == 1
    altered = costs._replace(of=lambda state: wrong if state == middle else costs.of(state))
    with pytest.raises(Refuted):
        CheckedCosts(graph, altered).label(middle)
