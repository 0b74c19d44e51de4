"""`pair_rule`: a penalty for two entities and their values together."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any, ClassVar

import numpy as np

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr import ENTITIES, VALUES, Bindings, Element, Expression, Scope, Slot
from solver_mcp.expr.compiler import Closure
from solver_mcp.expr.values import Number, text_of, text_order
from solver_mcp.levels import Level
from solver_mcp.model import Pairs
from solver_mcp.model.scaling import TERM_CEILING, scale
from solver_mcp.model.tabulation import Table, classify, tabulate
from solver_mcp.primitives.base import Lowered, Match, Placement, Rule
from solver_mcp.primitives.fields import CommonFields, Site, Text

_ORDER_PROBES = 40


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
        "both. Keep tests that do not read a value in `pairFilter`: that is faster."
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
        selectors = [each for each in (self.filter, self._pair_filter) if each]
        self._selects_by_value = any(each.slots & VALUES for each in selectors)

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        if self._selects_by_value or len(placements) < len(self.data.entities):
            pairs = self._accepted(placements)
        else:
            placed = {placement[0]["id"]: placement for placement in placements}
            pairs = ((placed[a], placed[b]) for a, b in self._fixed_pairs)
        for a, b in pairs:
            if amount := self._penalty(a + b):
                yield Match(amount, (a, b))

    def lower(self) -> Lowered:
        entities, values = self.data.entities, self.data.values
        number = {entity["id"]: index for index, entity in enumerate(entities)}
        cell: Callable[[Bindings], Number]
        if self._selects_by_value:
            pairs, cell = list(combinations(sorted(number, key=text_order), 2)), self._either_way
        else:
            pairs, cell = self._fixed_pairs, self._penalty
        indices = np.array([(number[a], number[b]) for a, b in pairs], np.int64).reshape(-1, 2)
        rows = [(entities[a], None, entities[b], None) for a, b in indices.tolist()]
        columns = ((None, one, None, other) for one, other in product(values, repeat=2))
        table = tabulate(
            classify(rows, self._parts(ENTITIES)), classify(columns, self._parts(VALUES)), cell
        )
        costs, unit, error = scale(table.cells, TERM_CEILING // (len(pairs) + len(values)))
        distinct, which = np.unique(costs[table.codes], axis=0, return_inverse=True)
        costly = np.count_nonzero(distinct, axis=1) > 0
        table_of = which.reshape(-1)[table.rows.index]
        kept = costly[table_of]
        term = Pairs(
            indices[kept, 0],
            indices[kept, 1],
            (np.cumsum(costly) - 1)[table_of[kept]],
            distinct[costly][:, table.columns.index].reshape(-1, len(values), len(values)),
        )
        warnings = [*self._never_met(table), *self._order_dependence(table, rows)]
        return Lowered(term, unit, error * len(pairs), warnings)

    @cached_property
    def _fixed_pairs(self) -> list[tuple[str, str]]:
        """The ids of the accepted pairs, where no filter reads a value."""
        anywhere = [(entity, self.data.values[0]) for entity in self.data.entities]
        return [(a[0]["id"], b[0]["id"]) for a, b in self._accepted(anywhere)]

    def _accepted(self, placements: Sequence[Placement]) -> Iterator[tuple[Placement, Placement]]:
        chosen = sorted(
            filter(self.selects, placements), key=lambda each: text_order(each[0]["id"])
        )
        accepts = self._pair_filter.truth if self._pair_filter else lambda _: True
        for a, b in combinations(chosen, 2):
            if accepts(a + b):
                yield a, b
            elif accepts(b + a):
                yield b, a

    def _penalty(self, pair: Bindings) -> Number:
        if self._condition and not self._condition.truth(pair):
            return 0
        if not self._amount:
            return 1
        amount = self._amount.number(pair)
        if amount < 0 and self.level is Level.HARD:
            problem = f"a HARD amount cannot be negative, and this is {text_of(amount)}"
            raise self._amount.failure(problem, pair, "Write max(0, ...), or make the rule SOFT.")
        return amount

    def _accepts(self, pair: Bindings) -> bool:
        if not (self.selects(pair) and self.selects(_turned(pair))):
            return False
        return not self._pair_filter or self._pair_filter.truth(pair)

    def _either_way(self, pair: Bindings) -> Number:
        way = next(filter(self._accepts, (pair, _turned(pair))), None)
        return self._penalty(way) if way else 0

    def _parts(self, slots: frozenset[Slot]) -> list[Closure]:
        read = [self._condition, self._amount]
        if self._selects_by_value:
            read += [self.filter, self._pair_filter]
        parts = [part for each in read if each for part in each.parts_over(slots)]
        return [*parts, *map(_on_turned, parts)] if self._selects_by_value else parts

    def _never_met(self, table: Table[Number]) -> Iterator[Finding]:
        costly = np.array([cell > 0 for cell in table.cells], bool)[table.codes].all(axis=1)
        if costly.any() and (self.level is Level.HARD or not self._amount):
            a, _, b, _ = table.rows.examples[int(costly.argmax())]
            message = f'Rule "{self.id}" can never be met: {_names(a, b)} always break it.'
            yield Finding.warning("never_met", message, "Check its condition.", path=self.path)

    def _order_dependence(
        self, table: Table[Number], rows: Sequence[Bindings]
    ) -> Iterator[Finding]:
        """Try a sample of pairs both ways round."""
        entities = [*_sample(table.rows.examples), *_sample(rows)]
        for (a, _, b, _), (_, one, _, other) in product(entities, _sample(table.columns.examples)):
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


def _turned(pair: Bindings) -> Bindings:
    return pair[2:] + pair[:2]


def _on_turned(part: Closure) -> Closure:
    return lambda pair: part(_turned(pair))


def _sample(items: Sequence[Bindings]) -> Sequence[Bindings]:
    return items[:: 1 + len(items) // _ORDER_PROBES]


def _names(a: Element, b: Element) -> str:
    return f'"{a["id"]}" and "{b["id"]}"'
