"""Reading a spec, with all of its faults found in one pass."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mcp_shared.contract import Finding, InvalidInput, did_you_mean, has_errors
from solver_mcp.expr import Vocabulary
from solver_mcp.inputs.attachments import Attachment
from solver_mcp.primitives import PRIMITIVES, SCHEDULE_PRIMITIVES
from solver_mcp.primitives.activities import Activities, ScheduleFields, read_epoch
from solver_mcp.primitives.activities.limits import implicit_limits
from solver_mcp.primitives.base import Rule
from solver_mcp.primitives.clock import Clock, ReloadFields, SequenceFields
from solver_mcp.primitives.fields import CommonFields, Site
from solver_mcp.primitives.pair_rule import PairRule
from solver_mcp.primitives.routes import RunningSum
from solver_mcp.primitives.routes.implicit import implicit_rules
from solver_mcp.spec.data import DataReader, check_ids, check_size
from solver_mcp.spec.json_text import load_json
from solver_mcp.spec.problem import Problem
from solver_mcp.spec.shapes import SpecShape, read_shape

ONLY_VALUE = "default"
MAX_CONSTRAINTS = 10_000
_PRIMITIVES = SCHEDULE_PRIMITIVES | PRIMITIVES, PRIMITIVES | SCHEDULE_PRIMITIVES
"""Outside a SCHEDULE, and in one."""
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
    if spec.is_schedule and not spec.values:
        spec = spec.model_copy(update={"values": [{"id": ONLY_VALUE}]})
    data, activities = reader.read(spec), None
    if spec.is_schedule:
        data, activities = _read_schedule(spec, data, findings)
    read = [_read_rule(each, index, data, findings) for index, each in enumerate(spec.constraints)]
    rules = [rule for rule in read if rule]
    clock = None
    if spec.is_sequence:
        clock = _read_clock(spec.sequence or {}, data, findings)
        rules = [*implicit_rules(clock, data), *rules]
    if activities:
        rules = [*implicit_limits(activities), *rules]
    findings.extend(_check_trips(clock, rules))
    findings.extend(check_ids((rule.path, rule.path, rule.id) for rule in rules))
    findings.extend(_size_warnings(len(data.entities), rules))
    if has_errors(findings):
        raise InvalidInput(
            *(x for x in findings if reader.is_whole or x.code not in _NEEDS_THE_DATA)
        )
    return Problem(spec.name, data, rules, findings, clock, activities)


def _read_schedule(
    spec: SpecShape, data: Vocabulary, findings: list[Finding]
) -> tuple[Vocabulary, Activities | None]:
    data = replace(data, is_schedule=True)
    if not (fields := read_shape(ScheduleFields, spec.schedule or {}, ("schedule",), findings)):
        return data, None
    data = replace(data, epoch=read_epoch(fields, Site("schedule", "schedule", data, findings)))
    return data, Activities(fields, Site("schedule", "schedule", data, findings))


def _read_clock(given: Any, data: Vocabulary, findings: list[Finding]) -> Clock:
    fields, reload = read_shape(SequenceFields, given, ("sequence",), findings), None
    if fields and fields.reload is not None:
        reload = read_shape(ReloadFields, fields.reload, ("sequence", "reload"), findings)
    return Clock(fields or SequenceFields(), reload, Site("sequence", "sequence", data, findings))


def _check_trips(clock: Clock | None, rules: list[Rule]) -> Iterator[Finding]:
    by_trip = (x for x in rules for each in x.expressions if "trip" in each.tree.order_members)
    if (
        clock
        and clock.reloads
        and not any(by_trip)
        and not any(isinstance(x, RunningSum) for x in rules)
    ):
        message = "No rule limits a trip, so reloading frees no room."
        hint = 'A sum by value.id is of the whole day. Group by ["value.id", "entity.trip"].'
        yield Finding.warning("no_limit_by_trip", message, hint, path="sequence.reload")


def _check_heading(spec: SpecShape) -> Iterator[Finding]:
    if not spec.name.strip():
        yield Finding.error("missing_name", "The name is blank.", "Give one or none.", path="name")
    if spec.archetype.strip().upper() not in ("ASSIGNMENT", "SEQUENCE", "SCHEDULE"):
        message = f'"{spec.archetype}" is not an archetype.'
        hint = "Use ASSIGNMENT, SEQUENCE or SCHEDULE."
        yield Finding.error("invalid_archetype", message, hint, path="archetype")
        return
    if spec.sequence is not None and not spec.is_sequence:
        yield _needs_sequence("sequence", "sequence")
    if spec.schedule is not None and not spec.is_schedule:
        yield _needs_schedule("schedule", "schedule")


def _needs_sequence(what: str, path: str) -> Finding:
    message = f'"{what}" needs ordered lists, and this spec is no SEQUENCE.'
    hint = 'Set "archetype": "SEQUENCE"' + ' or "SCHEDULE"' * (what in SCHEDULE_PRIMITIVES)
    return Finding.error("needs_sequence", message, f"{hint}.", path=path)


def _needs_schedule(what: str, path: str) -> Finding:
    message = f'"{what}" needs start times that the solver chooses, and this spec is no SCHEDULE.'
    return Finding.error("needs_schedule", message, 'Set "archetype": "SCHEDULE".', path=path)


def _read_rule(item: Any, index: int, data: Vocabulary, findings: list[Finding]) -> Rule | None:
    place, path = ("constraints", index), f"constraints[{index}]"
    kind = item.get("type") if type(item) is dict else None
    if type(kind) is not str:
        known = {key: item.get(key) for key in ("id", "type")} if type(item) is dict else item
        read_shape(CommonFields, known, place, findings)
        return None
    if not (primitive := _PRIMITIVES[data.is_schedule].get(kind.strip().lower())):
        findings.append(_unknown_primitive(kind, f"{path}.type"))
        return None
    if primitive.needs_sequence and not data.is_sequence:
        findings.append(_needs_sequence(primitive.name, f"{path}.type"))
        return None
    if primitive.needs_schedule and not data.is_schedule:
        findings.append(_needs_schedule(primitive.name, f"{path}.type"))
        return None
    if not (fields := read_shape(primitive.Fields, item, place, findings)):
        return None
    return primitive(fields, Site(fields.id, path, data, findings))


def _unknown_primitive(kind: str, path: str) -> Finding:
    hint = did_you_mean(kind, _PRIMITIVES[1]) or f"The types are {', '.join(_PRIMITIVES[1])}."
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
