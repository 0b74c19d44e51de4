"""Solver pages as a dispatcher, a nurse and a teacher use them."""

import re
from io import BytesIO

import pytest
from pypdf import PdfReader

from support.answers import NURSES, deliveries, project, roster, saved, spec_of, two_trips
from support.pages import (
    boxes,
    fits_a_phone,
    is_in_sight,
    resize,
    rows,
    section,
    smallest_text,
    texts,
)
from support.stdio import EXAMPLES

SPECS = EXAMPLES / "solver-mcp"


@pytest.fixture(scope="module")
def vans(tmp_path_factory):
    spec, sequences = deliveries()
    return saved(tmp_path_factory.mktemp("vans"), spec, sequences=sequences)


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    spec, assignments = roster()
    return saved(tmp_path_factory.mktemp("ward"), spec, assignments=assignments)


def printed(page):
    sheets = PdfReader(BytesIO(page.pdf(format="A4"))).pages
    return "\n".join(each.extract_text() for each in sheets)


def found(part, words):
    part.get_by_label("Find").fill(words)
    return set(boxes(part, "[data-tip]:not(.dimmed)"))


def test_a_vans_run_is_a_list_from_leaving_to_coming_back(vans, show):
    page = show(vans)
    run = page.locator(".handout", has_text="blue")
    assert texts(run, "thead th")[:5] == ["Name", "No.", "Arrive", "Start", "Leave"]
    assert [row[:5] for row in rows(run)] == [
        ["Departure", "", "", "", "08:00"],
        ["the shop at number 1", "1", "08:10", "08:10", "08:20"],
        ["the shop at number 2", "2", "08:30", "08:30", "08:40"],
        ["the shop at number 3", "3", "08:50", "08:50", "09:00"],
        ["Return", "", "09:30", "", ""],
    ]
    labels = texts(section(page, "Schedule"), ".its-label text")
    assert sorted(labels) == sorted(vans["assignments"])


def test_a_run_has_its_trips_reloads_and_breaks(tmp_path, show):
    spec, solution = two_trips()
    page = show(saved(tmp_path, spec, **solution))
    assert [[row[0], row[2], *row[4:7]] for row in rows(page.locator(".handout"))] == [
        ["Departure", "", "", "", "08:00"],
        ["mill", "1", "08:10", "08:10", "08:20"],
        ["Return", "", "08:30", "", ""],
        ["Reload", "", "", "08:30", "08:45"],
        ["Departure", "", "", "", "08:45"],
        ["Break at farm", "", "09:05", "09:05", "09:35"],
        ["farm", "2", "", "09:35", "09:45"],
        ["Return", "", "10:05", "", ""],
    ]
    assert "Break at farm · 09:05 to 09:35" in boxes(section(page, "Schedule"))
    assert section(page, "Routes").locator("g[data-find]").count() == 2
    assert texts(page, ".meters .bad span")[:2] == ["van, trip 2", "7 / 5"]
    assert texts(page, ".alarm") == ["! van"]


def test_one_run_is_copied_or_printed_alone(vans, show):
    page = show(vans)
    run = page.locator(".handout", has_text="blue")
    run.get_by_role("button", name="Copy").click()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "ControlOrMeta+V")
    assert [each.split("\t") for each in page.input_value("textarea").split("\n")][1:] == rows(run)
    page.evaluate("document.querySelector('textarea').remove(); window.print = () => {}; null")
    run.get_by_role("button", name="Print").click()
    paper = printed(page)
    assert re.findall(r"number (\d)", paper) == ["1", "2", "3"]
    assert "09:30" in paper
    assert "number 8" in printed(page)


def test_a_roster_has_dates_weekdays_weeks_and_weekends(ward, show):
    page = show(ward)
    weeks = [f"Week {n + 1} · {7 * n + 1} Mar" for n in range(4)]
    assert texts(page, ".grid th[colspan]") == weeks
    assert texts(page, ".grid tr + tr th.first") == ["Mo1", "Mo8", "Mo15", "Mo22"]
    assert texts(page, ".grid th.weekend")[:4] == ["Sa6", "Su7", "Sa13", "Su14"]
    for width in (1280, 390):
        resize(page, width, 500)
        page.locator(".grid tbody th").last.scroll_into_view_if_needed()
        resize(page, width, 500)
        assert is_in_sight(page.locator(".grid tr + tr th.first").first)


