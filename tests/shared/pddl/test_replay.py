import random
from collections import Counter
from fractions import Fraction

import pytest

from mcp_shared.contract import InvalidInput
from mcp_shared.pddl import Step, read_pasted_plan, read_plan, read_task, replay, write_plan
from mcp_shared.pddl.simulation.successors import applicable
from support.pddl import RandomTask, example

FERRY = """(board post home)\n(sail home near)\n(sail near far)\n(land post far)
(board milk far)\n(sail far home)\n(land milk home)"""
BAKERY = """0: (rise rye) [40]\n0: (rise spelt) [40]\n40: (fire) [60]
40.1: (bake rye) [30]\n70.2: (bake spelt) [25]"""


def run(name, plan, *replacements):
    return replay(read_task(*example(name, *replacements))[0], read_plan(plan))


def test_a_valid_plan_costs_its_metric_or_else_its_length():
    assert run("ferry", FERRY).cost == 13
    assert run("ferry", FERRY, ("(:metric minimize (total-cost))", "")).cost == 7
    assert run("bakery", BAKERY).cost == 100


def test_a_failing_step_names_what_it_lacks_and_who_took_it():
    failed = run("ferry", "(board post home)\n(sail home far)\n(board milk far)")
    assert (failed.fault.step, failed.findings[0].line, failed.cost) == (3, 3, None)
    assert [(each.condition, each.last_changed_by) for each in failed.fault.unmet] == [
        ("(empty)", 1)
    ]


def test_an_unmet_goal_has_no_failing_step():
    fault = run("ferry", "\n".join(FERRY.splitlines()[:4])).fault
    assert (fault.step, [each.condition for each in fault.unmet]) == (None, ["(parked milk home)"])


def test_a_failed_comparison_shows_its_numbers():
    fault = run("rover", "(drive base ridge)\n(drive ridge crater)").fault
    assert "(charge) = 0.5, (length ridge crater) = 5.5; last changed by step 1" in fault.message


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("(sale home near)", "unknown_action"),
        ("(sail home)", "wrong_arity"),
        ("(sail home nowhere)", "unknown_object"),
        ("(sail home post)", "wrong_type"),
    ],
)
def test_a_step_that_names_no_action_fails(step, code):
    assert run("ferry", step).fault.code == code


def test_a_step_whose_cost_has_no_value_fails():
    assert run("ferry", FERRY, ("(= (toll far home) 4)", "")).fault.code == "undefined_effect"


def test_decimals_are_exact():
    changes = ("(= (charge) 4)", "(= (charge) 0.3)"), ("3.5", "0.1"), ("5.5", "0.2")
    driven = run("rover", "(drive base ridge)\n(drive ridge crater)", *changes)
    assert (driven.fault.step, driven.state.values["charge", ()]) == (None, 0)


@pytest.mark.parametrize(
    ("old", "new", "code", "step"),
    [
        ("70.2:", "75.1:", "unmet_condition", 5),  # the fire goes out on it
        ("70.2:", "60:", "unmet_condition", 5),
        ("40.1:", "40:", "unmet_condition", 4),  # it may not use an effect of the same instant
        ("[30]", "[20]", "wrong_duration", 4),
        ("40: (fire) [60]", "(fire)", "untimed_step", 3),
        ("0: (rise spelt)", "0: (rise rye)", "interference", 2),
    ],
)
def test_a_temporal_plan_must_keep_time(old, new, code, step):
    fault = run("bakery", BAKERY.replace(old, new)).fault
    assert (fault.code, fault.step) == (code, step)


