"""New fields for a rule, with which it spares some matches and binds all else as before."""

import json
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from solver_mcp.expr import Scope
from solver_mcp.expr.values import Number, text_of, text_of_key
from solver_mcp.primitives.base import Match, Rule
from solver_mcp.primitives.groups import RangedRule


def exempting(rule: Rule, matches: Sequence[Match]) -> dict[str, str]:
    """Empty where that cannot be written."""
    if isinstance(rule, RangedRule):
        return dict(_moved_bounds(rule, matches))
    if not all(match.placements for match in matches):
        return {}
    if hasattr(rule.fields, "pair_filter") and all(len(x.placements) == 2 for x in matches):
        pairs = (literal([x["id"] for x, _ in match.placements]) for match in matches)
        tests = [f"a.id in {pair} && b.id in {pair}" for pair in pairs]
        return {"pairFilter": _unless(tests, rule.fields.pair_filter)}
    tests = []
    for match in matches:
        entity, value = min(match.placements, key=lambda each: each[0]["id"] in rule.data.pins)
        is_pair = rule.filter_scope is Scope.PLACEMENT and not rule.is_ordered
        on_value = f" && value.id == {literal(value['id'])}" if is_pair else ""
        tests.append(f"entity.id == {literal(entity['id'])}{on_value}")
    return {"filter": _unless(tests, rule.fields.filter)}


def literal(content: Any) -> str:
    """Of a key, or a list of keys, as an expression."""
    if isinstance(content, tuple) and content[0] is list:
        content = list(content[1])
    if isinstance(content, list):
        return f"[{', '.join(map(literal, content))}]"
    if not isinstance(content, str):
        return text_of_key(content)
    is_plain = content.isprintable() and not {"'", "\\"} & set(content)
    return f"'{content}'" if is_plain else json.dumps(content, ensure_ascii=False)


def _unless(tests: Sequence[str], old: str | None) -> str:
    spared = f"!({' || '.join(dict.fromkeys(tests))})"
    return spared if old is None else f"({old}) && {spared}"


def _moved_bounds(rule: RangedRule, matches: Sequence[Match]) -> Iterator[tuple[str, str]]:
    """Each group's own bound gives way, by no more than its matches need."""
    keys = getattr(rule.fields, "group_by", "value.id")
    keys = [keys] if isinstance(keys, str) else keys
    keys = [key if key.replace(".", "").isidentifier() else f"({key})" for key in keys]
    needs: dict[str, dict[tuple[Hashable, ...], Number]] = {"min": {}, "max": {}}
    for group, total, low, high, _ in filter(None, (match.tally for match in matches)):
        under, over = (0 if low is None else low - total), (0 if high is None else total - high)
        for field, need in (("min", under), ("max", over)):
            if need > needs[field].get(group, 0):
                needs[field][group] = need
    for field, sign in (("min", "-"), ("max", "+")):
        moves = [
            f"if({_is_group(keys, x)}, {text_of(need)}, 0)" for x, need in needs[field].items()
        ]
        if moves:
            old = getattr(rule.fields, field)
            yield field, f" {sign} ".join([old if old.isdigit() else f"({old})", *moves])


def _is_group(keys: Sequence[str], group: Sequence[Hashable]) -> str:
    return " && ".join(f"{key} == {literal(x)}" for key, x in zip(keys, group, strict=True))
