"""What a SCHEDULE means, and what it says when it cannot be met."""

import csv
import json
from pathlib import Path

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.engines.projects.shops import as_shop
from solver_mcp.expr.values import EvaluationError
from solver_mcp.grounding import ground
from solver_mcp.primitives.activities.calendars import read_week
from solver_mcp.spec import read_spec

FINISH, ONE_AT_A_TIME = {"type": "makespan"}, {"type": "no_overlap"}
AFTER = {"type": "precedence", "pairFilter": "a.id in b.attrs.after"}
DAYS = {"start": "2027-03-01", "unit": "days"}
"""From a Monday."""


@pytest.fixture(scope="session")
def project(make_spec):
    """Each task is its time, or its attributes."""

    def make(tasks, *rules, values=(), **schedule):
        tasks = {x: y if isinstance(y, dict) else {"time": y} for x, y in tasks.items()}
        schedule = {"duration": "entity.attrs.time"} | schedule
        return make_spec(tasks, values, *rules, archetype="SCHEDULE", schedule=schedule)

    return make


def findings_of(spec):
    try:
        problem = read_spec(json.dumps(spec))
        findings = problem.warnings + ground(problem).warnings
    except InvalidInput as invalid:
        findings = invalid.findings
    return {each.code: f"{each.message} {each.hint}" for each in findings}


def spans(result):
    return {name: (span.start, span.end) for name, span in result.schedule.items()}


def test_work_counts_working_days_and_curing_counts_all(project, solve):
    tasks = {"slab": {"time": 5, "curing": 3}, "walls": {"time": 6, "after": ["slab"]}}
    week = {"week": "Mon-Fri", "holidays": ["12 Mar 2027"], "pauses": True}
    result = solve(project(tasks, AFTER | {"gap": "a.attrs.curing"}, FINISH, **DAYS, **week))
    assert result.outcome == "optimal"
    assert [(x.start_date, x.end_date) for x in result.schedule.values()] == [
        ("2027-03-01", "2027-03-05"),
        ("2027-03-09", "2027-03-17"),
    ]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Mon-Fri", [(0, 120)]),
        ("sat, Sunday", [(120, 168)]),
        ("Mo 8-12, 1pm-5pm; Tue", [(8, 12), (13, 17), (24, 48)]),
        ("Mon; Wed 08:00\u201309:30", [(0, 24), (56, 57.5)]),
        ("Sun 22:00-06:00", [(0, 6), (166, 168)]),
        ("Sat to Mon", [(0, 24), (120, 168)]),
    ],
)
def test_a_week_is_read_as_people_write_it(text, hours):
    assert [(x / 60, y / 60) for x, y in read_week(text)] == hours


@pytest.mark.parametrize("text", ["", "Mon-Fry", "Mon 08:00", "Mon 25:00-26:00"])
def test_a_faulty_week_is_refused(text):
    with pytest.raises(EvaluationError):
        read_week(text)


def test_a_year_in_minutes_since_1970_comes_out_as_dates(project, solve):
    tasks = {
        "a": {"time": 600, "due": "2027-12-06T12:00"},
        "b": {"time": 60, "due": "2027-03-01T09:00"},
    }
    on_time = {"type": "objective", "expr": "abs(entity.end - minutes(entity.attrs.due))"}
    hours = {"earliest": "minutes('2027-01-01')", "week": "Mon-Fri 08:00-16:00", "pauses": True}
    result = solve(project(tasks, ONE_AT_A_TIME, on_time, **hours))
    assert (result.outcome, result.score.soft) == ("optimal", 0)
    assert result.schedule["a"].start_date == "2027-12-03T10:00"


def test_a_guessed_horizon_proves_nothing_and_a_given_one_does(project, solve):
    later_is_better = {"type": "objective", "expr": "entity.start", "direction": "maximize"}
    result = solve(project({"a": 2}, later_is_better), seconds=0.5)
    assert (result.outcome, result.bound) == ("solved", None)
    assert "horizon_guessed" in [each.code for each in result.findings]
    result = solve(project({"a": 2}, later_is_better, horizon=1000))
    assert (result.outcome, spans(result)) == ("optimal", {"a": (998, 1000)})