def test_an_inner_variable_does_not_capture_an_outer_one_of_its_name():
    domain = """(define (domain d) (:predicates (p ?x) (q ?x))
      (:action a :parameters (?x) :effect (when (p ?x) (forall (?x) (q ?x)))))"""
    problem = "(define (problem p) (:domain d) (:objects m n) (:init (p m)) (:goal (q n)))"
    task, _ = read_task(domain, problem)
    assert [replay(task, [Step("a", (name,))]).valid for name in "mn"] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "(board post home)\n(sail home near)\n; cost = 3",
        "\ufeff(BOARD Post HOME)\r\n\r\n( sail  home near )\r\n",
        "1. (board post home)  # first\n2) (sail home near) // second",
        "step 0: BOARD POST HOME\n     1: SAIL HOME NEAR",
        "0.000: (board post home) [1.000]\n1.001: (sail home near)  [D:1.0]",
        "Here is the plan:\n- board(post, home)\n- `sail(home,near)`",
        "```\n(board post home), (sail home near)\n```",
        "ff: found legal plan\n0: (BOARD POST HOME) [D:1; C:1]\n1: (sail home near)\nPlan cost: 3",
        "board post home (1)\nsail home near (2)",
    ],
)
def test_plans_are_read_as_planners_and_people_write_them(text):
    assert list(map(str, read_plan(text))) == ["(board post home)", "(sail home near)"]


LOGS = {
    "POPF": "Number of literals: 1\nb (1.000 | 40.000);;;; Solution Found\n; Time 0.00\n"
    "0.000: (board post home)  [1.000]\n1.001: (sail home near)  [1.000]\n",
    "OPTIC": "(G)\n; Plan found with metric 9\n0.000: (wait)  [9.000]\n"
    " * All goal deadlines now no later than 9.000\n;;;; Solution Found\n"
    "0.000: (board post home)  [1.000]\n1.001: (sail home near)  [1.000]\n(G)b (1.000 | 2.001)",
    "Fast Downward": "INFO     Running translator.\n12 relevant atoms\n"
    "[t=0.01s, 9 KB] Solution found!\n[t=0.01s, 9 KB] Actual search time: 0.00s\n"
    "board post home (1)\nsail home near (2)\n[t=0.01s, 9 KB] Plan length: 2 step(s).\n"
    "Solution found.\nPeak memory: 9 KB\nRemove intermediate file output.sas\n",
    "FF": "Cueing down from goal distance:    2 into depth [1]\r\n\r\n"
    "ff: found legal plan as follows\r\n\r\nstep    0: BOARD POST HOME\r\n"
    "        1: SAIL HOME NEAR\r\n\r\ntime spent:    0.00 seconds instantiating 9 easy\r\n"
    "               0.00 seconds total time\r\n",
    "ENHSP": "Grounding..\nh(n = s_0)=2.0\nProblem Solved\n\nFound Plan:\n0.0: (board post home)\n"
    "1.0: (sail home near)\n\nPlan-Length:2\nMetric (Search):2.0\nPlanning Time (msec): 9\n",
    "Kairos": "; cost = 9\n(wait)\n; better plan 2\n(board post home)\n(sail home near)\n",
    "LPG": "Plan computed:\n   Time: (ACTION) [action Duration; action Cost]\n"
    " 0.0000: (BOARD POST HOME) [D:1.00; C:1.00]\n 1.0000: (SAIL HOME NEAR) [D:1.00; C:1.00]\n"
    "Solution number: 1\nTotal time:      0.01\n",
}


@pytest.mark.parametrize("planner", LOGS)
def test_a_planners_log_is_passed_over_and_a_note_says_so(planner):
    plan, findings = read_pasted_plan(LOGS[planner], {"board", "sail"})
    assert list(map(str, plan)) == ["(board post home)", "(sail home near)"]
    assert [each.code for each in findings] == ["lines_skipped"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("(board post home)\nThen: sail home near", 2),
        ("Solution found!\nboard post home (1)\nsail home near (2", 3),
        ("(sail home near)\n; solution found\n(board post home)", 1),
    ],
)
def test_a_step_that_is_passed_over_gets_a_warning(text, line):
    warning = read_pasted_plan(text, {"board", "sail"})[1][0]
    assert (warning.code, warning.line) == ("step_skipped", line)


