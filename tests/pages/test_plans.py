import pytest

from support.pages import (
    boxes,
    fits_a_phone,
    headings,
    is_in_sight,
    resize,
    rows,
    section,
    smallest_text,
    texts,
)
from support.pddl import example, inline, lamps_with_odd_parity


@pytest.fixture(scope="module")
def plan(planner):
    return lambda template, **facts: planner.call(
        "generate_plan", task={"template": template, "facts": facts}
    )


@pytest.fixture(scope="module")
def river(plan):
    conflicts = [["wolf", "goat"], ["goat", "cabbage"]]
    return plan("river", items=["wolf", "goat", "cabbage"], conflicts=conflicts, capacity=1)


@pytest.mark.parametrize("name", ["ferry", "rover", "bakery"])
def test_stepping_to_the_end_of_an_example_passes_every_step(planner, show, name):
    result = planner.call("generate_plan", task=inline(example(name), quality="fast"))
    page = show(result)
    assert page.locator(".steps li").count() == len(result["plan"])
    at_first = texts(page, ".facts li")
    page.keyboard.press("End")
    done, total = page.inner_text("output b").split(" / ")
    assert int(done) == int(total) >= len(result["plan"])
    assert texts(page, ".facts li") != at_first
    assert fits_a_phone(page)


def test_a_step_shows_what_it_makes_true_and_false(river, show):
    page = show(river)
    page.keyboard.press("ArrowRight")
    assert page.inner_text("[aria-current]") == "Take the goat from left to right."
    assert set(texts(page, ".facts .good")) == {"+ (at goat right) ★", "+ (boat-at right)"}
    assert set(texts(page, ".facts .bad")) == {"\u2212 (at goat left)", "\u2212 (boat-at left)"}
    page.keyboard.press("ArrowLeft")
    assert "(at goat left)" in texts(page, ".facts li")


