import random
from itertools import product

import pytest

from mcp_shared.contract import InvalidInput
from mcp_shared.pddl import TaskReader, check_pddl, read_plan, read_task, replay
from mcp_shared.pddl.analysis.unreachable import find_unreachable_goal
from support.trajectories import LAB, ROADS, lab_day, random_switches, trip

BY_B = "(go s b) (go b c) (go c g)"
DAY = "9: (prepare x) [2]\n9: (prepare y) [2]\n11.5: (measure x) [3]\n15: (measure y) [3]"


def run(domain, problem, plan):
    return replay(read_task(domain, problem)[0], read_plan(plan))


@pytest.mark.parametrize(
    ("constraint", "step", "unmet"),
    [
        ("(always (not (at c)))", 2, "(not (at c))"),
        ("(always (not (at s)))", None, "(not (at s))"),
        ("(forall (?p) (always (imply (road ?p g) (not (at ?p)))))", 2, "(not (at c))"),
        ("(sometime (at a))", None, "(at a)"),
        ("(at end (at c))", None, "(at c)"),
        ("(within 1 (at c))", 2, "(at c)"),
        ("(at-most-once (or (at s) (at c)))", 2, "(not (at c))"),
        ("(sometime-before (at c) (at c))", 2, "(at c)"),
        ("(sometime-after (at c) (at b))", None, "(at b)"),
        ("(always-within 1 (at b) (at g))", 3, "(at g)"),
        ("(hold-during 1 3 (at b))", 2, "(at b)"),
        ("(hold-after 1 (at g))", 2, "(at g)"),
        ("(hold-after 9 (at c))", 3, "(at c)"),
    ],
)
def test_a_broken_constraint_is_explained_like_a_failed_step(constraint, step, unmet):
    result = run(ROADS, trip(f"(:constraints {constraint})"), BY_B)
    assert (result.fault.code, result.fault.step) == ("constraint_broken", step)
    assert unmet in result.fault.unmet[0].condition
    assert result.findings[0].file == ("plan" if step else "problem")


def test_constraints_that_are_just_kept_pass():
    kept = """(within 2 (at c)) (sometime-before (at c) (at b)) (sometime-after (at c) (at c))
      (always-within 2 (at b) (at g)) (hold-during 1 2 (at b)) (hold-after 2 (at g))
      (at-most-once (or (at b) (at c))) (sometime (at s))"""
    assert run(ROADS, trip(f"(:constraints (and {kept}))"), BY_B).cost == 3


def test_each_instance_of_a_preference_and_each_step_counts():
    domain = ROADS.replace(
        "(road ?a ?b)) :effect", "(road ?a ?b) (preference back (road ?b ?a))) :effect"
    )
    more = """(:constraints (forall (?p) (preference tour (sometime (at ?p)))))
      (:metric minimize (+ (* 10 (is-violated tour)) (is-violated back) (is-violated home)))"""
    result = run(domain, trip(more, goal="(preference home (at g))"), BY_B)
    assert (result.cost, result.violated) == (43, {"back": 3, "tour": 4})


def test_a_step_may_fill_its_window_but_not_outlast_it():
    assert run(LAB, lab_day(), DAY).figures == {"cost": 4, "makespan": 18, "violated": None}
    late = run(LAB, lab_day(), DAY.replace("15:", "15.5:"))
    assert late.fault.step == 4
    assert "(open) [(at 9 (open)), (at 18 (not (open)))]" in late.fault.message


@pytest.mark.parametrize(
    ("constraint", "is_kept"),
    [
        ("(within 14.5 (measured x))", True),
        ("(within 14.4 (measured x))", False),
        ("(hold-during 14.5 15 (free))", True),
        ("(hold-during 12 13 (free))", False),  # nothing happens in that hour
        ("(hold-after 18 (free))", True),
        ("(hold-after 17.9 (free))", False),
        ("(always-within 7 (ready y) (measured y))", True),
        ("(always-within 6.9 (ready y) (measured y))", False),
    ],
)
def test_a_state_lasts_until_the_next(constraint, is_kept):
    assert run(LAB, lab_day(f"(:constraints {constraint})"), DAY).valid is is_kept


