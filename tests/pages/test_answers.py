import json
from pathlib import Path

import pytest

from solver_mcp.tools.solve.artifacts import save_run
from solver_mcp.tools.solve.schema import SolveResult
from support.pages import boxes, fits_a_phone, headings, rows, section, texts
from support.stdio import EXAMPLES


@pytest.fixture(scope="module")
def solve(solver):
    """Entities and values are `{id: attrs}`. With `sequence`, the spec is one."""

    def call(entities, values, rules, pins=None, **more):
        spec = {
            "archetype": "SEQUENCE" if "sequence" in more else "ASSIGNMENT",
            "entities": [{"id": name, "attrs": attrs} for name, attrs in entities.items()],
            "values": [{"id": name, "attrs": attrs} for name, attrs in values.items()],
            "constraints": [{"id": name, **rule} for name, rule in rules.items()],
        }
        for entity in spec["entities"] if pins else ():
            entity["pinned"] = pins[entity["id"]]
        return solver.call("solve", spec=spec | more, timeLimitSeconds=60)

    return call


def require(when, **more):
    return {"type": "require", "when": when, **more}


@pytest.mark.parametrize(
    "path", sorted(EXAMPLES.glob("solver-mcp/**/*.json")), ids=lambda path: path.stem
)
def test_an_example_shows_every_entity_and_rule(solver, show, path):
    result = solver.call("solve", specPath=str(path), timeLimitSeconds=1)
    if result["score"] is None:  # a busy machine may need longer to read it
        result = solver.call("solve", specPath=str(path), timeLimitSeconds=15)
    page = show(result)
    assert boxes(page).keys() >= result["assignments"].keys()
    shown = {
        row[0]: int(row[2].replace(",", "")) for row in rows(section(page, "Score by constraint"))
    }
    assert shown == {rule["id"]: rule["matchCount"] for rule in result["perConstraint"]}
    assert fits_a_phone(page)


def test_a_roster_marks_the_shifts_that_break_a_rule(solve, show):
    shifts = {f"d{day}": {"day": day} for day in (1, 2, 3, 5)}
    run = {"type": "consecutive", "groupBy": "value.id", "position": "entity.attrs.day", "max": 2}
    page = show(solve(shifts, {"Ada": {}}, {"rest": run}))
    assert rows(section(page, "Roster")) == [["Ada", "d1", "d2", "d3", "d5"]]
    assert texts(page, ".chip.broken") == ["d1", "d2", "d3"]


def test_a_load_over_its_bound_passes_the_tick(solve, show):
    weight = {"type": "group_sum", "groupBy": "value.id", "sumExpr": "entity.attrs.kg", "max": 6}
    page = show(solve({"a": {"kg": 8}, "b": {"kg": 3}}, {"x": {}, "y": {}}, {"weight": weight}))
    assert sorted(texts(page, ".meters .number")) == ["3 / 6", "8 / 6"]
    assert texts(page, ".meters .bad .number") == ["8 / 6"]
    filled, tick = (page.locator(f".meters .bad {part}").bounding_box() for part in "iu")
    assert (tick["x"] - filled["x"]) / filled["width"] == pytest.approx(6 / 8, abs=0.02)


def test_the_score_over_time_ends_at_the_answer(solve, show):
    price = {"type": "objective", "expr": "value.attrs.price"}
    values = {"dear": {"price": 9}, "cheap": {"price": 2}}
    page = show(solve({"a": {}, "b": {}}, values, {"price": price}))
    tips = list(boxes(section(page, "Best score over time")))
    assert tips[0].endswith("soft score -11")
    assert tips[-1].endswith("soft score -4")


def _apart(one, other):
    return f"round(hypot(a.attrs.{one} - b.attrs.{one}, b.attrs.{other} - a.attrs.{other}))"


@pytest.mark.parametrize(
    ("attrs", "travel", "stretch"),
    [
        (lambda x, y: {"X": x, "Y": y}, "1", 1),
        (lambda x, y: {"u": x, "w": y}, _apart("u", "w"), 1),
        (lambda x, y: {"at": [x, y]}, _apart("at[0]", "at[1]"), 1),
        (lambda x, y: {"north": y, "east": x}, _apart("north", "east"), 1),
        (lambda x, y: {"place": {"lat": 58 + y, "lng": x}}, "1", 0.5),
        (lambda x, y: {"siteLatitude": 58 + y, "site_lon": x}, "1", 0.5),
    ],
)
def test_a_route_is_drawn_at_its_coordinates_whatever_they_are_called(
    solve, show, attrs, travel, stretch
):
    stops = {"north": attrs(0, 3), "corner": attrs(4, 3), "east": attrs(4, 0)}
    sequence = {"travel": travel, "closed": True}
    result = solve(stops, {"van": attrs(0, 0)}, {"km": {"type": "travel"}}, sequence=sequence)
    page = show(result)
    at = boxes(section(page, "Routes"), "circle")
    assert list(at) == result["sequences"]["van"]
    across, up = at["corner"]["x"] - at["north"]["x"], at["east"]["y"] - at["corner"]["y"]
    assert up > 0
    assert across / up == pytest.approx(4 / 3 * stretch, rel=0.02)
    assert "Schedule" not in headings(page)


