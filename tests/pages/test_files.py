"""The CSV, the workbook and the calendars, read by libraries that did not write them."""

import base64
import csv
import json
from datetime import UTC, date, datetime, time
from io import BytesIO
from pathlib import Path

import openpyxl
import pytest
import vobject

from solver_mcp.tools.solve.artifacts import save_run
from support.answers import NURSES, answered, deliveries, project, roster, saved, spec_of, two_trips
from support.stdio import EXAMPLES


def table_of(result):
    with Path(result["artifacts"]["assignments"]).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def sheets_of(result):
    book = openpyxl.load_workbook(result["artifacts"]["workbook"])
    assert {x.data_type for sheet in book for row in sheet for x in row} <= set("sndb")
    found = {sheet.title: list(sheet.values) for sheet in book}
    return {
        x: [dict(zip(head, y, strict=True)) for y in rows] for x, (head, *rows) in found.items()
    }


def calendars_of(result):
    files = sorted(Path(result["artifacts"]["calendars"]).iterdir())
    return {x.stem: vobject.readOne(x.read_text("utf-8"), validate=True).vevent_list for x in files}


def span_of(event):
    return event.dtstart.value, event.dtend.value


@pytest.mark.parametrize(
    ("start", "added"),
    [
        ("08:00", {"startTime": "08:10", "endTime": "08:20"}),
        ("23:45", {"startTime": "23:55", "endTime": "00:05 +1d"}),
        *(
            (
                start,
                {"startDate": "2027-03-01", "startTime": "23:55"}
                | {"endDate": "2027-03-02", "endTime": "00:05"},
            )
            for start in ("2027-03-01T23:45", "1 Mar 2027 11:45 pm", "2027-03-01T23:45+02:00")
        ),
    ],
)
def test_the_csv_has_clock_times_and_dates_after_its_old_columns(tmp_path, start, added):
    spec, sequences = deliveries(start)
    head, *rows = table_of(saved(tmp_path, spec, sequences=sequences))
    assert head == ["entity", "value", "index", "start", "end", *added]
    assert next(row[5:] for row in rows if row[1] == "blue") == list(added.values())


def test_times_that_are_plain_numbers_get_no_clock(tmp_path):
    result = saved(tmp_path, EXAMPLES / "solver-mcp/job-shop.json")
    assert table_of(result)[0] == ["entity", "value", "index", "start", "end"]
    first = sheets_of(result)["Answer"][0]
    assert first["End"] == result["schedule"][first["Name"]]["end"]
    assert "calendars" not in result["artifacts"]


def test_a_deadline_in_minutes_makes_the_times_clock_times(tmp_path):
    rule = {"type": "require", "when": "entity.end <= minutes('10:00')"}
    spec = spec_of({"a": {}}, {"v": {}}, {"due": rule}, sequence={"start": "480", "duration": "5"})
    assert table_of(saved(tmp_path, spec))[1][5:] == ["08:00", "08:05"]


def test_the_workbook_has_the_answer_the_totals_and_a_sheet_for_each_van(tmp_path):
    spec, sequences = deliveries()
    result = saved(tmp_path, spec, sequences=sequences)
    sheets = sheets_of(result)
    assert list(sheets) == ["About", "Answer", "Totals", "red", "blue"]
    assert {"About": "Summary", "This answer": result["message"]} in sheets["About"]
    assert {row["Name"]: row["Assigned to"] for row in sheets["Answer"]} == result["assignments"]
    assert sheets["Answer"][4] == {
        "Name": "the shop at number 8",
        "Assigned to": "red",
        "No.": 5,
        "Start": time(10),
        "End": time(10, 10),
        "Notes": "against: on time",
        "x": 80,
        "y": 0,
        "crates": 4,
        "closes": "09:30",
    }
    assert sheets["Totals"][1] == {
        "Assigned to": "blue",
        "Count": 3,
        "Hours": 1.5,
        "Departure": time(8),
        "Return": time(9, 30),
        "crates fit": 12,
        "crates fit: max": 10,
        "Notes": "against: crates fit",
    }
    run = sheets["blue"]
    assert [row["Name"] for row in run] == ["Departure", *sequences["blue"], "Return"]
    assert (run[0]["Leave"], run[-1]["Arrive"]) == (time(8), time(9, 30))


