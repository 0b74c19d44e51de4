"""Reading a spec, with all of its faults found in one pass."""

from collections.abc import Iterable, Iterator
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, has_errors
from solver_mcp.expr import Element, Vocabulary
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.pair_rule import PairRule
from solver_mcp.spec import unsupported
from solver_mcp.spec.json_text import load_json
from solver_mcp.spec.problem import Problem
from solver_mcp.spec.shapes import ElementShape, SpecShape, read_shape

MAX_PLACEMENTS = 10_000_000
MAX_CONSTRAINTS = 10_000
_MANY_ENTITIES = 500
_MANY_PAIRS = 50_000


def read_spec(text: str, file: str | None = None) -> Problem:
    """Raises InvalidInput with every error and warning."""
    content = load_json(text, file)
    findings: list[Finding] = []
    if type(content) is dict and (refused := list(unsupported.unsupported_features(content))):
        raise InvalidInput(*refused)
    spec = read_shape(SpecShape, content, (), findings)
    if spec is None:
        raise InvalidInput(*findings)
    _check_size(spec)
    findings.extend(_check_heading(spec))
    entities = _read_elements("entities", spec.entities, findings)
    values = _read_elements("values", spec.values, findings)
    data = Vocabulary(entities, values, spec.tables)
    read = [_read_rule(each, index, data, findings) for index, each in enumerate(spec.constraints)]
    rules = [rule for rule in read if rule]
    findings.extend(_check_ids((rule.path, rule.id) for rule in rules))
    findings.extend(_size_warnings(len(entities), rules))
    if has_errors(findings):
        raise InvalidInput(*findings)
    return Problem(spec.name, data, rules, findings)


def _check_size(spec: SpecShape) -> None:
    sizes = {
        "entities times values": (len(spec.entities) * len(spec.values), MAX_PLACEMENTS),
        "constraints": (len(spec.constraints), MAX_CONSTRAINTS),
    }
    for what, (size, limit) in sizes.items():
        if size > limit:
            message = f"The spec has {size:,} {what}; the limit is {limit:,}."
            raise InvalidInput(Finding.error("spec_too_large", message, "Split it.", path="$"))


def _check_heading(spec: SpecShape) -> Iterator[Finding]:
    if not spec.name.strip():
        yield Finding.error("missing_name", "The name is blank.", "Give one or none.", path="name")
    if spec.archetype.strip().upper() != "ASSIGNMENT":
        message = f'"{spec.archetype}" is not an archetype.'
        yield Finding.error("invalid_archetype", message, "Use ASSIGNMENT.", path="archetype")


def _read_elements(key: str, items: list[Any], findings: list[Finding]) -> list[Element]:
    if not items and not any(finding.path == key for finding in findings):
        hint = 'List at least one, as {"id": "x", "attrs": {}}.'
        findings.append(Finding.error(f"empty_{key}", f"There are no {key}.", hint, path=key))
    shapes = {
        f"{key}[{index}]": shape
        for index, item in enumerate(items)
        if (shape := read_shape(ElementShape, item, (key, index), findings))
    }
    findings.extend(_check_ids((path, shape.id) for path, shape in shapes.items()))
    return [{"id": shape.id, "attrs": shape.attrs} for shape in shapes.values()]


def _check_ids(ids: Iterable[tuple[str, str]]) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for path, name in ids:
        if not name.strip():
            yield Finding.error("blank_id", "The id is blank.", "Give it one.", path=f"{path}.id")
        elif first.setdefault(name, path) != path:
            message = f'"{name}" is already the id of {first[name]}.'
            yield Finding.error("duplicate_id", message, "Rename one.", path=f"{path}.id")


def _read_rule(item: Any, index: int, data: Vocabulary, findings: list[Finding]) -> Rule | None:
    place, path = ("constraints", index), f"constraints[{index}]"
    kind = item.get("type") if type(item) is dict else None
    if type(kind) is not str:
        known = {key: item.get(key) for key in ("id", "type")} if type(item) is dict else item
        read_shape(CommonFields, known, place, findings)
        return None
    if not (primitive := PRIMITIVES.get(kind.strip().lower())):
        findings.append(_unknown_primitive(kind, f"{path}.type"))
        return None
    if not (fields := read_shape(primitive.Fields, item, place, findings)):
        return None
    return primitive(fields, Site(fields.id, path, data, findings))


def _unknown_primitive(kind: str, path: str) -> Finding:
    hint = f"The types are {', '.join(PRIMITIVES)}."
    if kind.strip().lower() in unsupported.PRIMITIVES:
        message = f'"{kind}" is not supported by this version.'
    else:
        message, hint = (
            f'"{kind}" is not a constraint type.',
            did_you_mean(kind, PRIMITIVES) or hint,
        )
    return Finding.error("unsupported_primitive", message, hint, path=path)


def _size_warnings(entities: int, rules: list[Rule]) -> Iterator[Finding]:
    hint = "A good answer may need more time, and a proof is unlikely."
    if entities > _MANY_ENTITIES:
        message = f"There are {entities:,} entities."
        yield Finding.warning("large_entity_count", message, hint, path="entities")
    pairs = entities * (entities - 1) // 2
    if pairs > _MANY_PAIRS and any(isinstance(rule, PairRule) for rule in rules):
        message = f"Each pair rule has {pairs:,} pairs to consider."
        yield Finding.warning("large_pair_space", message, hint, path="entities")
