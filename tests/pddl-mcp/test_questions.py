import random
from collections import Counter
from itertools import combinations, pairwise, product
from math import inf
from pathlib import Path

import pytest

from mcp_shared.pddl import Step, read_plan, read_task, replay
from pddl_mcp.compilations.patterns import StepRule, with_limits, with_rules
from pddl_mcp.config import OwnPlanner
from pddl_mcp.engines.search import Resources
from pddl_mcp.explain.oracle import Oracle
from pddl_mcp.questions.redundancy import without_idle_steps
from pddl_mcp.questions.resuming import Observation, as_pddl, resume
from support.pddl import inline
from support.trajectories import LAB, ROADS, lab_day, random_switches, trip

LONG_WAY = "(go s d)\n(go d e)\n(go e f)\n(go f g)"
RIVER = """Ferry a wolf, a goat and a cabbage over a river. The boat holds the farmer and one item.
The wolf eats the goat, and the goat eats the cabbage."""


def plan(server, problem, domain=ROADS, **options):
    return server.call("generate_plan", task=inline([domain, problem], **options))


def repair(server, problem, domain=ROADS, **arguments):
    return server.call("repair_plan", domain=domain, problem=problem, **arguments)


def artifact(result, name):
    return Path(result["artifacts"][f"{name}_path"]).read_text()


def random_map(seed):
    """Roads on five places, and every way from s to g that visits no place twice."""
    rng = random.Random(seed)
    roads = {a + b for a, b in product("sabc", "abcg") if a != b and rng.random() < 0.6} | {
        "sa",
        "ag",
    }
    paths = [
        "s" + "".join(p) + "g"
        for n in range(4)
        for p in product("abc", repeat=n)
        if len(set(p)) == n
    ]
    ways = [[a + b for a, b in pairwise(path)] for path in paths]
    return sorted(roads), [way for way in ways if set(way) <= roads]


def test_the_compiled_rules_allow_just_the_plans_that_keep_them():
    task = read_task(ROADS, trip(roads="ss sa as aa", goal="(and)"))[0]
    steps = [Step("go", tuple(pair)) for pair in ("ss", "sa", "as", "aa")]
    plans = [p for n in range(5) for p in product(steps, repeat=n) if replay(task, p).valid]
    for arguments, is_required in product(
        [(), ("?x", "?x"), ("?any", "?any"), ("a", "?x")], (True, False)
    ):
        rule = StepRule(Step("go", arguments), is_required)
        verdicts = [replay(with_rules(task, [rule]), each).valid for each in plans]
        assert verdicts == [rule.is_kept_by(each) for each in plans]
        assert set(verdicts) == {True, False}
    for most in range(4):
        limited = with_limits(task, {steps[0]: most})
        assert all(replay(limited, p).valid == (p.count(steps[0]) <= most) for p in plans)


@pytest.mark.parametrize(
    ("rules", "cost"),
    [({"require": ["(GO ?from e)"]}, 4), ({"forbid": "go(s, a)"}, 3), ({"require": ["go"]}, 2)],
)
def test_why_not_that_way_is_answered_with_both_costs(server, rules, cost):
    result = plan(server, trip(), **rules)
    assert (result["outcome"], result["cost"], result["unconstrained_cost"]) == ("optimal", cost, 2)
    assert "only of plans that keep" in result["explanation"]


def test_rules_that_exclude_each_other_are_named_without_the_innocent_one(server):
    result = plan(server, trip(), require=["(go s b)", "(go ?any g)"], forbid=["(go c ?any)"])
    assert (result["outcome"], result["unconstrained_cost"]) == ("unsolvable", 2)
    assert result["reason"].endswith("keeps all of: require (go s b), forbid (go c ?any).")


