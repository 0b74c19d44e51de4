"""Entities, values and tables: inline, from files, or as a product."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, json_path
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.inputs.attachments import Attachment, is_reference
from solver_mcp.spec.columns import Record, read_records
from solver_mcp.spec.copies import MAX_COPIES, Entry, count_column, with_copies
from solver_mcp.spec.shapes import (
    ElementShape,
    EntityFileShape,
    EntityShape,
    FileShape,
    ProductShape,
    SpecShape,
    read_shape,
)
from solver_mcp.spec.sheets import read_sheet

MAX_PLACEMENTS = 10_000_000

Place = tuple[str | int, ...]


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
        values = [entry.element for entry in self._entries(spec.values, ("values",), len(entities))]
        check_size("entities times values", len(entities) * len(values), MAX_PLACEMENTS)
        tables = {name: self._table(table, ("tables", name)) for name, table in spec.tables.items()}
        pins = dict(self._pins(entities, {value["id"]: value for value in values}))
        elements = [entry.element for entry in entities]
        return Vocabulary(elements, values, tables, pins, spec.allow_unassigned, spec.is_sequence)

    def _entries(self, source: Any, place: Place, others: int = 1) -> list[Entry]:
        """`others` is the number of entities that these are values for."""
        if len(place) == 1 and isinstance(source, dict) and "product" in source:
            return self._product(source, place, others)
        path, faults, are_entities = json_path(place), len(self._findings), place == ("entities",)
        entries = self._rows(source, place, are_entities) if isinstance(source, dict) else []
        for index, item in enumerate([] if isinstance(source, dict) else source):
            kind, own = EntityShape if are_entities else ElementShape, f"{path}[{index}]"
            if is_reference(item):
                entries += self._rows(item, (*place, index), are_entities)
            elif shape := read_shape(kind, item, (*place, index), self._findings):
                element, count = (
                    {"id": shape.id, "attrs": shape.attrs},
                    getattr(shape, "count", None),
                )
                pinned = getattr(shape, "pinned", None)
                entries.append(Entry(own, own, element, pinned, count is not None, count))
        id_faults = list(check_ids((x.where, x.path, x.element["id"]) for x in entries))
        if any(x.is_repeated or isinstance(x.pinned, list) for x in entries):
            entries = with_copies(entries, self._findings)
            id_faults = id_faults or [
                *check_ids((x.where, x.path, x.element["id"]) for x in entries)
            ]
        if not entries and len(self._findings) == faults:
            hint = 'List at least one, as {"id": "x", "attrs": {}}.'
            message = f"{path} is empty."
            self._findings.append(Finding.error(f"empty_{place[0]}", message, hint, path=path))
        self._findings += id_faults
        return entries

    def _rows(self, source: Any, place: Place, are_entities: bool) -> list[Entry]:
        path, pin_column = json_path(place), "pinned" if are_entities else ""
        shape = read_shape(
            EntityFileShape if are_entities else FileShape, source, place, self._findings
        )
        records = self._records(shape, place, pin_column, needs_id=True)
        if (column := getattr(shape, "count", None)) is not None and records:
            column = count_column(column, list(records[0].fields), source["file"], path)
        return [
            Entry(
                f"{source['file']}, line {line}",
                path,
                {"id": name, "attrs": attrs},
                attrs.pop(pin_column, None),
                column is not None,
                attrs.get(column or ""),
            )
            for line, name, attrs in records
        ]

    def _product(self, source: dict[str, Any], place: Place, others: int) -> list[Entry]:
        shape, path = read_shape(ProductShape, source, place, self._findings), json_path(place)
        factors = {
            name: [entry.element for entry in self._entries(factor, (*place, "product", name))]
            for name, factor in (shape.product.items() if shape else ())
        }
        if not factors or not all(factors.values()):
            self.is_whole = False
            return []
        size = max(1, others) * math.prod(map(len, factors.values()))
        check_size("entities times values", size, MAX_PLACEMENTS)
        if path == "entities":
            check_size("combinations as entities", size, MAX_COPIES)
        flat = [[each["attrs"] | {"id": each["id"]} for each in x] for x in factors.values()]
        elements: list[Element] = [
            {
                "id": "|".join(x["id"] for x in parts),
                "attrs": dict(zip(factors, parts, strict=True)),
            }
            for parts in product(*flat)
        ]
        if any("|" in part["id"] for parts in flat for part in parts):
            self._findings += check_ids(("a combination", path, x["id"]) for x in elements)
        return [Entry("a combination", path, element) for element in elements]

    def _table(self, table: Any, place: Place) -> Any:
        if not is_reference(table):
            return table
        shape = read_shape(FileShape, table, place, self._findings)
        records = self._records(shape, place, "", needs_id=False)
        lines = ((f"{table['file']}, line {x.line}", json_path(place), x.id) for x in records)
        self._findings += check_ids(lines)
        return {record.id: record.fields for record in records}

    def _records(
        self, shape: FileShape | None, place: Place, as_text: str, *, needs_id: bool
    ) -> list[Record]:
        try:
            if shape:
                attachment = self._attachments.get(shape.file)
                sheet = read_sheet(dict(shape), attachment, json_path(place), needs_id=needs_id)
                return read_records(sheet, self._findings, as_text)
        except InvalidInput as invalid:
            self._findings += invalid.findings
        self.is_whole = False
        return []

    def _pins(
        self, entities: list[Entry], values: Mapping[str, Element]
    ) -> Iterator[tuple[str, Element]]:
        hints: dict[str, str] = {}
        for where, path, entity, pinned, *_ in entities:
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
