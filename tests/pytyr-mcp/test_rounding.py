import pytest

SHORTCUT = "(:action pay :parameters () :precondition (new) :effect (and (won) (increase (c) 10)))"


def task(start, change, test):
    """`change`, then `test`, wins at a cost of 2."""
    domain = f"""(define (domain d) (:requirements :strips :numeric-fluents)
      (:predicates (new) (ready) (won)) (:functions (x) (y) (c))
      (:action change :parameters () :precondition (new)
        :effect (and (not (new)) (ready) {change} (increase (c) 1)))
      (:action win :parameters () :precondition (and (ready) {test})
        :effect (and (won) (increase (c) 1))) {SHORTCUT})"""
    body = f"(:init (new) (= (x) {start}) (= (y) 0) (= (c) 0)) (:goal (won)) (:metric minimize (c))"
    return domain, f"(define (problem p) (:domain d) {body})"


THIRD = (1, "(assign (x) (/ (x) 3))", "(>= (* (x) 3) 1)")


@pytest.mark.parametrize(
    "numbers",
    [
        THIRD,
        (1, "(scale-down (x) 3)", "(>= (* (x) 3) 1)"),
        (0, "(increase (x) 0.00000000001)", "(> (x) 0)"),
        (0.00001, "(scale-up (x) 0.000001)", "(> (x) 0)"),
        (10**17, "(increase (x) 1)", f"(> (x) {10**17})"),
        (100000000.1, "(increase (x) 0.1)", "(>= (x) 100000000.2)"),
    ],
)
def test_numbers_whose_rounding_may_hide_a_plan_forbid_optimal(prove, numbers):
    result = prove(*task(*numbers), optimal=True)
    assert (result["outcome"], result["verified"]) == ("solved", True)
    assert "rounds" in result["findings"][0]["message"]


@pytest.mark.parametrize(
    "numbers",
    [
        (0.3, "(decrease (x) 0.2)", "(>= (x) 0.1)"),
        (0.00000003, "(decrease (x) 0.00000002)", "(> (x) 0)"),
        (999999.3, "(decrease (x) 0.1)", "(= (x) 999999.2)"),
        (1, "(assign (y) (/ (x) 3))", "(>= (x) 1)"),
    ],
)
def test_short_decimals_and_unread_quotients_are_still_proved(prove, numbers):
    result = prove(*task(*numbers), optimal=True)
    assert (result["outcome"], result["plan_cost"]) == ("optimal", 2)


def test_an_unconfirmed_denial_under_rounding_is_unknown(prove):
    domain = """(define (domain d) (:requirements :numeric-fluents) (:functions (x))
      (:action add :parameters () :precondition (> (x) 0) :effect (increase (x) 1)))"""
    body = f"(:init (= (x) {10**17})) (:goal (> (x) {10**17 + 1000}))"
    result = prove(domain, f"(define (problem p) (:domain d) {body})", max_num_states=100)
    assert (result["outcome"], result["task_status"]) == ("unknown", "OUT_OF_STATES")
    assert "rounded_denial" in [each["code"] for each in result["findings"]]


def test_costs_that_a_double_cannot_tell_apart_forbid_optimal(prove):
    domain, problem = task(0, "", "")
    result = prove(domain, problem.replace("(= (c) 0)", f"(= (c) {10**18})"), optimal=True)
    assert (result["outcome"], result["findings"][0]["code"]) == ("solved", "not_proved_optimal")


@pytest.mark.parametrize(("optimal", "outcome"), [(False, "solved"), (True, "optimal")])
def test_a_plan_that_rounding_hides_from_pytyr_is_found_exactly(prove, optimal, outcome):
    domain = f"""(define (domain d) (:requirements :numeric-fluents) (:functions (x))
      (:action add :parameters () :precondition (<= (x) {10**17}) :effect (increase (x) 1)))"""
    problem = f"(define (problem p) (:domain d) (:init (= (x) {10**17})) (:goal (> (x) {10**17})))"
    result = prove(domain, problem, optimal=optimal, include_plans=True)
    assert (result["outcome"], result["verified"], result["plan"]) == (outcome, True, "(add)")
    assert [each["code"] for each in result["findings"]] == ["search_discarded"]


def test_costs_finer_than_pytyr_keeps_forbid_optimal(prove, pddl):
    problem = pddl("detour").replace("(toll ash dale) 1", "(toll ash dale) 0.00000000001")
    result = prove(pddl("roads"), problem, optimal=True)
    assert (result["outcome"], result["findings"][0]["code"]) == ("solved", "not_proved_optimal")