def test_each_nurse_has_a_sheet_and_a_calendar_of_her_shifts(tmp_path):
    spec, assignments = roster()
    result = saved(tmp_path, spec, assignments=assignments)
    sheets, calendars = sheets_of(result), calendars_of(result)
    assert next(iter(sheets)) == "Answer"
    assert calendars.keys() == set(NURSES)
    for nurse, totals in zip(NURSES, sheets["Totals"], strict=True):
        hers = [shift for shift, name in assignments.items() if name == nurse]
        assert [row["Name"] for row in sheets[nurse]] == hers
        assert [event.summary.value for event in calendars[nurse]] == hers
        assert (totals["Count"], totals["Hours"]) == (len(hers), 8 * len(hers))
    assert span_of(calendars["Cato"][0]) == (datetime(2027, 3, 1, 22), datetime(2027, 3, 2, 6))
    assert sheets["Cato"][0]["Date"] == datetime(2027, 3, 1)
    assert sheets["Answer"][-1]["Assigned to"] == "(unassigned)"
    uids = [event.uid.value for events in calendars.values() for event in events]
    assert len(set(uids)) == len(uids) == len(assignments) - 1


def test_a_time_zone_is_kept_across_a_change_of_the_clocks(tmp_path):
    shift = {"start": "2027-03-27T22:00+01:00", "end": "2027-03-28T06:00+02:00"}
    result = saved(tmp_path, spec_of({"night": shift}, {"Ada": {}}))
    assert table_of(result)[1][2:] == ["2027-03-27", "22:00", "2027-03-28", "06:00"]
    assert sheets_of(result)["Totals"][0]["Hours"] == 7
    [event] = calendars_of(result)["Ada"]
    assert span_of(event) == tuple(datetime(2027, 3, *x, tzinfo=UTC) for x in ((27, 21), (28, 4)))


def test_a_date_without_a_time_is_the_whole_day(tmp_path):
    result = saved(tmp_path, spec_of({"on call": {"Date": "2027-03-06"}}, {"Ada": {}}))
    assert table_of(result)[1] == ["on call", "Ada", "2027-03-06", "2027-03-06"]
    assert span_of(calendars_of(result)["Ada"][0]) == (date(2027, 3, 6), date(2027, 3, 7))


@pytest.mark.parametrize(
    ("first", "other"),
    [("01/03/2027", "13/03/2027"), ("3/1/2027", "3/13/2027"), ("1.3.2027", "13.3.2027")],
)
def test_a_column_says_which_way_round_its_dates_are(tmp_path, first, other):
    spec = spec_of({"a": {"date": first}, "b": {"date": other}}, {"Ada": {"start": "2020-01-01"}})
    assert [row[2] for row in table_of(saved(tmp_path, spec))[1:]] == ["2027-03-01", "2027-03-13"]


def test_dates_that_read_two_ways_are_not_guessed(solver):
    result = solver.call("solve", spec=spec_of({"a": {"date": "01/03/2027"}}, {"Ada": {}}))
    assert "ambiguous_dates" in [each["code"] for each in result["findings"]]
    assert "calendars" not in result["artifacts"]


def test_a_vans_date_dates_its_run_and_a_broken_answer_is_tentative(tmp_path):
    spec, sequences = deliveries()
    spec["values"][1]["attrs"]["date"] = "2027-03-02"
    events = calendars_of(saved(tmp_path, spec, sequences=sequences))["blue"]
    assert [each.summary.value for each in events] == ["Departure", *sequences["blue"], "Return"]
    assert events[-1].dtstart.value == datetime(2027, 3, 2, 9, 30)
    assert {each.status.value for each in events} == {"TENTATIVE"}


def test_trips_and_breaks_are_in_every_file(tmp_path):
    spec, solution = two_trips()
    result = saved(tmp_path, spec, **solution)
    assert table_of(result)[2][6:] == ["at farm", "2027-03-01", "09:05", "2027-03-01", "09:35"]
    [totals] = sheets_of(result)["Totals"]
    assert (totals["Trips"], totals["load"], totals["Return"]) == (2, 7, time(10, 5))
    events = {each.summary.value: each for each in calendars_of(result)["van"]}
    assert span_of(events["Break at farm"]) == tuple(datetime(2027, 3, 1, 9, x) for x in (5, 35))


def test_a_project_in_days_ends_on_its_last_day_of_work(tmp_path):
    result = saved(tmp_path, project(), starts={"dig": 0, "pour": 1})
    assert table_of(result)[::2] == [
        ["entity", "value", "start", "end", "startDate", "endDate"],
        ["pour", "default", "1", "6", "2027-03-05", "2027-03-09"],
    ]
    assert sheets_of(result)["Answer"][1]["End date"] == datetime(2027, 3, 9)
    assert span_of(calendars_of(result)["All"][1]) == (date(2027, 3, 5), date(2027, 3, 10))


