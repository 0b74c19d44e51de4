"""Rules that also see the entities that have no value."""

from solver_mcp.expr import Element, Known, Scope
from solver_mcp.expr.values import Number
from solver_mcp.primitives.fields import AmountFields, Site
from solver_mcp.primitives.per_entity import PerEntityRule


class AbsenceRule(PerEntityRule):
    filter_scope = Scope.ENTITY

    def __init__(self, fields: AmountFields, site: Site) -> None:
        site = site.knowing(Known.DATA)
        super().__init__(fields, site)
        self.price = site.amount(fields, Scope.ENTITY)

    def cost_of_absence(self, entity: Element) -> Number:
        return self.charge(self.price, (entity, None)) if self.selects((entity, None)) else 0