@pytest.mark.parametrize(
    ("attrs", "weeks", "weekends"),
    [
        (lambda n: {"day": n + 1}, ["Week 1", "Week 2"], []),
        (
            lambda n: {"day": ["Fri", "Sat"][n % 2], "week": 9 + n // 2 % 2},
            ["Week 9", "Week 10"],
            ["Sat", "Sat"],
        ),
        (
            lambda n: {"Start time": f"{n + 3} Mar 2027 08:00"},
            ["Week 1 · 3 Mar", "Week 2 · 8 Mar"],
            ["Sa6", "Su7"],
        ),
    ],
)
def test_weeks_are_found_however_the_days_are_given(tmp_path, show, attrs, weeks, weekends):
    page = show(saved(tmp_path, spec_of({f"s{n}": attrs(n) for n in range(9)}, {"Ada": {}})))
    assert texts(page, ".grid th[colspan]") == weeks
    assert texts(page, ".grid th.weekend") == weekends


def test_a_roster_whose_values_are_shifts_still_has_a_row_for_each_nurse(tmp_path, show):
    days = {f"{x}{n}": {"nurse": x, "date": f"2027-03-0{n}"} for x in ("Ada", "Bo") for n in (1, 2)}
    shifts = {"early": {"start": "06:00", "end": "14:00"}, "off": {}}
    chosen = {"Ada1": "early", "Ada2": "off", "Bo1": "off", "Bo2": "early"}
    page = show(saved(tmp_path, spec_of(days, shifts), assignments=chosen))
    assert rows(section(page, "Roster")) == [["Ada", "early", "off"], ["Bo", "off", "early"]]
    assert rows(page.locator(".handout").last)[1][:5] == [
        "Bo2",
        "early",
        "Tue 2 Mar",
        "06:00",
        "14:00",
    ]


def test_the_row_that_is_found_lies_under_nothing(ward, show):
    page = show(ward)
    resize(page, 1280, 800)
    page.locator(".chip[data-tip]").first.hover()
    grid = section(page, "Roster")
    grid.get_by_label("Find").focus()
    page.keyboard.type("Dov")
    hers = grid.locator(".chip:not(.dimmed)")
    assert hers.count() == list(ward["assignments"].values()).count("Dov")
    assert is_in_sight(hers.first)
    assert is_in_sight(grid.locator("th", has_text="Dov"))
    assert is_in_sight(grid.locator("output"))


def test_find_reads_every_attribute_and_each_word(tmp_path, show):
    seating = section(show(saved(tmp_path, SPECS / "wedding-seating.json")), "Assignment")
    assert found(seating, "Okafor") == {"Amara", "Bode", "Chidi"}
    assert found(seating, "wheelchair") == {"Freja"}
    result = saved(tmp_path, SPECS / "school-timetable.json")
    lessons, names = section(show(result), "Timetable"), result["assignments"]
    assert found(lessons, "okoro") == {x for x in names if "maths" in x}
    assert found(lessons, "7a ") == {x for x in names if x.startswith("7a")}
    for words in ("7a maths", "maths  7A", "Okoro 7a"):
        assert found(lessons, words) == {f"7a-maths-{n}" for n in (1, 2, 3)}
    assert found(lessons, "") == set(names)


def test_find_dims_the_other_lines_and_labels(vans, show):
    page = show(vans)
    for title, lines in (("Routes", "g[data-find]"), ("Schedule", "path[data-find]")):
        chart = section(page, title)
        assert found(chart, "blue") >= set(vans["sequences"]["blue"])
        lit = chart.locator(lines).evaluate_all(
            "all => all.filter(x => getComputedStyle(x).opacity == 1).map(x => x.dataset.find)"
        )
        assert lit == ["blue"]
        assert found(chart, "number 7") == {"the shop at number 7"}
    faint = "all => all.filter(x => getComputedStyle(x).opacity < 1).length"
    assert page.locator("g.its-label").evaluate_all(faint) == 7


@pytest.mark.parametrize("days", [28, 70])
def test_a_printed_roster_has_every_day_and_a_legend_in_letters(tmp_path, show, days):
    spec, assignments = roster(days)
    page = show(saved(tmp_path, spec, assignments=assignments))
    page.emulate_media(media="print")
    resize(page, 718)  # A4 within its margins
    edges = page.locator(".grid").evaluate_all(
        "all => all.map(x => x.getBoundingClientRect().right)"
    )
    assert max(edges) <= 718
    paper = printed(page)
    assert len(re.findall(r"\b(?:Mo|Tu|We|Th|Fr|Sa|Su)\s*\d", paper)) >= days
    assert re.search(r"E\s*early\s*L\s*late\s*N\s*night", paper)


def test_late_stops_stand_out_and_an_overload_marks_the_van(vans, show):
    page = show(vans)
    for title in ("Routes", "Schedule", "Order"):
        assert (
            list(boxes(section(page, title), ".broken[data-tip]")) == vans["sequences"]["red"][3:]
        )
    assert texts(section(page, "Order"), "tbody th") == [
        "redagainst: crates fit, short day",
        "blueagainst: crates fit",
    ]


def test_an_open_shift_looks_like_no_missed_wish(ward, show):
    grid = section(show(ward), "Roster")
    assert list(boxes(grid, ".chip.open")) == ["d17-night-0"]
    assert list(boxes(grid, ".chip.strained")) == ["d1-early-0"]
    fill = "chip => getComputedStyle(chip).backgroundColor"
    others = set(grid.locator(".chip:not(.open)").evaluate_all(f"all => all.map({fill})"))
    assert grid.locator(".chip.open").evaluate(fill) not in others
    assert rows(grid)[0][0] == "unassigned"


def test_changes_after_a_re_plan_are_marked_and_listed(tmp_path, show):
    spec, first = roster()
    swapped = first | {"d2-late-0": "Bela"}
    page = show(saved(tmp_path, spec, before={"assignments": first}, assignments=swapped))
    assert list(boxes(page, ".chip.changed")) == ["d2-late-0"]
    assert rows(section(page, "Changes")) == [["d2-late-0", first["d2-late-0"], "Bela"]]


def test_a_project_has_dates_and_its_resources_under_its_bars(tmp_path, show):
    chart = section(show(saved(tmp_path, project(), starts={"dig": 0, "pour": 1})), "Schedule")
    at = boxes(chart)
    load = at["crew: 3 of 3 · Fri 5 Mar to Tue 9 Mar"]
    assert [load["x"], load["width"]] == pytest.approx(
        [at["pour"]["x"], at["pour"]["width"]], abs=2
    )
    assert texts(chart, ".stays-left text") == ["dig", "pour", "crew"]


def test_pages_speak_the_specs_own_words(tmp_path, ward, vans, show):
    day = saved(tmp_path, SPECS / "delivery-day/day.json")
    assert texts(section(show(day), "Order"), "thead th") == ["Vans", "How many", "Stops"]
    for result in (day, vans, ward, saved(tmp_path, SPECS / "school-timetable.json")):
        page = show(result)
        words = " ".join(texts(page, "header, section:not(:has(.findings))"))
        assert re.findall(r"\b[Ee]ntit\w+|\bValue\b|group:|->|\w\|\w", words) == []
    assert "Ada, week 2" in texts(show(ward), ".meters span")


def test_on_a_phone_labels_can_be_read_and_names_stay(vans, ward, show):
    page = show(vans)
    resize(page, 390)
    assert smallest_text(page) >= 10
    for result, title, box, name in (
        (vans, "Schedule", ".drawing", ".stays-left text"),
        (ward, "Roster", ".scroll", f"th:text-is('{NURSES[0]}')"),
    ):
        part = section(show(result), title)
        part.locator(box).evaluate(
            "box => { box.scrollIntoView({block: 'center'}); box.scrollLeft = 400 }"
        )
        resize(page, 390)
        assert part.locator(box).evaluate("box => box.scrollLeft") == 400
        assert is_in_sight(part.locator(name).first)
        assert fits_a_phone(page)
        resize(page, 390)
