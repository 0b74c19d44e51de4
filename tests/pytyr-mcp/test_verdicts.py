import pytest


def codes(result):
    return [each["code"] for each in result["findings"]]


def tank(level, metric=""):
    body = f"(:init (= (level) 0) (= (effort) 0)) (:goal (= (level) {level})) {metric}"
    return f"(define (problem p) (:domain tank) {body})"


@pytest.mark.parametrize(
    ("old", "new", "cost", "length"),
    [
        ("", "", 0, 3),
        ("(toll birch cedar) 0", "(toll birch cedar) 0.25", 0.25, 3),
        ("(toll birch cedar) 0", "(toll birch cedar) 2", 1, 1),
        ("(:init", "(:init (= (total-cost) 5)", 5, 3),
        ("(:metric minimize (total-cost))", "", 1, 1),
        ("(:goal (at dale))", "(:goal (at ash))", 0, 0),
    ],
)
def test_optimal_means_cheapest_by_the_metric(prove, pddl, old, new, cost, length):
    result = prove(pddl("roads"), pddl("detour").replace(old, new), optimal=True)
    assert (result["outcome"], result["verified"]) == ("optimal", True)
    assert (result["plan_cost"], result["plan_length"]) == (cost, length)


def test_a_file_as_windows_saves_it_gives_the_same_plan(prove, pddl):
    texts = ["\ufeff" + pddl(name).upper().replace("\n", "\r\n") for name in ("roads", "detour")]
    assert prove(*texts, include_plans=True)["plan"] == "(drive ash dale)"


def test_an_unreachable_goal_is_named(prove, pddl):
    problem = pddl("detour").replace("(road ash birch)", "").replace("(at dale)", "(at cedar)")
    result = prove(pddl("roads"), problem)
    assert (result["outcome"], result["verified"]) == ("unsolvable", True)
    assert (result["status"], result["task_status"]) == ("failure", "UNSOLVABLE")
    assert result["reason"].startswith("The goal (at cedar) can never hold.")
    assert "(road ash birch) is false at the start" in result["reason"]


def test_an_exhausted_search_is_confirmed_state_by_state(prove, lamps):
    result = prove(*lamps(5))
    assert (result["outcome"], result["task_status"]) == ("unsolvable", "EXHAUSTED")
    assert result["verified"]
    assert "16 in all" in result["reason"]


def test_a_denial_that_no_second_method_confirms_is_not_verified(prove, pddl):
    domain, problem = pddl("lock"), pddl("locked")
    result = prove(domain, problem, max_num_states=20)
    assert (result["outcome"], result["verified"]) == ("unsolvable", False)
    assert "unconfirmed" in codes(result)
    assert "none has (won)" in prove(domain, problem)["reason"]


@pytest.mark.parametrize(
    ("limits", "status", "code"),
    [
        ({"max_num_states": 50}, "OUT_OF_STATES", "state_limit"),
        ({"max_num_states": 10**9, "max_time_seconds": 0.4}, "OUT_OF_TIME", "time_limit"),
    ],
)
def test_a_limit_is_never_passed_off_as_a_no(prove, lamps, limits, status, code):
    result = prove(*lamps(31), **limits)
    assert (result["outcome"], result["task_status"]) == ("unknown", status)
    assert codes(result) == [code]
    assert not result["verified"]
    assert "reason" not in result


def test_a_plan_that_could_not_be_proved_best_is_only_solved(prove, lamps):
    result = prove(*lamps(12), optimal=True, max_num_states=400)
    assert (result["outcome"], result["plan_length"]) == ("solved", 6)
    assert codes(result) == ["not_proved_optimal", "state_limit"]


def test_a_task_too_large_to_ground_is_solved_lifted(prove):
    domain = """(define (domain d) (:requirements :strips) (:predicates (first ?x) (on ?x) (won)
        (heap ?a ?b ?c ?d ?e))
      (:action win :parameters (?x) :precondition (first ?x) :effect (and (won) (on ?x)))
      (:action spread :parameters (?x ?y) :precondition (on ?x) :effect (on ?y))
      (:action pile :parameters (?a ?b ?c ?d ?e)
        :precondition (and (on ?a) (on ?b) (on ?c) (on ?d) (on ?e))
        :effect (heap ?a ?b ?c ?d ?e)))"""
    objects = " ".join(f"o{i}" for i in range(60))
    body = f"(:objects {objects}) (:init (first o0)) (:goal (won))"
    result = prove(domain, f"(define (problem p) (:domain d) {body})", include_plans=True)
    assert result["plan"] == "(win o0)"


def test_more_threads_than_cores_are_clamped(prove, lamps):
    result = prove(*lamps(4), num_threads=999)
    assert (result["outcome"], codes(result)) == ("solved", ["threads_clamped"])
    assert "from 999 to 2" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    ("metric", "cost"),
    [("", 1), ("(:metric minimize (effort))", 3), ("(:metric minimize (+ 1 (* 2 (effort))))", 7)],
)
def test_a_numeric_task_is_solved_optimally(prove, pddl, metric, cost):
    result = prove(pddl("tank"), tank(6, metric), optimal=True)
    assert (result["outcome"], result["plan_cost"]) == ("optimal", cost)


@pytest.mark.parametrize("metric", ["maximize (effort)", "minimize (- 9 (effort))"])
def test_a_metric_that_steps_can_improve_is_never_called_optimal(prove, pddl, metric):
    result = prove(pddl("tank"), tank(6, f"(:metric {metric})"), optimal=True)
    assert (result["outcome"], codes(result)) == ("solved", ["not_proved_optimal"])


def test_a_numeric_goal_between_the_steps_is_unsolvable(prove, pddl):
    result = prove(pddl("tank"), tank(7))
    assert (result["outcome"], result["verified"]) == ("unsolvable", True)
    assert "none has (= (level) 7)" in result["reason"]


def test_a_plan_that_only_rounding_allows_is_never_returned(prove, pddl):
    result = prove(pddl("tank"), tank("6.00000000000000000001"), include_plans=True)
    assert (result["outcome"], result["verified"]) == ("unsolvable", False)
    assert "plan" not in result
    assert codes(result)[0] == "unconfirmed"
    assert "fails the replay" in result["findings"][1]["message"]


@pytest.mark.parametrize(("optimal", "outcome"), [(False, "solved"), (True, "optimal")])
def test_an_action_may_delete_a_fact_that_is_never_true(prove, optimal, outcome):
    domain = """(define (domain d) (:requirements :strips) (:predicates (clean) (stained))
      (:action wash :parameters () :precondition (and) :effect (and (clean) (not (stained)))))"""
    result = prove(
        domain, "(define (problem p) (:domain d) (:init) (:goal (clean)))", optimal=optimal
    )
    assert (result["outcome"], result["plan_length"]) == (outcome, 1)
