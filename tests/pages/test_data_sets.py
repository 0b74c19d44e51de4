import pytest

from support.pages import boxes, fits_a_phone, headings, rows, section, texts
from support.stdio import EXAMPLES

FERRY = {f"{x}_file": str(EXAMPLES / f"pddl-mcp/ferry/{x}.pddl") for x in ("domain", "problem")}


@pytest.fixture(scope="module")
def sample(labeller):
    return labeller.call(
        "tyr.planning.sample_generator",
        domain_name="blocks_4",
        configs=[{"num_blocks": 3}, {"num_blocks": 4}],
        count=3,
        batch_name="small",
        output_dir="sample",
    )


def test_a_sample_shows_its_sizes(sample, show):
    assert list(boxes(section(show(sample), "Sizes"))) == ["objects 3: 3", "objects 4: 3"]


def test_a_batch_shows_sizes_outcomes_and_costs(labeller, sample, show):
    tasks = {"domain_file": sample["domain_path"], "problem_dir": sample["problem_dir"]}
    result = labeller.call(
        "tyr.planning.prove_batch", **tasks, optimal=True, max_time_seconds=30, output_dir="batch"
    )
    page = show(result)
    assert ["optimal", "6", ""] in rows(section(page, "Outcomes"))
    assert list(boxes(section(page, "Sizes"))) == ["objects 3: 3", "objects 4: 3"]
    costs = [int(row[4]) for row in rows(section(page, "Tasks"))]
    assert sorted(costs) == sorted(item["cost"] for item in result["items"])
    assert set(boxes(section(page, "Costs"))) == {f"cost {x}: {costs.count(x)}" for x in costs}
    assert fits_a_phone(page)


def test_a_small_state_space_is_a_graph_to_walk_by_keyboard(labeller, show):
    result = labeller.call(
        "tyr.planning.state_space", **FERRY, max_time_seconds=30, output_dir="space"
    )
    graph = section(show(result), "Graph")
    assert graph.locator("circle").count() == result["counts"]["states"]
    assert graph.locator("circle.good").count() == result["counts"]["goal_states"]
    graph.get_by_role("group").press("ArrowRight")
    [told] = texts(graph, "output")
    assert told.startswith(f"State 0, cost-to-go {result['initial_cost_to_go']:g}:")


@pytest.mark.parametrize("asked", [True, False])
def test_a_plan_is_on_the_page_only_if_it_was_asked_for(labeller, show, asked):
    options = {"include_plans": asked, "max_time_seconds": 30, "output_dir": "proof"}
    page = show(labeller.call("tyr.planning.prove_solvability", **FERRY, **options))
    assert ("Plan" in headings(page)) is asked
    assert ("(sail " in page.content()) is asked
