import pytest

from support.pddl import example, inline


def refusal(server, name, *slips):
    result = server.call("generate_plan", task=inline(example(name, *slips), quality="optimal"))
    assert (result["outcome"], result["verified"], result["success"]) == ("unsolvable", True, False)
    assert result["findings"][0]["message"] == result["reason"]
    return result


def test_a_missing_fact_is_traced_from_the_goal_and_offered_back(server):
    result = refusal(server, "ferry", ("home) (empty)", "home)"))
    assert result["reason"].startswith("The goal (parked post far) can never hold.")
    assert "which needs (empty). But (empty) is false at the start" in result["reason"]
    assert (result["findings"][0]["file"], result["findings"][0]["line"]) == ("problem", 13)
    assert (result["repairs"][0]["add"], result["repairs"][0]["remove"]) == (["(empty)"], [])


def test_goals_that_exclude_each_other_are_named_without_the_innocent_one(server):
    result = refusal(server, "ferry", ("(parked milk home)", "(parked milk home) (aboard post)"))
    assert "The goals (parked post far), (aboard post) exclude each other" in result["reason"]
    assert "meets 2 of the 3 goals" in result["reason"]
    assert result["repairs"] == []  # a van in two places at once is no repair


@pytest.mark.parametrize(
    ("name", "old", "new", "repair"),
    [
        ("ferry", "(route far home)", "", "(route far home)"),
        ("ferry", "(route far home) (= (toll far home) 4)", "", "(route far home)"),
        ("rover", "(capacity) 6", "(capacity) 5", "(= (capacity) 6)"),
        ("bakery", "spelt) (fuel)", "spelt)", "(fuel)"),
    ],
)
def test_every_repair_works_and_the_first_undoes_the_slip(server, name, old, new, repair):
    result = refusal(server, name, (old, new))
    assert result["repairs"][0]["add"][0] == repair
    for each in result["repairs"]:
        domain, problem = example(name, (old, new))
        for fact in each["remove"]:
            problem = problem.replace(fact, "", 1)
        problem = problem.replace("(:init", f"(:init {' '.join(each['add'])}")
        assert server.call("generate_plan", task=inline([domain, problem], quality="fast"))[
            "verified"
        ]
