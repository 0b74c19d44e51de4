"""What the attributes of entities and values suggest for a picture."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from mcp_shared.pages.markup import COLOURS
from solver_mcp.expr import Element
from solver_mcp.expr.times import read_time, readings_of
from solver_mcp.expr.values import text_of
from solver_mcp.pictures.sketch import Attribute

_PERIODS = ("day", "date", "weekday", "period", "slot", "week")
_FAMILIES = ("job", "order", "project", "batch")
_MOST_PERIODS, _MOST_ATTRIBUTES, _MOST_CELLS = 400, 30, 6000
_LARGEST = 10**15
_PERSON = re.compile(
    "(?:teacher|tutor|lecturer|instructor|class|nurse|doctor|employee|staff|worker|person|driver"
    "|speaker|volunteer|technician|agent)(?:id|name)?"
)


def periods(entities: Sequence[Element]) -> Attribute:
    for name in filter(None, (_spelling(entities, each) for each in _PERIODS)):
        if 2 <= len((found := attribute(entities, name)).order) <= _MOST_PERIODS:
            return found
    return Attribute()


def kinds(entities: Sequence[Element], besides: str, chosen: Mapping[str, str]) -> Attribute:
    """Their job, or the first text that sorts them into a few classes other than `chosen`."""
    for name in filter(None, (_spelling(entities, each) for each in _FAMILIES)):
        if 2 <= len((found := attribute(entities, name)).order) < len(entities):
            return found
    for name, sample in list(entities[0]["attrs"].items())[:_MOST_ATTRIBUTES]:
        if isinstance(sample, str) and name != besides and not readings_of(sample):
            found = attribute(entities, name)
            if 2 <= len(found.order) <= min(COLOURS, len(entities) - 1) and found.of != chosen:
                return found
    return Attribute()


def factors(values: Sequence[Element]) -> list[Attribute]:
    """The two lists of a product, the longer first."""
    names = list(values[0]["attrs"])
    if len(names) != 2 or len(values) > _MOST_CELLS:
        return []
    found = []
    for name in names:
        parts = {value["id"]: value["attrs"].get(name) for value in values}
        if not all(isinstance(part, dict) and "id" in part for part in parts.values()):
            return []
        of = {value: text_of(part["id"]) for value, part in parts.items()}
        found.append(Attribute(name=name, of=of, order=list(dict.fromkeys(of.values()))))
    is_product = len(found[0].order) * len(found[1].order) == len(values)
    return sorted(found, key=lambda each: -len(each.order)) if is_product else []


def people(names: Iterable[str]) -> list[str]:
    """The attributes that name a person or a class."""
    return [name for name in names if _PERSON.fullmatch(bare(name))]


def bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _spelling(elements: Sequence[Element], name: str) -> str:
    keys = (key for element in elements[:20] for key in element["attrs"])
    return next((key for key in keys if key.lower() == name), "")


def attribute(elements: Sequence[Element], name: str) -> Attribute:
    raw = {each["id"]: each["attrs"].get(name) for each in elements}
    if any(isinstance(each, list | dict) for each in raw.values()):
        return Attribute()
    distinct = list(dict.fromkeys(raw.values()))
    if all(map(is_number, distinct)):
        distinct.sort()
    elif all(isinstance(each, str) and read_time(each) is not None for each in distinct):
        distinct.sort(key=lambda each: read_time(each) or 0)
    of = {element: text_of(value) for element, value in raw.items()}
    return Attribute(name=name, of=of, order=list(dict.fromkeys(map(text_of, distinct))))


def is_number(value: Any) -> bool:
    return type(value) in (int, Fraction) and abs(value) < _LARGEST
