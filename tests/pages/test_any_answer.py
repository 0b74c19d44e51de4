"""Pages of answers that no search made, so that sizes and numbers can be extreme."""

import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mcp_shared.pages.rendering import body_of
from solver_mcp.handouts.calendars import calendars
from solver_mcp.handouts.table import assignment_rows
from solver_mcp.handouts.workbook import workbook
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.lists import Lists
from solver_mcp.pictures.page import answer_page
from solver_mcp.pictures.sketch import MOST_ENTITIES
from support.answers import answered

NUMBERS = st.sampled_from([0, 1, -3, 0.1, 1e-9, 90, 480, 10**14, 10**14 + 1, 10**35])
POINTS = st.fixed_dictionaries(dict.fromkeys(("lat", "lon", "start", "end"), NUMBERS))
TIMING = st.fixed_dictionaries(
    {},
    optional={
        "travel": st.just("abs(a.attrs.lat - b.attrs.lat) + abs(a.attrs.lon - b.attrs.lon)"),
        "start": st.sampled_from(["minutes('2027-03-01T08:00')", "value.attrs.start"]),
        "duration": st.sampled_from(["abs(entity.attrs.end)", "null"]),
        "closed": st.booleans(),
    },
)


def sections_of(entities, values, sequence):
    load = {"sumExpr": "entity.attrs.lat", "min": 0, "max": "abs(value.attrs.lon)"}
    spec = {
        "entities": [{"id": f"e{n}", "attrs": attrs} for n, attrs in enumerate(entities)],
        "values": [{"id": f"v{n}", "attrs": attrs} for n, attrs in enumerate(values)],
        "constraints": [{"id": "load", "type": "group_sum", "groupBy": "value.id", **load}],
    }
    if sequence is not None:
        spec |= {"archetype": "SEQUENCE", "sequence": sequence}
        spec["constraints"].append({"id": "aboard", "type": "running_sum", **load})
    page = answer_page(lists := Lists(Answer.read(*answered(spec))))
    assert len(list(assignment_rows(lists))) == 1 + len(entities)
    assert workbook(lists).startswith(b"PK")
    assert all(content.endswith(b"END:VCALENDAR\r\n") for _, content in calendars(lists))
    assert not re.search(r"\b(nan|inf)\b", body_of(page))
    return {section.title: section for section in page.sections}


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(*[st.lists(POINTS, min_size=1, max_size=4)] * 2, st.none() | TIMING)
def test_no_number_makes_a_picture_fail(caplog, entities, values, sequence):
    caplog.clear()
    sections = sections_of(entities, values, sequence)
    assert caplog.text == ""
    if all(max(each["lat"], each["lon"]) < 10**15 for each in (*entities, *values)):
        chart = sections["Map" if sequence is None else "Routes"]
        assert chart.body.count("<circle") == len(entities)


def test_past_the_limit_every_route_has_its_line_and_those_listed_are_whole():
    length, vans = 50, MOST_ENTITIES // 50 + 10
    stops = [{"lat": 0, "lon": n / 100} for n in range(length * vans)]
    sections = sections_of(stops, stops[:vans], {"duration": "1"})
    lines = re.findall(r'<polyline points="([^"]*)"', sections["Routes"].body)
    assert sum(len(each.split()) == length for each in lines) == vans
    rows = sections["Order"].body.split("<tr>")
    assert {row.count("data-tip") for row in rows} == {0, length}
    assert f"Showing {MOST_ENTITIES:,} of {len(stops):,} items." in sections["Order"].note
