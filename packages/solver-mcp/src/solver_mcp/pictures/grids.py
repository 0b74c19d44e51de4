"""Who has what: a timetable, a roster, or a list for each value."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from mcp_shared.pages.markup import clipped, first_of, joined, tag
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend, table
from solver_mcp.pictures.answer import Answer

_UNASSIGNED = tag("i", "unassigned")
_MOST_CELLS, _MOST_IDLE_ROWS, _ROOMY_COLUMNS = 12_000, 40, 10


def assignment(answer: Answer) -> Iterator[Section]:
    sketch, rows = answer.sketch, _rows(answer)
    if sketch.factors:
        title, body = "Timetable", _timetable(answer)
    elif is_roster(answer):
        title, body = "Roster", _roster(answer, rows)
    else:
        counts = Counter(answer.result.assignments.values())
        lists = (
            (_name(value), counts[value], _chips(answer, held)) for value, held in rows.items()
        )
        title = "Order" if answer.routes else "Assignment"
        body = table(["Value", "Count", "Entities"], lists, "board")
    notes = [first_of(len(answer.entities), len(answer.result.assignments), "entities")]
    if len(rows) < len(sketch.values) and not sketch.factors:
        notes.append("Values without an entity here are left out.")
    if not sketch.is_whole:
        notes.append("There was no time to mark every broken rule; the score has them all.")
    key = legend(answer.key)
    yield Section(title, joined([key, explorable(body, searchable=True)]), " ".join(notes))


def is_roster(answer: Answer) -> bool:
    return 0 < len(answer.sketch.periods.order) * len(_rows(answer)) <= _MOST_CELLS


def _rows(answer: Answer) -> Mapping[str | None, Sequence[str]]:
    used = answer.by_value
    if len(answer.sketch.values) - len(used) > _MOST_IDLE_ROWS:
        return used
    values = [*([None] if None in used else []), *answer.sketch.values, *used]
    return {value: used.get(value, ()) for value in values}


def _timetable(answer: Answer) -> Markup:
    down, across = answer.sketch.factors
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for value, held in answer.by_value.items():
        if value is not None:
            cells[down.of[value], across.of[value]] += held
    rows = ((a, *(_chips(answer, cells[a, b]) for b in across.order)) for a in down.order)
    left_out = answer.by_value.get(None)
    rest = tag("p", _UNASSIGNED, " ", _chips(answer, left_out)) if left_out else ""
    return joined([table([down.name, *across.order], rows, "grid"), rest])


def _roster(answer: Answer, held_by: Mapping[str | None, Sequence[str]]) -> Markup:
    """With many columns a chip shows only its kind, as a printed roster does."""
    periods, kinds = answer.sketch.periods, answer.sketch.kinds
    is_dense = len(periods.order) > _ROOMY_COLUMNS
    initials = _initials(kinds.order)
    labels = {x: initials.get(kinds.of.get(x), "•") for x in answer.entities} if is_dense else None
    rows = []
    for value, held in held_by.items():
        cells = defaultdict(list)
        for entity in held:
            cells[periods.of[entity]].append(entity)
        rows.append((_name(value), *(_chips(answer, cells[x], labels) for x in periods.order)))
    return table([periods.name, *periods.order], rows, "grid dense" if is_dense else "grid")


def _initials(names: Sequence[str]) -> dict[str | None, str]:
    """As few letters as tell the names apart, and at most five."""
    enough = (n for n in range(1, 5) if len({x[:n].upper() for x in names}) == len(names))
    length = next(enough, 5)
    return {name: name[:length].capitalize() for name in names}


def _name(value: str | None) -> str:
    return _UNASSIGNED if value is None else clipped(value, 40)


def _chips(
    answer: Answer, entities: Sequence[str], labels: Mapping[str, str] | None = None
) -> Markup:
    return joined(
        tag(
            "span",
            labels[entity] if labels else clipped(entity, 40),
            class_=f"chip {answer.look(entity)}",
            data_tip=answer.tip(entity),
        )
        for entity in entities
    )