def test_play_works_from_the_keyboard(river, show):
    page = show(river)
    for _ in ("theme", "back", "play"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector('output b:not(:text-is("0 / 7"), :text-is("1 / 7"))')
    page.keyboard.press("Enter")
    assert page.inner_text(".play") == "Play"


def test_all_cross_the_river_within_sight_on_a_phone(river, show):
    page = show(river)
    assert fits_a_phone(page)
    before = boxes(page, ".sprite text:not(.icon)")
    page.keyboard.press("End")
    after = boxes(page, ".sprite text:not(.icon)")
    for item in ("wolf", "goat", "cabbage"):
        assert 0 < before[item]["right"] < 180 < after[item]["right"] < 360
    resize(page, 390)
    assert smallest_text(page) >= 10


def test_the_theme_follows_the_system_until_it_is_switched(river, show):
    def paper():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = show(river)
    light = paper()
    page.emulate_media(color_scheme="dark")
    assert paper() != light
    page.press(".theme", "Enter")
    assert paper() == light


def test_blocks_end_as_the_goal_stacks_them(plan, show):
    page = show(plan("blocks", start={"x": "table", "y": "x"}, goal={"x": "y"}))
    page.keyboard.press("End")
    at = boxes(page, ".sprite:has(text)")
    assert at["x"]["left"] == pytest.approx(at["y"]["left"])
    assert at["x"]["bottom"] == pytest.approx(at["y"]["top"], abs=4)


def test_disks_end_on_the_last_peg_with_the_smallest_on_top(plan, show):
    page = show(plan("hanoi", disks=3, pegs=["a", "b", "c"], start="a", goal="c"))
    page.keyboard.press("End")
    at = boxes(page, "svg text")
    assert [at[disk]["x"] for disk in "123"] == pytest.approx([at["c"]["x"]] * 3, abs=3)
    assert at["1"]["y"] < at["2"]["y"] < at["3"]["y"]


def test_a_jug_ends_with_the_amount_wanted(plan, show):
    page = show(plan("jugs", jugs={"small": 3, "large": 5}, target=4))
    page.keyboard.press("End")
    assert "4 of 5" in texts(page, ".sprite text")


def test_a_parcel_ends_in_the_room_that_wants_it(plan, show):
    facts = {"robots": {"bot": "hall"}, "items": {"key": "hall"}, "goal": {"key": "trials"}}
    page = show(plan("delivery", **facts))
    page.keyboard.press("End")
    at = boxes(page, "svg text")
    assert abs(at["🔑 key"]["x"] - at["trials ★"]["x"]) < abs(at["🔑 key"]["x"] - at["hall"]["x"])


@pytest.mark.parametrize("others", [[], ["shop", "yard"], [f"room-{n}" for n in range(9)]])
def test_a_lock_stands_between_its_rooms_until_it_is_opened(plan, show, others):
    items = {"key": "hall", **{f"box-{n}": room for n, room in enumerate(others)}, "flask": "lab"}
    lock = {"between": ["hall", "lab"], "key": "key"}
    goal = {"flask": "hall"}
    page = show(plan("delivery", robots={"bot": "hall"}, items=items, goal=goal, locks=[lock]))
    rooms = page.locator("svg > rect").evaluate_all(
        """rooms => Object.fromEntries(rooms.map(room =>
            [room.nextSibling.textContent.split(" ")[0], room.getBoundingClientRect().toJSON()]))"""
    )
    shut = boxes(page, ".sprite")["🔒"]
    for side, size in (("x", "width"), ("y", "height")):
        middle = sum(rooms[name][side] + rooms[name][size] / 2 for name in lock["between"]) / 2
        assert shut[side] + shut[size] / 2 == pytest.approx(middle, abs=4)
    assert not any(
        x["left"] < shut["x"] + shut["width"] / 2 < x["right"]
        and x["top"] < shut["y"] < x["bottom"]
        for x in rooms.values()
    )
    assert is_in_sight(page.locator(".sprite", has_text="🔒"))


def test_a_block_that_starts_in_the_arm_is_drawn_there(plan, show):
    page = show(plan("blocks", start={"x": "table"}, held="y", goal={"y": "x"}))
    at = boxes(page, ".sprite:has(text)")
    assert at["y"]["bottom"] < at["x"]["top"] - 5
    page.keyboard.press("End")
    at = boxes(page, ".sprite:has(text)")
    assert at["y"]["bottom"] == pytest.approx(at["x"]["top"], abs=4)


@pytest.fixture(scope="module")
def offices(plan):
    rooms = [f"conference-room-on-the-{side}-side-of-the-house" for side in ("east", "west")]
    rooms += [f"conference-room-number-{n}" for n in range(4)]
    items = {f"parcel-for-the-office-{n}": "hall" for n in range(4)}
    goal, doors = dict(zip(items, rooms[::-1], strict=False)), [["hall", room] for room in rooms]
    return plan("delivery", robots={"bot": "hall"}, items=items, goal=goal, doors=doors)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_robot_stays_in_view(offices, show, width):
    page = show(offices)
    resize(page, width)
    page.keyboard.press("Home")
    assert page.locator(".drawing").evaluate("box => box.scrollHeight <= box.clientHeight + 1")
    for _ in offices["plan"]:
        assert is_in_sight(page.locator(".sprite", has_text="bot"))
        page.keyboard.press("ArrowRight")
    assert smallest_text(page) >= 10


def test_names_that_differ_only_at_the_end_or_in_the_middle_are_told_apart(offices, show):
    labels = [each.removesuffix(" ★") for each in texts(show(offices), "svg text")]
    assert len(set(labels)) == len(labels) == 7 + 4 + 1
    assert sum("east" in each or "west" in each for each in labels) == 2


def test_the_arrow_keys_step_on_after_the_theme_button_and_after_going_back(river, show):
    page = show(river)
    page.click(".theme")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    assert page.inner_text("output b") == "2 / 7"
    page.goto("about:blank")
    page.go_back()
    at = int(page.get_by_label("Step", exact=True).input_value())
    assert page.inner_text("output b") == f"{at} / 7"
    page.keyboard.press("ArrowRight")
    assert page.inner_text("output b") == f"{at + 1} / 7"
    assert page.get_by_label("Step", exact=True).input_value() == str(at + 1)


def test_a_bar_of_a_timeline_tells_its_step_and_leads_to_it(planner, show):
    page = show(planner.call("generate_plan", task=inline(example("bakery"), quality="fast")))
    third = texts(page, ".steps li")[2]
    page.hover("[data-step='3']")
    assert page.inner_text(".readout") == f"Step 3: {third}"
    page.click("[data-step='3']")
    assert page.inner_text("[aria-current]") == third


def test_a_temporal_plan_has_a_bar_as_long_as_each_step(planner, show):
    result = planner.call("generate_plan", task=inline(example("bakery"), quality="fast"))
    widths = sorted(box["width"] for box in boxes(show(result), "rect[data-tip]").values())
    durations = sorted(step["duration"] for step in result["plan"])
    shares = [each / durations[-1] for each in durations]
    assert [each / widths[-1] for each in widths] == pytest.approx(shares, abs=0.01)


def test_another_plan_is_listed_whole_with_what_it_does_differently(planner, show):
    result = planner.call(
        "generate_plan", task=inline(example("ferry"), count=2, quality="optimal")
    )
    listed = rows(section(show(result), "Other plans"))
    steps = [x for x in result["plans"][1]["plan_content"].splitlines() if x.startswith("(")]
    assert [step for _, step, fate in listed if fate != "dropped"] == steps
    assert {fate for *_, fate in listed} > {"kept", "added"}


def test_a_repair_shows_what_it_keeps_adds_and_drops(planner, show):
    old = planner.call("generate_plan", task=inline(example("ferry"), quality="optimal"))
    surprise = {
        "plan": old["plan_content"],
        "done": 0,
        "observed": {"remove": ["(route home near)"]},
    }
    result = planner.call("repair_plan", **inline(example("ferry")), **surprise)
    fates = [fate for *_, fate in rows(section(show(result), "Changes to the old plan"))]
    for fate in ("kept", "added", "dropped"):
        assert fates.count(fate) == result[fate] > 0


def test_a_broken_preference_is_named(planner, show):
    wish = "(:constraints (preference stay (always (not (docked far)))))\n"
    metric = "(:metric minimize (+ (total-cost) (is-violated stay)))"
    task = example(
        "ferry",
        (":action-costs", ":action-costs :constraints :preferences :negative-preconditions"),
        ("(:metric minimize (total-cost))", wish + metric),
    )
    page = show(planner.call("generate_plan", task=inline(task, quality="fast")))
    assert rows(section(page, "Broken preferences")) == [["stay", "1"]]


def test_an_unsolvable_task_shows_its_reason_and_repairs(plan, show):
    doors = [["a", "b"], ["c", "d"]]
    result = plan("delivery", robots={"bot": "a"}, goal={"bot": "c"}, doors=doors)
    page = show(result)
    assert page.inner_text(".badge.bad") == "Proved unsolvable"
    assert result["reason"] in section(page, "Why not").inner_text()
    assert len(rows(section(page, "Repairs"))) == len(result["repairs"]) > 0


def test_running_out_of_time_is_not_shown_as_a_no(planner, show):
    page = show(planner.call("generate_plan", task=inline(lamps_with_odd_parity(), time_limit=0.3)))
    assert texts(page, ".badge") == ["Unknown: a limit was reached"]
    assert "none was ruled out" in page.inner_text(".summary")
    assert "Why not" not in headings(page)


def test_a_fault_is_marked_in_its_line(planner, show):
    faulty = example("ferry", ("(parked post far)", "(parked psot far)"))
    result = planner.call("generate_plan", task=inline(faulty))
    page = show(result)
    assert headings(page) == ["Faults"]
    assert page.get_attribute(".marked", "data-line") == str(result["findings"][0]["line"])
    assert "psot" in page.inner_text("mark")