def test_a_rule_met_only_past_a_guessed_horizon_is_not_refuted(project, solve):
    far_off = {
        "type": "require",
        "when": "entity.start * entity.start > 50 * (entity.start + 50 * 1)",
    }
    assert solve(project({"a": 1}, far_off), seconds=0.5).outcome in ("unknown", "optimal")


def test_a_price_for_each_hour_need_not_outlast_the_horizon(project, solve):
    by_hour = {"type": "objective", "expr": f"{[5, 4, 1, 3, 2, 9] * 4}[entity.start]"}
    result = solve(project(dict.fromkeys("abcdef", 1), ONE_AT_A_TIME, by_hour, horizon=24))
    assert (result.outcome, result.score.soft) == ("optimal", -8)


def test_a_rule_that_no_engine_can_compile_still_counts(project, solve):
    days = {"type": "group_count", "groupBy": "value.id", "distinct": "entity.start", "min": 3}
    result = solve(project(dict.fromkeys("abc", 2), days, FINISH), seconds=1)
    assert (result.outcome, result.score.soft) == ("solved", -4)


def test_a_list_of_resources_takes_each_of_them(project, solve):
    needs = {"a": ["crane", "truck"], "b": ["truck"], "c": None, "d": ["crane"]}
    tasks = {name: {"time": 2, "needs": own} for name, own in needs.items()}
    result = solve(project(tasks, ONE_AT_A_TIME | {"groupBy": "entity.attrs.needs"}, FINISH))
    assert (result.outcome, result.score.soft) == ("optimal", -4)


def test_fractional_times_warn_of_whole_starts(project, solve):
    spec = project({"a": 1.5, "b": 1.5}, ONE_AT_A_TIME, FINISH)
    assert '"step": 0.5' in findings_of(spec)["coarse_step"]
    spec["schedule"]["step"] = 0.5
    assert solve(spec).score.soft == -3


CRANE = {"type": "cumulative", "demand": "entity.attrs.lifts", "max": 1}


@pytest.mark.parametrize(
    ("tasks", "rules", "schedule", "words"),
    [
        ({x: {"time": 1, "after": [y]} for x, y in ("ab", "ba")}, [AFTER], {}, "a cycle"),
        ({"a": {"time": 1, "lifts": 2}}, [CRANE], {}, '"a" needs 2 of "r0", which has 1'),
        ({"a": 6}, [], DAYS | {"week": "Mon-Fri"}, '"a" takes 6 days and cannot pause'),
        (
            {"a": 5, "b": {"time": 4, "after": ["a"]}},
            [AFTER],
            {"horizon": 8},
            '"b", after "a", cannot end before 9, and must by 8',
        ),
        (
            {x: {"time": 7, "lifts": 1} for x in "ab"},
            [CRANE],
            {"horizon": 12},
            'need "r0" for 14, and it has 12 from 0 to a deadline at 12',
        ),
        (
            {"a": 1, "b": {"time": 5, "after": ["a"]}, "c": {"time": 1, "after": ["b"]}},
            [AFTER, {"type": "precedence", "pairFilter": "a.id + b.id == 'ac'", "maxGap": 4}],
            {},
            "add up to more than it allows",
        ),
    ],
)
def test_the_plainly_impossible_is_named_before_any_search(project, tasks, rules, schedule, words):
    assert words in findings_of(project(tasks, *rules, **schedule))["never_met"]


