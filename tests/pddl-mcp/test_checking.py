from support.pddl import example, inline, lamps_with_odd_parity

FERRY = inline(example("ferry"))
PLAN = ["(board post home)", "(sail home far)", "(land post far)", "(board milk far)"]
PLAN += ["(sail far home)", "(land milk home)"]


def test_sound_pddl_is_valid_with_or_without_its_problem(server):
    sound = {"outcome": "ok", "valid": True, "verified": False, "findings": []}
    assert server.call("validate_pddl", **FERRY) == sound
    assert server.call("validate_pddl", domain=FERRY["domain"]) == sound


def test_faults_in_both_files_come_in_one_reply(server):
    slips = ("(aboard ?v))", "(abord ?v))"), ("milk home", "home milk")
    result = server.call("validate_pddl", **inline(example("ferry", *slips)))
    assert (result["outcome"], result["valid"]) == ("invalid_input", False)
    assert [(f["file"], f["line"]) for f in result["findings"]] == [("domain", 25), ("problem", 13)]


def test_a_warning_leaves_pddl_valid(server):
    result = server.call("validate_pddl", **inline(example("ferry", ("home) (empty)", "home)"))))
    assert result["valid"]
    assert {finding["code"] for finding in result["findings"]} == {"action_never_applies"}


def test_a_valid_plan_has_a_cost(server, tmp_path):
    (tmp_path / "plan").write_text("\r\n".join(PLAN).upper(), encoding="utf-8-sig")
    result = server.call("validate_plan", **FERRY, plan_path=str(tmp_path / "plan"))
    assert (result["outcome"], result["valid"], result["verified"], result["cost"]) == (
        "ok",
        True,
        True,
        17,
    )


def test_a_failing_plan_is_ok_and_says_where_and_why(server):
    result = server.call("validate_plan", **FERRY, plan=[*PLAN[:2], PLAN[3]])
    assert (result["outcome"], result["valid"], result["failed_step"]) == ("ok", False, 3)
    assert (result["unmet"], result["last_changed_by"]) == (["(empty)"], {"(empty)": 1})


def test_an_empty_plan_fails_only_the_goal(server):
    result = server.call("validate_plan", **FERRY, plan="")
    assert (result["failed_step"], result["unmet"]) == (
        None,
        ["(parked post far)", "(parked milk home)"],
    )


def test_an_unreadable_plan_is_invalid_input(server):
    result = server.call("validate_plan", **FERRY, plan="(board post")
    assert (result["outcome"], result["findings"][0]["file"]) == ("invalid_input", "plan")


def test_the_state_after_a_prefix(server):
    result = server.call(
        "inspect_state", **FERRY, plan=PLAN[:3], predicates=["PARKED", "total-cost"]
    )
    assert result["facts"] == ["(parked milk far)", "(parked post far)", "(= (total-cost) 11)"]
    assert result["open_goals"] == ["(parked milk home)"]
    assert sorted(result["applicable"]) == [
        "(board milk far)",
        "(board post far)",
        "(sail far home)",
    ]


def test_a_prefix_that_fails_shows_the_state_in_which_it_does(server):
    result = server.call("inspect_state", **FERRY, plan=[PLAN[1], PLAN[0]], predicates=["docked"])
    assert (result["failed_step"], result["facts"]) == (2, ["(docked far)"])


def test_a_misspelt_filter_is_refused(server):
    result = server.call("inspect_state", **FERRY, predicates=["parkd"])
    assert (result["outcome"], result["findings"][0]["hint"]) == (
        "invalid_input",
        'Did you mean "parked"?',
    )


def test_a_cut_list_says_so(server):
    result = server.call("inspect_state", **inline(lamps_with_odd_parity()))
    assert [each["message"].split()[0] for each in result["findings"]] == ["facts", "applicable"]
    assert result["facts"][0] == "(dark l0)"
