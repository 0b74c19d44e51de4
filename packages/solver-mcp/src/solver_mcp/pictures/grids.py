"""Who has what: a timetable, a roster, or a list for each value."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from markupsafe import Markup

from mcp_shared.pages.grids import Heading, grid
from mcp_shared.pages.markup import abridged, first_of, joined, tag, told_apart, width_of
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import explorable, legend, table
from solver_mcp.pictures.answer import Answer
from solver_mcp.pictures.handouts import value_remark
from solver_mcp.pictures.roster_columns import Period, periods_of

_UNASSIGNED = tag("b", "unassigned")
_MOST_CELLS, _MOST_IDLE_ROWS, _ROOMY_COLUMNS = 40_000, 40, 10
_WIDEST_CHIP, _WIDEST_NAME = 260, 200
_EMPTY = Markup()

Rows = Mapping[str | None, Sequence[str]]


def assignment(answer: Answer) -> Iterator[Section]:
    sketch, rows, key = answer.sketch, _rows(answer), legend(answer.key)
    labels = told_apart(answer.entities, _WIDEST_CHIP)
    notes = [first_of(len(answer.entities), len(answer.result.assignments), answer.noun)]
    if sketch.factors:
        title, body = "Timetable", _timetable(answer, labels)
    elif is_roster(answer):
        title, periods = "Roster", periods_of(answer)
        is_dense = len(periods) > _ROOMY_COLUMNS
        if sketch.people.order:
            rows = _by_person(answer)
            labels = {x: abridged(answer.result.assignments[x] or "", 20) for x in labels}
        if is_dense:  # a chip shows only its kind, as on a printed roster
            signs = _initials(sketch.kinds.order)
            labels = {x: signs.get(sketch.kinds.of.get(x, ""), "•") for x in labels}
            names = dict.fromkeys(answer.kind_names.values(), "plain")
            looks = {x: y for x, y in (names | answer.key).items() if x in names or y != "plain"}
            key = legend(looks, {answer.kind_names[kind]: sign for kind, sign in signs.items()})
        body = _roster(answer, rows, periods, labels, "dense" * is_dense)
        if any(each.below for each in periods):
            notes.append(f"Below each date is its {abridged(sketch.periods.name)} in the data.")
    else:
        counts, heads = Counter(answer.result.assignments.values()), _names(answer, rows)
        lists = ((heads[x], counts[x], _chips(answer, held, labels)) for x, held in rows.items())
        nouns = answer.catalogue.values.noun, "how many", answer.catalogue.entities.noun
        title = "Order" if answer.routes else "Assignment"
        body = table([each.capitalize() for each in nouns], lists, "board")
    if len(rows) < len(sketch.values) and not (sketch.factors or sketch.people.order):
        notes.append("Rows that would be empty are left out.")
    if not sketch.is_whole:
        notes.append("There was no time to mark every broken rule; the score has them all.")
    yield Section(title, explorable(body, searchable=True, key=key), " ".join(notes).strip())


def is_roster(answer: Answer) -> bool:
    return 0 < len(periods_of(answer)) * len(_rows(answer)) <= _MOST_CELLS


def _rows(answer: Answer) -> Rows:
    used, values = answer.by_value, answer.sketch.values
    if len(values) - len(used) > _MOST_IDLE_ROWS:
        values = [each for each in values if each in used or each in answer.sketch.value_marks]
    return {x: used.get(x, ()) for x in [*([None] if None in used else []), *values, *used]}


def _by_person(answer: Answer) -> Rows:
    people = answer.sketch.people
    rows: dict[str | None, list[str]] = {name: [] for name in people.order}
    for entity, name in people.of.items():
        rows[name].append(entity)
    return rows


def _timetable(answer: Answer, labels: Mapping[str, str]) -> Markup:
    down, across = answer.sketch.factors
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for value, held in answer.by_value.items():
        if value is not None:
            cells[down.of[value], across.of[value]] += held
    titles, names = told_apart(across.order, _WIDEST_NAME), told_apart(down.order, _WIDEST_NAME)
    headings = [
        Heading(titles[b], _width([titles[b], *(labels[x] for a in names for x in cells[a, b])]))
        for b in across.order
    ]
    rows = [(names[a], [_chips(answer, cells[a, b], labels) for b in titles]) for a in names]
    left_out = answer.by_value.get(None)
    rest = tag("p", _UNASSIGNED, " ", _chips(answer, left_out, labels)) if left_out else ""
    return joined(
        [rest, grid(Heading(abridged(down.name), _width(names.values())), headings, rows)]
    )


def _roster(
    answer: Answer, held_by: Rows, periods: Sequence[Period], labels: Mapping[str, str], look: str
) -> Markup:
    column = {entity: n for n, period in enumerate(periods) for entity in period.entities}
    rows, names = [], _names(answer, held_by)
    for name, held in held_by.items():
        cells = [_EMPTY] * len(periods)
        for entity in sorted(held, key=lambda each: answer.timing.times.get(each, (0,))[0]):
            cells[column[entity]] += _chips(answer, [entity], labels)
        rows.append((names[name], cells))
    headings = [
        Heading(
            joined([tag("small", x.above), abridged(x.label, 20), tag("small", x.below)]),
            _width([x.label[:20], *map(labels.__getitem__, x.entities)], 9 if look else 24),
            abridged(x.week),
            "weekend" * x.is_weekend,
        )
        for x in periods
    ]
    title = answer.sketch.people.name or answer.catalogue.values.noun
    widest = min(_WIDEST_NAME, _width(name or "unassigned" for name in held_by))
    return grid(Heading(abridged(title).capitalize(), widest), headings, rows, look)


def _width(labels: Iterable[str], padding: float = 24) -> float:
    return max(27, padding + max(map(width_of, set(labels))))


def _initials(names: Sequence[str]) -> dict[str, str]:
    """As few letters as tell the names apart: of the start, or of the end, or else numbers."""
    for length in (1, 2, 3):
        for part in (slice(length), slice(-length, None)) if length > 2 else (slice(length),):
            if len(set(signs := [name[part].capitalize() for name in names])) == len(names):
                return dict(zip(names, signs, strict=True))
    return dict(zip(names, map(str, count(1)), strict=False))


def _names(answer: Answer, rows: Rows) -> dict[str | None, str]:
    labels = told_apart((name for name in rows if name is not None), _WIDEST_NAME)
    named = {x: joined([label, value_remark(answer, x)]) for x, label in labels.items()}
    return {x: _UNASSIGNED if x is None else named[x] for x in (None, *named)}


def _chips(answer: Answer, entities: Sequence[str], labels: Mapping[str, str]) -> Markup:
    return joined(
        tag("span", labels[x], class_=f"chip {answer.look(x)}", data_tip=answer.tip(x))
        for x in entities
    )