@pytest.mark.parametrize(
    ("rules", "schedule", "code", "words"),
    [
        ([], {"week": "Mon-Fri"}, "evaluation_failed", '"start"'),
        ([], {"start": "2027-03-01"}, "missing_field", "unit"),
        ([], {"start": "01/02/2027", "unit": "days"}, "invalid_type", "no clear date"),
        ([], {"closed": [3, 5]}, "evaluation_failed", "[from, to]"),
        ([], {"closed": [[5, 3]]}, "evaluation_failed", "backwards"),
        ([], {"earliest": "2027-03-01"}, "unit_is_minutes", '"unit"'),
        ([], {"step": 0}, "invalid_type", "step must be"),
        ([], {"duration": "0 - 1"}, "evaluation_failed", "a duration must be"),
        ([{"type": "travel"}], {}, "needs_sequence", "SEQUENCE"),
        (
            [{"type": "require", "when": "entity.end <= entity.attrs.due"}],
            DAYS,
            "type_error",
            "time(...)",
        ),
        (
            [{"type": "require", "when": "entity.end <= minutes(entity.attrs.due)"}],
            DAYS,
            "mixed_clocks",
            "time(...)",
        ),
        ([{"type": "cumulative", "max": "entity.attrs.time"}], {}, "ambiguous_bound", "1 and 2"),
        ([ONE_AT_A_TIME | {"changeover": "b.attrs.x * 2"}], {}, "evaluation_failed", "null"),
        (
            [{"type": "objective", "expr": "entity.end * entity.attrs.x"}],
            {},
            "evaluation_failed",
            '"b"',
        ),
    ],
)
def test_a_slip_is_named(project, rules, schedule, code, words):
    tasks = {"a": {"time": 1, "due": "2027-03-09", "x": 1}, "b": {"time": 2, "due": "2027-03-10"}}
    assert words in findings_of(project(tasks, *rules, **schedule))[code]


def test_a_diagnosis_names_the_crane_and_the_deadline(project, diagnose):
    tasks = {"a": {"time": 7, "lifts": 1}, "b": {"time": 7, "lifts": 1}, "c": {"time": 3}}
    due = {"id": "due", "type": "require", "when": "entity.end <= 12"}
    result = diagnose(project(tasks, CRANE | {"id": "crane"}, due), seconds=4)
    conflict = result.conflict
    assert (conflict.constraints, conflict.entities) == (["crane", "due"], ["a", "b"])
    assert result.verified
    assert conflict.minimal
    assert 'need "crane" for 14' in conflict.text


def test_a_job_shop_goes_to_the_tabu_search_however_it_is_worded(project, solve):
    times = [(1, 3), (2, 2), (2, 2), (1, 4), (1, 2), (2, 5)]
    tasks = {
        f"t{x}": {"time": 30 * time, "machine": on, "after": [f"t{x - 1}"] * (x % 2)}
        for x, (on, time) in enumerate(times)
    }
    machines = {"type": "cumulative", "groupBy": "entity.attrs.machine", "max": 1}
    spec = project(tasks, AFTER, machines, FINISH, step=30, earliest=60)
    assert as_shop(ground(read_spec(json.dumps(spec))).model)
    result = solve(spec)
    assert (result.outcome, result.score.soft) == ("optimal", -330)
    spec["constraints"].append({"id": "operator", "type": "cumulative", "max": 1})
    assert not as_shop(ground(read_spec(json.dumps(spec))).model)


def test_a_result_is_saved_drawn_explained_and_taken_up_again(project, server):
    tasks = {"dig": {"time": 2, "lifts": 1}, "lay": {"time": 3, "lifts": 1, "after": ["dig"]}}
    spec = project(tasks, AFTER, CRANE | {"id": "crane"}, FINISH, **DAYS)
    result = server.call("solve", spec=spec)
    with Path(result["artifacts"]["assignments"]).open(encoding="utf-8-sig") as rows:
        assert list(csv.reader(rows))[2] == ["lay", "default", "2", "5", "2027-03-03", "2027-03-05"]
    assert "crane: 1 of 1" in Path(result["artifacts"]["report"]).read_text(encoding="utf-8")
    again = server.call("solve", spec=spec, initial=result["artifacts"]["result"])
    assert again["solverStats"]["solver"] == "initial"
    moves = {"lay": {"start": "2027-03-02"}}
    moved = server.call("explain_solution", spec=spec, schedule=result["schedule"], whatIf=moves)
    assert moved["score"] == result["score"]
    assert moved["whatIf"]["change"] == {"hard": -2, "medium": 0, "soft": 1}
    off_step = server.call("explain_solution", spec=spec, schedule={"dig": 0, "lay": 2.5})
    assert "no multiple of step" in off_step["summary"]
    timeless = server.call("explain_solution", spec=spec, assignments=result["assignments"])
    assert timeless["outcome"] == "invalid_input"


