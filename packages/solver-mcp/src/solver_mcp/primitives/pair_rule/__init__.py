"""`pair_rule`: a penalty for two entities and their values together."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np

from solver_mcp.expr import VALUES, Bindings, Element, Expression, Scope, Slot
from solver_mcp.expr.values import Number, text_order
from solver_mcp.levels import Level
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.candidates import as_arrays, candidate_pairs
from solver_mcp.primitives.fields import CommonFields, Site, Text

MAX_VALUES = 5_000
"""A pair rule has a table of every two values."""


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

        self.pair_filter = condition("pairFilter", fields.pair_filter)
        forbid = condition("forbid", fields.forbid)
        penalize_if = condition("penalizeIf", fields.penalize_if)
        self.condition = forbid or penalize_if
        self.amount = None
        if fields.amount is not None:
            self.amount = site.quantity("amount", fields.amount, Scope.PAIR)
        if forbid and penalize_if:
            message = "penalizeIf has no effect beside forbid."
            site.warn("unused_field", "penalizeIf", message, "Make it a rule of its own.")
        if not self.condition and not self.amount:
            hint = "Give forbid, penalizeIf or amount."
            site.error("missing_pair_condition", "", "pair_rule has no condition.", hint)
        if len(site.data.values) > MAX_VALUES:
            message = f"With a pair_rule, the limit is {MAX_VALUES:,} values."
            site.error("spec_too_large", "", message, "Use all_different or group_count.")
        self.selectors = [each for each in (self.filter, self.pair_filter) if each]
        self.selects_by_value = any(each.slots & VALUES for each in self.selectors)
        # A mere amount is a cost, like an objective's, rather than something to be broken.
        self.excuses_pins = bool(self.condition) or self.level is Level.HARD
        self._mendable: dict[tuple[str, str], bool] = {}

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        placed = {placement[0]["id"]: placement for placement in placements}
        pins = self.data.pins if self.excuses_pins else {}
        penalty = self._penalty_if_taken if self.selects_by_value else self.penalty
        for name, a in placed.items():
            for other in self._partners.get(name, ()):
                if (b := placed.get(other)) and (amount := penalty(a + b)):
                    excused = name in pins and other in pins and self._could_mend(a[0], b[0])
                    yield Match(amount, (a, b), excused=excused)

    def cost_of_adding(self, placements: Sequence[Placement]) -> Callable[[Placement], Number]:
        on_value = {placement[0]["id"]: placement for placement in placements}
        penalty = self._penalty_if_taken if self.selects_by_value else self.penalty

        @cache
        def partners(name: str) -> tuple[list[Placement], list[Placement]]:
            earlier = [on_value[x] for x in on_value if name in self._partners.get(x, ())]
            return earlier, [on_value[x] for x in self._partners.get(name, ()) if x in on_value]

        def cost(new: Placement) -> Number:
            earlier, later = partners(new[0]["id"])
            return sum(penalty(a + new) for a in earlier) + sum(penalty(new + b) for b in later)

        return cost

    @cached_property
    def _partners(self) -> dict[str, list[str]]:
        """For each `a`, each `b` that it is taken with, or may be where values decide that."""
        entities = self.data.entities
        ids, chosen = [entity["id"] for entity in entities], list(range(len(entities)))
        if self.filter and not self.filter.slots & VALUES:
            chosen = [index for index in chosen if self.filter.truth((entities[index], None))]
        tests = [each for each in (self.pair_filter, self.condition) if each]
        first, second = as_arrays(list(candidate_pairs(chosen, tests)))
        if not self.selects_by_value:
            rank = np.array([self._rank[name] for name in ids])
            taken = rank[first] < rank[second]
            if self.pair_filter:
                back = np.flatnonzero(~taken)
                taken[back] = ~self.pair_filter.holds({Slot.A: second[back], Slot.B: first[back]})
                taken[taken] = self.pair_filter.holds({Slot.A: first[taken], Slot.B: second[taken]})
            first, second = first[taken], second[taken]
        partners: dict[str, list[str]] = {}
        for a, b in zip(first.tolist(), second.tolist(), strict=True):
            partners.setdefault(ids[a], []).append(ids[b])
        return partners

    @cached_property
    def _rank(self) -> dict[str, int]:
        ids = sorted((entity["id"] for entity in self.data.entities), key=text_order)
        return {name: rank for rank, name in enumerate(ids)}

    def _penalty_if_taken(self, pair: Bindings) -> Number:
        """0 where the pair is not accepted, or counts the other way round."""
        if self._rank[pair[0]["id"]] > self._rank[pair[2]["id"]] and self.accepts(turned(pair)):
            return 0
        return self.penalty(pair) if self.accepts(pair) else 0

    def _could_mend(self, a: Element, b: Element) -> bool:
        """Whether the two could keep the rule on some values, if they were free."""
        if self.data.allow_unassigned:
            return True
        if (key := (a["id"], b["id"])) not in self._mendable:
            reads_values = any(each.slots & VALUES for each in self.expressions)
            values = self.data.values if reads_values else self.data.values[:1]
            pairs = ((a, one, b, other) for one, other in product(values, repeat=2))
            cost = self._penalty_if_taken
            self._mendable[key] = any(cost(x) + cost(turned(x)) <= 0 for x in pairs)
        return self._mendable[key]

    def penalty(self, pair: Bindings) -> Number:
        if self.condition and not self.condition.truth(pair):
            return 0
        return self.charge(self.amount, pair)

    def accepts(self, pair: Bindings) -> bool:
        if not (self.selects(pair) and self.selects(turned(pair))):
            return False
        return not self.pair_filter or self.pair_filter.truth(pair)


def turned(pair: Bindings) -> Bindings:
    return pair[2:] + pair[:2]
