"""Repeated entities: a row that says "4 needed" stands for `id#1` to `id#4`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from solver_mcp.expr import Element
from solver_mcp.expr.values import EvaluationError, as_number, describe, text_of

MAX_COPIES = 100_000


class Entry(NamedTuple):
    """An entity or a value, with its place in words and its path."""

    where: str
    path: str
    element: Element
    pinned: Any = None
    is_repeated: bool = False
    times: Any = None


def count_column(name: str, headings: Sequence[str], file: str, path: str) -> str:
    matching = [x for x in headings if x.casefold() == name.strip().casefold()]
    if not matching:
        hint = did_you_mean(name, headings) or "Name the column that says how many are needed."
        message = f'{file} has no column "{name}".'
        raise InvalidInput(Finding.error("unknown_column", message, hint, path=f"{path}.count"))
    return name if name in matching else matching[0]


def with_copies(entries: Sequence[Entry], findings: list[Finding]) -> list[Entry]:
    counts = [_count(entry, findings) if entry.is_repeated else 0 for entry in entries]
    if (total := sum(counts)) > MAX_COPIES:
        largest = entries[counts.index(max(counts))]
        message = f"The counts make {total:,} entities; the limit is {MAX_COPIES:,}."
        hint = f"The largest is at {largest.where}. Let an entity stand for a batch."
        raise InvalidInput(Finding.error("spec_too_large", message, hint, path=largest.path))
    expanded: list[Entry] = []
    for entry, count in zip(entries, counts, strict=True):
        if entry.is_repeated:
            expanded += _copies(entry, count, findings)
        elif isinstance(entry.pinned, list) and len(entry.pinned) > 1:
            findings.append(_too_many_pins(entry, len(entry.pinned), 1))
        else:
            expanded.append(entry._replace(pinned=next(iter(_as_list(entry.pinned)), None)))
    partly = (x for x, count in zip(entries, counts, strict=True) if count > 1)
    if one := next((x for x in partly if isinstance(x.pinned, str) and ";" not in x.pinned), None):
        message = f'{one.where}: one pinned value pins one copy, "{one.element["id"]}#1".'
        findings.append(
            Finding.note("one_copy_pinned", message, "List one for each.", path=one.path)
        )
    return expanded


def _count(entry: Entry, findings: list[Finding]) -> int:
    with suppress(EvaluationError):
        if type(count := as_number(entry.times)) is int and count >= 0:
            return count
    given = "empty" if entry.times is None else describe(entry.times)
    message = f"{entry.where}: the count is {given}."
    hint = "Write a whole number: how many entities the row stands for, or 0 for none."
    findings.append(Finding.error("invalid_count", message, hint, path=entry.path))
    return 0


def _copies(entry: Entry, count: int, findings: list[Finding]) -> Iterator[Entry]:
    """Ids do not depend on the count, so an earlier answer still fits after it has changed."""
    name, attrs, pins = entry.element["id"], entry.element["attrs"], _as_list(entry.pinned)
    if isinstance(entry.pinned, str) and entry.where != entry.path:
        pins = [each.strip() for each in entry.pinned.split(";") if each.strip()]
    if len(pins) > count:
        findings.append(_too_many_pins(entry, len(pins), count))
    for copy, pin in zip_longest(range(1, count + 1), pins[:count]):
        element = {"id": f"{name}#{copy}", "attrs": attrs | {"copyOf": name, "copy": copy} | attrs}
        yield Entry(entry.where, entry.path, element, pin)


def _as_list(pinned: Any) -> list[str]:
    if pinned is None:
        return []
    return list(map(text_of, pinned if isinstance(pinned, list) else [pinned]))


def _too_many_pins(entry: Entry, pins: int, count: int) -> Finding:
    message = f"{entry.where} has {pins} pinned value(s), but a count of {count}."
    hint = "Each pinned value pins one copy. Raise the count, or list fewer."
    return Finding.error("too_many_pins", message, hint, path=entry.path)
