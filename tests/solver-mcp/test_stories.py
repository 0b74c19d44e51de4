"""The examples, used as their pages say, and judged without the server's own evaluator."""

import csv
import json
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

from support.stdio import EXAMPLES, ROOT

WARD = EXAMPLES / "solver-mcp/nurse-roster"


def table(name):
    with (WARD / name).open(newline="") as file:
        return {row.get("id") or row["entity"]: row for row in csv.DictReader(file)}


def assert_lawful(roster):
    shifts, nurses, duties = table("shifts.csv"), table("nurses.csv"), defaultdict(list)
    for name, nurse in roster.items():
        if nurse:
            duties[nurse].append(shifts[name.partition("#")[0]])
    for nurse, own in duties.items():
        assert all(shift["skill"] in nurses[nurse]["skills[]"].split("; ") for shift in own)
        starts = sorted(datetime.fromisoformat(shift["start"]) for shift in own)
        assert all(b - a >= timedelta(hours=8 + 11) for a, b in pairwise(starts))
        days = "".join("x" if str(day) in {x["day"] for x in own} else "." for day in range(1, 29))
        assert "xxxxxx" not in days
        assert "x.x" not in days
        nights = sorted(int(shift["day"]) for shift in own if shift["kind"] == "night")
        assert all(b - a >= 14 for a, b in zip(nights, nights[6:], strict=False))
        assert 8 * max(Counter(x["week"] for x in own).values()) <= int(
            nurses[nurse]["contractHours"]
        )


def test_a_month_of_shifts_is_lawful_and_names_the_one_that_none_can_take(server):
    result = server.call("solve", specPath=str(WARD / "roster.json"), timeLimitSeconds=5)
    assert (result["outcome"], result["verified"]) == ("solved", True)
    assert_lawful(result["assignments"])
    assert result["assignments"]["d17-early-dialysis#1"] is None
    assert result["score"]["medium"] == -list(result["assignments"].values()).count(None)


def test_a_sick_day_changes_few_shifts(server):
    published = {name: row["value"] or None for name, row in table("published.csv").items()}
    assert_lawful(published)
    assert any(name.startswith(("d10", "d11")) for name in published if published[name] == "Cato")
    spec = str(WARD / "sick-day.json")
    roster = server.call("solve", specPath=spec, initial=published, timeLimitSeconds=5)[
        "assignments"
    ]
    assert_lawful(roster)
    assert not any(name.startswith(("d10", "d11")) for name in roster if roster[name] == "Cato")
    assert sum(roster[name] != published[name] for name in roster) < 30


def test_the_shift_that_none_can_take_is_the_conflict_once_all_must_be_filled(server):
    spec = json.loads((WARD / "roster.json").read_text()) | {"allowUnassigned": False}
    spec |= {
        key: spec[key] | {"file": str(WARD / spec[key]["file"])} for key in ("entities", "values")
    }
    result = server.call("diagnose_infeasible", spec=spec, timeLimitSeconds=80)
    conflict = result["conflict"]
    assert (conflict["constraints"], conflict["entities"]) == (["skills"], ["d17-early-dialysis#1"])
    assert (result["status"], result["verified"], conflict["minimal"]) == (
        "HARD_INFEASIBLE",
        True,
        True,
    )
    # How few others it leaves open depends on the machine's speed.
    [repair] = [each for each in result["localRepairs"] if each["kind"] == "leave_open"]
    assert "d17-early-dialysis#1" in repair["patch"][1]["value"]["filter"]
    assert repair["text"] in result["message"]


def test_forty_guests_need_one_more_seat_at_each_table(server, make_spec):
    spec = make_spec(
        {f"g{index}": {} for index in range(40)}, "abc", {"type": "cardinality", "max": 13}
    )
    result = server.call("diagnose_infeasible", spec=spec, timeLimitSeconds=60)
    assert (len(result["conflict"]["entities"]), result["conflict"]["minimal"]) == (40, True)
    assert "at least 40, and the groups hold 39" in result["message"]
    [repair] = result["repairs"]
    assert repair["changes"] == [{"constraint": "r0", "field": "max", "from": 13, "to": 14}]
    assert repair["smallest"]


def test_a_timetable_has_no_gaps(server):
    result = server.call("solve", specPath=str(EXAMPLES / "solver-mcp/school-timetable.json"))
    periods = defaultdict(list)
    for lesson, place in result["assignments"].items():
        periods[lesson[:2], place[-4:-1]].append(int(place[-1]))
    assert all(sorted(day) == list(range(min(day), max(day) + 1)) for day in periods.values())


def test_the_walk_through(server):
    page = (ROOT / "docs/solver-mcp/walkthrough.md").read_text()
    [spec] = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.DOTALL))
    said = [str(server.call("validate_spec", spec=spec)["findings"][0]["hint"])]
    spec = json.loads(json.dumps(spec).replace("attrs.huors", "attrs.hours"))
    said.append(server.call("solve", spec=spec)["message"])
    diagnosis = server.call("diagnose_infeasible", spec=spec)
    assert [x["kind"] for x in diagnosis["localRepairs"]] == ["exempt", "leave_open", "add_one"]
    [change] = diagnosis["repairs"][0]["changes"]
    spec["constraints"][0][change["field"]] = change["to"]
    solved = server.call("solve", spec=spec)
    saved = solved["artifacts"]["result"]
    explained = server.call("explain_solution", spec=spec, assignments=saved, whatIf={"saw": "Ada"})
    said += [
        diagnosis["conflict"]["text"],
        diagnosis["repairs"][0]["text"],
        solved["message"],
        explained["summary"].partition("With the moves")[2],
    ]
    quoted = " ".join(
        line.removeprefix("> ") for line in page.splitlines() if line.startswith("> ")
    )
    assert [words for words in said if words not in quoted] == []
