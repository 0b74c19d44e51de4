import pytest

PROVE = "tyr.planning.prove_solvability"


def faults(result):
    assert (result["outcome"], result["status"]) == ("invalid_input", "failure")
    assert not result["successful"]
    assert not result["primary"]["successful"]
    assert result["output_dir"] is None
    return [each for each in result["findings"] if each["severity"] == "error"]


@pytest.mark.parametrize(
    ("argument", "value", "code"),
    [
        ("problem_file", ".", "not_a_file"),
        ("domain_file", 7, "invalid_argument"),
        ("num_threads", "two", "invalid_argument"),
        ("max_num_states", 0, "invalid_argument"),
        ("max_time_seconds", -1, "invalid_argument"),
        ("include_plan", True, "unknown_argument"),
        ("output_dir", "../out", "path_escapes_root"),
        ("output_dir", "a\0b", "bad_folder"),
        ("output_dir", "a" * 300, "bad_folder"),
    ],
)
def test_a_bad_argument_is_named_and_the_server_goes_on(server, detour, argument, value, code):
    [fault] = faults(server.call(PROVE, **detour | {argument: value}))
    assert (fault["code"], fault["path"]) == (code, argument)
    assert server.call(PROVE, **detour)["solved"]


def test_both_missing_files_are_reported_at_once(server):
    result = server.call(PROVE, domain_file="none", problem_file="nor", output_dir="out")
    assert [(each["code"], each["path"]) for each in faults(result)] == [
        ("file_not_found", "domain_file"),
        ("file_not_found", "problem_file"),
    ]


def test_output_cannot_leave_by_a_link_or_an_absolute_path(server, workspace, detour, tmp_path):
    (workspace / "pytyr-mcp-output").mkdir(exist_ok=True)
    (workspace / "pytyr-mcp-output/link").symlink_to(tmp_path)
    for folder in ("link/out", str(tmp_path)):
        [fault] = faults(server.call(PROVE, **detour | {"output_dir": folder}))
        assert fault["code"] == "path_escapes_root"
    assert not list(tmp_path.iterdir())


def test_broken_pddl_is_placed_in_its_file_and_claims_no_folder(prove, pddl, workspace):
    problem = pddl("detour").replace("(at dale)", "(at dael)")
    [fault] = faults(prove(pddl("roads"), problem, output_dir="broken"))
    assert fault["file"].endswith("/problem.pddl")
    assert (fault["line"], fault["column"]) == (9, 14)
    assert "dael" in fault["message"]
    assert not (workspace / "pytyr-mcp-output/broken").exists()


def test_a_missing_goal_is_not_a_goal_that_holds(prove, pddl):
    [fault] = faults(prove(pddl("roads"), pddl("detour").replace("(:goal (at dale))", "")))
    assert "goal" in fault["message"]


def test_a_constraint_is_refused_by_name_and_not_ignored(prove, pddl):
    rule = "(:constraints (always (not (at dale)))) (:goal"
    [fault] = faults(prove(pddl("roads"), pddl("detour").replace("(:goal", rule)))
    assert fault["message"].startswith("Trajectory constraints")


def test_a_durative_action_is_refused_by_name(prove):
    domain = """(define (domain oven) (:requirements :durative-actions) (:predicates (baked))
      (:durative-action bake :parameters () :duration (= ?duration 9)
        :condition (and) :effect (at end (baked))))"""
    [fault] = faults(prove(domain, "(define (problem p) (:domain oven) (:init) (:goal (baked)))"))
    assert (fault["code"], fault["line"]) == ("unsupported_feature", 2)
    assert fault["message"].startswith("bake is a durative action")
