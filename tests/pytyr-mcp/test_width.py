import random

import pytest
from pypddl_datasets.generators.classical.ipc_learning.blocksworld.generator import make_problem

from mcp_shared.pddl import read_task, replay
from mcp_shared.pddl.simulation.successors import reachable_states
from mcp_shared.planning.claims import Found, GaveUp
from mcp_shared.planning.fragment import EngineTask
from pytyr_mcp.generators.catalogue import find_generator
from pytyr_mcp.search.width import search_by_width

pytest.importorskip("pytyr")


def by_width(task):
    return search_by_width(EngineTask.of(task), 1000)


def random_task(seed):
    """With negative conditions and conditional effects, and a goal that needs a step."""
    chance = random.Random(seed)

    def literals(count):
        facts = (f"({name})" for name in chance.sample("abcde", count))
        return " ".join(fact if chance.random() < 0.6 else f"(not {fact})" for fact in facts)

    actions = " ".join(
        f"""(:action act{number} :parameters () :precondition (and {literals(1)})
          :effect (and {literals(2)} (when (and {literals(2)}) (and {literals(2)}))))"""
        for number in range(5)
    )
    domain = f"(define (domain d) (:requirements :adl) (:predicates (a) (b) (c) (d) (e)) {actions})"
    problem = "(define (problem p) (:domain d) (:init (a) (b)) (:goal (and (not (a)) (c) (d))))"
    return read_task(domain, problem)[0]


def test_most_plans_are_found_all_are_valid_and_none_is_denied():
    found = []
    for task in map(random_task, range(80)):
        if any(state.holds(task.goal, {}) for _, state in reachable_states(task)):
            claim = by_width(task)
            assert isinstance(claim, Found | GaveUp)
            found.append(isinstance(claim, Found))
            assert not found[-1] or replay(task, claim.plan).valid
    assert found.count(True) > found.count(False)


def test_running_out_of_new_states_denies_no_plan(lamps):
    assert by_width(read_task(*lamps(5))[0]) == GaveUp("it met no more new states")


@pytest.mark.parametrize(("blocks", "seed"), [(14, 5), (14, 9), (14, 10), (22, 5)])
def test_towers_are_built_from_the_bottom(tmp_path, blocks, seed):
    domain = find_generator(tmp_path, "blocksworld").domain_path.read_text()
    task = read_task(domain, make_problem(blocks, seed))[0]
    assert replay(task, by_width(task).plan).valid