def test_every_faulty_pattern_is_named(server):
    result = plan(server, trip(), require=["og", "(go s)"], forbid=["(go s z)", "(not (go s a))"])
    assert [(each["path"], each["code"]) for each in result["findings"]] == [
        ("task.require[0]", "unknown_action"),
        ("task.require[1]", "wrong_arity"),
        ("task.forbid[0]", "unknown_object"),
        ("task.forbid[1]", "syntax"),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_the_plans_are_the_ways_without_a_loop(server, seed):
    roads, ways = random_map(seed)
    result = plan(server, trip(roads=" ".join(roads)), count=20, quality="optimal")
    listed = [
        ["".join(s.arguments) for s in read_plan(each["plan_content"])] for each in result["plans"]
    ]
    assert sorted(listed) == sorted(ways)
    assert [each["cost"] for each in result["plans"]] == sorted(map(len, ways))
    assert "Other plans" in artifact(result, "report")


def test_a_listed_plan_has_no_steps_that_it_could_do_without(server):
    texts = random_switches(2)
    task, result = (
        read_task(*texts)[0],
        plan(server, texts[1], texts[0], count=3, quality="fast", time_limit=3),
    )
    sign = 1 if task.metric.minimize else -1
    for each in result["plans"]:
        steps = read_plan(each["plan_content"])
        parts = (replay(task, part) for n in range(len(steps)) for part in combinations(steps, n))
        assert all(sign * run.cost > sign * each["cost"] for run in parts if run.valid)


@pytest.mark.parametrize("loops", [1, 30])
def test_loops_are_taken_out_of_a_plan(loops):
    task = read_task(ROADS, trip(roads="sa ab bc ca ag"))[0]
    run = replay(task, read_plan("(go s a)" + "(go a b) (go b c) (go c a)" * loops + "(go a g)"))
    shorter = without_idle_steps(run, Oracle(Resources(OwnPlanner(), 1, 2**32), inf))
    assert list(map(str, shorter.plan)) == ["(go s a)", "(go a g)"]


def test_questions_work_for_words(server):
    options = {"count": 2, "quality": "optimal"}
    result = server.call("plan_from_text", text=RIVER, options=options)
    assert [each["cost"] for each in result["plans"]] == [7]  # the other only reorders it
    back = {"add": ["(at goat left)"], "remove": ["(at goat right)"]}
    again = server.call(
        "repair_plan", text=RIVER, plan=result["plan_content"], done=2, observed=back
    )
    assert (again["outcome"], again["kept"], again["added"]) == ("optimal", 5, 2)


def test_a_repair_keeps_old_steps_though_a_shorter_way_has_opened(server):
    seen = {"remove": ["(road d e)"], "add": ["(road d a)", "(road a e)"]}
    result = repair(server, trip(), plan=LONG_WAY, done=1, observed=seen)
    assert [result[key] for key in ("outcome", "kept", "added", "dropped")] == ["optimal", 2, 2, 1]
    left = read_task(artifact(result, "domain"), artifact(result, "problem"))[0]
    assert replay(left, read_plan(result["plan_content"])).cost == result["cost"] == 4
    assert "Changes to the old plan" in artifact(result, "report")


@pytest.mark.parametrize("seed", range(3))
def test_a_repair_is_the_closest_plan_then_the_cheapest(server, seed):
    roads, ways = random_map(seed)
    old = max(ways, key=len)
    closed = old[len(old) // 2]
    walks = ("s" + "".join(p) + "g" for n in range(6) for p in product("abc", repeat=n))
    plans = ([a + b for a, b in pairwise(walk)] for walk in walks)
    ranks = [
        ((Counter(new) - Counter(old)).total() + (Counter(old) - Counter(new)).total(), len(new))
        for new in plans
        if set(new) <= set(roads) - {closed}
    ]
    text = "\n".join(f"(go {a} {b})" for a, b in old)
    seen = {"remove": [f"road {closed[0]} {closed[1]}"]}
    result = repair(
        server, trip(roads=" ".join(roads)), plan=text, observed=seen, quality="optimal"
    )
    assert (result["outcome"], result["added"] + result["dropped"], result["cost"]) == (
        "optimal",
        *min(ranks),
    )


def test_the_problem_that_is_left_remembers_the_done_steps():
    valid = 0
    for seed in range(60):
        domain, problem = random_switches(seed)
        task = read_task(domain, problem)[0]
        for steps in product(map(Step, task.actions), repeat=3):
            whole, first = replay(task, steps), replay(task, steps[:2]).fault
            if (whole.fault and whole.fault.code == "unmet_condition") or (
                first and first.code != "goal_unmet"
            ):
                continue
            left, rest, *_ = resume(task, steps, 2, Observation({}, {}))
            again = replay(read_task(*as_pddl(left, domain, 0))[0], rest)
            assert (again.valid, again.violated.get("p")) == (
                whole.valid,
                whole.violated.get("p"),
            ), seed
            valid += whole.valid
    assert valid > 30


def test_a_constraint_of_the_domain_is_not_asked_for_twice(server):
    rule = """(:constraints (forall (?p) (at-most-once (at ?p)))
      (sometime (not (exists (?p ?q) (and (at ?p) (road ?q ?p))))))"""
    domain = ROADS.replace("(:action", f"{rule} (:action")
    seen = {"remove": ["(road d e)"], "add": ["(road d s)", "(road s e)", "(road d b)"]}
    result = repair(server, trip(), domain, plan=LONG_WAY, done=1, observed=seen)
    assert result["plan_content"] == "(go d b)\n(go b c)\n(go c g)"


def test_a_temporal_repair_resumes_when_the_done_steps_end(server):
    pytest.importorskip("kairos")
    old = "9: (prepare x) [2]\n9: (prepare y) [2]\n11.5: (measure x) [3]\n15: (measure y) [3]"
    problem = lab_day("(:metric minimize (total-time))")
    result = repair(
        server, problem, LAB, plan=old, done=2, observed={"remove": "(ready y)"}, quality="fast"
    )
    assert (result["kept"], result["added"], result["dropped"]) == (2, 1, 0)
    assert min(step["start"] for step in result["plan"]) > 11
    assert "(at 18 (not (open)))" in artifact(result, "problem")


def test_a_temporal_repair_keeps_the_clock_where_nothing_else_reads_it(server):
    pytest.importorskip("kairos")
    old = "0: (prepare x) [2]\n2.5: (measure x) [3]\n6: (prepare y) [2]\n9: (measure y) [3]"
    seen = {"remove": ["(measured x)"]}
    result = repair(server, lab_day(hours="(open)"), LAB, plan=old, done=2, observed=seen)
    assert (result["kept"], result["added"], result["dropped"]) == (2, 1, 0)
    assert min(step["start"] for step in result["plan"]) > 5.5


@pytest.mark.parametrize(
    ("arguments", "outcome", "code"),
    [
        ({"done": 5}, "invalid_input", "invalid_argument"),
        ({"done": 2, "plan": "(go s a)\n(go b c)"}, "invalid_input", "unmet_condition"),
        ({"observed": {"add": ["(rode s g)"]}}, "invalid_input", "undeclared_predicate"),
        ({"observed": {"values": {"(at s)": 1}}}, "invalid_input", "undeclared_function"),
        ({"observed": {"add": ["(at c)"], "remove": ["(at s)"]}}, "unsolvable", "unsolvable"),
        ({"observed": {"add": ["(at a)"]}}, "optimal", "facts_compete"),
    ],
)
def test_a_repair_says_what_is_wrong_with_its_input(server, arguments, outcome, code):
    result = repair(
        server, trip("(:constraints (always (not (at c))))"), **{"plan": LONG_WAY} | arguments
    )
    assert (result["outcome"], result["findings"][0]["code"]) == (outcome, code)
