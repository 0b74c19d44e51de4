"""The bounds of a group that holds no entity, where `min` or `max` reads the entity."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import product
from typing import Any

from solver_mcp.expr import Element, Slot
from solver_mcp.expr.tree import Access, Constant, Node, Variable
from solver_mcp.primitives.groups import GroupKey, Range, RangedRule, name_of


class EmptyGroups:
    def __init__(self, rule: RangedRule, entities: Sequence[Element]) -> None:
        self._rule = rule
        self._on_entity = [x for x, key in enumerate(rule.keys) if key.slots == {Slot.A}]
        self._entities: dict[GroupKey, list[Element]] = defaultdict(list)
        self._by_one_key: dict[int, dict[Hashable, list[Element]]]
        self._by_one_key = {index: defaultdict(list) for index in self._on_entity}
        for entity in entities:
            results = tuple(rule.keys[x].key((entity, None)) for x in self._on_entity)
            self._entities[results].append(entity)
            for index, result in zip(self._on_entity, results, strict=True):
                self._by_one_key[index][result].append(entity)
        self._ranges: dict[GroupKey, Range] = {}

    def range_of(self, key: GroupKey, values: Sequence[Element]) -> Range:
        if key not in self._ranges:
            self._ranges[key] = self._find(key, values)
        return self._ranges[key]

    def _find(self, key: GroupKey, values: Sequence[Element]) -> Range:
        """From one that could join it; else from all that only the filter keeps out of it."""
        rule, kept_out = self._rule, []
        for placement in product(self._entities[tuple(key[x] for x in self._on_entity)], values):
            if tuple(each.key(placement) for each in rule.keys) == key:
                if not rule.is_ordered and rule.selects(placement):
                    return rule.range_of(key, [placement])
                kept_out.append(placement)
        if not rule.limits[0] or not values:
            return Range(None, None)
        members = kept_out or list(product([self._stand_in(key)], values))
        lows = {rule.limits[0].number(each) for each in members}
        return Range(lows.pop(), None) if len(lows) == 1 else rule.range_of(key, members)

    def _stand_in(self, key: GroupKey) -> Element:
        """Where no entity has both skill icu and day 3, an imagined one that does."""
        if None in self._deciders.values():
            problem = f"has no min for group {name_of(key)}, as no entity could be in it"
            hint = 'Let min read only what groupBy reads, or add "allowEmpty": true.'
            raise self._rule.refusal("ambiguous_bound", problem, hint)
        attrs = {
            name: self._by_one_key[index][key[index]][0]["attrs"].get(name)
            for name, index in self._deciders.items()
            if index is not None
        }
        return {"id": f"of group {name_of(key)}", "attrs": attrs}

    @cached_property
    def _deciders(self) -> dict[Any, int | None]:
        """For each attribute that `min` reads, a key that decides it; best, one that reads it."""
        low, keys = self._rule.limits[0], self._rule.keys
        assert low

        def decider(name: Any) -> int | None:
            deciding = [
                index
                for index, alike in self._by_one_key.items()
                if all(
                    x["attrs"].get(name) == xs[0]["attrs"].get(name)
                    for xs in alike.values()
                    for x in xs
                )
            ]
            return max(deciding, key=lambda x: name in _attributes_read(keys[x].tree), default=None)

        return {x: None if x is None else decider(x) for x in _attributes_read(low.tree)}


def _attributes_read(node: Node) -> set[Any]:
    """None stands for any other reading of the entity."""
    match node:
        case Access(
            operands=[
                Access(operands=[Variable(slot=Slot.A), Constant(value="attrs")]),
                Constant(value=name),
            ]
        ):
            return {name}
        case Variable(slot=Slot.A):
            return {None}
    return set().union(*map(_attributes_read, node.operands))
