"""Whom one might add to a spec: one more like a value, or like an item of a product's list."""

import json
from collections.abc import Collection, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from mcp_shared.contract import InvalidInput
from solver_mcp.diagnosis.parts import offenders_of
from solver_mcp.expr import Element, Slot
from solver_mcp.model import Model
from solver_mcp.primitives.bounded import BoundedRule
from solver_mcp.primitives.groups import GroupedRule
from solver_mcp.results import PatchStep
from solver_mcp.score import Scoring
from solver_mcp.spec import Problem

Addition = tuple[str, PatchStep]
"""What is added, in words, and how."""


def additions(
    problem: Problem, content: Mapping[str, Any], model: Model, scoring: Scoring
) -> Iterator[Addition]:
    """The likeliest first. `scoring` is of the least bad assignment."""
    data, offenders = problem.data, sorted(offenders_of(problem, scoring))
    if people := _people(problem, scoring, _factors(content.get("entities"))):
        freest = sorted(offenders, key=lambda each: -model.lawful[each].sum())
        ranked = [data.entities[index] for index in freest]
        yield from _copies(content, "entities", people, ranked, data.entities)
    elif content.get("values"):
        blamed = {data.entities[index]["id"] for index in offenders}
        held = {value["id"] for entity, value in scoring.placements if entity["id"] in blamed}
        needed, suited = model.lawful[offenders].sum(axis=0), model.lawful.sum(axis=0)
        likeliest = sorted(
            (index for index in range(len(data.values)) if needed[index]),
            key=lambda x: (-needed[x], data.values[x]["id"] not in held, -suited[x]),
        )
        ranked = [data.values[index] for index in likeliest]
        yield from _copies(content, "values", _factors(content["values"]), ranked, data.values)


def unused(name: str, taken: Container[str]) -> str:
    return next(x for x in (f"{name} {n}" if n > 1 else name for n in count(1)) if x not in taken)


def _factors(source: Any) -> Mapping[str, Any]:
    return source.get("product", {}) if isinstance(source, dict) else {}


def _people(problem: Problem, scoring: Scoring, factors: Iterable[str]) -> list[str]:
    """The lists that fill a group that falls short: its nurses, and not its day."""
    rules = [x.rule for x in scoring.broken if isinstance(x.rule, BoundedRule)]
    short = [x for x in rules if x.limits[0] and not x.is_ordered]
    keys = [key for rule in short for key in rule.keys if key.slots == {Slot.A}]
    positions = [x.position for x in problem.rules if isinstance(x, GroupedRule) and x.position]
    marks = [*keys, *(each for each in positions if each.slots == {Slot.A})]

    def fills(factor: str) -> bool:
        items: dict[tuple[Hashable, ...], str] = {}
        for entity in problem.data.entities:
            item = entity["attrs"][factor]["id"]
            with suppress(InvalidInput):  # a filter may keep a rule from reading this one
                if items.setdefault(tuple(x.key((entity, None)) for x in marks), item) != item:
                    return True
        return False

    return list(filter(fills, factors)) if short else []


def _copies(
    content: Mapping[str, Any],
    side: str,
    factors: Collection[str],
    ranked: Sequence[Element],
    everyone: Sequence[Element],
) -> Iterator[Addition]:
    seen = set()
    for element, factor in ((x, factor) for x in ranked for factor in factors or [""]):
        attrs = dict(element["attrs"][factor] if factor else element["attrs"])
        like = attrs.pop("id") if factor else element["id"]
        if (kind := (factor, str(attrs))) in seen:
            continue
        seen.add(kind)
        taken = {x["attrs"][factor]["id"] if factor else x["id"] for x in everyone}
        new = {"id": unused(f"another {like}", taken), "attrs": attrs}
        path, old = f"/{side}", content[side]
        if factor:
            path += f"/product/{factor.replace('~', '~0').replace('/', '~1')}"
            old = old["product"][factor]
        path, added = (f"{path}/-", new) if isinstance(old, list) else (path, [old, new])
        plain = json.loads(json.dumps(added, default=float))
        yield f"{factor or 'value'} like {like}", PatchStep(path=path, value=plain)