@pytest.mark.parametrize(
    "text", ["b (1.000 | 40.000)\n0: (fire) [40]", "Plan found\n(a)\nsial home near)\n(b)"]
)
def test_neither_a_stray_progress_line_nor_a_slip_within_a_plan_is_a_step(text):
    with pytest.raises(InvalidInput):
        read_plan(text)


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("(> (f b) 0)", False),
        ("(not (> (f b) 0))", False),
        ("(imply (> (f b) 0) (= a b))", False),
        ("(or (> (f b) 0) (> (f a) 0))", True),
        ("(forall (?x) (> (f ?x) 0))", False),
        ("(not (exists (?x) (< (f ?x) 0)))", False),
        ("(forall (?x) (exists (?y) (>= (f ?y) (f ?x))))", False),
        ("(forall (?x) (or (= ?x b) (> (f ?x) 0)))", True),
    ],
)
def test_a_comparison_with_no_value_is_false_under_not_and_forall_too(goal, holds):
    domain = "(define (domain d) (:requirements :adl :fluents) (:functions (f ?x)))"
    problem = f"(define (problem p) (:domain d) (:objects a b) (:init (= (f a) 1)) (:goal {goal}))"
    assert replay(read_task(domain, problem)[0], ()).valid == holds


def test_a_value_that_nothing_declares_is_a_warning_until_something_reads_it():
    leftover = ("(:init", "(:init (= (leftover) 0) (= (tol home far) 1)")
    task, warnings = read_task(*example("ferry", leftover))
    assert [each.code for each in warnings] == ["undeclared_function"] * 2
    assert "toll" in warnings[1].hint
    assert replay(task, read_plan(FERRY)).cost == 13
    with pytest.raises(InvalidInput):
        read_task(*example("ferry", leftover, ("minimize (total-cost)", "minimize (leftover)")))


def test_each_unreadable_line_of_a_plan_is_a_finding():
    with pytest.raises(InvalidInput) as raised:
        read_plan("(board post home\n(sail home near)\n()")
    assert [(each.file, each.line) for each in raised.value.findings] == [("plan", 1), ("plan", 3)]


def test_stray_words_among_steps_are_not_taken_for_steps():
    with pytest.raises(InvalidInput) as raised:
        read_plan("Delivery plan\n(board post home) - load it")
    assert [(each.line, each.column) for each in raised.value.findings] == [(1, 1), (2, 21)]


def test_times_order_the_steps_of_an_untimed_plan():
    timed = [f"{time}: {step}" for time, step in enumerate(FERRY.splitlines())]
    assert run("ferry", "\n".join(reversed(timed))).cost == 13


def random_plan(task, kind, choose):
    """A walk of applicable steps, sometimes damaged."""
    plan = []
    for _ in range(choose.randint(1, 5)):
        if steps := [step for step, _ in applicable(replay(task, plan).state)]:
            plan.append(
                timed(task, choose.choice(steps), choose)
                if kind == "temporal"
                else choose.choice(steps)
            )
    if plan and choose.random() < 0.5:
        wild = Step(f"act{choose.randrange(4)}", (choose.choice("abc"), choose.choice("ab")))
        plan[choose.randrange(len(plan))] = (
            timed(task, wild, choose) if kind == "temporal" else wild
        )
    return sorted(plan, key=lambda step: step.start or 0)


def timed(task, step, choose):
    duration = 1 + task.values["weight", step.arguments[:1]] + (choose.random() < 0.05)
    return Step(step.action, step.arguments, Fraction(choose.randrange(12), 2), duration)


@pytest.mark.parametrize("kind", ["classical", "numeric", "temporal"])
def test_replay_agrees_with_an_outside_validator(kind):
    kairos = pytest.importorskip("kairos")
    verdicts = Counter()
    for seed in range(60):
        domain, problem = RandomTask(seed, kind).texts
        if seed % 2:  # so that more plans are valid
            problem = problem.replace("(:goal (and", "(:goal (or (flag)")
        task, _ = read_task(domain, problem)
        theirs = kairos.parse_problem(problem, kairos.parse_domain(domain))
        choose = random.Random(seed)
        for plan in (random_plan(task, kind, choose) for _ in range(8)):
            ours = replay(task, plan)
            report = kairos.validate(theirs, kairos.parse_plan(write_plan(plan)))
            assert ours.valid == report.valid, (
                seed,
                write_plan(plan),
                ours.fault,
                report.diagnostics,
            )
            if ours.valid and task.metric:
                assert ours.cost == report.metric
            verdicts[ours.valid] += 1
    assert min(verdicts[True], verdicts[False]) > 40


def test_a_comment_sign_inside_a_step_is_part_of_a_name():
    plan = read_plan("# 1) first (try)\n(go room#1 #2 a//b) // not (this)")
    assert plan == [Step("go", ("room#1", "#2", "a//b"))]
