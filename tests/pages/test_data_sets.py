import pytest

from mcp_shared.contract import Outcome, Result
from mcp_shared.pages.page import Page
from mcp_shared.pages.rendering import body_of, document
from pytyr_mcp.pictures.batch import Row, batch_sections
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


def test_the_dearest_of_400_tasks_is_found_by_sorting_and_any_other_by_name(tab):
    costs = {f"task-{n:03}.pddl": n * 37 % 400 * 5 for n in range(400)}
    tasks = [Row(name, Outcome.SOLVED, True, 3, cost, 0.1) for name, cost in costs.items()]
    tasks.append(Row("stuck.pddl", Outcome.UNKNOWN, False, 3, None, 9))
    page = Page("", "", Result(outcome=Outcome.OK), sections=list(batch_sections(tasks)))
    tab.set_content(document("", body_of(page)))
    listed = section(tab, "Tasks")
    for wanted in (max, min):
        listed.get_by_role("button", name="Cost").click()
        assert rows(listed)[0][0] == wanted(costs, key=costs.get)
        assert rows(listed)[-1][0] == "stuck.pddl"
    listed.get_by_label("Find").fill("399")
    assert texts(listed, "tbody tr:visible th") == ["task-399.pddl"]


@pytest.fixture(scope="module")
def space(labeller):
    return labeller.call(
        "tyr.planning.state_space", **FERRY, max_time_seconds=30, output_dir="space"
    )


def test_a_cheapest_plan_is_listed_and_its_line_meets_only_its_own_states(space, show):
    page, cost = show(space), space["initial_cost_to_go"]
    steps = rows(section(page, "A cheapest plan"))
    assert sum(float(step[2]) for step in steps) == cost
    assert f"a cost of {cost:g}." in section(page, "A cheapest plan").inner_text()
    met = page.locator("polyline.thick").evaluate(
        """line => [...document.querySelectorAll("circle")].filter(state => {
            const length = line.getTotalLength();
            const along = Array.from({length}, (_, n) => line.getPointAtLength(n));
            return along.some(point => state.isPointInFill(point));
        }).map(state => state.nextSibling.textContent)"""
    )
    assert met == ["0", *(step[3] for step in steps)]
    assert sorted(map(int, texts(page, "circle + text"))) == list(range(space["counts"]["states"]))


def test_a_data_set_shows_each_splits_sizes_costs_and_overlap(labeller, show):
    split = {"configs": [{"num_blocks": 3}], "count": 3}
    call = {"domain_name": "blocksworld", "states": "all", "max_time_seconds": 60}
    splits = {"train": split, "<b>test": split}
    result = labeller.call("tyr.planning.build_dataset", **call, splits=splits, output_dir="data")
    page, counts = show(result), result["splits"]["train"]
    assert list(boxes(section(page, "Sizes: train"))) == ["objects 3: 3"]
    assert boxes(section(page, "Costs: train"))
    shared = counts["seen_in"]["<b>test"]
    assert ["train", str(3 * 22 - shared), "", str(shared)] in rows(section(page, "Overlap"))
    assert fits_a_phone(page)


def test_a_small_state_space_is_a_graph_to_walk_by_keyboard(space, show):
    result = space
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
