"""Entities, values and tables: inline, from files, or as a product."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, json_path
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.inputs.attachments import Attachment, is_reference
from solver_mcp.spec.columns import Record, read_records
from solver_mcp.spec.shapes import (
    ElementShape,
    EntityShape,
    FileShape,
    ProductShape,
    SpecShape,
    read_shape,
)
from solver_mcp.spec.sheets import read_sheet

MAX_PLACEMENTS = 10_000_000

Place = tuple[str | int, ...]


class _Entry(NamedTuple):
    where: str
    path: str
    element: Element
    pinned: str | None = None


class DataReader:
    def __init__(self, attachments: Mapping[str, Attachment], findings: list[Finding]) -> None:
        self._attachments = attachments
        self._findings = findings
        self.is_whole = True
        """False once a file could not be read, as its columns are then unknown."""

    def read(self, spec: SpecShape) -> Vocabulary:
        if type(spec.entities) is type(spec.values) and isinstance(spec.entities, list):
            check_size(
                "entities times values", len(spec.entities) * len(spec.values), MAX_PLACEMENTS
            )
        entities = self._entries(spec.entities, ("entities",))
        if isinstance(spec.values, dict) and "product" in spec.values:
            values = self._product(spec.values, len(entities))
        else:
            values = [entry.element for entry in self._entries(spec.values, ("values",))]
        check_size("entities times values", len(entities) * len(values), MAX_PLACEMENTS)
        tables = {name: self._table(table, ("tables", name)) for name, table in spec.tables.items()}
        pins = dict(self._pins(entities, {value["id"]: value for value in values}))
        elements = [entry.element for entry in entities]
        return Vocabulary(elements, values, tables, pins, spec.allow_unassigned, spec.is_sequence)

    def _entries(self, source: Any, place: Place) -> list[_Entry]:
        path, faults = json_path(place), len(self._findings)
        entries = []
        if isinstance(source, dict):
            pin_column = "pinned" if place == ("entities",) else ""
            for line, name, attrs in self._records(source, place, pin_column, needs_id=True):
                pinned, where = attrs.pop(pin_column, None), f"{source['file']}, line {line}"
                entries.append(_Entry(where, path, {"id": name, "attrs": attrs}, pinned))
        else:
            kind = EntityShape if place == ("entities",) else ElementShape
            for index, item in enumerate(source):
                if shape := read_shape(kind, item, (*place, index), self._findings):
                    own, element = f"{path}[{index}]", {"id": shape.id, "attrs": shape.attrs}
                    entries.append(_Entry(own, own, element, getattr(shape, "pinned", None)))
        if not entries and len(self._findings) == faults:
            hint = 'List at least one, as {"id": "x", "attrs": {}}.'
            message = f"{path} is empty."
            self._findings.append(Finding.error(f"empty_{place[0]}", message, hint, path=path))
        self._findings += check_ids((x.where, x.path, x.element["id"]) for x in entries)
        return entries

    def _product(self, source: dict[str, Any], entities: int) -> list[Element]:
        shape = read_shape(ProductShape, source, ("values",), self._findings)
        factors = {
            name: [entry.element for entry in self._entries(factor, ("values", "product", name))]
            for name, factor in (shape.product.items() if shape else ())
        }
        if not factors or not all(factors.values()):
            self.is_whole = False
            return []
        size = max(1, entities) * math.prod(map(len, factors.values()))
        check_size("entities times values", size, MAX_PLACEMENTS)
        flat = [[each["attrs"] | {"id": each["id"]} for each in x] for x in factors.values()]
        values: list[Element] = [
            {
                "id": "|".join(x["id"] for x in parts),
                "attrs": dict(zip(factors, parts, strict=True)),
            }
            for parts in product(*flat)
        ]
        if any("|" in part["id"] for parts in flat for part in parts):
            self._findings += check_ids(("a combination", "values", x["id"]) for x in values)
        return values

    def _table(self, table: Any, place: Place) -> Any:
        if not is_reference(table):
            return table
        records = self._records(table, place, "", needs_id=False)
        lines = ((f"{table['file']}, line {x.line}", json_path(place), x.id) for x in records)
        self._findings += check_ids(lines)
        return {record.id: record.fields for record in records}

    def _records(self, source: Any, place: Place, as_text: str, *, needs_id: bool) -> list[Record]:
        try:
            if shape := read_shape(FileShape, source, place, self._findings):
                attachment = self._attachments.get(shape.file)
                sheet = read_sheet(dict(shape), attachment, json_path(place), needs_id=needs_id)
                return read_records(sheet, self._findings, as_text)
        except InvalidInput as invalid:
            self._findings += invalid.findings
        self.is_whole = False
        return []

    def _pins(
        self, entities: list[_Entry], values: Mapping[str, Element]
    ) -> Iterator[tuple[str, Element]]:
        hints: dict[str, str] = {}
        for where, path, entity, pinned in entities:
            if pinned is not None and pinned in values:
                yield entity["id"], values[pinned]
            elif pinned is not None and values:
                if pinned not in hints and len(hints) < 20:
                    hints[pinned] = did_you_mean(pinned, values)
                message = f'{where} is pinned to "{pinned}", which is no value.'
                hint = hints.get(pinned) or "Use the id of a value."
                path = f"{path}.pinned" if where == path else path
                self._findings.append(Finding.error("unknown_value", message, hint, path=path))


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"The spec has {size:,} {what}; the limit is {limit:,}."
        raise InvalidInput(Finding.error("spec_too_large", message, "Split it.", path="$"))


def check_ids(ids: Iterable[tuple[str, str, str]]) -> Iterator[Finding]:
    """Each id comes after its place in words and its path."""
    first: dict[str, str] = {}
    for where, path, name in ids:
        path = f"{path}.id" if where == path else path
        if not name.strip():
            yield Finding.error("blank_id", f"{where}: the id is blank.", "Give it one.", path=path)
        elif name in first:
            message = f'{where}: "{name}" is already the id of {first[name]}.'
            yield Finding.error("duplicate_id", message, "Rename one.", path=path)
        first.setdefault(name, where)