def test_a_durative_step_breaks_a_preference_once():
    wish = "(and (preference calm (over all (free))) (at start (preference idle (free))))"
    domain = LAB.replace(":condition (over all (open))", f":condition {wish}")
    plan = "0: (prepare x) [2]\n9: (measure x) [3]\n10: (prepare y) [2]\n13: (measure y) [3]"
    assert run(domain, lab_day(), plan).violated == {"calm": 1, "idle": 1}


@pytest.mark.parametrize(
    ("problem", "code", "hint"),
    [
        (trip("(:constraints (at a))"), "untimed", "always"),
        (trip("(:constraints (never (at a)))"), "untimed", "(always (not"),
        (trip("(:constraints (within (at a) 5))"), "syntax", "number"),
        (trip("(:constraints (hold-during 5 2 (at a)))"), "syntax", "start"),
        (trip("(:constraints (always (sometime (at a))))"), "misplaced_constraint", "outside"),
        (trip(goal="(always (at a))"), "misplaced_constraint", ":constraints"),
        (trip(goal="(preference via (at a))"), "preference_without_cost", "(is-violated via)"),
        (
            trip("(:metric minimize (is-violated vias))", goal="(preference via (at a))"),
            "undeclared_preference",
            "via",
        ),
        (
            trip("(:constraints (forall (?a ?b ?c ?d ?e ?f) (always (at ?a))))"),
            "too_many_constraints",
            "inside",
        ),
        (trip().replace("(at s)", "(at 5 (at a)) (at 5 (not (at a)))"), "contradiction", "Remove"),
    ],
)
def test_a_slip_is_named_with_its_fix(problem, code, hint):
    assert hint in next(each for each in check_pddl(ROADS, problem) if each.code == code).hint


@pytest.mark.parametrize(
    ("problem", "name"),
    [
        (trip("(:constraints (sometime (at a)))"), "Trajectory constraints"),
        (trip(goal="(preference p (at a))"), "Preferences"),
        (trip().replace("(at s)", "(at 5 (at s))"), "Timed initial literals"),
    ],
)
def test_the_reader_of_many_problems_refuses_them_by_name(problem, name):
    with pytest.raises(InvalidInput) as refusal:
        TaskReader(ROADS).read(problem)
    assert refusal.value.findings[0].message.startswith(name)


def test_the_replay_agrees_with_another_validator_on_random_tasks():
    kairos = pytest.importorskip("kairos")
    verdicts = set()
    for seed in range(40):
        texts = random_switches(seed, timed_operators=False)
        task, other = (
            read_task(*texts)[0],
            kairos.parse_problem(texts[1], kairos.parse_domain(texts[0])),
        )
        for names in product(task.actions, repeat=3):
            plan = "\n".join(f"({name})" for name in names)
            ours, theirs = (
                replay(task, read_plan(plan)),
                kairos.validate(other, kairos.parse_plan(plan)),
            )
            assert ours.cost == (theirs.metric if theirs.valid else None), (seed, plan)
            verdicts.add(ours.fault and ours.fault.code)
    assert verdicts == {None, "constraint_broken", "goal_unmet", "unmet_condition"}


def test_the_relaxed_schedule_rules_out_just_the_days_with_no_room():
    """With one sample nothing waits, so only the order of its two steps matters."""
    rng, verdicts = random.Random(0), set()
    for _ in range(60):
        a, b, c, d = sorted(rng.sample(range(1, 14), 4))
        hours = f"(at {a} (open)) (at {b} (not (open))) (at {c} (open)) (at {d} (not (open)))"
        task = read_task(LAB, lab_day(hours=hours).replace("(measured y)", ""))[0]
        fits = max(b - a, d - c) >= 5 or (b - a >= 2 and d - c >= 3)
        assert (find_unreachable_goal(task, 10_000) is None) == fits, hours
        verdicts.add(fits)
    assert verdicts == {True, False}
