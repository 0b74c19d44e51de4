"""Groups as arrays of their possible members, and the terms of the rules without bounds."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver_mcp.expr import Bindings, Slot, Vocabulary
from solver_mcp.expr.tree import is_trip, is_value_id
from solver_mcp.expr.values import Number
from solver_mcp.levels import Level
from solver_mcp.model import Clashes, Groups, Integers, Openings, SquaredSums
from solver_mcp.model.formulas import COUNT, TOTAL, ZERO, Formula, Lookup, Untranslatable, apply
from solver_mcp.model.order import ListCosts, PairCosts
from solver_mcp.model.scaling import TERM_CEILING, largest_size, scale
from solver_mcp.model.tabulation import Table, classify, tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.groups import GroupedRule, GroupKey, Range, RangedRule, Share
from solver_mcp.primitives.groups.all_different import AllDifferent
from solver_mcp.primitives.groups.balance import Balance
from solver_mcp.primitives.groups.used_values import UsedValues
from solver_mcp.primitives.lowering import Lowered, lower, lower_order


@dataclass(frozen=True)
class Membership:
    """The groups as arrays, before their amounts are made integers."""

    table: Table[Share | None]
    keys: list[GroupKey]
    amounts: list[Number]
    entity: Integers
    value: Integers
    group: Integers
    share: Integers
    """Each member's index into `amounts`."""
    label: Integers | None
    labels: list[Hashable]

    def with_amounts(self, amounts: Integers) -> Groups:
        return Groups(
            len(self.keys), self.entity, self.value, self.group, amounts[self.share], self.label
        )

    def on_pins(self, data: Vocabulary) -> NDArray[np.bool_]:
        """Which members are a pinned entity on its value."""
        return np.asarray(data.pin_index[self.entity] == self.value)

    def pinned_totals(self, data: Vocabulary) -> NDArray[Any]:
        held, totals = self.on_pins(data), np.zeros(len(self.keys), object)
        if self.label is None:
            np.add.at(totals, self.group[held], np.array(self.amounts, object)[self.share[held]])
        else:
            np.add.at(totals, np.unique(np.c_[self.group, self.label][held], axis=0)[:, 0], 1)
        return totals

    def unmovable(self, data: Vocabulary) -> NDArray[np.bool_]:
        """Which entities have one share, or none, wherever they go."""
        codes = self.table.codes
        fixed = (codes == codes[:, :1]).all(axis=1) & (not data.allow_unassigned)
        return np.asarray(np.asarray(fixed)[self.table.rows.index])

    def options(
        self, data: Vocabulary, entities: NDArray[np.bool_]
    ) -> Iterator[tuple[list[Share | None], int]]:
        """The shares open to each class of these entities, were they free, and its size."""
        table = self.table
        rows, counts = np.unique(table.rows.index[entities], return_counts=True)
        for row, count in zip(rows.tolist(), counts.tolist(), strict=True):
            shares = [table.cells[code] for code in set(table.codes[row].tolist())]
            yield [*shares, None] if data.allow_unassigned else shares, count


def membership(rule: GroupedRule, standing: Sequence[GroupKey] = ()) -> Membership:
    """The `standing` groups come first, whether or not anything can join them."""
    read = [rule.filter, rule.value_filter, rule.summand, rule.distinct, rule.position, *rule.keys]
    table = tabulate_placements(rule.data, read, rule.share, rule.filter)
    return membership_of(table, standing, distinct=bool(rule.distinct))


def membership_of(
    table: Table[Share | None], standing: Sequence[GroupKey], *, distinct: bool
) -> Membership:
    number = {key: index for index, key in enumerate(standing)}
    labels: dict[Hashable, int] = {}
    group = np.array([number.setdefault(x.group, len(number)) if x else -1 for x in table.cells])
    label = np.array([labels.setdefault(x.label, len(labels)) if x else -1 for x in table.cells])
    joining = np.flatnonzero(group[table.codes].max(axis=1)[table.rows.index] >= 0)
    codes = table.codes[np.ix_(table.rows.index[joining], table.columns.index)]
    row, value = np.nonzero(group[codes] >= 0)
    entity, share = joining[row], codes[row, value]
    amounts = [each.amount if each else 0 for each in table.cells]
    labelled = label[share] if distinct else None
    return Membership(
        table, list(number), amounts, entity, value, group[share], share, labelled, list(labels)
    )


def choices(rule: GroupedRule, members: Membership) -> Iterator[tuple[list[Share | None], int]]:
    """Like `Membership.options` for all entities, with the pinned ones held to their value."""
    yield from members.options(rule.data, rule.data.pin_index < 0)
    yield from (([rule.share(placement)], 1) for placement in rule.pinned)
    if unread := len(rule.data.pinned) - len(rule.pinned):
        yield [None], unread


