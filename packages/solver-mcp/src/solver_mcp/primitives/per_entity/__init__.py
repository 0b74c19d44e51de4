"""Rules that look at one entity and its value at a time."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from pydantic import Field

from mcp_shared.contract import did_you_mean
from solver_mcp.expr import Bindings, Element, Expression, Kind, Known, Scope
from solver_mcp.expr.order import reads_ahead
from solver_mcp.expr.values import Number, text_of_key
from solver_mcp.levels import Level
from solver_mcp.primitives.activities import Timetable
from solver_mcp.primitives.base import Match, Placement, Rule
from solver_mcp.primitives.fields import AmountFields, CommonFields, Site, Text


class PerEntityRule(Rule):
    reads: Sequence[Expression | None] = ()
    """All that `amount` evaluates."""
    excuses_pins = True

    @abstractmethod
    def amount(self, placement: Bindings) -> Number | None:
        """None where the placement is no match."""

    def matches(self, placements: Sequence[Placement]) -> Iterator[Match]:
        if self.is_ordered and isinstance(placements, Timetable):
            placements = placements.within_reach(self.cost)
        for placement in filter(self.selects, placements):
            if (amount := self.amount(placement)) is not None:
                yield Match(amount, [placement], excused=self._is_excused(placement[0]))

    def cost(self, placement: Bindings) -> Number:
        return (self.amount(placement) or 0) if self.selects(placement) else 0

    def cost_of_adding(self, placements: Sequence[Placement]) -> Callable[[Placement], Number]:
        return lambda placement: self.cost(placement) - self.cost_if_unassigned(placement[0])

    def _is_excused(self, entity: Element) -> bool:
        """Whether it is pinned, and could mend its match if it were free."""
        if not self.excuses_pins or entity["id"] not in self.data.pins:
            return False
        if self.data.allow_unassigned and self.cost_if_unassigned(entity) <= 0:
            return True
        return any(self.cost((entity, value)) <= 0 for value in self.data.values)

    def is_broken_by_beginning(self, schedule: Sequence[Placement]) -> bool:
        looks_ahead = any(each and reads_ahead(each.tree) for each in (self.filter, *self.reads))
        return not looks_ahead and self.is_broken(schedule)


class WhenFields(CommonFields):
    when: Text


class ConditionRule(PerEntityRule):
    Fields = WhenFields

    def __init__(self, fields: WhenFields, site: Site) -> None:
        super().__init__(fields, site)
        self.expression = site.condition("when", fields.when)
        self.reads = [self.expression]


class Require(ConditionRule):
    name = "require"
    guide = "`when` must be true for each entity on its value. Each one that fails costs 1."
    example: ClassVar[dict[str, Any]] = {"when": "entity.attrs.tool in value.attrs.tools"}

    def amount(self, placement: Bindings) -> int | None:
        return None if self.expression.truth(placement) else 1


class Forbid(ConditionRule):
    name = "forbid"
    guide = "Each entity for which `when` is true costs 1."
    example: ClassVar[dict[str, Any]] = {"when": "entity.attrs.hours > 4 && value.id == 'old'"}

    def amount(self, placement: Bindings) -> int | None:
        return 1 if self.expression.truth(placement) else None


_SIGNS = {"minimize": 1, "minimise": 1, "min": 1, "maximize": -1, "maximise": -1, "max": -1}


class ObjectiveFields(CommonFields):
    expr: Text
    direction: str | None = None
    goal: str | None = None


class Objective(PerEntityRule):
    name = "objective"
    guide = (
        "Each entity costs `expr`, or earns it with `direction` `maximize` (default `minimize`). "
        "SOFT by default, never HARD."
    )
    example: ClassVar[dict[str, Any]] = {"expr": "entity.attrs.hours * tables.rate[value.id]"}
    Fields = ObjectiveFields
    levels = (Level.SOFT, Level.MEDIUM)
    excuses_pins = False

    def __init__(self, fields: ObjectiveFields, site: Site) -> None:
        super().__init__(fields, site)
        self.expression = site.quantity("expr", fields.expr)
        self.reads = [self.expression]
        given = {"direction": fields.direction, "goal": fields.goal}
        signs = {_sign(key, word, site) for key, word in given.items() if word is not None}
        if len(signs) > 1:
            site.error("invalid_direction", "goal", "goal contradicts direction.", "Drop goal.")
        self.sign = signs.pop() if signs else 1

    def amount(self, placement: Bindings) -> Number:
        return self.sign * self.expression.number(placement)


def _sign(key: str, word: str, site: Site) -> int:
    if (sign := _SIGNS.get(word.strip().lower())) is None:
        hint = did_you_mean(word, ["minimize", "maximize"]) or "Use minimize or maximize."
        site.error("invalid_direction", key, f'"{word}" is not a direction.', hint)
    return sign or 1


class _PricedRule(PerEntityRule):
    """A rule that also sees the entities that have no value."""

    filter_scope = Scope.ENTITY

    def __init__(self, fields: AmountFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        self.price = site.amount(fields, Scope.ENTITY)

    def cost_if_unassigned(self, entity: Element) -> Number:
        return self.charge(self.price, (entity, None)) if self.selects((entity, None)) else 0


class Unassigned(_PricedRule):
    name = "unassigned"
    guide = (
        "With `allowUnassigned`, each entity without a value costs `amount` (default 1). It and "
        "`filter` read `entity` only. MEDIUM by default."
    )
    example: ClassVar[dict[str, Any]] = {"amount": "entity.attrs.hours"}
    Fields = AmountFields
    levels = (Level.MEDIUM, Level.HARD, Level.SOFT)

    def amount(self, placement: Bindings) -> None:
        return None


class ChangedFields(AmountFields):
    earlier: Text = Field(alias="from")


class Changed(_PricedRule):
    name = "changed"
    guide = (
        "Each entity whose value's id is not `from`, or that has no value, costs `amount` (default "
        "1): re-planning with few changes. These and `filter` read `entity` only. SOFT by "
        "default."
    )
    example: ClassVar[dict[str, Any]] = {"from": "tables.before[entity.id]"}
    Fields = ChangedFields
    levels = (Level.SOFT, Level.MEDIUM, Level.HARD)

    def __init__(self, fields: ChangedFields, site: Site) -> None:
        super().__init__(fields, site)
        wanted = Kind.TEXT | Kind.NUMBER | Kind.NULL
        self._earlier = site.knowing(Known.DATA).expression(
            "from", fields.earlier, wanted, Scope.ENTITY
        )
        self.reads = [self._earlier, self.price, site.expression("type", "value.id")]

    def amount(self, placement: Bindings) -> Number | None:
        earlier = self._earlier.key(placement)
        if earlier is not None and text_of_key(earlier) == placement[1]["id"]:
            return None
        return self.charge(self.price, placement) or None