def test_a_late_stop_and_an_overloaded_van_are_marked(solve, show):
    stops = {"near": {"x": 10, "y": 0, "kg": 4}, "far": {"x": 90, "y": 9, "kg": 3}}
    rules = {
        "by nine": require("entity.start <= minutes('09:00')"),
        "load": {"type": "running_sum", "sumExpr": "entity.attrs.kg", "max": 5, "level": "SOFT"},
    }
    timing = {"travel": "abs(a.attrs.x - b.attrs.x)", "start": "minutes('08:00')", "duration": "15"}
    page = show(solve(stops, {"van": {"x": 0, "y": 0}}, rules, sequence=timing))
    for title in ("Routes", "Schedule", "Order"):
        assert list(boxes(section(page, title), ".broken[data-tip]")) == ["far"]
    page.press("section:has(rect.broken) [role=group]", "End")
    told = section(page, "Schedule").locator("output").inner_text()
    assert told == "far → van · no. 2 · 09:45 to 10:00 · against: by nine\nkg 3"
    assert texts(section(page, "Order"), "th .remark") == ["against: load"]
    assert texts(page, ".meters .warn .number") == ["7 / 5"]


def test_a_shop_is_a_gantt_chart_coloured_by_job(solve, show):
    steps = {
        f"{job}{step}": {"job": job, "step": step, "minutes": minutes}
        for job, lengths in {"a": (3, 6), "b": (2, 4)}.items()
        for step, minutes in enumerate(lengths)
    }
    order = "a.attrs.job == b.attrs.job && a.attrs.step < b.attrs.step"
    rules = {"order": {"type": "precedence", "pairFilter": order}, "end": {"type": "makespan"}}
    pins = {"a0": "saw", "a1": "drill", "b0": "saw", "b1": "drill"}
    timing = {"duration": "entity.attrs.minutes"}
    result = solve(steps, {"saw": {}, "drill": {}}, rules, pins, sequence=timing)
    chart = section(show(result), "Schedule")
    bars = boxes(chart)
    zero, minute = min(bar["x"] for bar in bars.values()), bars["a1"]["width"] / 6
    for name, span in result["schedule"].items():
        drawn = [(bars[name][side] - zero) / minute for side in ("left", "right")]
        assert drawn == pytest.approx([span["start"], span["end"]], abs=0.05)
    assert bars["a0"]["y"] == bars["b0"]["y"] < bars["a1"]["y"]
    assert set(boxes(chart, "rect.c0")) == {"a0", "a1"}


def test_one_of_a_thousand_entities_is_found_from_the_keyboard(solve, show):
    shops = {f"shop {n}": {"x": n % 40, "y": n // 40} for n in range(1000)}
    depots = {"west": {"x": 10, "y": 12}, "east": {"x": 30, "y": 12}}
    side = require("(entity.attrs.x < 20) == (value.id == 'west')")
    page = show(solve(shops, depots, {"side": side}))
    chart = section(page, "Map")
    assert chart.locator("circle").count() == 1000
    chart.get_by_label("Find").fill("SHOP 999")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert chart.locator("output").inner_text() == "shop 999 → east"
    assert chart.locator("circle:not(.dimmed)").count() == 1
    assert fits_a_phone(page)


def test_a_sketch_that_cannot_be_read_costs_only_what_it_would_add(tmp_path):
    answer = SolveResult(outcome="solved", assignments={"a": "x"})
    saved = save_run(tmp_path, "{}", answer, ["not a sketch"])
    assert Path(saved.artifacts["assignments"]).read_text().split() == ["entity,value", "a,x"]
    assert json.loads(Path(saved.artifacts["result"]).read_text())["assignments"] == {"a": "x"}


def test_a_job_that_had_no_time_for_marks_says_so(tmp_path, show):
    answer = SolveResult(outcome="unknown", assignments={"a": "x"})
    page = show(save_run(tmp_path, "{}", answer, []).model_dump())
    assert "no time to mark" in section(page, "Assignment").inner_text()
    assert texts(page, ".badge") == ["Unknown: a limit was reached"]