def ranges_of(rule: RangedRule, members: Membership) -> list[Range]:
    """Refuses a group whose possible members do not agree on its bounds."""
    data, limits = rule.data, [limit for limit in rule.limits if limit]
    within: list[list[Bindings]] = [[] for _ in members.keys]
    if rule.varies:
        rows = classify({Slot.A: np.arange(len(data.entities))}, limits)
        columns = classify({Slot.A_VALUE: np.arange(len(data.values))}, limits)
        cell = rows.index[members.entity] * columns.count + columns.index[members.value]
        _, unlike = np.unique(members.group * rows.count * columns.count + cell, return_index=True)
        placements = data.bind(
            {Slot.A: members.entity[unlike], Slot.A_VALUE: members.value[unlike]}
        )
        for group, placement in zip(members.group[unlike].tolist(), placements, strict=True):
            within[group].append(placement[:2])
    return list(map(rule.range_of, members.keys, within))


def limits_by_value(
    rule: RangedRule, chosen: Sequence[bool], translator: Translator
) -> list[Lookup | None]:
    """`min` and `max`, with 0 for the values that are not chosen."""
    if rule.varies_by_entity:
        raise Untranslatable("it reads order or time, and its bounds read the entity")
    values = list(zip(rule.data.values, chosen, strict=True))
    return [
        translator.by_value([limit.number((None, x)) if ok else 0 for x, ok in values])
        if limit
        else None
        for limit in rule.limits
    ]


def list_costs(rule: GroupedRule, translator: Translator, amount: Formula) -> ListCosts:
    keys = [key.tree for key in rule.keys if not is_trip(key.tree)]
    if rule.distinct or len(keys) != 1 or not is_value_id(keys[0]):
        raise Untranslatable("it reads order or time, and is no plain total by value.id or by trip")
    selected, summand = translator.truth(rule.filter), translator.number(rule.summand)
    return ListCosts(selected, summand, amount, translator.reloads and len(rule.keys) > 1)


@lower.register
def _clashes(rule: AllDifferent) -> Lowered:
    members = membership(rule)
    held, count = members.on_pins(rule.data), len(members.keys)
    pinned = np.bincount(members.group[held], minlength=count)
    stuck = members.group[held & members.unmovable(rule.data)[members.entity]]
    pinned[np.bincount(stuck, minlength=count) > 1] = 0
    bound = [(shares, size) for shares, size in choices(rule, members) if all(shares)]
    entities = sum(size for _, size in bound) - int((pinned - 1).clip(0).sum())
    results = len({share.group for shares, _ in bound for share in shares if share})
    too_few = f"{entities} entities must differ, with {results} possible result(s)"
    term = Clashes(members.with_amounts(np.array(members.amounts, np.int64)), pinned)
    return Lowered(term, never_met=too_few if entities > results else None)


@lower_order.register
def _clashes_in_order(rule: AllDifferent, translator: Translator) -> PairCosts:
    both = [rule.filter, rule.filter and rule.filter.turned()]
    same = translator.truth(rule.keys[0].equal_to(rule.keys[0].turned()))
    first, second = np.triu_indices(len(rule.data.entities), 1)
    return PairCosts(first, second, apply("&&", *map(translator.truth, both), same))


@lower.register
def _squares(rule: Balance) -> Lowered:
    members, entities = membership(rule), len(rule.data.entities)
    sizes = np.minimum(np.bincount(members.group), entities)
    ceiling = math.isqrt(TERM_CEILING // max(1, int(sizes @ sizes)))
    amounts, unit, error = scale(members.amounts, ceiling)
    # All totals together are at most `most` in size, and off by at most `drift`.
    most, drift = entities * largest_size(members.amounts), entities * error
    term = SquaredSums(members.with_amounts(amounts))
    return Lowered(term, unit * unit, drift * (2 * most + drift))


@lower_order.register
def _squares_in_order(rule: Balance, translator: Translator) -> ListCosts:
    return list_costs(rule, translator, apply("*", TOTAL, TOTAL))


@lower.register
def _openings(rule: UsedValues) -> Lowered:
    members, data = membership(rule), rule.data
    values = [data.values[data.value_index[str(name)]] for (name,) in members.keys]
    amounts = [rule.charge(rule.amount, (None, value)) for value in values]
    if rule.level is Level.HARD and data.pins:
        paying = members.entity[np.array([each > 0 for each in amounts], bool)[members.group]]
        ways_to_pay = np.bincount(paying, minlength=len(data.entities))
        always_pays = ways_to_pay == len(data.values) + data.allow_unassigned
        held = members.on_pins(data)
        scored = members.group[held & always_pays[members.entity]]
        for group in np.setdiff1d(members.group[held], scored).tolist():
            amounts[group] = 0
    costs, unit, error = scale(amounts, TERM_CEILING // max(1, len(values)))
    groups = members.with_amounts(np.array(members.amounts, np.int64))
    return Lowered(Openings(groups, costs), unit, error * len(values))


@lower_order.register
def _openings_in_order(rule: UsedValues, translator: Translator) -> ListCosts:
    amount = translator.number(rule.amount)
    return list_costs(rule, translator, apply("if", apply("<", ZERO, COUNT), amount, ZERO))
