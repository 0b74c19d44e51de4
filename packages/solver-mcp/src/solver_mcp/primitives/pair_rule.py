"""`pair_rule`: a penalty for two entities and their values together."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import ENTITIES, VALUES, Bindings, Element, Expression, Scope, Slot
from solver_mcp.expr.values import Number, text_order
from solver_mcp.expr.vector import Axes
from solver_mcp.levels import Level
from solver_mcp.model import Integers
from solver_mcp.model.formulas import ZERO, Formula, apply
from solver_mcp.model.order import PairCosts
from solver_mcp.model.pair_costs import factored_pairs, tabulated_pairs
from solver_mcp.model.tabulation import Classes, Table, classify, join, tabulate
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.base import Lowered, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text

MAX_VALUES = 5_000
"""A pair rule has a table of every two values."""

_ORDER_PROBES = 24
_WORTH_FACTORING = 20_000


class PairRuleFields(CommonFields):
    pair_filter: Text | None = None
    forbid: Text | None = None
    penalize_if: Text | None = None
    amount: Text | None = None


class PairRule(Rule):
    name = "pair_rule"
    guide = (
        "Each pair `a`, `b` that `pairFilter` accepts costs `amount` (default 1) if `forbid` (or "
        "`penalizeIf`) is true; with `amount`, the condition is optional. A pair counts once: in "
        "id order if `pairFilter` accepts it so, else the other way round. `filter` must hold for "
        "both."
    )
    example: ClassVar[dict[str, Any]] = {
        "pairFilter": "b.id in a.attrs.avoid",
        "forbid": "a.value.id == b.value.id",
    }
    Fields = PairRuleFields

    def __init__(self, fields: PairRuleFields, site: Site) -> None:
        super().__init__(fields, site)

        def condition(key: str, source: str | None) -> Expression | None:
            return None if source is None else site.condition(key, source, Scope.PAIR)

        self._pair_filter = condition("pairFilter", fields.pair_filter)
        forbid = condition("forbid", fields.forbid)
        penalize_if = condition("penalizeIf", fields.penalize_if)
        self._condition = forbid or penalize_if
        self._amount = None
        if fields.amount is not None:
            self._amount = site.quantity("amount", fields.amount, Scope.PAIR)
        if forbid and penalize_if:
            message = "penalizeIf has no effect beside forbid."
            site.warn("unused_field", "penalizeIf", message, "Make it a rule of its own.")
        if not self._condition and not self._amount:
            hint = "Give forbid, penalizeIf or amount."
            site.error("missing_pair_condition", "", "pair_rule has no condition.", hint)
        if len(site.data.values) > MAX_VALUES:
            message = f"With a pair_rule, the limit is {MAX_VALUES:,} values."
            site.error("spec_too_large", "", message, "Use all_different or group_count.")
        self._selectors = [each for each in (self.filter, self._pair_filter) if each]
        self._selects_by_value = any(each.slots & VALUES for each in self._selectors)
        # A mere amount is a cost, like an objective's, rather than something to be broken.
        self._excuses_pins = bool(self._condition) or self.level is Level.HARD

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        placed = {placement[0]["id"]: placement for placement in placements}
        pins = self.data.pins if self._excuses_pins else {}
        penalty = self._either_way if self._selects_by_value else self._penalty
        for name, a in placed.items():
            for other in self._partners.get(name, ()):
                if (b := placed.get(other)) and (amount := penalty(a + b)):
                    yield Match(amount, (a, b), excused=name in pins and other in pins)

    def lower(self) -> Lowered:
        first, second = self._pairs
        if self._excuses_pins:
            live = (self.data.pin_index[first] < 0) | (self.data.pin_index[second] < 0)
            first, second = first[live], second[live]
        read = [each for each in (self._condition, self._amount) if each]
        if self._selects_by_value:
            read += self._selectors
            read += [each.turned() for each in read]
        count = len(self.data.values)
        one, other = np.divmod(np.arange(count * count), count)
        rows = classify({Slot.A: first, Slot.B: second}, read)
        columns = classify({Slot.A_VALUE: one, Slot.B_VALUE: other}, read)
        warnings = list(self._order_dependence(rows, {Slot.A: first, Slot.B: second}, columns))
        is_plain_cost = self._amount and not self._selects_by_value and self.level is not Level.HARD
        if self._amount and is_plain_cost and rows.count * columns.count > _WORTH_FACTORING:
            factored = factored_pairs(first, second, rows, columns, self._condition, self._amount)
            if factored:
                return Lowered(*factored, warnings)
        cell = self._either_way if self._selects_by_value else self._penalty
        table = tabulate(self.data, rows, columns, read, cell)
        return Lowered(*tabulated_pairs(first, second, table), [*self._never_met(table), *warnings])

    def lower_order(self, translator: Translator) -> PairCosts:
        fields = [self._pair_filter, self._condition, self._amount]

        def way(accepts: Expression | None, *cost: Expression | None) -> tuple[Formula, Formula]:
            amount = apply("if", translator.truth(cost[0]), translator.number(cost[1]), ZERO)
            return translator.truth(accepts), amount

        if not self._selects_by_value:
            return PairCosts(*self._pairs, way(None, *fields[1:])[1])
        backwards = apply("if", *way(*(each and each.turned() for each in fields)), ZERO)
        both = map(translator.truth, (self.filter, self.filter and self.filter.turned()))
        either = apply("if", *way(*fields), backwards)
        return PairCosts(*self._pairs, apply("if", apply("&&", *both), either, ZERO))

    @cached_property
    def _partners(self) -> dict[str, list[str]]:
        ids = [entity["id"] for entity in self.data.entities]
        partners: dict[str, list[str]] = {}
        for a, b in zip(*(side.tolist() for side in self._pairs), strict=True):
            partners.setdefault(ids[a], []).append(ids[b])
        return partners

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers]:
        """The pairs that may cost: as accepted, or in id order where that depends on values."""
        first, second = self._candidates()
        if self._selects_by_value or not self._pair_filter or not len(first):
            return first, second
        backwards = ~self._pair_filter.holds({Slot.A: first, Slot.B: second})
        first, second = np.where(backwards, second, first), np.where(backwards, first, second)
        accepted = self._pair_filter.holds({Slot.A: first, Slot.B: second})
        return first[accepted], second[accepted]

    def _candidates(self) -> tuple[Integers, Integers]:
        entities = self.data.entities
        chosen = sorted(range(len(entities)), key=lambda index: text_order(entities[index]["id"]))
        if self.filter and not self.filter.slots & VALUES:
            chosen = [index for index in chosen if self.filter.truth((entities[index], None))]
        order = np.array(chosen, np.int64)
        tests = [each for each in (self._pair_filter, self._condition) if each]
        if chosen and (test := Expression.required_by(tests, ENTITIES)):
            one, other = join(order, test)
            codes = np.sort(np.minimum(one, other) * len(order) + np.maximum(one, other))
            early, late = np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(order))
        else:
            early, late = np.triu_indices(len(order), 1)
        return order[early], order[late]

    def _penalty(self, pair: Bindings) -> Number:
        if self._condition and not self._condition.truth(pair):
            return 0
        return self.charge(self._amount, pair)

    def _accepts(self, pair: Bindings) -> bool:
        if not (self.selects(pair) and self.selects(_turned(pair))):
            return False
        return not self._pair_filter or self._pair_filter.truth(pair)

    def _either_way(self, pair: Bindings) -> Number:
        way = next(filter(self._accepts, (pair, _turned(pair))), None)
        return self._penalty(way) if way else 0

    def _never_met(self, table: Table[Number]) -> Iterator[Finding]:
        costly = np.array([cell > 0 for cell in table.cells], bool)[table.codes].all(axis=1)
        if costly.any() and (self.level is Level.HARD or not self._amount):
            a, _, b, _ = next(
                self.data.bind({s: x[costly] for s, x in table.rows.examples.items()})
            )
            message = f'Rule "{self.id}" can never be met: {_names(a, b)} always break it.'
            yield Finding.warning("never_met", message, "Check its condition.", path=self.path)

    def _order_dependence(self, rows: Classes, pairs: Axes, columns: Classes) -> Iterator[Finding]:
        """Try a sample of pairs both ways round."""
        entities = [*self._sample(rows.examples), *self._sample(pairs)]
        for (a, _, b, _), (_, one, _, other) in product(entities, self._sample(columns.examples)):
            ways = ((a, one, b, other), (b, other, a, one))
            try:
                differ = all(map(self._accepts, ways)) and len(set(map(self._penalty, ways))) > 1
            except InvalidInput:
                differ = True
            if differ:
                message = (
                    f'Rule "{self.id}" depends on which of {_names(a, b)} is `a`, '
                    "and only the order of their ids decides that."
                )
                hint = "Make it symmetric, or let pairFilter accept one order only."
                yield Finding.warning("depends_on_id_order", message, hint, path=self.path)
                return

    def _sample(self, axes: Axes) -> Iterator[Bindings]:
        return self.data.bind({s: x[:: 1 + len(x) // _ORDER_PROBES] for s, x in axes.items()})


def _turned(pair: Bindings) -> Bindings:
    return pair[2:] + pair[:2]


def _names(a: Element, b: Element) -> str:
    return f'"{a["id"]}" and "{b["id"]}"'