def test_an_entity_moved_to_another_value_takes_its_best_start(project, server):
    spec = project({"a": 3, "b": 2}, ONE_AT_A_TIME, FINISH, values="xy")
    plan = {"a": {"value": "x", "start": 0}, "b": {"value": "y", "start": 0}}
    moved = server.call("explain_solution", spec=spec, assignments=plan, whatIf={"b": "x"})[
        "whatIf"
    ]
    assert (moved["score"]["hard"], moved["schedule"]) == (0, {"b": {"start": 3, "end": 5}})


@pytest.mark.parametrize("name", ["building-site/site.json", "factory/week.json"])
def test_the_examples_are_clean_and_solved(server, name):
    path = Path(__file__).resolve().parents[2] / "examples/solver-mcp" / name
    result = server.call("solve", specPath=str(path), timeLimitSeconds=2)
    assert (result["outcome"] in ("solved", "optimal"), result["findings"]) == (True, [])
    assert all(span["startDate"].startswith("2027-") for span in result["schedule"].values())


def test_the_repairs_are_the_least_changes_of_a_capacity_and_the_horizon(project, diagnose):
    spec = project({name: {"time": 7, "lifts": 1} for name in "ab"}, CRANE, horizon=12)
    repairs = diagnose(spec, seconds=8).repairs
    changes = {(x.field, x.to, repair.smallest) for repair in repairs for x in repair.changes}
    assert changes == {("max", 2, True), ("horizon", 14, True)}


def test_what_has_begun_stays_and_its_faults_are_excused(project, server):
    tasks = {"a": {"time": 6, "due": 4}, "b": {"time": 2, "due": 20}, "c": {"time": 1, "due": 20}}
    due = {"id": "due", "type": "require", "when": "entity.end <= entity.attrs.due"}
    spec = project(
        tasks | {"d": {"time": 1, "due": 20}},
        ONE_AT_A_TIME | {"changeover": 1},
        due,
        FINISH,
        **DAYS,
    )
    initial = {"schedule": {"a": {"start": 0}, "b": {"start": 1.5}, "c": {"start": 30}}}
    result = server.call("solve", spec=spec, initial=initial, freezeUntil="2027-03-04")
    assert (result["outcome"], result["score"]["soft"]) == ("optimal", -10)
    assert [result["schedule"][name]["start"] for name in "ab"] == [0, 1.5]
    assert sorted(result["changes"]) == ["c", "d"]
    excused = [each["message"] for each in result["findings"] if each["code"] == "broken_by_pins"]
    assert [message.split('"')[1] for message in excused] == ["schedule.step", "r0", "due"]
    spec["constraints"] = [FINISH | {"id": "finish"}]
    result = server.call("solve", spec=spec, initial=initial, freezeUntil=9)
    assert (result["outcome"], result["schedule"]["d"]["start"]) == ("optimal", 9)


def test_a_task_begun_out_of_order_or_alone_does_not_doom_the_rest(project, server):
    tasks = {"a": 2, "b": {"time": 3, "after": ["a"]}, "c": {"time": 1, "after": ["b"]}}
    together = {"type": "synchronize", "groupBy": "if(entity.id == 'c', null, 1)"}
    spec = project(tasks, AFTER, together, FINISH)
    result = server.call("solve", spec=spec, initial={"b": {"start": 0}}, freezeUntil=1)
    assert (result["outcome"], result["score"]["soft"]) == ("optimal", -4)
    assert [each["code"] for each in result["findings"]] == ["broken_by_pins"] * 2