def test_a_pause_overnight_is_no_hour_of_work(tmp_path):
    spec = project("hours", "Mon-Fri 08:00-10:00")
    result = saved(tmp_path, spec, starts={"dig": 8, "pour": 9})
    assert table_of(result)[2][4:] == ["2027-03-04", "09:00", "2027-03-05", "10:00"]
    assert sheets_of(result)["Totals"][0]["Hours"] == 4


def test_a_changed_shift_says_whose_it_was_and_keeps_the_others_events(tmp_path):
    spec, first = roster(2)
    old = saved(tmp_path, spec, assignments=first)
    swapped = first | {"d2-late-0": "Bela"}
    new = saved(tmp_path, spec, before={"assignments": first}, assignments=swapped)
    note = f"was on {first['d2-late-0']}"
    assert [row["Notes"] for row in sheets_of(new)["Bela"]] == [None, note]
    kept, added = calendars_of(new)["Bela"]
    assert kept.uid.value == calendars_of(old)["Bela"][0].uid.value
    assert added.description.value == note


def test_a_timetable_has_a_sheet_for_each_teacher_and_class(tmp_path):
    sheets = sheets_of(saved(tmp_path, EXAMPLES / "solver-mcp/school-timetable.json"))
    assert {"7a", "7b", "8a", "Okoro", "Lind", "Haddad", "Marsh"} <= sheets.keys()
    assert {row["subject"] for row in sheets["Okoro"]} == {"maths"}
    assert len(sheets["Okoro"]) == 9


def test_users_text_stays_text_in_cells_events_and_the_names_of_sheets_and_files(tmp_path):
    names = ["=1+1", "{=A1}", "007", "<r>a&b</r>", "../../x", "a/b", "A:B", "a b", "CON", "History"]
    names += ["Answer", "general", "'", "x" * 40 + "1", "x" * 40 + "2", "😀" * 20, "C:\\New, old;"]
    names += ["a\nEND:VEVENT", "http://a.example", "é", "e\u0301"]
    entities = {name: {"date": "2027-03-01", "=A1": name, "Name": name} for name in names}
    spec = spec_of(entities, {name: {} for name in names}, name="&L=1")
    result = saved(tmp_path, spec, assignments=dict(zip(names, names, strict=True)))
    sheets, calendars = sheets_of(result), calendars_of(result)
    for column in ("Name", "Assigned to", "=A1", "Name (given)"):
        assert [row[column] for row in sheets["Answer"]] == names
    assert [rows[0]["Name"] for rows in list(sheets.values())[3:]] == names
    assert len({name.casefold() for name in sheets}) == len(names) + 3
    assert max(len(name.encode("utf-16-le")) for name in sheets) <= 62
    assert sorted(event.summary.value for (event,) in calendars.values()) == sorted(names)
    assert "con" not in map(str.lower, calendars)
    assert len(list(tmp_path.rglob("*.ics"))) == len(names)


def test_a_solve_offers_its_workbook_and_calendars_as_resources(solver):
    def read(path):
        reply = solver.reply(solver.request("resources/read", uri=f"artifact://{path}"))
        return reply["result"]["contents"][0]

    shift = {"start": "2027-03-01T06:00", "end": "2027-03-01T14:00"}
    files = solver.call("solve", spec=spec_of({"early": shift}, {"Zoë Ng": {}}))["artifacts"]
    book = openpyxl.load_workbook(BytesIO(base64.b64decode(read(files["workbook"])["blob"])))
    assert book["Zoë Ng"]["A2"].value == "early"
    [name] = json.loads(read(files["calendars"])["text"])
    calendar = read(f"{files['calendars']}/{name}")
    assert (name, calendar["mimeType"]) == ("Zoë-Ng.ics", "text/calendar")
    assert vobject.readOne(calendar["text"]).vevent.dtstart.value == datetime(2027, 3, 1, 6)


def test_a_job_that_was_cut_short_still_gets_its_files(tmp_path):
    spec, sequences = deliveries()
    answer, (early, _) = answered(spec, sequences=sequences)
    result = save_run(tmp_path, "{}", answer, [early]).model_dump(mode="json")
    sheets = sheets_of(result)
    assert table_of(result)[1][5:] == ["08:40", "08:50"]
    assert sheets["About"][-1]["About"] == "Left out"
    assert "Return" not in sheets["Totals"][0]
