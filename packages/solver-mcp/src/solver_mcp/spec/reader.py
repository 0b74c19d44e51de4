"""Reading a spec, with all of its faults found in one pass."""

from collections.abc import Iterator, Mapping
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, has_errors
from solver_mcp.expr import Vocabulary
from solver_mcp.inputs.attachments import Attachment
from solver_mcp.primitives import PRIMITIVES
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.pair_rule import PairRule
from solver_mcp.primitives.routes import implicit_rules
from solver_mcp.primitives.schedule import Clock, SequenceFields
from solver_mcp.spec.data import DataReader, check_ids, check_size
from solver_mcp.spec.json_text import load_json
from solver_mcp.spec.problem import Problem
from solver_mcp.spec.shapes import SpecShape, read_shape

MAX_CONSTRAINTS = 10_000
_MANY_ENTITIES = 500
_MANY_PAIRS = 50_000
_NEEDS_THE_DATA = ("unknown_attr", "unknown_table", "always_null", "never_equal")


def read_spec(
    text: str, file: str | None = None, attachments: Mapping[str, Attachment] | None = None
) -> Problem:
    """Raises InvalidInput with every error and warning."""
    return read_content(load_json(text, file), attachments)


def read_content(content: Any, attachments: Mapping[str, Attachment] | None) -> Problem:
    findings: list[Finding] = []
    spec = read_shape(SpecShape, content, (), findings)
    if spec is None:
        raise InvalidInput(*findings)
    check_size("constraints", len(spec.constraints), MAX_CONSTRAINTS)
    findings.extend(_check_heading(spec))
    reader = DataReader(attachments or {}, findings)
    data = reader.read(spec)
    read = [_read_rule(each, index, data, findings) for index, each in enumerate(spec.constraints)]
    rules = [rule for rule in read if rule]
    clock = None
    if spec.is_sequence:
        fields = read_shape(SequenceFields, spec.sequence or {}, ("sequence",), findings)
        clock = Clock(
            fields or SequenceFields(), site := Site("sequence", "sequence", data, findings)
        )
        rules = [*implicit_rules(clock, site), *rules]
    findings.extend(check_ids((rule.path, rule.path, rule.id) for rule in rules))
    findings.extend(_size_warnings(len(data.entities), rules))
    if has_errors(findings):
        raise InvalidInput(
            *(x for x in findings if reader.is_whole or x.code not in _NEEDS_THE_DATA)
        )
    return Problem(spec.name, data, rules, findings, clock)


def _check_heading(spec: SpecShape) -> Iterator[Finding]:
    if not spec.name.strip():
        yield Finding.error("missing_name", "The name is blank.", "Give one or none.", path="name")
    if not spec.is_sequence and spec.archetype.strip().upper() != "ASSIGNMENT":
        message, hint = f'"{spec.archetype}" is not an archetype.', "Use ASSIGNMENT or SEQUENCE."
        yield Finding.error("invalid_archetype", message, hint, path="archetype")
    elif spec.sequence is not None and not spec.is_sequence:
        yield _needs_sequence("sequence", "sequence")


def _needs_sequence(what: str, path: str) -> Finding:
    message = f'"{what}" needs ordered lists, and this spec is an ASSIGNMENT.'
    return Finding.error("needs_sequence", message, 'Add "archetype": "SEQUENCE".', path=path)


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
    if primitive.needs_sequence and not data.is_sequence:
        findings.append(_needs_sequence(primitive.name, f"{path}.type"))
        return None
    if not (fields := read_shape(primitive.Fields, item, place, findings)):
        return None
    return primitive(fields, Site(fields.id, path, data, findings))


def _unknown_primitive(kind: str, path: str) -> Finding:
    hint = did_you_mean(kind, PRIMITIVES) or f"The types are {', '.join(PRIMITIVES)}."
    message = f'"{kind}" is not a constraint type.'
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
