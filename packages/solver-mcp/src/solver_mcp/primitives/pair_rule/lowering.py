"""The pairs that may cost, each with a table by their two values, or a formula."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import ENTITIES, VALUES, Bindings, Element, Expression, Slot
from solver_mcp.expr.values import Number, text_order
from solver_mcp.expr.vector import Axes
from solver_mcp.levels import Level
from solver_mcp.model import Integers
from solver_mcp.model.formulas import ZERO, Formula, apply
from solver_mcp.model.order import PairCosts
from solver_mcp.model.pair_costs import factored_pairs, tabulated_pairs
from solver_mcp.model.tabulation import Classes, Table, classify, join, tabulate
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.lowering import Lowered, lower, lower_order
from solver_mcp.primitives.pair_rule import PairRule, turned

_ORDER_PROBES = 24
_WORTH_FACTORING = 20_000


@lower.register
def _pair_tables(rule: PairRule) -> Lowered:
    data, (first, second) = rule.data, _pairs(rule)
    read = [each for each in (rule.condition, rule.amount) if each]
    if rule.selects_by_value:
        read += rule.selectors
        read += [each.turned() for each in read]
    cell = partial(_either_way, rule) if rule.selects_by_value else rule.penalty
    one, other = np.divmod(np.arange(len(data.values) ** 2), len(data.values))
    columns = classify({Slot.A_VALUE: one, Slot.B_VALUE: other}, read)
    scored = (data.pin_index[first] < 0) | (data.pin_index[second] < 0) | (not rule.excuses_pins)
    if not scored.all() and not data.allow_unassigned:
        pinned = classify({Slot.A: first[~scored], Slot.B: second[~scored]}, read)
        scored[~scored] = _always_costs(tabulate(data, pinned, columns, read, cell))[pinned.index]
    first, second = first[scored], second[scored]
    rows = classify({Slot.A: first, Slot.B: second}, read)
    warnings = list(_order_dependence(rule, rows, {Slot.A: first, Slot.B: second}, columns))
    is_plain_cost = not rule.selects_by_value and rule.level is not Level.HARD
    if rule.amount and is_plain_cost and rows.count * columns.count > _WORTH_FACTORING:
        factored = factored_pairs(first, second, rows, columns, rule.condition, rule.amount)
        if factored:
            return Lowered(*factored, warnings)
    table = tabulate(data, rows, columns, read, cell)
    return Lowered(*tabulated_pairs(first, second, table), [*_never_met(rule, table), *warnings])


@lower_order.register
def _pair_costs(rule: PairRule, translator: Translator) -> PairCosts:
    fields = [rule.pair_filter, rule.condition, rule.amount]

    def way(accepts: Expression | None, *cost: Expression | None) -> tuple[Formula, Formula]:
        amount = apply("if", translator.truth(cost[0]), translator.number(cost[1]), ZERO)
        return translator.truth(accepts), amount

    if not rule.selects_by_value:
        return PairCosts(*_pairs(rule), way(None, *fields[1:])[1])
    backwards = apply("if", *way(*(each and each.turned() for each in fields)), ZERO)
    both = map(translator.truth, (rule.filter, rule.filter and rule.filter.turned()))
    either = apply("if", *way(*fields), backwards)
    return PairCosts(*_pairs(rule), apply("if", apply("&&", *both), either, ZERO))


def _pairs(rule: PairRule) -> tuple[Integers, Integers]:
    """The pairs that may cost: as accepted, or in id order where that depends on values."""
    first, second = _candidates(rule)
    if rule.selects_by_value or not rule.pair_filter or not len(first):
        return first, second
    backwards = ~rule.pair_filter.holds({Slot.A: first, Slot.B: second})
    first, second = np.where(backwards, second, first), np.where(backwards, first, second)
    accepted = rule.pair_filter.holds({Slot.A: first, Slot.B: second})
    return first[accepted], second[accepted]


def _candidates(rule: PairRule) -> tuple[Integers, Integers]:
    entities = rule.data.entities
    chosen = sorted(range(len(entities)), key=lambda index: text_order(entities[index]["id"]))
    if rule.filter and not rule.filter.slots & VALUES:
        chosen = [index for index in chosen if rule.filter.truth((entities[index], None))]
    order = np.array(chosen, np.int64)
    tests = [each for each in (rule.pair_filter, rule.condition) if each]
    if chosen and (test := Expression.required_by(tests, ENTITIES)):
        one, other = join(order, test)
        codes = np.sort(np.minimum(one, other) * len(order) + np.maximum(one, other))
        early, late = np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(order))
    else:
        early, late = np.triu_indices(len(order), 1)
    return order[early], order[late]


def _either_way(rule: PairRule, pair: Bindings) -> Number:
    way = next(filter(rule.accepts, (pair, turned(pair))), None)
    return rule.penalty(way) if way else 0


def _never_met(rule: PairRule, table: Table[Number]) -> Iterator[Finding]:
    costly = _always_costs(table)
    if costly.any() and (rule.level is Level.HARD or not rule.amount):
        a, _, b, _ = next(rule.data.bind({s: x[costly] for s, x in table.rows.examples.items()}))
        message = f'Rule "{rule.id}" can never be met: {_names(a, b)} always break it.'
        yield Finding.warning("never_met", message, "Check its condition.", path=rule.path)


def _order_dependence(
    rule: PairRule, rows: Classes, pairs: Axes, columns: Classes
) -> Iterator[Finding]:
    """Try a sample of pairs both ways round."""
    entities = [*_sample(rule, rows.examples), *_sample(rule, pairs)]
    for (a, _, b, _), (_, one, _, other) in product(entities, _sample(rule, columns.examples)):
        ways = ((a, one, b, other), (b, other, a, one))
        try:
            differ = all(map(rule.accepts, ways)) and len(set(map(rule.penalty, ways))) > 1
        except InvalidInput:
            differ = True
        if differ:
            message = (
                f'Rule "{rule.id}" depends on which of {_names(a, b)} is `a`, '
                "and only the order of their ids decides that."
            )
            hint = "Make it symmetric, or let pairFilter accept one order only."
            yield Finding.warning("depends_on_id_order", message, hint, path=rule.path)
            return


def _sample(rule: PairRule, axes: Axes) -> Iterator[Bindings]:
    return rule.data.bind({s: x[:: 1 + len(x) // _ORDER_PROBES] for s, x in axes.items()})


def _always_costs(table: Table[Number]) -> NDArray[np.bool_]:
    return np.asarray(np.array([cell > 0 for cell in table.cells], bool)[table.codes].all(axis=1))


def _names(a: Element, b: Element) -> str:
    return f'"{a["id"]}" and "{b["id"]}"'
