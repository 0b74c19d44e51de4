"""What needs a look before the answer is handed out: what is left open, and what has changed."""

from collections.abc import Iterator

from mcp_shared.pages.markup import abridged, first_of
from mcp_shared.pages.page import Section
from mcp_shared.pages.widgets import sortable, table
from solver_mcp.pictures.answer import Answer

_MOST_ROWS = 500


def unassigned_section(answer: Answer) -> Iterator[Section]:
    if obstacles := answer.result.unassigned:
        rows = [(abridged(name), each.text) for name, each in obstacles.items()]
        total = sum(value is None for value in answer.result.assignments.values())
        body = table([answer.noun.capitalize(), "What stands in the way"], rows)
        yield Section("Unassigned", body, first_of(len(rows), total, answer.noun))


def changes_section(answer: Answer) -> Iterator[Section]:
    def place(value: str | None, start: float | None) -> str:
        time = (
            ""
            if start is None
            else f" at {answer.timing.spell_time(answer.timing.when(start, start).start)}"
        )
        return time[4:] if answer.is_project and time else abridged(answer.value_name(value)) + time

    if (changes := answer.result.changes) is not None:
        rows = [
            (abridged(name), place(x.old, x.from_start), place(x.to, x.to_start))
            for name, x in list(changes.items())[:_MOST_ROWS]
        ]
        body = table([answer.noun.capitalize(), "Before", "Now"], rows)
        note = f"Since the answer that was given as the start: {len(changes) or 'none'}. "
        cut = first_of(len(rows), len(changes), "changes")
        yield Section("Changes", sortable(body) if len(rows) > 20 else body, note + cut)
